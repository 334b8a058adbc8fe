package symbols

import (
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
)

// entry is a symbol with its file.
type entry struct {
	*scan.Symbol
	file *repo.File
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
	return a.Kind == b.Kind && a.Arity == b.Arity && scan.MayBeSameParams(a.Params, b.Params) &&
		(a.Name == b.Name || strings.HasSuffix(a.Name, "::"+b.Name) || strings.HasSuffix(b.Name, "::"+a.Name))
}

func ownName(s *scan.Symbol) scan.Hash { return s.Triggers[len(s.Triggers)-1] }

// symbolTable holds what other sources can link to. Each list is sorted by path.
type symbolTable struct {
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
	defining  map[*scan.Symbol][]*Unit // by definers
}

type branchOf struct {
	file   *repo.File
	branch scan.Branch
}

func isDeclaration(s *scan.Symbol) bool {
	return (s.Kind == scan.Function || s.Kind == scan.Variable || s.Kind == scan.Instance) && !s.Traits.Has(scan.Defined)
}

// isExternal reports whether another source can link to a definition.
func (a *Analysis) isExternal(f *repo.File, s *scan.Symbol) bool {
	if s.Kind != scan.Function && s.Kind != scan.Variable || !s.Traits.Has(scan.Defined) || s.IsMain() {
		return false
	}
	// A template in a header is instantiated by its users. One in a source is instantiated there, for them.
	return !a.traits(s).Has(scan.Inline|scan.Internal) && (f.IsSource() || !s.Traits.Has(scan.Template))
}

// eachSymbol visits the symbols of a file that any of its views compiles.
func (a *Analysis) eachSymbol(f *repo.File, visit func(entry)) {
	views := a.graph.byFile[f]
	for i := range f.Facts.Symbols {
		s := &f.Facts.Symbols[i]
		if slices.ContainsFunc(views, func(v *preprocess.View) bool { return v.Has(s.Branch) }) {
			visit(entry{s, f})
		}
	}
}

func newSymbolTable(a *Analysis) *symbolTable {
	size := 0
	for _, u := range a.Units {
		size += len(u.File.Facts.Symbols)
	}
	t := &symbolTable{
		Analysis: a, exact: make(map[signature][]entry, size), loose: make(map[outline][]entry, size), instances: map[scan.Hash][]entry{},
		declared: map[outline][]entry{}, implemented: map[*scan.Symbol][]*Unit{}, claimed: map[*scan.Symbol]bool{},
		includers: map[branchOf][]*Unit{}, defining: map[*scan.Symbol][]*Unit{},
	}
	for _, f := range a.repo.Files {
		a.eachSymbol(f, func(e entry) {
			switch {
			case e.Kind == scan.Instance && isDeclaration(e.Symbol):
			case e.Kind == scan.Instance:
				t.instances[ownName(e.Symbol)] = append(t.instances[ownName(e.Symbol)], e)
			case a.isExternal(f, e.Symbol):
				t.exact[signatureOf(e.Symbol)] = append(t.exact[signatureOf(e.Symbol)], e)
				t.loose[outlineOf(e.Symbol)] = append(t.loose[outlineOf(e.Symbol)], e)
			case isDeclaration(e.Symbol) && !f.IsSource():
				t.declared[outlineOf(e.Symbol)] = append(t.declared[outlineOf(e.Symbol)], e)
			}
		})
	}
	t.matchHeaders()
	return t
}

// definitions returns what defines a declaration under the same spelling, or instantiates it.
func (t *symbolTable) definitions(decl *scan.Symbol) []entry {
	if decl.Traits.Has(scan.Template) {
		if found := t.instances[ownName(decl)]; found != nil {
			return found
		}
		if class, _, isMember := strings.Cut(outlineOf(decl).name, "::"); isMember && t.instances[scan.HashOf(class)] != nil {
			return t.instances[scan.HashOf(class)]
		}
	}
	return t.exact[signatureOf(decl)]
}

// providers returns the units that compile a definition: its own file, or else the sources that include it.
func (t *symbolTable) providers(def entry) []*Unit {
	own := t.units[def.file]
	if own != nil && own.View.Has(def.Branch) && (own.Compiled || !t.included[def.file]) {
		return []*Unit{own}
	}
	key := branchOf{def.file, def.Branch}
	units, ok := t.includers[key]
	if !ok {
		views := slices.DeleteFunc(slices.Clone(t.graph.byFile[def.file]), func(v *preprocess.View) bool { return !v.Has(def.Branch) })
		units = t.Including(views)
		// The file itself is compiled only if no library has it already.
		if slices.ContainsFunc(units, func(u *Unit) bool { return u.Compiled && !u.Main }) {
			units = slices.DeleteFunc(units, func(u *Unit) bool { return !u.Compiled })
		}
		t.includers[key] = units
	}
	return units
}

// markRivals finds the sources that could not be linked into one library.
func (a *Analysis) markRivals(t *symbolTable) {
	for _, defs := range t.exact {
		if len(defs) == 1 {
			continue
		}
		first := map[any]*Unit{}
		for _, def := range defs {
			u := a.units[def.file]
			if u == nil || u.Main || !u.Compiled || u.Blocker != nil || u.File.Claim != nil || def.Kind != scan.Function ||
				def.Traits.Has(scan.Template) || u.View.Branches[def.Branch] != preprocess.Live {
				continue
			}
			var library any = u.File.Dir
			if u.File.Command != nil {
				library = u.File.Command.Flags
			}
			if other := first[library]; other != nil && other != u && (u.File.Role == repo.C) == (other.File.Role == repo.C) {
				u.Rival, other.Rival = true, true
			}
			first[library] = u
		}
	}
}
