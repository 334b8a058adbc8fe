// Package symbols is the third stage. It works out what the compiler and the linkers will find: which sources are
// compiled, and as what language, which need which others, and which need relocatable device code.
//
// It knows names, not types. A mention of a name counts as a use of every declaration of it that the source
// can see, which errs towards a dependency or an rdc too many, and so towards a build that works.
package symbols

import (
	"cmp"
	"path"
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
	// Framework is the header of the module that has the main for its tests or benchmarks, or nil.
	Framework *includes.Header
	// HasOutsideDeps is true if it includes a header of a library that Gazelle did not write.
	HasOutsideDeps bool
	// Rival is another source of the directory that defines the same function, or nil.
	Rival *Unit
	// MakesClass is true if a macro opens a class in it, as those of test frameworks do.
	MakesClass bool
	// Uses holds the units that define what this one uses. For those in Guessed, another has a definition too.
	Uses, Guessed graph.Set[*Unit]
	// Implementers holds the units that implement the headers that this one includes.
	Implementers graph.Set[*Unit]
	Loads        []Load

	undecided *Blocker // among several definitions
}

// Analysis is the result for a whole tree.
type Analysis struct {
	*includes.Graph
	Units []*Unit // sorted by path
	// Seen holds, for each file, the ways in which it is really compiled or included.
	Seen map[*tree.File][]*includes.View
	// Implementers holds the units that implement each header.
	Implementers map[*tree.File][]*Unit

	units     map[*tree.File]*Unit
	included  map[*tree.File]bool
	macros    map[scan.Hash]scan.Traits
	summaries []summary // by view
	plain     []bool    // by view: a source that is not CUDA includes it
}

// Promoted returns the C++ sources that only a CUDA compiler can build. They are judged as C++ sees them, since what
// they hide under __CUDACC__ is optional.
func Promoted(g *includes.Graph) map[*tree.File]bool {
	promoted := map[*tree.File]bool{}
	undecided := graph.Filter(g.Sources, func(v *includes.View) bool {
		return v.File.Role == tree.CXX && !v.File.AsCUDA && v.File.Pins == nil && v.File.Withheld == ""
	})
	if undecided == nil {
		return nil
	}
	a := summarise(g)
	for _, v := range undecided {
		if a.summaries[v.ID].needsCUDA() || a.definesDeviceCode(v) {
			promoted[v.File] = true
		}
	}
	return promoted
}

// Analyse examines a graph that was made with the promoted sources.
func Analyse(g *includes.Graph, promoted map[*tree.File]bool) *Analysis {
	a := summarise(g)
	a.units, a.Seen, a.plain = map[*tree.File]*Unit{}, map[*tree.File][]*includes.View{}, make([]bool, g.Count)
	for _, v := range g.Sources {
		a.addUnit(v, includes.IsCUDA(v.File) || promoted[v.File])
	}
	a.findIncluded()
	for _, u := range a.Units {
		u.Compiled = u.Main || u.AsObject || !a.included[u.File] && !u.AsHeader && !u.AsModule
	}
	a.findLoads()
	t := newTable(a)
	t.markRivals()
	t.matchHeaders()
	t.findImplementers()
	t.traceUses()

	real := graph.Filter(a.Units, func(u *Unit) bool { return u.Compiled || !a.included[u.File] })
	for _, v := range includes.Below(append(viewsOf(real), g.Unused...)) {
		a.Seen[v.File] = append(a.Seen[v.File], v)
	}
	for _, v := range includes.Below(viewsOf(graph.Filter(real, func(u *Unit) bool { return u.Compiled && !u.CUDA }))) {
		a.plain[v.ID] = true
	}
	return a
}

func viewsOf(units []*Unit) []*includes.View {
	return graph.Map(units, func(u *Unit) *includes.View { return u.View })
}

func (a *Analysis) addUnit(v *includes.View, cuda bool) {
	s := a.summaries[v.ID]
	u := &Unit{File: v.File, View: v, CUDA: cuda, Needs: withoutFalseDriverCall(s.needs), HasOutsideDeps: s.outside}
	u.Main, u.RDC = s.main || u.Has(scan.BenchmarkMain), s.needs&known.FFTCallbacks != 0
	if !u.Main {
		if u.Framework = s.googleTest; u.Has(scan.Benchmark) {
			u.Framework = cmp.Or(s.benchmark, s.googleTest)
		}
	}
	a.Units, a.units[v.File] = append(a.Units, u), u
}

func (a *Analysis) findIncluded() {
	a.included = map[*tree.File]bool{}
	for _, f := range a.Files {
		for _, v := range a.Views[f] {
			a.included[f] = a.included[f] || slices.ContainsFunc(v.Parents, func(parent *includes.View) bool { return parent.File != f })
		}
		// A .cu file counts too when only a condition that is false keeps it out. If it includes nothing of the
		// tree itself, it is a fragment, and would not compile alone.
		for _, d := range f.Facts.Directives {
			if d.Kind == scan.Include && strings.HasSuffix(d.Text, `.cu"`) {
				if u := a.units[a.File(path.Join(f.Dir.Path, strings.Trim(d.Text, `"`)))]; u != nil && u.File != f && !u.Main && u.View.Children == nil {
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
func (a *Analysis) Includes(f *tree.File) (all []includes.Include) {
	if views := a.Seen[f]; len(views) == 1 {
		return views[0].Includes
	}
	for _, v := range a.Seen[f] {
		all = append(all, v.Includes...)
	}
	return all
}

// Included returns the files of the tree that f includes directly.
func (a *Analysis) Included(f *tree.File) []*tree.File {
	var files graph.Set[*tree.File]
	for _, include := range a.Includes(f) {
		if include.File != nil {
			files.Add(include.File)
		}
	}
	return files.Items
}

// Has reports whether the unit's own text has a hook of one of the kinds.
func (u *Unit) Has(kinds ...scan.HookKind) bool {
	return slices.ContainsFunc(u.Facts.Hooks, func(h scan.Hook) bool { return slices.Contains(kinds, h.Kind) && u.View.Has(h.Branch) })
}

// Registers reports whether the unit does its work without being called, so that a linker would leave it out.
func (u *Unit) Registers() bool {
	return u.Has(scan.Registration, scan.TorchOperator, scan.PythonModule)
}

// TorchName is the macro by which PyTorch's build gives an extension its name.
const TorchName = "TORCH_EXTENSION_NAME"

// PythonModule returns the name of the module that the unit defines, or "". unnamed is true if it relies on
// TorchName and nothing defines that, so that the name is its directory's.
func (u *Unit) PythonModule() (name string, unnamed bool) {
	for _, h := range u.Facts.Hooks {
		if h.Kind != scan.PythonModule || !u.View.Has(h.Branch) {
			continue
		}
		defined := includes.Defined(u.File, h.Module)
		if h.Module == TorchName && defined == "" {
			return strings.NewReplacer("-", "_", ".", "_", "+", "_").Replace(u.Dir.Name()), true
		}
		return cmp.Or(defined, h.Module), false
	}
	return "", false
}
