// Package symbols works out what the compiler and the linkers will find: which sources are compiled, and as
// what language, which of them cannot be built, which need which others, and which need relocatable device code.
//
// It knows names, not types. A mention of a name counts as a use of every declaration of it that the source
// can see, which errs towards a dependency or an rdc too many, and so towards a build that works.
package symbols

import (
	"path"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
)

// Unit is a source with all that it includes.
type Unit struct {
	File *repo.File
	View *preprocess.View
	CUDA bool
	Main bool
	// Compiled is false for a source that is only included, or only loaded at run time.
	Compiled bool
	RDC      bool
	Needs    known.Needs
	// Blocker is nil if the unit can be built.
	Blocker *Blocker
	// HasOutsideDeps is true if it includes a header of a library that Gazelle did not write.
	HasOutsideDeps bool
	// Rival is true if another source of the directory defines the same function.
	Rival bool
	// Uses holds the units that define what this one uses.
	Uses graph.Set[*Unit]
	// Implementers holds the units that implement the headers that this one includes.
	Implementers graph.Set[*Unit]
	// Guessed holds those of Uses for which another unit has a definition too.
	Guessed graph.Set[*Unit]
	Loads   []Load

	obstacle *Blocker
}

// Analysis is the result for a whole tree.
type Analysis struct {
	Units []*Unit // sorted by path
	// Views holds, for each file, the ways in which it is compiled or included.
	Views map[*repo.File][]*preprocess.View
	// Implementers holds the units that implement each header.
	Implementers map[*repo.File][]*Unit

	repo      *repo.Repo
	units     map[*repo.File]*Unit
	included  map[*repo.File]bool
	macros    map[scan.Hash]scan.Traits
	graph     *includeGraph
	summaries []summary                   // by view
	plain     graph.Set[*preprocess.View] // what sources that are not CUDA include
}

// Analyse examines a tree. The sources in asCUDA are compiled as CUDA whatever they contain.
func Analyse(t *repo.Repo, asCUDA map[*repo.File]bool) *Analysis {
	a := &Analysis{repo: t, units: map[*repo.File]*Unit{}, macros: macroTraits(t)}
	p := preprocess.New(t)
	a.compile(p, asCUDA)
	headers := a.viewUnusedHeaders(p)
	a.chooseCompiled()
	a.blockIncluders()
	a.findLoads()
	table := newSymbolTable(a)
	a.markRivals(table)
	a.resolveUses(table)
	a.spreadBlockers()
	a.findImplementers(table)

	roots, plain := headers, []*preprocess.View(nil)
	for _, u := range a.Units {
		if u.Compiled || !a.included[u.File] {
			roots = append(roots, u.View)
		}
		if u.Compiled && !u.CUDA {
			plain = append(plain, u.View)
		}
	}
	a.plain.Add(graph.Reachable(plain, a.graph.children)...)
	a.Views = map[*repo.File][]*preprocess.View{}
	for _, v := range graph.Reachable(roots, a.graph.children) {
		a.Views[v.File] = append(a.Views[v.File], v)
	}
	return a
}

// Unit returns the unit of a source, or nil.
func (a *Analysis) Unit(f *repo.File) *Unit { return a.units[f] }

// IsIncluded reports whether another file includes f.
func (a *Analysis) IsIncluded(f *repo.File) bool { return a.included[f] }

// IsPlain reports whether a source that is not CUDA sees a file that way.
func (a *Analysis) IsPlain(v *preprocess.View) bool { return a.plain.Has(v) }

func (a *Analysis) unitViews() []*preprocess.View {
	views := make([]*preprocess.View, len(a.Units))
	for i, u := range a.Units {
		views[i] = u.View
	}
	return views
}

// compile makes the units. A C++ source is tried as C++ first, since what it hides under __CUDACC__ is optional.
func (a *Analysis) compile(p *preprocess.Preprocessor, asCUDA map[*repo.File]bool) {
	var undecided []*Unit
	for _, f := range a.repo.Files {
		unbuilt := f.Dir.Settings.Database != nil && f.Command == nil && !f.Generated && !compiledBy(f, isFixed)
		if !f.IsSource() || f.Shadowed || f.Refused != nil || unbuilt {
			continue
		}
		inCUDARule := compiledBy(f, func(r *repo.Rule) bool { return strings.Contains(r.Kind, "cuda_") })
		u := &Unit{File: f, CUDA: f.Role == repo.CUDA || f.Role == repo.CXX && (asCUDA[f] || inCUDARule)}
		if f.Command != nil && !compiledBy(f, isFixed) {
			u.CUDA = f.Role == repo.CUDA || f.Role == repo.CXX && (asCUDA[f] || f.Command.CUDA)
		}
		u.View = p.Compile(f, u.CUDA)
		a.Units, a.units[f] = append(a.Units, u), u
		if !u.CUDA && f.Role == repo.CXX && f.Command == nil && !compiledBy(f, isFixed) {
			undecided = append(undecided, u)
		}
	}
	if len(undecided) > 0 {
		a.summarise(p, a.unitViews())
	}
	for _, u := range undecided {
		if u.CUDA = a.summaries[u.View.ID].needsCUDA() || a.definesDeviceCode(u.View); u.CUDA {
			u.View = p.Compile(u.File, true)
		}
	}
}

func isFixed(r *repo.Rule) bool { return r.Ownership != repo.Generated }

func compiledBy(f *repo.File, matches func(*repo.Rule) bool) bool {
	return slices.ContainsFunc(f.Listings, func(l repo.Listing) bool { return !l.Public && matches(l.Rule) })
}

// viewUnusedHeaders evaluates the headers that no source includes, whose libraries need deps all the same.
func (a *Analysis) viewUnusedHeaders(p *preprocess.Preprocessor) []*preprocess.View {
	used := map[*repo.File]bool{}
	for _, v := range graph.Reachable(a.unitViews(), (*preprocess.View).Included) {
		used[v.File] = true
	}
	var headers []*preprocess.View
	for _, f := range a.repo.Files {
		if (f.Role == repo.Header || f.Role == repo.Fragment) && !used[f] && f.Dir.Settings.Database == nil {
			headers = append(headers, p.Compile(f, true))
		}
	}
	a.summarise(p, append(a.unitViews(), headers...))
	return headers
}

func (a *Analysis) chooseCompiled() {
	a.included = map[*repo.File]bool{}
	for _, v := range a.graph.views {
		for _, child := range a.graph.children(v) {
			a.included[child.File] = a.included[child.File] || child.File != v.File
		}
	}
	a.includeAlternatives()
	for _, u := range a.Units {
		s := a.summaries[u.View.ID]
		u.HasOutsideDeps = s.outside
		u.Main, u.Needs = s.main || u.Has(scan.BenchmarkMain), withoutFalseDriverCall(s.needs)
		u.RDC = s.needs&known.FFTCallbacks != 0
		listedAsHeader := slices.ContainsFunc(u.File.Listings, func(l repo.Listing) bool { return l.Public && (l.Kept || isFixed(l.Rule)) })
		u.Compiled = u.Main || !a.included[u.File] && !listedAsHeader || isPinned(u.File)
	}
}

// includeAlternatives counts a .cu file as included when only a condition that is false keeps it out. One that
// includes nothing of the tree itself is a fragment, and would not compile alone.
func (a *Analysis) includeAlternatives() {
	for _, f := range a.repo.Files {
		for _, d := range f.Facts.Directives {
			if d.Kind != scan.Include || !strings.HasSuffix(d.Text, `.cu"`) {
				continue
			}
			u := a.units[a.repo.File(path.Join(f.Dir.Path, strings.Trim(d.Text, `"`)))]
			if u != nil && u.File != f && !a.summaries[u.View.ID].main && len(a.graph.children(u.View)) == 0 {
				a.included[u.File] = true
			}
		}
	}
}

// isPinned reports whether someone has chosen that a source be compiled and linked.
func isPinned(f *repo.File) bool {
	return f.Command != nil || slices.ContainsFunc(f.Listings, func(l repo.Listing) bool {
		return !l.Public && (l.Kept || isFixed(l.Rule)) && l.Rule.Kind != "cuda_module"
	})
}
