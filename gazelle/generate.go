package gazelle

import (
	"context"
	"log"
	"maps"
	"runtime/debug"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/merger"
	"github.com/bazelbuild/bazel-gazelle/resolve"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/parallel"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/plan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Gazelle shows a language a new BUILD file only when it indexes a rule of one of that language's kinds. A
// package with only cc_* rules gets a rule of this kind for that purpose, which is deleted before it is written.
const anchorKind = "cuda_gazelle_anchor"

// visitedPackage is a package that Gazelle was asked to update.
type visitedPackage struct {
	dir    *tree.Dir
	file   *rule.File
	anchor *rule.Rule
	rules  map[*plan.Target]*rule.Rule
	err    error // from saving the file
}

func (l *cudaLanguage) makePlan(besideCC bool) {
	// Most of what planning allocates stays in use, so collecting as often as usual would find little.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	var err error
	if l.tree, err = tree.Load(l.root, l.rootFile, besideCC); err != nil {
		abort(err)
	}
	l.plan = plan.Make(l.tree)
}

func (l *cudaLanguage) GenerateRules(args language.GenerateArgs) language.GenerateResult {
	if l.plan == nil {
		l.makePlan(hasGazelleCC(args.Config))
	}
	dir := l.tree.Dir(args.Rel)
	for _, warning := range l.plan.Warnings[dir] {
		log.Print(warning)
	}
	targets := l.plan.Targets[dir]
	if len(targets) == 0 && len(l.plan.Stale[dir]) == 0 && !l.tree.BesideCC {
		return language.GenerateResult{}
	}
	pkg := &visitedPackage{dir: dir, file: args.File, rules: map[*plan.Target]*rule.Rule{}}
	l.packages[args.Rel], l.visited = pkg, append(l.visited, pkg)
	for _, stale := range l.plan.Stale[dir] {
		plan.Retire(stale)
	}
	var added []*rule.Rule
	for _, t := range targets {
		switch {
		case t.Foreign || !t.Editable():
		case t.Existing == nil:
			pkg.rules[t] = l.plan.NewRule(t)
			l.plan.WriteFiles(t, pkg.rules[t])
			added = append(added, pkg.rules[t])
		case l.plan.WriteFiles(t, t.Existing.Syntax):
			pkg.rules[t] = t.Existing.Syntax
		default:
			t.Existing.Syntax.Delete()
		}
	}
	// Listed after gazelle_cc, the language can see whether a file will be made. Listed before, it must assume so.
	willExist := len(added) > 0 || len(args.OtherGen) > 0 || len(targets) > 0 && l.tree.BesideCC && !l.followsCC
	if args.File == nil && willExist && !slices.ContainsFunc(added, func(r *rule.Rule) bool { return slices.Contains(cudaKinds, r.Kind()) }) {
		pkg.anchor = rule.NewRule(anchorKind, anchorKind)
		added = append(added, pkg.anchor)
	}
	return language.GenerateResult{Gen: added, Imports: make([]any, len(added))}
}

// Imports indexes nothing, since the plan knows every header's library. It only learns of new BUILD files.
func (l *cudaLanguage) Imports(_ *config.Config, _ *rule.Rule, f *rule.File) []resolve.ImportSpec {
	if pkg := l.packages[f.Pkg]; pkg != nil {
		pkg.file = f
	}
	return nil
}

// AfterResolvingDeps finishes the rules. Only now are gazelle_cc's final.
func (l *cudaLanguage) AfterResolvingDeps(context.Context) {
	foreign := l.indexForeignRules()
	for _, pkg := range l.visited {
		if pkg.anchor != nil {
			pkg.anchor.Delete()
		}
		for _, t := range l.plan.Targets[pkg.dir] {
			rules := foreign.rulesOf(t)
			if r := pkg.rules[t]; r != nil {
				rules = append(rules, r)
			}
			for _, r := range rules {
				l.plan.WriteOptions(t, r)
				l.plan.WriteDeps(t, r, foreign.label)
			}
		}
	}
	if l.writesInPlace {
		l.save()
	}
}

func (l *cudaLanguage) save() {
	parallel.Each(l.visited, func(pkg *visitedPackage) {
		if pkg.file != nil {
			merger.FixLoads(pkg.file, l.loadsIn(pkg.dir))
			pkg.err = buildfile.Save(pkg.file)
		}
	})
	for _, pkg := range l.visited {
		if pkg.err != nil {
			abort(pkg.err)
		}
	}
}

// loadsIn returns the loads that Gazelle is about to fix, as far as they concern this language.
func (l *cudaLanguage) loadsIn(dir *tree.Dir) []rule.LoadInfo {
	loads := l.ApparentLoads(dir.Config.ModuleToApparentName)
	for _, kind := range slices.Sorted(maps.Keys(dir.Config.KindMap)) {
		mapped := dir.Config.KindMap[kind]
		i := slices.IndexFunc(loads, func(load rule.LoadInfo) bool { return load.Name == mapped.KindLoad })
		if i < 0 {
			i, loads = len(loads), append(loads, rule.LoadInfo{Name: mapped.KindLoad})
		}
		loads[i].Symbols = append(slices.Clip(loads[i].Symbols), mapped.KindName)
	}
	return loads
}
