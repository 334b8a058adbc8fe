// Package fakecc stands in for gazelle_cc in tests. It has the traits that another language must live with: it
// is called "cc", takes every C++ file, owns the cc_* kinds, overwrites their srcs, hdrs and deps, and panics
// when it is asked to resolve a rule that it did not make. Its library gives way to a program of the same name, and
// all of a directory called tests is one test. It also writes rules for headers that .proto and .fbs files generate.
// It does nothing unless FAKE_CC is set.
package fakecc

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/repo"
	"github.com/bazelbuild/bazel-gazelle/resolve"
	"github.com/bazelbuild/bazel-gazelle/rule"
)

// NewLanguage returns the stand-in for the place in front of the CUDA language.
func NewLanguage() language.Language { return When("1") }

// When returns the stand-in if FAKE_CC has the value, and otherwise a language that does nothing.
func When(value string) language.Language {
	if os.Getenv("FAKE_CC") != value {
		return &language.BaseLang{}
	}
	return &fake{}
}

type fake struct{ language.BaseLang }

func (*fake) Name() string { return "cc" }

func (*fake) Configure(c *config.Config, _ string, _ *rule.File) { c.Exts["cc"] = true }

func (*fake) Kinds() map[string]rule.KindInfo {
	info := rule.KindInfo{MergeableAttrs: map[string]bool{"srcs": true, "hdrs": true}, ResolveAttrs: map[string]bool{"deps": true}}
	library := info
	library.ResolveAttrs = map[string]bool{"deps": true, "implementation_deps": true}
	return map[string]rule.KindInfo{"cc_library": library, "cc_binary": info, "cc_test": info, "cc_proto_library": {}, "flatbuffer_library": {}}
}

var includePattern = regexp.MustCompile(`#include [<"](.*)[>"]`)

func (*fake) GenerateRules(args language.GenerateArgs) (result language.GenerateResult) {
	library := rule.NewRule("cc_library", filepath.Base(args.Dir))
	includes := map[*rule.Rule][]string{}
	for _, name := range args.RegularFiles {
		if stem, ok := strings.CutSuffix(name, ".proto"); ok {
			result.Gen = append(result.Gen, rule.NewRule("cc_proto_library", stem+"_cc_proto"))
		} else if stem, ok := strings.CutSuffix(name, ".fbs"); ok {
			result.Gen = append(result.Gen, rule.NewRule("flatbuffer_library", stem+"_fbs"))
		}
		attr := map[string]string{".cpp": "srcs", ".h": "hdrs"}[path.Ext(name)]
		text, err := os.ReadFile(filepath.Join(args.Dir, name))
		if attr == "" || err != nil {
			continue
		}
		r := library
		if path.Base(args.Rel) == "tests" {
			attr = "srcs"
			r.SetKind("cc_test")
		} else if strings.Contains(string(text), "int main(") {
			r = rule.NewRule("cc_binary", strings.TrimSuffix(name, ".cpp"))
		}
		if !slices.Contains(result.Gen, r) {
			result.Gen = append(result.Gen, r)
		}
		r.SetAttr(attr, append(r.AttrStrings(attr), name))
		for _, match := range includePattern.FindAllStringSubmatch(string(text), -1) {
			includes[r] = append(includes[r], path.Join(args.Rel, match[1]), match[1])
		}
	}
	if slices.ContainsFunc(result.Gen, func(r *rule.Rule) bool { return r != library && r.Name() == library.Name() }) {
		library.SetName(library.Name() + "_lib")
	}
	for _, r := range result.Gen {
		result.Imports = append(result.Imports, includes[r])
	}
	return result
}

func (*fake) Imports(_ *config.Config, r *rule.Rule, f *rule.File) (specs []resolve.ImportSpec) {
	headers := r.AttrStrings("hdrs")
	if stem, ok := strings.CutSuffix(r.Name(), "_cc_proto"); ok {
		headers = []string{stem + ".pb.h"}
	} else if stem, ok := strings.CutSuffix(r.Name(), "_fbs"); ok {
		headers = []string{stem + "_generated.h"}
	}
	for _, header := range headers {
		specs = append(specs, resolve.ImportSpec{Lang: "cc", Imp: path.Join(f.Pkg, header)})
	}
	return specs
}

func (*fake) Resolve(c *config.Config, index *resolve.RuleIndex, _ *repo.RemoteCache, r *rule.Rule, imports any, from label.Label) {
	var deps []string
	for _, name := range imports.([]string) {
		for _, found := range index.FindRulesByImportWithConfig(c, resolve.ImportSpec{Lang: "cc", Imp: name}, "cc") {
			if dep := found.Label.Rel(from.Repo, from.Pkg).String(); !found.IsSelfImport(from) && !slices.Contains(deps, dep) {
				deps = append(deps, dep)
			}
		}
	}
	if deps != nil {
		r.SetAttr("deps", deps)
	}
}
