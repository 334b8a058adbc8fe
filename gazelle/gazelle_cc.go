package gazelle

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
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/targets"
)

// ccPackages holds the packages that are updated together with gazelle_cc.
//
// That language finds one library for each header, but its rules also need the CUDA libraries that implement
// what they call. Those deps carry a "# keep", which it respects in a rule that exists. In a rule that it has
// just made it overwrites the deps, so there they go through Gazelle's merger, which applies a language's
// "empty" rules after it has resolved the package.
type ccPackages map[*repo.Dir]*ccPackage

type ccPackage struct {
	// file is nil if it is new and has no rule of this language's.
	file *rule.File
	// before holds the rules from before this run, and made those that gazelle_cc has made, if it came first.
	before, made []*rule.Rule
	// needs holds the labels that gazelle_cc's rules here need.
	needs graph.Set[string]
	// patches are empty rules that match nothing until they get a name.
	patches []*rule.Rule
}

func (all ccPackages) visit(dir *repo.Dir, args language.GenerateArgs) []*rule.Rule {
	pkg := &ccPackage{file: args.File, made: args.OtherGen}
	if all[dir] = pkg; args.File != nil {
		pkg.before = slices.Clone(args.File.Rules)
	}
	for _, name := range args.RegularFiles {
		if repo.RoleOf(name) != repo.Other {
			pkg.patches = append(pkg.patches, rule.NewRule("", ""))
		}
	}
	return pkg.patches
}

// rulesWith returns the rules in which gazelle_cc has a file. Where they cannot be seen, because that language
// comes later and the BUILD file is new, it returns a stand-in under the name that gazelle_cc gives.
func (all ccPackages) rulesWith(f *repo.File, main bool) (rules []*rule.Rule) {
	for dir := f.Dir; dir != nil && rules == nil; dir = dir.Parent {
		for _, r := range all.rulesIn(dir) {
			if strings.HasPrefix(dir.Kind(r.Kind()), "cc_") && slices.Contains(slices.Concat(r.AttrStrings("srcs"), r.AttrStrings("hdrs")), dir.Relative(f.Path)) {
				rules = append(rules, r)
			}
		}
		if dir.BuildFile != nil {
			break
		}
	}
	if rules != nil || f.Dir.BuildFile != nil || all.rulesIn(f.Dir) != nil || f.Dir.CCGroup == "subdirectory" {
		return rules
	}
	kind, name := "cc_library", f.Stem()
	isTest := strings.HasPrefix(name, "test") || strings.HasSuffix(name, "test")
	if f.Dir.CCGroup != "unit" && (isTest || !main) {
		name = path.Base(cmp.Or(f.Dir.Path, f.Dir.Config.RepoName, filepath.Base(f.Dir.Config.RepoRoot)))
	}
	if isTest && f.IsSource() {
		if kind = "cc_test"; !strings.HasPrefix(name, "test") && !strings.HasSuffix(name, "test") {
			name += "_test"
		}
	} else if main {
		kind = "cc_binary"
	}
	return []*rule.Rule{rule.NewRule(f.Dir.MappedKind(kind), name)}
}

func (all ccPackages) rulesIn(dir *repo.Dir) []*rule.Rule {
	switch pkg := all[dir]; {
	case pkg != nil && pkg.file != nil:
		return pkg.file.Rules
	case pkg != nil && len(pkg.made) > 0:
		return pkg.made
	case dir.BuildFile != nil:
		return dir.BuildFile.Rules
	}
	return nil
}

func (all ccPackages) label(f *repo.File) string {
	for _, r := range all.rulesWith(f, false) {
		if !repo.IsProgram(f.Dir.Kind(r.Kind())) {
			return label.New("", f.Dir.Path, r.Name()).String()
		}
	}
	return ""
}

// DoneGeneratingRules completes gazelle_cc's rules, which all exist by now.
func (l *cudaLanguage) DoneGeneratingRules() {
	for dir, pkg := range l.cc {
		for _, r := range slices.Concat(l.cc.rulesIn(dir), pkg.made) {
			if strings.HasPrefix(dir.Kind(r.Kind()), "cc_") && !r.ShouldKeep() {
				l.takeFiles(dir, r)
			}
		}
	}
	for dir, pkg := range l.cc {
		deps, rules := map[string][]string{}, map[string]*rule.Rule{}
		for _, t := range l.plan.Targets[dir] {
			if !t.Foreign {
				continue
			}
			var own graph.Set[*rule.Rule]
			for _, f := range t.Files() {
				for _, r := range l.cc.rulesWith(f, repo.IsProgram(t.Kind)) {
					rules[r.Name()] = cmp.Or(rules[r.Name()], r)
					own.Add(rules[r.Name()])
				}
			}
			for _, r := range slices.DeleteFunc(own.Items, (*rule.Rule).ShouldKeep) {
				l.plan.WriteOptions(t, buildfile.Draft{Rule: r, Old: r})
				deps[r.Name()] = append(deps[r.Name()], l.extraDeps(t, r)...)
			}
		}
		for name, labels := range deps {
			pkg.addDeps(dir, rules[name], labels)
		}
	}
}

// extraDeps returns what a rule of gazelle_cc's needs beyond the libraries of the headers that it includes.
func (l *cudaLanguage) extraDeps(t *targets.Target, r *rule.Rule) (deps []string) {
	inferred, given := l.plan.Deps(t, l.cc.label)
	l.cc[t.Package].needs.Add(slices.Concat(inferred, given)...)
	known := append(l.plan.Resolved(t, l.cc.label), label.New("", t.Package.Path, r.Name()).String())
	for _, text := range slices.Concat(inferred, given) {
		if dep, err := label.Parse(text); err == nil && !slices.Contains(known, text) {
			deps = append(deps, dep.Rel("", t.Package.Path).String())
		}
	}
	return deps
}

func (pkg *ccPackage) addDeps(dir *repo.Dir, r *rule.Rule, labels []string) {
	list := buildfile.List{Want: buildfile.Values(buildfile.KeptMark, labels...)}
	if slices.Contains(pkg.before, r) {
		buildfile.Draft{Rule: r, Old: r}.SetList("deps", list)
		return
	}
	seen := pkg.file != nil || slices.Contains(pkg.made, r)
	if len(pkg.patches) == 0 || len(labels) == 0 && (seen || len(r.AttrKeys()) == 1) {
		return
	}
	patch := pkg.patches[0]
	pkg.patches = pkg.patches[1:]
	patch.SetKind(dir.MappedKind(r.Kind()))
	patch.SetName(r.Name())
	for _, attr := range r.AttrKeys() {
		if !seen {
			patch.SetAttr(attr, r.Attr(attr))
		}
	}
	// The merger would clear an attribute that the patch lacks. One that ends up empty it removes.
	if patch.SetAttr("deps", buildfile.Unchanged{Otherwise: &build.ListExpr{}}); len(labels) > 0 {
		patch.SetAttr("deps", list)
	}
	if dir.Kind(r.Kind()) == "cc_library" {
		patch.SetAttr("implementation_deps", buildfile.Unchanged{Otherwise: &build.ListExpr{}})
	}
}

// takeFiles removes from a rule of gazelle_cc's the files that are ours, and the rule if that leaves none.
func (l *cudaLanguage) takeFiles(dir *repo.Dir, r *rule.Rule) {
	hasFiles := func() bool { return r.Attr("srcs") != nil || r.Attr("hdrs") != nil }
	had := hasFiles()
	for _, attr := range []string{"srcs", "hdrs"} {
		ours := func(name string) bool {
			f := l.repo.File(path.Join(dir.Path, name))
			return f != nil && l.plan.TakesFromCC(f)
		}
		if slices.ContainsFunc(r.AttrStrings(attr), ours) {
			buildfile.Draft{Rule: r, Old: r}.SetList(attr, buildfile.List{Stale: ours})
		}
	}
	if had && !hasFiles() {
		r.Delete()
	}
}
