// Package symbols is the third stage. It works out what the compiler and the linkers will find: which sources are
// compiled, and as what language, which need which others, and which need relocatable device code.
//
// It knows names, not types. A mention of a name counts as a use of every declaration of it that the source
// can see, which errs towards a dependency or an rdc too many, and so towards a build that works.
package symbols

import (
	"cmp"
	"path"
	"regexp"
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

// Load is device code that a unit opens by file name when it runs.
type Load struct {
	Source *Unit
	// Out is the compiled file's name, or "" if the unit compiles the source itself, with NVRTC.
	Out string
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
	summaries []summary // by view
	plain     graph.Set[*includes.View]
}

// Analyse examines a graph that was made with the promoted sources.
func Analyse(g *includes.Graph, promoted map[*tree.File]bool) *Analysis {
	a := &Analysis{Graph: g, summaries: summarise(g), units: map[*tree.File]*Unit{}, Seen: map[*tree.File][]*includes.View{}}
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
	a.plain.Add(includes.Below(a.ViewsOf(func(u *Unit) bool { return u.Compiled && !u.CUDA }))...)
	return a
}

// ViewsOf returns the views of some of the units.
func (a *Analysis) ViewsOf(wanted func(*Unit) bool) []*includes.View {
	return graph.Map(graph.Filter(a.Units, wanted), func(u *Unit) *includes.View { return u.View })
}

func (a *Analysis) findIncluded() {
	a.included = map[*tree.File]bool{}
	for _, v := range slices.Concat(a.Order...) {
		if slices.ContainsFunc(v.Parents, func(parent *includes.View) bool { return parent.File != v.File }) {
			a.included[v.File] = true
		}
		// A .cu file counts too when only a condition that is false keeps it out. If it includes nothing of the
		// tree itself, it is a fragment, and would not compile alone.
		for _, d := range v.File.Facts.Directives {
			if d.Kind == scan.Include && strings.HasSuffix(d.Text, `.cu"`) {
				u := a.units[v.File.Dir.Child(strings.Trim(d.Text, `"`))]
				if u != nil && u.File != v.File && !u.Main && u.View.Children == nil {
					a.included[u.File] = true
				}
			}
		}
	}
}

func (a *Analysis) findLoads() {
	byStem := graph.By(graph.Filter(a.Units, func(u *Unit) bool { return u.Role == tree.CUDA && !u.Main }), (*Unit).Stem)
	for _, u := range a.Units {
		if u.Needs&(known.DriverHeader|known.Runtime) == 0 && !u.Needs.CompilesAtRunTime() && !u.CUDA {
			continue
		}
		for _, v := range append([]*includes.View{u.View}, u.View.Children...) {
			for _, hook := range v.Hooks(scan.Load) {
				if load, ok := u.findLoad(path.Base(hook.Name), byStem); ok && !slices.Contains(u.Loads, load) {
					u.Loads = append(u.Loads, load)
					load.Source.Compiled = load.Source.AsObject
				}
			}
		}
	}
}

// Build systems add these to the name of a source: kernel64.fatbin, kernel.sm_80.cubin, kernel.cu.ptx.
var decoration = regexp.MustCompile(`([._-]?(64|(sm|compute)_?\d+[af]?)|\.cu)$`)

func (u *Unit) findLoad(name string, byStem map[string][]*Unit) (Load, bool) {
	stem, isSource := strings.TrimSuffix(name, path.Ext(name)), path.Ext(name) == ".cu"
	for dir := u.Dir; dir != nil; dir = dir.Parent {
		near := tree.Beneath(byStem[stem], dir.Path)
		if len(near) == 0 && !isSource {
			near = tree.Beneath(byStem[decoration.ReplaceAllString(stem, "")], dir.Path)
		}
		if len(near) > 0 {
			// A compiled file that is checked in is not Gazelle's to build.
			wanted := graph.If(isSource, u.Needs.CompilesAtRunTime(), !slices.Contains(near[0].Dir.Package.RegularFiles, name))
			return Load{near[0], graph.If(isSource, "", name)}, wanted && len(near) == 1 && near[0] != u
		}
	}
	return Load{}, false
}

// Unit returns the unit of a source, or nil.
func (a *Analysis) Unit(f *tree.File) *Unit { return a.units[f] }

// IsIncluded reports whether another file includes f.
func (a *Analysis) IsIncluded(f *tree.File) bool { return a.included[f] }

// IsPlain reports whether a source that is not CUDA sees a file that way.
func (a *Analysis) IsPlain(v *includes.View) bool { return a.plain.Has(v) }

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
