// Package gazelle is a Gazelle language that writes BUILD files for CUDA, and for the C and C++ beside it.
// docs/gazelle.md is its manual.
//
// Rules cannot be decided one directory at a time, so the first call of GenerateRules plans the whole repository:
//
//	repo             reads directories, directives and existing rules, and has scan read each file
//	compilecommands  reads how a project's own build compiles its sources
//	preprocess       follows conditionals and includes
//	symbols          finds languages, programs, uses of other sources, and the need for rdc
//	targets          groups files into targets and gives them attributes
//	buildfile        reads BUILD files, and tells Gazelle's merger what to keep
//
// GenerateRules then hands Gazelle each package's rules with their files, Imports indexes their headers, and
// Resolve completes them. Gazelle merges and writes them.
package gazelle

import (
	"cmp"
	"log"
	"maps"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/targets"
)

// NewLanguage returns the language, for the languages attribute of gazelle_binary.
func NewLanguage() language.Language {
	return &cudaLanguage{updated: map[*repo.Dir]bool{}, cc: ccPackages{}, configured: map[*config.Config]*repo.Dir{}}
}

type cudaLanguage struct {
	language.BaseLang
	language.BaseLifecycleManager

	root     *config.Config
	rootFile *rule.File

	repo    *repo.Repo
	plan    *targets.Plan
	updated map[*repo.Dir]bool
	cc      ccPackages
	// configured tells which of those packages gazelle_cc is asking for.
	configured map[*config.Config]*repo.Dir
	lookedUp   bool
}

var cudaKinds = []string{"cuda_binary", "cuda_library", "cuda_module", "cuda_test"}

// Gazelle lets only one language have a kind, and cc_library may be gazelle_cc's. So the language has this kind
// instead, and makes the cc_* kinds its aliases in the packages where they are its own. No BUILD file shows it.
const plainKind = "cuda_plain_rule"

func (*cudaLanguage) Name() string { return repo.Language }

func (*cudaLanguage) KnownDirectives() []string { return repo.DirectiveNames() }

func (l *cudaLanguage) Configure(c *config.Config, rel string, f *rule.File) {
	// Gazelle shares this map between directories, and GenerateRules adds to it for one.
	aliases := map[string]string{}
	maps.Copy(aliases, c.AliasMap)
	if c.AliasMap = aliases; rel == "" {
		l.root, l.rootFile = c, f
	}
}

func (*cudaLanguage) Kinds() map[string]rule.KindInfo {
	set := func(attrs []string) map[string]bool {
		all := map[string]bool{}
		for _, attr := range attrs {
			all[attr] = true
		}
		return all
	}
	info := rule.KindInfo{MergeableAttrs: set(buildfile.FileAttrs), ResolveAttrs: set(buildfile.OtherAttrs)}
	kinds := map[string]rule.KindInfo{plainKind: info}
	for _, kind := range cudaKinds {
		kinds[kind] = info
	}
	return kinds
}

func (l *cudaLanguage) Loads() []rule.LoadInfo {
	return l.ApparentLoads(func(string) string { return "" })
}

func (*cudaLanguage) ApparentLoads(apparentName func(module string) string) []rule.LoadInfo {
	// The rules have the name rules_cuda where they override that module.
	rules := cmp.Or(apparentName("rules_fatbin"), apparentName("rules_cuda"), "rules_fatbin")
	loads := []rule.LoadInfo{{Name: "@" + rules + "//cuda:defs.bzl", Symbols: cudaKinds}}
	// A module that does not depend on rules_cc cannot load from it, and before Bazel 9 need not.
	if rulesCC := apparentName("rules_cc"); rulesCC != "" {
		loads = append(loads, rule.LoadInfo{Name: "@" + rulesCC + "//cc:defs.bzl", Symbols: []string{"cc_binary", "cc_library", "cc_test"}})
	}
	return loads
}

// abort stops Gazelle before it writes anything.
func abort(err error) {
	log.Fatal(err) //nolint:forbidigo // Gazelle gives a language no way to return an error.
}
