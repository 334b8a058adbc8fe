package symbols

import (
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// entry is a symbol with its file.
type entry struct {
	*scan.Symbol
	*tree.File
	// implementers holds, for a declaration in a header, the sources that include it and define it.
	implementers []*Unit
	// claimed is true of those definitions, and shown of a declaration for which including the header is all that it takes.
	claimed, shown bool
}

func (e *entry) resembles(other *entry) bool {
	mayBeSameParams := e.Params == other.Params || e.Arity == other.Arity && (e.Traits|other.Traits).Has(scan.NamesType)
	return e.Kind == other.Kind && mayBeSameParams && e.mayBeNamedAs(other)
}

func (e *entry) mayBeNamedAs(other *entry) bool {
	return strings.HasSuffix("::"+e.Name, "::"+other.Name) || strings.HasSuffix(other.Name, "::"+e.Name)
}

func (e *entry) isDeclaration() bool { return !e.Traits.Has(scan.Defined) }

// isRoot reports whether a source that holds the symbol itself emits code for it.
func (e *entry) isRoot() bool {
	return e.Traits.Has(scan.Defined) && e.Kind != scan.Macro && e.Kind != scan.Type
}

// isExternal reports whether another source can link to a definition. A template in a header is instantiated by its
// users. One in a source is instantiated there, for them.
func isExternal(s *scan.Symbol, f *tree.File) bool {
	return (s.Kind == scan.Function || s.Kind == scan.Variable) && s.Traits.Has(scan.Defined) && !s.IsMain() &&
		!s.Traits.Has(scan.Inline|scan.Internal) && (f.IsSource() || !s.Traits.Has(scan.Template))
}

// table holds the symbols of the whole tree. Each list is sorted by path.
type table struct {
	*Analysis
	of   map[*tree.File][]*entry
	live []*entry // that some view compiles
	// exact and loose hold what other sources can link to, by signature and by outline.
	exact, loose map[scan.Key][]*entry
	instances    map[scan.Hash][]*entry
	includers    map[branchOf][]*Unit
	broken       map[*Unit]*Blocker // the units that cannot be compiled
}

type branchOf struct {
	file   *tree.File
	branch scan.Branch
}

func newTable(a *Analysis) *table {
	t := &table{Analysis: a, of: map[*tree.File][]*entry{}, includers: map[branchOf][]*Unit{}, broken: a.brokenIncludes(Expected)}
	for _, f := range a.Files {
		entries, views := make([]*entry, len(f.Facts.Symbols)), a.Views[f]
		for i := range entries {
			e := &entry{Symbol: &f.Facts.Symbols[i], File: f}
			entries[i] = e
			if slices.ContainsFunc(views, func(v *includes.View) bool { return v.Has(e.Branch) }) {
				t.live = append(t.live, e)
			}
		}
		t.of[f] = entries
	}
	external := graph.Filter(t.live, func(e *entry) bool { return isExternal(e.Symbol, e.File) })
	t.exact = graph.By(external, func(e *entry) scan.Key { return e.Signature })
	t.loose = graph.By(external, func(e *entry) scan.Key { return e.Outline })
	t.instances = graph.By(graph.Filter(t.live, func(e *entry) bool { return e.Kind == scan.Instance && !e.isDeclaration() }), (*entry).OwnName)
	return t
}

// isSound reports whether a unit can be built, as far as is known before its uses are.
func (t *table) isSound(u *Unit) bool { return t.broken[u] == nil && !u.isWithheld() }

// markRivals finds the sources that could not be linked into one library.
func (t *table) markRivals() {
	type place struct {
		signature scan.Key
		dir       *tree.Dir
		inC       bool
	}
	last := map[place]*Unit{}
	for _, u := range graph.Filter(t.Units, func(u *Unit) bool { return u.Compiled && !u.Main && t.isSound(u) }) {
		for _, e := range t.of[u.File] {
			plain := e.Kind == scan.Function && isExternal(e.Symbol, e.File) && !e.Traits.Has(scan.Template|scan.InMacroClass)
			if !plain || u.View.Branches[e.Branch] != includes.Live || len(t.exact[e.Signature]) < 2 {
				continue
			}
			p := place{e.Signature, u.Dir, u.Role == tree.C}
			if other := last[p]; other != nil && other != u {
				u.Rival, other.Rival = other, u
			}
			last[p] = u
		}
	}
}

// closure answers what one unit includes. It explores only as far as each question needs, which is seldom
// beyond the direct includes, so that a long chain of headers is not walked once for every source.
type closure struct {
	views    map[*tree.File][]*includes.View
	found    []*includes.View // the unit's own first
	expanded int
	finders  []*includes.View // by view: the last unit in which it was found
}

func (t *table) newClosure() *closure {
	return &closure{views: t.Views, finders: make([]*includes.View, t.Count)}
}

func (c *closure) reset(root *includes.View) {
	c.found, c.expanded, c.finders[root.ID] = append(c.found[:0], root), 0, root
}

func (c *closure) expand() bool {
	if c.expanded == len(c.found) {
		return false
	}
	for _, child := range c.found[c.expanded].Children {
		if c.finders[child.ID] != c.found[0] {
			c.finders[child.ID], c.found = c.found[0], append(c.found, child)
		}
	}
	c.expanded++
	return true
}

// compiles reports whether the unit may compile a branch of a file.
func (c *closure) compiles(f *tree.File, branch scan.Branch) bool {
	for views := c.views[f]; ; {
		possible := false
		for _, v := range views {
			if v.Has(branch) && c.finders[v.ID] == c.found[0] {
				return true
			}
			possible = possible || v.Has(branch) && v.Rank <= c.found[0].Rank
		}
		if !possible || !c.expand() {
			return false
		}
	}
}

// visible returns the entries, which are sorted by path, that the unit gets from other files. When hundreds of
// headers have a name such as run, it is quicker to look through the unit's includes, if those are fewer.
func (c *closure) visible(entries []*entry) []*entry {
	const few = 8
	for len(entries) > few && len(c.found) < len(entries) && c.expand() {
	}
	if all := entries; len(all) > few && len(c.found) < len(all) {
		entries = graph.Unique(graph.Flat(c.found, func(v *includes.View) []*entry {
			return tree.Between(all, v.File.Path, v.File.Path+"\x00")
		}))
	}
	return graph.Filter(entries, func(e *entry) bool { return e.File != c.found[0].File && c.compiles(e.File, e.Branch) })
}
