package symbols

import (
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// matchHeaders pairs each declaration in a header with the sources that include the header and define it.
func (t *table) matchHeaders() {
	c := t.newClosure()
	for _, u := range t.Units {
		if u.Main || !u.Compiled {
			continue
		}
		c.reset(u.View)
		t.eachSymbol(u.File, func(def entry) {
			if !u.View.Has(def.Branch) || !t.isExternal(def) {
				return
			}
			for _, decl := range c.visible(t.declared[outlineOf(def.Symbol)]) {
				exact := signatureOf(decl.Symbol) == signatureOf(def.Symbol)
				matches := exact || t.exact[signatureOf(decl.Symbol)] == nil && resembles(decl.Symbol, def.Symbol)
				if units := t.implemented[decl.Symbol]; matches && (units == nil || units[len(units)-1] != u) {
					t.implemented[decl.Symbol], t.claimed[def.Symbol] = append(units, u), true
				}
			}
		})
	}
}

// pairHeaders finds the sources that every includer of a header may be linked with.
func (t *table) pairHeaders() {
	// A namesake counts even if macros write its definitions, or a rule writes all of it.
	namesakes := map[*tree.File][]*Unit{}
	for _, u := range graph.Filter(t.Units, func(u *Unit) bool { return u.Compiled && !u.Main }) {
		headers := graph.Map(u.View.Children, func(v *includes.View) *tree.File { return v.File })
		if stem := strings.TrimSuffix(u.Path, ".cu"); u.IsUnread() {
			headers = []*tree.File{t.File(stem + ".h"), t.File(stem + ".cuh"), t.File(stem + ".hpp")}
		}
		for _, header := range headers {
			if header != nil && !header.IsSource() && header.Stem() == u.Stem() {
				namesakes[header] = append(namesakes[header], u)
			}
		}
	}
	t.Implementers = map[*tree.File][]*Unit{}
	for _, f := range t.Files {
		var implementers, contested graph.Set[*Unit]
		implementers.Add(namesakes[f]...)
		for i := range f.Facts.Symbols {
			decl := &f.Facts.Symbols[i]
			units := graph.Filter(t.implemented[decl], t.isSound)
			// Alternatives, such as a real implementation and a fake, are left to the units that use them.
			if implementers.Add(units...); len(units) > 1 && !decl.Traits.Has(scan.Template) {
				contested.Add(units...)
			}
		}
		if units := graph.Filter(implementers.Items, func(u *Unit) bool { return t.isSound(u) && u.Rival == nil && !contested.Has(u) }); units != nil {
			t.Implementers[f] = units
		}
		t.eachSymbol(f, func(decl entry) {
			if t.isShown(decl) {
				t.offered[t.implemented[decl.Symbol][0]] = append(t.offered[t.implemented[decl.Symbol][0]], decl.Triggers...)
			}
		})
	}
}

// findImplementers gives each unit the implementers of the headers that it includes.
func (t *table) findImplementers() {
	t.pairHeaders()
	// A header's implementer has what that header includes, so the search stops there.
	nearest := make([][]*includes.View, t.Count)
	beyond := func(v *includes.View) (found []*includes.View) {
		for _, child := range v.Children {
			found = append(found, nearest[child.ID]...)
		}
		return found
	}
	for _, component := range t.Order {
		found := graph.Filter(component, func(v *includes.View) bool { return t.Implementers[v.File] != nil })
		if len(found) < len(component) {
			found = graph.Unique(append(graph.Map(component, beyond), found)...)
		}
		for _, v := range component {
			if nearest[v.ID] = found; t.Implementers[v.File] != nil {
				nearest[v.ID] = []*includes.View{v}
			}
		}
	}
	mentioner := map[scan.Hash]*Unit{}
	for _, u := range t.Units {
		// An implementer is surely used if the unit's own text names something of it. That needs no tracing.
		for _, s := range u.Facts.Symbols {
			for _, use := range s.Uses {
				if u.View.Has(use.Branch) {
					mentioner[use.Name] = u
				}
			}
		}
		isCalled := func(other *Unit) bool {
			return slices.ContainsFunc(t.offered[other], func(name scan.Hash) bool { return mentioner[name] == u })
		}
		graph.Reachable(nearest[u.View.ID], func(header *includes.View) []*includes.View {
			implementers := t.Implementers[header.File]
			u.Uses.Add(graph.Filter(implementers, func(other *Unit) bool { return other != u && isCalled(other) })...)
			if slices.Contains(implementers, u) {
				return beyond(header)
			}
			u.Implementers.Add(implementers...)
			return nil
		})
	}
}

// isShown reports whether including a declaration's header is all that it takes to use it.
func (t *table) isShown(decl entry) bool {
	units := t.implemented[decl.Symbol]
	return len(units) == 1 && slices.Contains(t.Implementers[decl.file], units[0]) && !t.traits(decl.Symbol).Has(scan.Template|scan.Device|scan.Kernel)
}
