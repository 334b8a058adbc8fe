package reconcile

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// CC holds the packages that are updated together with gazelle_cc. It is the Index until Gazelle's is complete.
//
// That language finds one library for each header, but its rules also need the CUDA libraries that implement
// what they call. Those deps carry a "# keep", which it respects in a rule that exists. In a rule that it has
// just made it overwrites the deps, so there they go through Gazelle's merger, which applies a language's
// "empty" rules after it has resolved the package.
type CC map[*tree.Dir]*CCPackage

// CCPackage is one of them.
type CCPackage struct {
	// File is nil if it is new and has no rule of this language's.
	File *rule.File
	// Offers holds the label that gazelle_cc is to get for each name of a header that its rules here need.
	Offers map[string]string
	// before holds the rules from before this run, and made those that gazelle_cc has made, if it came first.
	before, made []*rule.Rule
	// patches are empty rules that match nothing until they get a name.
	patches []*rule.Rule
}

// Visit notes a package, and returns the empty rules for it.
func (all CC) Visit(dir *tree.Dir, args language.GenerateArgs) []*rule.Rule {
	all[dir] = &CCPackage{File: args.File, Offers: map[string]string{}, before: slices.Clone(dir.Syntax()), made: args.OtherGen}
	all[dir].patches = graph.Map(graph.Filter(args.RegularFiles, tree.HasCCSuffix), func(string) *rule.Rule { return rule.NewRule("", "") })
	return all[dir].patches
}

func (all CC) rulesIn(dir *tree.Dir) []*rule.Rule {
	rules := dir.Syntax()
	if pkg := all[dir]; pkg != nil && pkg.File != nil {
		rules = pkg.File.Rules
	} else if pkg != nil {
		rules = pkg.made
	}
	return graph.Filter(rules, func(r *rule.Rule) bool { return strings.HasPrefix(dir.Kind(r.Kind()), "cc_") })
}

// rulesWith returns the rules in which gazelle_cc has a file. Where they cannot be seen, because that language
// comes later and the BUILD file is new, it returns a stand-in under the name that gazelle_cc gives.
func (all CC) rulesWith(f *tree.File) []*rule.Rule {
	for dir := f.Dir; dir != nil; dir = dir.Parent {
		rules := graph.Filter(all.rulesIn(dir), func(r *rule.Rule) bool {
			return slices.Contains(slices.Concat(r.AttrStrings("srcs"), r.AttrStrings("hdrs")), dir.Relative(f.Path))
		})
		if rules != nil || dir == f.Dir && (dir.File != nil || all.rulesIn(dir) != nil) {
			return rules
		}
	}
	if f.Dir.Settings.CCGroup == "subdirectory" {
		return nil
	}
	kind, name := ccRule(f)
	return []*rule.Rule{rule.NewRule(f.Dir.MappedKind(kind), name)}
}

// ccRule predicts the rule that gazelle_cc makes for a file in a new package.
func ccRule(f *tree.File) (kind, name string) {
	isTest := func(name string) bool { return strings.HasPrefix(name, "test") || strings.HasSuffix(name, "test") }
	hasMain := func(f *tree.File) bool { return f != nil && f.IsSource() && f.Facts.HasMain() }
	d := f.Dir
	name = path.Base(cmp.Or(d.Path, d.Config.RepoName, filepath.Base(d.Config.RepoRoot)))
	if d.Settings.CCGroup == "unit" {
		name = f.Stem()
	}
	switch {
	case d.HoldsCCTests() || f.IsSource() && isTest(f.Stem()):
		return "cc_test", name + graph.If(isTest(name), "", "_test")
	case hasMain(f):
		return "cc_binary", f.Stem()
	case slices.ContainsFunc(tree.CCSuffixes, func(suffix string) bool { return hasMain(d.Child(name + suffix)) }):
		return "cc_library", name + "_lib"
	}
	return "cc_library", name
}

// Header implements Index.
func (CC) Header(*includes.Header) string { return "" }

// Library implements Index.
func (all CC) Library(f *tree.File) string {
	for _, r := range all.rulesWith(f) {
		if !tree.IsProgram(f.Dir.Kind(r.Kind())) {
			return label.New("", f.Dir.Path, r.Name()).String()
		}
	}
	return ""
}

// Complete edits gazelle_cc's rules, which must all exist by now.
func (all CC) Complete(p *Plan) {
	for dir, pkg := range all {
		for _, r := range slices.Concat(all.rulesIn(dir), pkg.made) {
			p.takeFiles(dir, r)
		}
	}
	for dir, pkg := range all {
		deps, rules := map[string][]buildfile.Value{}, map[string]*rule.Rule{}
		for _, t := range graph.Filter(p.ByDir[dir], func(t *Target) bool { return t.Foreign }) {
			extra := all.extraDeps(p, t)
			for _, f := range t.Files() {
				for _, r := range slices.DeleteFunc(all.rulesWith(f), (*rule.Rule).ShouldKeep) {
					if rules[r.Name()] == nil {
						rules[r.Name()] = r
						p.Edit(t, all, nil).Apply(r)
						deps[r.Name()] = graph.Filter(extra, func(dep buildfile.Value) bool { return dep.Text != ":"+r.Name() })
					}
				}
			}
		}
		for name, r := range rules {
			pkg.addDeps(dir, r, buildfile.List{Want: deps[name]})
		}
	}
}

// extraDeps returns what a rule of gazelle_cc's needs beyond the libraries that it finds by asking about each include.
func (all CC) extraDeps(p *Plan, t *Target) (extra []buildfile.Value) {
	wanted, found := graph.Map(p.DepValues(t, all), func(dep buildfile.Value) string { return dep.Text }), map[string]bool{}
	for _, f := range t.Files() {
		for _, i := range p.Includes(f) {
			text := ToolkitLabel(i.Name)
			if owners := p.Owners(i.File); i.Label != label.NoLabel {
				text = i.Label.String()
			} else if owners != nil && !owners[0].Foreign {
				text = p.byGroup[owners[0].Entry()].Label
			} else if i.File != nil && !i.Searched {
				found[t.relative(all.Library(i.File))] = true
			}
			// It also asks about includes that are compiled only for CUDA sources.
			if slices.Contains(wanted, t.relative(text)) {
				all[t.Dir].Offers[i.Name], all[t.Dir].Offers[path.Join(f.Dir.Path, i.Name)], found[t.relative(text)] = text, text, true
			}
		}
	}
	return buildfile.Values(buildfile.KeptMark, graph.Filter(wanted, func(dep string) bool { return !found[dep] })...)
}

// unchanged is a value that the merger leaves as it is, and removes if it is not there.
type unchanged struct{}

func (unchanged) BzlExpr() build.Expr                 { return &build.ListExpr{} }
func (unchanged) Merge(current build.Expr) build.Expr { return current }

func (pkg *CCPackage) addDeps(dir *tree.Dir, r *rule.Rule, deps buildfile.List) {
	if slices.Contains(pkg.before, r) {
		deps.Apply(r, "deps")
		return
	}
	seen := pkg.File != nil || slices.Contains(pkg.made, r)
	if len(pkg.patches) == 0 || deps.Want == nil && (seen || len(r.AttrKeys()) == 1) {
		return
	}
	patch := pkg.patches[0]
	pkg.patches = pkg.patches[1:]
	patch.SetKind(dir.MappedKind(r.Kind()))
	for _, attr := range graph.Filter(r.AttrKeys(), func(attr string) bool { return !seen || attr == "name" }) {
		patch.SetAttr(attr, r.Attr(attr))
	}
	// The merger would clear an attribute that the patch lacks.
	if patch.SetAttr("deps", deps); dir.Kind(r.Kind()) == "cc_library" {
		patch.SetAttr("implementation_deps", unchanged{})
	}
}

// takeFiles removes from a rule of gazelle_cc's the files that are ours, and the rule if that leaves none.
func (p *Plan) takeFiles(dir *tree.Dir, r *rule.Rule) {
	ours := buildfile.List{Stale: func(name string) bool {
		f := dir.Child(name)
		return f != nil && p.TakesFromCC(f)
	}}
	if strings.HasPrefix(dir.Kind(r.Kind()), "cc_") && !r.ShouldKeep() && (Edit{"srcs": ours, "hdrs": ours}).Apply(r) && r.Attr("srcs") == nil && r.Attr("hdrs") == nil {
		r.Delete()
	}
}
