// Package gazelle is a Gazelle language that writes BUILD files for CUDA, and for the C and C++ beside it.
// docs/gazelle.md is its manual.
//
// Rules cannot be decided one directory at a time, so the first call of GenerateRules plans the whole tree:
//
//	tree        reads directories, directives and existing rules, and has scan read each file
//	preprocess  follows conditionals and includes
//	link        finds languages, programs, uses of other sources, and the need for rdc
//	plan        groups files into targets and gives them attributes
//	buildfile   edits rules without losing what people wrote
//
// The later calls only hand out parts of that plan.
package gazelle

import (
	"cmp"
	"flag"
	"log"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/plan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// NewLanguage returns the language, for the languages attribute of gazelle_binary.
func NewLanguage() language.Language {
	return &cudaLanguage{packages: map[string]*visitedPackage{}}
}

type cudaLanguage struct {
	language.BaseLang
	language.BaseLifecycleManager

	// writesInPlace is false when Gazelle prints, diffs or writes elsewhere.
	writesInPlace bool
	root          *config.Config
	rootFile      *rule.File
	// followsCC is true if gazelle_cc comes earlier in the list of languages.
	followsCC bool

	tree     *tree.Tree
	plan     *plan.Plan
	packages map[string]*visitedPackage
	visited  []*visitedPackage
}

var cudaKinds = []string{"cuda_binary", "cuda_library", "cuda_module", "cuda_test"}

func (*cudaLanguage) Name() string { return tree.Language }

func (*cudaLanguage) KnownDirectives() []string { return tree.DirectiveNames() }

func (l *cudaLanguage) CheckFlags(flags *flag.FlagSet, c *config.Config) error {
	is := func(name, value string) bool {
		given := flags.Lookup(name)
		return given != nil && given.Value.String() == value
	}
	l.writesInPlace = is("mode", "fix") && is("print0", "false") && c.ReadBuildFilesDir == "" && c.WriteBuildFilesDir == ""
	return nil
}

func (l *cudaLanguage) Configure(c *config.Config, rel string, f *rule.File) {
	if rel == "" {
		l.root, l.rootFile, l.followsCC = c, f, hasGazelleCC(c)
	}
}

// Kinds leaves out the cc_* rules. Gazelle lets only one language have a kind, and they may be gazelle_cc's.
// No attribute is mergeable, because the language edits existing rules itself.
func (*cudaLanguage) Kinds() map[string]rule.KindInfo {
	kinds := map[string]rule.KindInfo{anchorKind: {}}
	for _, kind := range cudaKinds {
		kinds[kind] = rule.KindInfo{}
	}
	return kinds
}

func (l *cudaLanguage) Loads() []rule.LoadInfo {
	return l.ApparentLoads(func(string) string { return "" })
}

func (*cudaLanguage) ApparentLoads(apparentName func(module string) string) []rule.LoadInfo {
	loads := []rule.LoadInfo{{Name: "@" + cmp.Or(apparentName("rules_fatbin"), "rules_fatbin") + "//cuda:defs.bzl", Symbols: cudaKinds}}
	// A module that does not depend on rules_cc cannot load from it, and before Bazel 9 need not.
	if rulesCC := apparentName("rules_cc"); rulesCC != "" {
		loads = append(loads, rule.LoadInfo{Name: "@" + rulesCC + "//cc:defs.bzl", Symbols: []string{"cc_binary", "cc_library", "cc_test"}})
	}
	return loads
}

// abort stops Gazelle before it writes anything more.
func abort(err error) {
	log.Fatal(err) //nolint:forbidigo // Gazelle gives a language no way to return an error.
}
