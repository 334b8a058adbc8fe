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
	file *tree.File
}

func entryPath(e entry) string { return e.file.Path }

// signature is what an exact match between a declaration and a definition needs.
type signature struct{ name, params string }

// outline is what a match needs when they are spelled differently, through a typedef or a using-directive.
type outline struct {
	name  string // with one qualifier at most
	arity int
}

func signatureOf(s *scan.Symbol) signature { return signature{s.Name, s.Params} }

func outlineOf(s *scan.Symbol) outline {
	start := strings.LastIndex(s.Name[:max(strings.LastIndex(s.Name, "::"), 0)], ":") + 1
	return outline{s.Name[start:], s.Arity}
}

func resembles(a, b *scan.Symbol) bool {
	return a.Kind == b.Kind && a.Arity == b.Arity && mayBeSameName(a.Name, b.Name) && scan.MayBeSameParams(a.Params, b.Params)
}

func mayBeSameName(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	scope, ok := strings.CutSuffix(a, b)
	return ok && (scope == "" || strings.HasSuffix(scope, "::"))
}

func (t *table) instancesOf(decl *scan.Symbol) []entry {
	return graph.Filter(t.instances[ownName(decl)], func(def entry) bool { return mayBeSameName(decl.Name, def.Name) })
}

func ownName(s *scan.Symbol) scan.Hash { return s.Triggers[len(s.Triggers)-1] }

// table holds what other sources can link to. Each list is sorted by path.
type table struct {
	*Analysis
	exact     map[signature][]entry
	loose     map[outline][]entry
	instances map[scan.Hash][]entry
	// declared holds the declarations in included files, by outline.
	declared map[outline][]entry
	// implemented holds, for a declaration in a header, the sources that include it and define it.
	implemented map[*scan.Symbol][]*Unit
	// claimed holds those definitions.
	claimed   map[*scan.Symbol]bool
	includers map[branchOf][]*Unit
	// offered holds the names that each source defines for the includers of its headers.
	offered map[*Unit][]scan.Hash
	classes map[string]bool
	// broken holds the units that cannot be compiled.
	broken map[*Unit]*Blocker
}

type branchOf struct {
	file   *tree.File
	branch scan.Branch
}

func isDeclaration(s *scan.Symbol) bool {
	return (s.Kind == scan.Function || s.Kind == scan.Variable || s.Kind == scan.Instance) && !s.Traits.Has(scan.Defined)
}

// isExternal reports whether another source can link to a definition.
func (a *Analysis) isExternal(e entry) bool {
	if e.Kind != scan.Function && e.Kind != scan.Variable || !e.Traits.Has(scan.Defined) || e.IsMain() {
		return false
	}
	// A template in a header is instantiated by its users. One in a source is instantiated there, for them.
	return !a.traits(e.Symbol).Has(scan.Inline|scan.Internal) && (e.file.IsSource() || !e.Traits.Has(scan.Template))
}

// eachSymbol visits the symbols of a file that any of its views compiles.
func (a *Analysis) eachSymbol(f *tree.File, visit func(entry)) {
	views := a.Views[f]
	for i := range f.Facts.Symbols {
		s := &f.Facts.Symbols[i]
		if slices.ContainsFunc(views, func(v *includes.View) bool { return v.Has(s.Branch) }) {
			visit(entry{s, f})
		}
	}
}

func newTable(a *Analysis) *table {
	size := 0
	for _, u := range a.Units {
		size += len(u.Facts.Symbols)
	}
	t := &table{
		Analysis: a, exact: make(map[signature][]entry, size), loose: make(map[outline][]entry, size), instances: map[scan.Hash][]entry{},
		declared: map[outline][]entry{}, implemented: map[*scan.Symbol][]*Unit{}, claimed: map[*scan.Symbol]bool{},
		includers: map[branchOf][]*Unit{}, offered: map[*Unit][]scan.Hash{}, classes: map[string]bool{}, broken: a.brokenIncludes(Expected),
	}
	for _, f := range a.Files {
		a.eachSymbol(f, func(e entry) {
			switch {
			case e.Kind == scan.Type:
				t.classes[e.Name] = true
			case e.Kind == scan.Instance && isDeclaration(e.Symbol):
			case e.Kind == scan.Instance:
				t.instances[ownName(e.Symbol)] = append(t.instances[ownName(e.Symbol)], e)
			case a.isExternal(e):
				t.exact[signatureOf(e.Symbol)] = append(t.exact[signatureOf(e.Symbol)], e)
				t.loose[outlineOf(e.Symbol)] = append(t.loose[outlineOf(e.Symbol)], e)
			case isDeclaration(e.Symbol) && !f.IsSource():
				t.declared[outlineOf(e.Symbol)] = append(t.declared[outlineOf(e.Symbol)], e)
			}
		})
	}
	return t
}

func (t *table) newClosure() *closure {
	return &closure{views: t.Views, finders: make([]*includes.View, t.Count)}
}

// isSound reports whether a unit can be built, as far as is known before its uses are.
func (t *table) isSound(u *Unit) bool { return t.broken[u] == nil && !u.isWithheld() }

// definitions returns what defines a declaration under the same spelling, or instantiates it.
func (t *table) definitions(decl *scan.Symbol) []entry {
	if decl.Traits.Has(scan.Template) {
		if found := t.instancesOf(decl); found != nil {
			return found
		}
		if class, _, isMember := strings.Cut(outlineOf(decl).name, "::"); isMember && t.instances[scan.HashOf(class)] != nil {
			return t.instances[scan.HashOf(class)]
		}
	}
	return t.exact[signatureOf(decl)]
}

// providers returns the units that compile a definition: its own file, or else the sources that include it.
func (t *table) providers(def entry) []*Unit {
	own := t.units[def.file]
	if own != nil && own.View.Has(def.Branch) && (own.Compiled || !t.included[def.file]) {
		return []*Unit{own}
	}
	key := branchOf{def.file, def.Branch}
	units, ok := t.includers[key]
	if !ok {
		units = t.Including(graph.Filter(t.Views[def.file], func(v *includes.View) bool { return v.Has(def.Branch) })...)
		// The file itself is compiled only if no library has it already.
		if slices.ContainsFunc(units, func(u *Unit) bool { return u.Compiled && !u.Main }) {
			units = graph.Filter(units, func(u *Unit) bool { return u.Compiled })
		}
		t.includers[key] = units
	}
	return units
}

// markRivals finds the sources that could not be linked into one library.
func (t *table) markRivals() {
	type key struct {
		signature
		dir *tree.Dir
		inC bool
	}
	last := map[key]*Unit{}
	for _, u := range graph.Filter(t.Units, func(u *Unit) bool { return u.Compiled && !u.Main && t.isSound(u) }) {
		inClass := false // that a macro opened, so that the scanner took its members for functions
		for i := range u.Facts.Symbols {
			s := &u.Facts.Symbols[i]
			calls := s.Specifiers
			if s.Kind == scan.Expansion {
				calls = append(slices.Clip(calls), ownName(s))
			}
			for _, name := range calls {
				if traits := t.macros[name]; traits.Has(scan.OpensClass | scan.Closes) {
					inClass = !traits.Has(scan.Closes)
					u.MakesClass = u.MakesClass || inClass
				}
			}
			shared := s.Kind == scan.Function && len(t.exact[signatureOf(s)]) > 1 && t.isExternal(entry{s, u.File})
			if !shared || inClass || s.Traits.Has(scan.Template) || u.View.Branches[s.Branch] != includes.Live {
				continue
			}
			k := key{signatureOf(s), u.Dir, u.Role == tree.C}
			if other := last[k]; other != nil && other != u {
				u.Rival, other.Rival = other, u
			}
			last[k] = u
		}
	}
}
