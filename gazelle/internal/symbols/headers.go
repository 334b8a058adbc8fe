package symbols

import (
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
)

// matchHeaders pairs each declaration in a header with the sources that include the header and define it.
func (t *symbolTable) matchHeaders() {
	c := newClosure(t.graph)
	for _, u := range t.Units {
		if u.Main || !u.Compiled {
			continue
		}
		c.reset(u.View)
		t.eachSymbol(u.File, func(def entry) {
			if !u.View.Has(def.Branch) || !t.isExternal(u.File, def.Symbol) {
				return
			}
			for _, decl := range t.declarationsNear(u, outlineOf(def.Symbol)) {
				exact := signatureOf(decl.Symbol) == signatureOf(def.Symbol)
				matches := exact || t.exact[signatureOf(decl.Symbol)] == nil && resembles(decl.Symbol, def.Symbol)
				if units := t.implemented[decl.Symbol]; matches && !slices.Contains(units, u) && c.compiles(decl.file, decl.Branch) {
					t.implemented[decl.Symbol] = append(units, u)
					t.claimed[def.Symbol] = true
				}
			}
		})
	}
}

// declarationsNear keeps the work linear when a name such as init is declared all over the tree.
func (t *symbolTable) declarationsNear(u *Unit, name outline) []entry {
	const few = 32
	all := t.declared[name]
	if len(all) <= few {
		return all
	}
	var direct []entry
	for _, child := range t.graph.children(u.View) {
		direct = append(direct, entriesOf(all, child.File)...)
	}
	return direct
}

// findImplementers gives each unit the implementers of the headers that it includes.
func (a *Analysis) findImplementers(t *symbolTable) {
	a.pairHeaders(t)
	// A header's implementer has what that header includes, so the search stops there.
	nearest := make([][]*preprocess.View, len(a.summaries))
	for _, component := range a.graph.components {
		var found graph.Set[*preprocess.View]
		for _, v := range component {
			if a.Implementers[v.File] != nil {
				found.Add(v)
			}
		}
		if len(found.Items) < len(component) {
			for _, v := range component {
				for _, child := range a.graph.children(v) {
					found.Add(nearest[child.ID]...)
				}
			}
		}
		for _, v := range component {
			if nearest[v.ID] = found.Items; a.Implementers[v.File] != nil {
				nearest[v.ID] = []*preprocess.View{v}
			}
		}
	}
	for _, u := range a.Units {
		graph.Reachable(nearest[u.View.ID], func(header *preprocess.View) (beyond []*preprocess.View) {
			if implementers := a.Implementers[header.File]; !slices.Contains(implementers, u) {
				u.Implementers.Add(implementers...)
				return nil
			}
			for _, child := range a.graph.children(header) {
				beyond = append(beyond, nearest[child.ID]...)
			}
			return beyond
		})
	}
}

func (a *Analysis) pairHeaders(t *symbolTable) {
	// A namesake counts even if macros write its definitions.
	namesakes := map[*repo.File][]*Unit{}
	for _, u := range a.Units {
		for _, suffix := range []string{".h", ".cuh", ".hpp"} {
			if !u.File.IsUnread() || !u.Compiled {
				break
			}
			if header := a.repo.File(strings.TrimSuffix(u.File.Path, ".cu") + suffix); header != nil {
				namesakes[header] = append(namesakes[header], u)
			}
		}
		for _, child := range a.graph.children(u.View) {
			if u.Compiled && !u.Main && !child.File.IsSource() && child.File.Stem() == u.File.Stem() {
				namesakes[child.File] = append(namesakes[child.File], u)
			}
		}
	}
	a.Implementers = map[*repo.File][]*Unit{}
	for _, f := range a.repo.Files {
		var implementers, contested graph.Set[*Unit]
		implementers.Add(namesakes[f]...)
		for i := range f.Facts.Symbols {
			decl := &f.Facts.Symbols[i]
			units := slices.DeleteFunc(slices.Clone(t.implemented[decl]), isBlocked)
			implementers.Add(units...)
			// Alternatives, such as a real implementation and a fake, are left to the units that use them.
			if len(units) > 1 && !decl.Traits.Has(scan.Template) {
				contested.Add(units...)
			}
		}
		for _, u := range implementers.Items {
			if !isBlocked(u) && !u.Rival && !contested.Has(u) {
				a.Implementers[f] = append(a.Implementers[f], u)
			}
		}
	}
}

func isBlocked(u *Unit) bool { return u.Blocker != nil }
