package targets

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
)

// connect gives each target the deps that its files need.
func (p *Plan) connect() {
	p.builtTogether = map[string][]*symbols.Unit{}
	for _, t := range p.all {
		var theirs graph.Set[string]
		for _, u := range t.units {
			// One unit stands for all that are in the same library here and there.
			if c := u.File.Command; c != nil && c.Target != "" && t.isLibrary() && u.Blocker == nil && !theirs.Has(c.Target) {
				theirs.Add(c.Target)
				p.builtTogether[c.Target] = append(p.builtTogether[c.Target], u)
			}
		}
	}
	for _, t := range p.all {
		if t.Kind != "filegroup" {
			p.findWants(t)
			p.findDeps(t)
		}
	}
}

func (p *Plan) findWants(t *Target) {
	if t.module != nil {
		return // its wants are given
	}
	t.wantedHeaders, t.wantedUnits, t.outside = graph.Set[*repo.File]{}, graph.Set[*symbols.Unit]{}, graph.Set[*preprocess.Header]{}
	var views []*preprocess.View
	for _, f := range slices.Concat(t.headers, t.private) {
		views = append(views, p.Views[f]...)
	}
	for _, u := range t.units {
		views = append(views, u.View)
		t.wantedHeaders.Add(p.deferred[u]...)
		if u.File.IsUnread() && !t.fixed {
			t.wantedHeaders.Add(p.headersBeside(u.File)...)
		}
		if t.Kind == "cuda_module" {
			continue
		}
		t.wantedUnits.Add(u.Uses.Items...)
		// Whoever wrote a rule by hand has chosen among implementations. So has a project's own build, for its libraries.
		if t.Existing == nil && (u.File.Command == nil || t.isProgram()) {
			t.wantedUnits.Add(u.Implementers.Items...)
		}
	}
	for _, v := range views {
		for _, include := range v.Includes {
			switch {
			case include.Label != label.NoLabel || !include.Found():
				t.outside.Add(include.Header)
			case include.File != nil && !p.defers(t, v, include.File):
				t.wantedHeaders.Add(include.File)
			}
		}
	}
	if len(t.units) > 0 && (!t.fixed || t.Foreign) && t.Kind != "cuda_module" {
		p.wantNeighbours(t)
	}
}

// headersBeside returns what a generated source, whose text is not known, is likely to include.
func (p *Plan) headersBeside(f *repo.File) (headers []*repo.File) {
	for _, name := range f.Dir.FileNames {
		if header := p.repo.File(path.Join(f.Dir.Path, name)); header.Role == repo.Header {
			headers = append(headers, header)
		}
	}
	return headers
}

// wantNeighbours adds what a target may need although no name shows it: the sources that the project's own
// build puts with it, or else, for a program, its directory's libraries.
func (p *Plan) wantNeighbours(t *Target) {
	first := t.units[0]
	if first.File.Command != nil {
		for _, u := range t.units {
			if u.File.Command != nil {
				t.wantedUnits.Add(p.builtTogether[u.File.Command.Target]...)
			}
		}
	}
	if !t.isProgram() || t.Package.Settings.Group == "pair" || first.File.Command != nil && first.File.Command.Target != "" {
		return
	}
	for _, library := range p.libraries[p.groupOf(first.File, false, class{}).dir] {
		if len(library.units) > 0 && (!library.isCUDA() || !isCPUOnly(first) || slices.ContainsFunc(library.units, isOpaque)) {
			t.wantedUnits.Add(library.units[0])
		}
	}
}

// isOpaque reports whether a unit may define something that the scanner does not see.
func isOpaque(u *symbols.Unit) bool {
	return u.File.IsUnread() || slices.ContainsFunc(u.File.Facts.Symbols, func(s scan.Symbol) bool { return s.Kind == scan.Expansion && s.Name != "" })
}

func (p *Plan) findDeps(t *Target) {
	t.deps = graph.Set[*Target]{}
	var own graph.Set[*repo.File]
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

// ownerFor chooses among the libraries that offer a header: one that t reaches already, or else the first.
func (p *Plan) ownerFor(t *Target, header *repo.File) *Target {
	owners := p.owners[header]
	if len(owners) > 1 {
		if reached := p.reachedWith(t, header); reached != nil && reached.isLibrary() {
			return reached
		}
	}
	if len(owners) == 0 {
		return nil
	}
	return owners[0]
}

// builderFor is ownerFor for the libraries that compile a unit.
func (p *Plan) builderFor(t *Target, u *symbols.Unit) *Target {
	if len(u.File.Listings) > 1 {
		return cmp.Or(p.reachedWith(t, u.File), p.builders[u])
	}
	return p.builders[u]
}

// reachedWith returns the hand-written rule that has a file, among what t's existing rule depends on.
func (p *Plan) reachedWith(t *Target, f *repo.File) *Target {
	if files := t.Files(); len(files) > 0 {
		return p.adopted[files[len(files)-1].Reaches(func(listed *repo.File) bool { return listed == f })]
	}
	return nil
}

func labelOf(pkg *repo.Dir, name string) string {
	return label.New("", pkg.Path, name).String()
}

// absolute gives a label one spelling. What is no label it returns as it is.
func absolute(pkg *repo.Dir, text string) string {
	if l, _ := pkg.Label(text); l.Name != "" && !strings.Contains(text, buildfile.Unknown) {
		return l.String()
	}
	return text
}

func explicitDeps(r *repo.Rule) []string {
	deps := r.Deps()
	for i, dep := range deps {
		deps[i] = absolute(r.Dir, dep)
	}
	return deps
}

// addDirectiveDeps gives tests their main, and applies cuda_deps except where a library would depend on itself.
func (p *Plan) addDirectiveDeps() {
	beneath := map[string]*graph.Set[*Target]{}
	for _, t := range p.all {
		if t.isProgram() && len(t.units) == 1 && !t.isGuarded() {
			if h := p.FrameworkMain(t.units[0]); h != nil && h.Label != label.NoLabel {
				t.labels.Add(h.Module.MainLabel(h.Label).String())
			}
		}
		for _, dep := range t.setting(func(s *repo.Settings) []string { return s.Deps }) {
			if beneath[dep] == nil {
				beneath[dep] = &graph.Set[*Target]{}
				if named := p.byLabel[dep]; named != nil {
					beneath[dep].Add(graph.Reachable([]*Target{named}, func(t *Target) []*Target { return t.deps.Items })...)
				}
			}
			if !beneath[dep].Has(t) {
				t.labels.Add(dep)
			}
		}
	}
}
