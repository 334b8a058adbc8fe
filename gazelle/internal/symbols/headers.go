package symbols

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// findImplementers gives each unit the implementers of the headers that it includes.
func (t *table) findImplementers() {
	t.matchDeclarations()
	offered := t.pairHeaders()
	// A header's implementer has what that header includes, so the search stops there.
	nearest := make([][]*includes.View, t.Count)
	beyond := func(v *includes.View) []*includes.View {
		return graph.Flat(v.Children, func(child *includes.View) []*includes.View { return nearest[child.ID] })
	}
	for _, component := range t.Order {
		found := graph.Filter(component, func(v *includes.View) bool { return t.Implementers[v.File] != nil })
		if len(found) < len(component) {
			found = graph.Unique(graph.Flat(component, beyond), found)
		}
		for _, v := range component {
			nearest[v.ID] = graph.If(t.Implementers[v.File] != nil, []*includes.View{v}, found)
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
			return other != u && slices.ContainsFunc(offered[other], func(name scan.Hash) bool { return mentioner[name] == u })
		}
		graph.Reachable(nearest[u.View.ID], func(header *includes.View) []*includes.View {
			implementers := t.Implementers[header.File]
			u.Uses.Add(graph.Filter(implementers, isCalled)...)
			if slices.Contains(implementers, u) {
				return beyond(header)
			}
			u.Implementers.Add(implementers...)
			return nil
		})
	}
}

// matchDeclarations pairs each declaration in a header with the sources that include the header and define it.
func (t *table) matchDeclarations() {
	declared := graph.By(graph.Filter(t.live, func(e *entry) bool { return e.isDeclaration() && !e.IsSource() }), (*entry).outline)
	c := t.newClosure()
	for _, u := range graph.Filter(t.Units, func(u *Unit) bool { return u.Compiled && !u.Main }) {
		c.reset(u.View)
		for _, def := range graph.Filter(t.of[u.File], func(e *entry) bool { return u.View.Has(e.Branch) && isExternal(e.Symbol, e.File) }) {
			for _, decl := range c.visible(declared[def.Outline]) {
				// A resemblance counts only if nothing has the declaration's own spelling.
				matches := def.Signature == decl.Signature || t.exact[decl.Signature] == nil && t.mayDefine(def, decl)
				if matches && !slices.Contains(decl.implementers, u) {
					decl.implementers, def.claimed = append(decl.implementers, u), true
				}
			}
		}
	}
}

// A source in such a directory is named after the header that it tests.
var inTests = regexp.MustCompile(`(^|/)(unit_?)?test(s|ing)?/`)

// pairHeaders finds the sources that every includer of a header may be linked with, and returns the names that each offers so.
func (t *table) pairHeaders() map[*Unit][]scan.Hash {
	// A namesake counts even if macros write its definitions, or a rule writes all of it.
	namesakes := map[*tree.File][]*Unit{}
	for _, u := range graph.Filter(t.Units, func(u *Unit) bool { return u.Compiled && !u.Main }) {
		headers := graph.Map(u.View.Children, func(v *includes.View) *tree.File { return v.File })
		if stem := strings.TrimSuffix(u.Path, ".cu"); u.IsUnread() {
			headers = []*tree.File{t.File(stem + ".h"), t.File(stem + ".cuh"), t.File(stem + ".hpp")}
		}
		for _, header := range headers {
			if header != nil && !header.IsSource() && header.Stem() == u.Stem() && (!inTests.MatchString(u.Path) || inTests.MatchString(header.Path)) {
				namesakes[header] = append(namesakes[header], u)
			}
		}
	}
	t.Implementers = map[*tree.File][]*Unit{}
	offered := map[*Unit][]scan.Hash{}
	for _, f := range graph.Filter(t.Files, func(f *tree.File) bool { return !f.IsSource() }) {
		var implementers, contested graph.Set[*Unit]
		implementers.Add(graph.Filter(namesakes[f], t.isSound)...)
		for _, decl := range t.of[f] {
			units := graph.Filter(decl.implementers, t.isSound)
			implementers.Add(units...)
			// Alternatives, such as a real implementation and a fake, are left to the units that use them.
			if len(units) > 1 && !decl.Traits.Has(scan.Template) {
				contested.Add(units...)
			}
		}
		t.Implementers[f] = graph.Filter(implementers.Items, func(u *Unit) bool { return u.Rival == nil && !contested.Has(u) })
		for _, decl := range t.of[f] {
			units := decl.implementers
			if len(units) == 1 && slices.Contains(t.Implementers[f], units[0]) && !decl.Traits.Has(scan.Template|scan.Device|scan.Kernel) {
				decl.shown, offered[units[0]] = true, append(offered[units[0]], decl.Triggers...)
			}
		}
	}
	return offered
}
