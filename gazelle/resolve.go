package gazelle

import (
	"path"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/label"
	remote "github.com/bazelbuild/bazel-gazelle/repo"
	"github.com/bazelbuild/bazel-gazelle/resolve"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/targets"
)

// Imports indexes a library under every name by which its headers are included.
func (l *cudaLanguage) Imports(_ *config.Config, r *rule.Rule, f *rule.File) (specs []resolve.ImportSpec) {
	l.ensurePlan()
	if pkg := l.cc[l.repo.Dir(f.Pkg)]; pkg != nil {
		pkg.file = f
	}
	for _, name := range l.plan.Offers(label.New("", f.Pkg, r.Name()).String()) {
		specs = append(specs, resolve.ImportSpec{Lang: repo.Language, Imp: name})
	}
	return specs
}

// Resolve gives a rule its deps, and all that depends on whether they were found. The plan has those among this
// language's rules, which follow from symbols and cycles as well as from headers. The index has the rest.
func (l *cudaLanguage) Resolve(c *config.Config, index *resolve.RuleIndex, _ *remote.RemoteCache, _ *rule.Rule, imports any, _ label.Label) {
	p, ok := imports.(pending)
	if !ok {
		return // another language's filegroup
	}
	if !l.lookedUp {
		l.lookedUp = true
		l.plan.LookUp(func(from *repo.Dir, name string) label.Label {
			if found := findHeader(c, index, path.Join(from.Path, name)); found != label.NoLabel {
				return found
			}
			return findHeader(c, index, name)
		})
	}
	l.plan.Finish(p.target, p.draft, func(f *repo.File) string {
		if found := findHeader(c, index, f.Path); found != label.NoLabel {
			return found.String()
		}
		return l.cc.label(f)
	})
}

// findHeader returns the one rule that another language has indexed for a C++ header, or no label.
func findHeader(c *config.Config, index *resolve.RuleIndex, name string) label.Label {
	spec := resolve.ImportSpec{Lang: repo.CCLanguage, Imp: name}
	found := index.FindRulesByImport(spec, repo.CCLanguage)
	if len(found) == 0 {
		found = index.FindRulesByImportWithConfig(c, spec, repo.Language)
	}
	if len(found) != 1 {
		return label.NoLabel
	}
	if found[0].Label.Repo == c.RepoName {
		found[0].Label.Repo = ""
	}
	return found[0].Label
}

// CrossResolve answers another language that meets a CUDA library's header, or the toolkit's.
func (l *cudaLanguage) CrossResolve(c *config.Config, index *resolve.RuleIndex, spec resolve.ImportSpec, lang string) (results []resolve.FindResult) {
	if lang == repo.Language || spec.Lang != repo.CCLanguage || l.plan == nil {
		return nil
	}
	var labels []string
	for _, found := range index.FindRulesByImport(resolve.ImportSpec{Lang: repo.Language, Imp: path.Clean(spec.Imp)}, repo.Language) {
		labels = append(labels, l.plan.Entry(label.New("", found.Label.Pkg, found.Label.Name).String()))
	}
	if labels == nil {
		labels = []string{targets.ToolkitLabel(spec.Imp)}
	}
	// gazelle_cc also asks about includes that are compiled only for CUDA sources.
	if pkg := l.cc[l.configured[c]]; pkg != nil && lang == repo.CCLanguage {
		labels = slices.DeleteFunc(labels, func(text string) bool { return !pkg.needs.Has(text) })
	}
	for _, text := range slices.Compact(labels) {
		if dep, err := label.Parse(text); err == nil {
			if dep.Repo == "" {
				dep.Repo = c.RepoName
			}
			results = append(results, resolve.FindResult{Label: dep})
		}
	}
	return results
}
