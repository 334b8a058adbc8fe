package symbols

import (
	"slices"
	"strings"
	"sync"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// summary is what the text of a view shows.
type summary struct {
	needs known.Needs
	signs signs
}

type signs uint8

const (
	hasMain signs = 1 << iota
	hasOutsideDeps
	hasGoogleTest
	hasBenchmark
	// hasQualifiers is for __host__ __device__ and kernel prototypes. A C++ compiler accepts them once the
	// runtime's header or the project itself has defined them away.
	hasQualifiers
	definesQualifiers
)

func (s summary) has(sign signs) bool { return s.signs&sign != 0 }

func (s summary) join(other summary) summary {
	return summary{s.needs | other.needs, s.signs | other.signs}
}

// summarise returns the summary of each view alone, and together with all that it includes.
func summarise(g *includes.Graph) (own, all []summary) {
	own = make([]summary, g.Count)
	return own, includes.Gather(g, func(v *includes.View) summary {
		own[v.ID] = ownSummary(v)
		return own[v.ID]
	}, summary.join)
}

// telling holds what the mention of a name shows.
var telling = func() map[scan.Hash]summary {
	table := map[scan.Hash]summary{scan.Launch: {needs: known.CUDACompiler}, scan.DriverCall: {needs: known.DriverCall}}
	for names, s := range map[string]summary{
		"threadIdx __syncthreads": {needs: known.CUDACompiler},
		// A source that calls these without the runtime's header was written for nvcc, which includes it unasked.
		"cudaMalloc cudaDeviceSynchronize": {signs: hasQualifiers},
		known.FFTCallbackNames:             {needs: known.FFTCallbacks},
	} {
		for _, name := range strings.Fields(names) {
			table[scan.HashOf(name)] = s
		}
	}
	return table
}()

func ownSummary(v *includes.View) (s summary) {
	note := func(sign signs, holds bool) { s.signs |= graph.If(holds, sign, 0) }
	for _, include := range v.Includes {
		s.needs |= include.Needs
		note(hasOutsideDeps, include.Label.Name != "" || include.File != nil && include.File.Pins != nil)
		note(hasGoogleTest, include.Module == known.GoogleTest)
		note(hasBenchmark, include.Module == known.Benchmark)
	}
	for i := range v.File.Facts.Symbols {
		symbol := &v.File.Facts.Symbols[i]
		note(hasMain, symbol.IsMain() && v.Has(symbol.Branch))
		if symbol.Traits.Has(scan.Qualified) && v.Has(symbol.Branch) && v.Has(symbol.SpaceBranch) {
			s.signs |= hasQualifiers
			s.needs |= graph.If(symbol.Traits&(scan.Defined|scan.Host) == scan.Defined, known.CUDACompiler, 0)
		}
		for _, use := range symbol.Uses {
			if v.Has(use.Branch) && (symbol.Kind != scan.Macro || use.Name == scan.DriverCall) {
				s = s.join(telling[use.Name])
			}
		}
	}
	note(definesQualifiers, slices.ContainsFunc(v.File.Facts.Directives, func(d scan.Directive) bool { return d.Name == "__device__" }))
	return s
}

// realNeeds leaves out names such as cuFoo, which are the driver's only where its header is.
func (s summary) realNeeds() known.Needs {
	return s.needs &^ graph.If(s.needs&known.DriverHeader == 0, known.DriverCall, 0)
}

func newUnit(v *includes.View, s summary, cuda bool) *Unit {
	u := &Unit{File: v.File, View: v, CUDA: cuda, Needs: s.realNeeds(), HasOutsideDeps: s.has(hasOutsideDeps)}
	u.Main, u.RDC = s.has(hasMain) || u.Has(scan.BenchmarkMain), s.needs&known.FFTCallbacks != 0
	switch {
	case u.Main:
	case s.has(hasBenchmark) && u.Has(scan.Benchmark):
		u.Framework = known.Benchmark
	case s.has(hasGoogleTest):
		u.Framework = known.GoogleTest
	}
	return u
}

// Promoted returns the C++ sources that only a CUDA compiler can build. They are judged as C++ sees them, since what
// they hide under __CUDACC__ is optional.
func Promoted(g *includes.Graph) map[*tree.File]bool {
	promoted, summaries := map[*tree.File]bool{}, sync.OnceValue(func() []summary {
		_, all := summarise(g)
		return all
	})
	for _, v := range g.Sources {
		f := v.File
		if f.Role != tree.CXX || f.AsCUDA || f.Pins != nil || f.Withheld != "" {
			continue
		}
		s := summaries()[v.ID]
		bare := s.has(hasQualifiers) && !s.has(definesQualifiers) && s.needs&known.Runtime == 0
		definesDeviceCode := slices.ContainsFunc(f.Facts.Symbols, func(symbol scan.Symbol) bool {
			return symbol.Traits.Has(scan.Device|scan.Kernel) && v.Has(symbol.Branch) && isExternal(&symbol, f)
		})
		if s.needs&known.CUDACompiler != 0 || bare || definesDeviceCode {
			promoted[f] = true
		}
	}
	return promoted
}

// DirectNeeds returns what the text of a file needs, without the files that it includes.
func (a *Analysis) DirectNeeds(f *tree.File) (needs known.Needs) {
	for _, v := range a.Seen[f] {
		needs |= a.summaries[v.ID].realNeeds() & a.own[v.ID].needs
	}
	return needs
}

// IsCUDAHeader reports whether only a CUDA source can include f. One that a plain source includes is not.
func (a *Analysis) IsCUDAHeader(f *tree.File) bool {
	needsCompiler := func(v *includes.View) bool { return a.summaries[v.ID].needs&known.CUDACompiler != 0 }
	return f.Role == tree.CUDA || strings.HasSuffix(f.Path, ".cuh") ||
		slices.ContainsFunc(a.Seen[f], needsCompiler) && !slices.ContainsFunc(a.Seen[f], a.IsPlain)
}
