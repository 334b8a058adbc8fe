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
	views []*includes.View // of the file
	class []scan.Hash      // the one name of its class, or none
	// implementers holds, for a declaration in a header, the sources that include it and define it.
	implementers []*Unit
	// claimed is true of those definitions, and shown of a declaration for which including the header is all that it takes.
	claimed, shown bool
	// entered holds the last unit that was traced into it, and the spaces from which.
	entered visit
}

func (e *entry) resembles(other *entry) bool {
	mayBeSameParams := e.Params == other.Params || e.Arity == other.Arity && (e.Traits|other.Traits).Has(scan.NamesType)
	return e.Kind == other.Kind && mayBeSameParams && e.mayBeNamedAs(other)
}

// mayBeNamedAs reports whether one name is the other with fewer qualifiers.
func (e *entry) mayBeNamedAs(other *entry) bool {
	long, short := e.Name, other.Name
	if len(long) < len(short) {
		long, short = short, long
	}
	qualifiers, ok := strings.CutSuffix(long, short)
	return ok && (qualifiers == "" || strings.HasSuffix(qualifiers, "::"))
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
	templates    map[scan.Key][]*entry // that headers define, by outline
	instances    map[scan.Hash][]*entry
	relays       relays
	includers    map[branchOf][]*Unit
	broken       map[*Unit]*Blocker // the units that cannot be compiled
}

type branchOf struct {
	file   *tree.File
	branch scan.Branch
}

func newTable(a *Analysis) *table {
	t := &table{Analysis: a, of: make(map[*tree.File][]*entry, len(a.Files)), includers: map[branchOf][]*Unit{}, broken: a.brokenIncludes(Expected)}
	count := 0
	for _, f := range a.Files {
		count += len(f.Facts.Symbols)
	}
	t.live = make([]*entry, 0, count)
	for _, f := range a.Files {
		entries, views, start := make([]entry, len(f.Facts.Symbols)), a.Views[f], len(t.live)
		for i := range entries {
			e := &entries[i]
			e.Symbol, e.File, e.views = &f.Facts.Symbols[i], f, views
			if slices.ContainsFunc(views, func(v *includes.View) bool { return v.Has(e.Branch) }) {
				t.live = append(t.live, e)
			}
		}
		t.of[f] = t.live[start:]
	}
	external := graph.Filter(t.live, func(e *entry) bool { return isExternal(e.Symbol, e.File) })
	t.exact = graph.By(external, func(e *entry) scan.Key { return e.Signature })
	t.loose = graph.By(external, (*entry).outline)
	t.instances = graph.By(graph.Filter(t.live, func(e *entry) bool { return e.Kind == scan.Instance && !e.isDeclaration() }), (*entry).OwnName)
	t.templates = graph.By(graph.Filter(t.live, func(e *entry) bool { return e.Traits.Has(scan.Template) && !e.isDeclaration() && !e.IsSource() }), (*entry).outline)
	return t
}

// mayDefine takes what merely resembles a template that a header defines for an overload of it.
func (t *table) mayDefine(def, decl *entry) bool {
	return def.resembles(decl) && (def.Params == decl.Params || !decl.Traits.Has(scan.Template) || t.templates[decl.Outline] == nil)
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

func (e *entry) outline() scan.Key { return e.Outline }
