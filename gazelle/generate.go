package gazelle

import (
	"context"
	"log"
	"maps"
	"runtime/debug"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/language"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/targets"
)

// pending is what Gazelle carries from GenerateRules to Resolve for each rule.
type pending struct {
	target *targets.Target
	draft  buildfile.Draft
}

// ensurePlan waits for the first use, because only then has every language configured the root.
func (l *cudaLanguage) ensurePlan() {
	if l.plan != nil {
		return
	}
	// Most of what planning allocates stays in use, so collecting as often as usual would find little.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	root := l.root.Clone()
	root.AliasMap = maps.Clone(root.AliasMap)
	var err error
	if l.repo, err = repo.Load(root, l.rootFile, root.Exts[repo.CCLanguage] != nil); err != nil {
		abort(err)
	}
	l.plan = targets.Make(l.repo)
}

func (l *cudaLanguage) GenerateRules(args language.GenerateArgs) (result language.GenerateResult) {
	l.ensurePlan()
	dir := l.repo.Dir(args.Rel)
	if dir == nil { // the output of a project's own build
		return result
	}
	l.updated[dir] = true
	for _, stale := range l.plan.Stale[dir] {
		l.plan.Retire(stale)
	}
	for _, t := range l.plan.Targets[dir] {
		if !t.Foreign && t.Editable() {
			draft := l.plan.Draft(t, claimKind(args.Config, t))
			result.Gen, result.Imports = append(result.Gen, draft.Rule), append(result.Imports, pending{t, draft})
		}
	}
	if dir.BesideCC {
		result.Empty, l.configured[args.Config] = l.cc.visit(dir, args), dir
	}
	return result
}

// claimKind has Gazelle index, merge and resolve a target's rule with this language. It returns the kind to draft.
func claimKind(c *config.Config, t *targets.Target) string {
	old := t.Existing
	if old != nil && old.Kind != t.Kind {
		old.Syntax.SetKind(t.Kind)
	}
	if slices.Contains(cudaKinds, t.Kind) {
		return t.Kind
	}
	if old == nil {
		c.AliasMap[t.Package.MappedKind(t.Kind)] = plainKind
		return t.Kind
	}
	c.AliasMap[t.Package.MappedKind(old.Syntax.Kind())] = plainKind
	return plainKind
}

// AfterResolvingDeps only reports, because Gazelle may have written the files by now.
func (l *cudaLanguage) AfterResolvingDeps(context.Context) {
	if len(l.updated) == 0 {
		return
	}
	for _, warning := range l.plan.Report() {
		if slices.ContainsFunc(warning.Packages, func(d *repo.Dir) bool { return l.updated[d] }) {
			log.Print(warning.Text)
		}
	}
}
