package plan

import (
	"slices"

	"github.com/bazelbuild/bazel-gazelle/label"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/link"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// connect gives each target the deps that its files need.
func (p *Plan) connect() {
	for _, t := range p.all {
		if t.Kind != "filegroup" {
			p.findWants(t)
			p.findDeps(t)
		}
	}
}

func (p *Plan) findWants(t *Target) {
	t.wantedHeaders, t.wantedUnits, t.labels = graph.Set[*tree.File]{}, graph.Set[*link.Unit]{}, graph.Set[string]{}
	var views []*preprocess.View
	for _, f := range slices.Concat(t.headers, t.private) {
		views = append(views, p.Views[f]...)
	}
	for _, u := range t.units {
		views = append(views, u.View)
		if t.Kind == "cuda_module" {
			continue
		}
		t.wantedUnits.Add(u.Uses.Items...)
		// Whoever wrote a library by hand may mean to leave the choice of an implementation to the program.
		if t.Existing == nil || t.isProgram() {
			t.wantedUnits.Add(u.Implementers.Items...)
		}
	}
	for _, v := range views {
		for _, include := range v.Includes {
			if include.Label != label.NoLabel {
				t.labels.Add(include.Label.String())
			} else if include.File != nil {
				t.wantedHeaders.Add(include.File)
			}
		}
	}
	if t.isProgram() && (!t.fixed || t.Foreign) && t.Package.Settings.Group != "pair" {
		g := p.groupOf(t.units[0].File, false)
		for _, library := range []*Target{g.cuda, g.cc} {
			if library != nil && len(library.units) > 0 {
				t.wantedUnits.Add(library.units[0])
			}
		}
	}
}

func (p *Plan) findDeps(t *Target) {
	t.deps = graph.Set[*Target]{}
	var own graph.Set[*tree.File]
	own.Add(t.Files()...)
	depend := func(dep *Target) {
		if dep == nil || !dep.isLibrary() {
			return
		}
		if dep = dep.entry(); dep != t.entry() {
			t.deps.Add(dep)
			t.wantedUnits.Add(dep.companions.Items...)
		}
	}
	for _, header := range t.wantedHeaders.Items {
		if !own.Has(header) {
			depend(p.ownerFor(t, header))
		}
	}
	for i := 0; i < len(t.wantedUnits.Items); i++ {
		if u := t.wantedUnits.Items[i]; !own.Has(u.File) {
			depend(p.builderFor(t, u))
		}
	}
}

// entry returns the target that dependents name: t, or the one that it was merged into.
func (t *Target) entry() *Target {
	if t.mergedInto != nil {
		return t.mergedInto
	}
	return t
}

// ownerFor chooses among the libraries that offer a header: one that t names already, or else the first.
func (p *Plan) ownerFor(t *Target, header *tree.File) *Target {
	owners := p.owners[header]
	if len(owners) == 0 {
		return nil
	}
	for _, owner := range owners[1:] {
		if t.dependsOnAlready(owner.Existing) {
			return owner
		}
	}
	return owners[0]
}

// builderFor returns nil if t already names one of several hand-written libraries that compile the unit.
func (p *Plan) builderFor(t *Target, u *link.Unit) *Target {
	builder := p.builders[u]
	for _, l := range u.File.Listings {
		if builder != nil && builder.fixed && l.Rule != builder.Existing && t.fixed && t.dependsOnAlready(l.Rule) {
			return nil
		}
	}
	return builder
}

func (t *Target) dependsOnAlready(dep *tree.Rule) bool {
	if dep == nil {
		return false
	}
	for _, f := range t.Files() {
		for _, l := range f.Listings {
			if slices.Contains(explicitDeps(l.Rule), labelOf(dep.Dir, dep.Name)) {
				return true
			}
		}
	}
	return false
}

func labelOf(pkg *tree.Dir, name string) string {
	return label.New("", pkg.Path, name).String()
}

// absolute gives a label one spelling. What is no label it returns as it is.
func absolute(pkg *tree.Dir, text string) string {
	l, err := label.Parse(text)
	if err != nil {
		return text
	}
	return l.Abs("", pkg.Path).String()
}

func explicitDeps(r *tree.Rule) []string {
	deps := r.HandValues("deps", "implementation_deps")
	for i, dep := range deps {
		deps[i] = absolute(r.Dir, dep)
	}
	return deps
}

// addDirectiveDeps applies cuda_deps, except where it would make a library depend on itself.
func (p *Plan) addDirectiveDeps() {
	byLabel := map[string]*Target{}
	for _, t := range p.all {
		byLabel[labelOf(t.Package, t.Name)] = t
	}
	beneath := map[string]*graph.Set[*Target]{}
	for _, t := range p.all {
		for _, dep := range t.setting(func(s *tree.Settings) []string { return s.Deps }) {
			if beneath[dep] == nil {
				beneath[dep] = &graph.Set[*Target]{}
				if named := byLabel[dep]; named != nil {
					beneath[dep].Add(graph.Reachable([]*Target{named}, func(t *Target) []*Target { return t.deps.Items })...)
				}
			}
			if !beneath[dep].Has(t) {
				t.labels.Add(dep)
			}
		}
	}
}
