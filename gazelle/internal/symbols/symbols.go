// Package symbols is the third stage. It works out what the compiler and the linkers will find: which sources are
// compiled, and as what language, which need which others, and which need relocatable device code.
//
// It knows names, not types. A mention of a name counts as a use of every declaration of it that the source
// can see, which errs towards a dependency or an rdc too many, and so towards a build that works.
package symbols

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Unit is a source with all that it includes.
type Unit struct {
	*tree.File
	View            *includes.View
	CUDA, Main, RDC bool
	// Compiled is false for a source that is only included, or only loaded at run time.
	Compiled bool
	Needs    known.Needs
	// Framework is the module that has the main for its tests or benchmarks, or nil.
	Framework *known.Module
	// HasOutsideDeps is true if it includes a header of a library that Gazelle did not write.
	HasOutsideDeps bool
	// Rival is another source of the directory that defines the same function, or nil.
	Rival *Unit
	// Uses holds the units that define what this one uses. For those in Guessed, another has a definition too.
	Uses, Guessed graph.Set[*Unit]
	// Implementers holds the units that implement the headers that this one includes.
	Implementers graph.Set[*Unit]
	Loads        []Load
	// Undecided names what it uses and several sources define, where nothing says which to take.
	Undecided []string

	blocker *Blocker // for the first of those
}

// Analysis is the result for a whole tree.
type Analysis struct {
	*includes.Graph
	Units []*Unit // sorted by path
	// Seen holds, for each file, the ways in which it is really compiled or included.
	Seen map[*tree.File][]*includes.View
	// Implementers holds the units that implement each header.
	Implementers map[*tree.File][]*Unit

	units    map[*tree.File]*Unit
	included map[*tree.File]bool
	// These go by the ID of a view. own leaves out what the view includes.
	own, summaries []summary
	plain          []bool
}

// Analyse examines a graph that was made with the promoted sources.
func Analyse(g *includes.Graph, promoted map[*tree.File]bool) *Analysis {
	a := &Analysis{Graph: g, plain: make([]bool, g.Count), units: map[*tree.File]*Unit{}, Seen: map[*tree.File][]*includes.View{}}
	a.own, a.summaries = summarise(g)
	for _, v := range g.Sources {
		a.units[v.File] = newUnit(v, a.summaries[v.ID], includes.IsCUDA(v.File) || promoted[v.File])
		a.Units = append(a.Units, a.units[v.File])
	}
	a.findIncluded()
	for _, u := range a.Units {
		u.Compiled = u.Main || u.AsObject || !a.included[u.File] && !u.AsHeader && !u.AsModule
	}
	a.findLoads()
	t := newTable(a)
	t.markRivals()
	t.findImplementers()
	t.traceUses()

	for _, v := range includes.Below(append(a.ViewsOf(func(u *Unit) bool { return u.Compiled || !a.included[u.File] }), g.Unused...)) {
		a.Seen[v.File] = append(a.Seen[v.File], v)
	}
	for _, v := range includes.Below(a.ViewsOf(func(u *Unit) bool { return u.Compiled && !u.CUDA })) {
		a.plain[v.ID] = true
	}
	return a
}

// ViewsOf returns the views of some of the units.
func (a *Analysis) ViewsOf(wanted func(*Unit) bool) []*includes.View {
	return graph.Map(graph.Filter(a.Units, wanted), func(u *Unit) *includes.View { return u.View })
}

func (a *Analysis) findIncluded() {
	a.included = map[*tree.File]bool{}
	for f, views := range a.Views {
		for _, v := range views {
			a.included[f] = a.included[f] || slices.ContainsFunc(v.Parents, func(parent *includes.View) bool { return parent.File != f })
		}
		// A .cu file counts too when only a condition that is false keeps it out. If it includes nothing of the
		// tree itself, it is a fragment, and would not compile alone.
		for _, d := range f.Facts.Directives {
			if d.Kind == scan.Include && strings.HasSuffix(d.Text, `.cu"`) {
				u := a.units[f.Dir.Child(strings.Trim(d.Text, `"`))]
				if u != nil && u.File != f && !u.Main && u.View.Children == nil {
					a.included[u.File] = true
				}
			}
		}
	}
}

// Unit returns the unit of a source, or nil.
func (a *Analysis) Unit(f *tree.File) *Unit { return a.units[f] }

// IsIncluded reports whether another file includes f.
func (a *Analysis) IsIncluded(f *tree.File) bool { return a.included[f] }

// IsPlain reports whether a source that is not CUDA sees a file that way.
func (a *Analysis) IsPlain(v *includes.View) bool { return a.plain[v.ID] }

// Including returns the units that include any of the views, however indirectly, or that are one of them.
func (a *Analysis) Including(views ...*includes.View) (units []*Unit) {
	for _, v := range includes.Above(views) {
		if u := a.units[v.File]; u != nil && u.View == v {
			units = append(units, u)
		}
	}
	return units
}

// Includes returns the includes of a file, in all the ways in which it is seen.
func (a *Analysis) Includes(f *tree.File) []includes.Include {
	return graph.Flat(a.Seen[f], func(v *includes.View) []includes.Include { return v.Includes })
}

// Included returns the files of the tree that f includes directly.
func (a *Analysis) Included(f *tree.File) []*tree.File {
	children := graph.Flat(a.Seen[f], func(v *includes.View) []*includes.View { return v.Children })
	return graph.Map(children, func(v *includes.View) *tree.File { return v.File })
}

// Has reports whether the unit's own text has a hook of one of the kinds.
func (u *Unit) Has(kinds ...scan.HookKind) bool { return u.View.Hooks(kinds...) != nil }

// Registers reports whether the unit does its work without being called, so that a linker would leave it out.
func (u *Unit) Registers() bool {
	return u.Has(scan.Registration, scan.TorchOperator, scan.PythonModule)
}

// MakesClass reports whether a macro opens a class in it, as those of test frameworks do.
func (u *Unit) MakesClass() bool {
	return slices.ContainsFunc(u.Facts.Symbols, func(s scan.Symbol) bool { return s.Traits.Has(scan.InMacroClass) })
}

// Needed returns the units that it uses, and those that implement its headers.
func (u *Unit) Needed() []*Unit { return slices.Concat(u.Uses.Items, u.Implementers.Items) }

// TorchName is the macro by which PyTorch's build gives an extension its name.
const TorchName = "TORCH_EXTENSION_NAME"

// PythonModule returns the name of the module that the unit defines, or "". unnamed is true if it relies on
// TorchName and nothing defines that, so that the name is its directory's.
func (u *Unit) PythonModule() (name string, unnamed bool) {
	hooks := u.View.Hooks(scan.PythonModule)
	if hooks == nil {
		return "", false
	}
	if name = cmp.Or(includes.Defined(u.File, hooks[0].Name), hooks[0].Name); name != TorchName {
		return name, false
	}
	return strings.NewReplacer("-", "_", ".", "_", "+", "_").Replace(u.Dir.Name()), true
}
