package symbols

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// summary is what holds for a view together with all that it includes.
type summary struct {
	own, needs known.Needs
	// These are includes of the modules that have a main.
	googleTest, benchmark *includes.Header
	main                  bool
	outside               bool // see Unit.HasOutsideDeps
	// qualifiers is for __host__ __device__ and kernel prototypes. A C++ compiler accepts them once the
	// runtime's header or the project itself has defined them away.
	qualifiers, qualifiersDefined bool
}

func (s summary) needsCUDA() bool {
	return s.needs&known.CUDACompiler != 0 || s.qualifiers && !s.qualifiersDefined && s.needs&known.Runtime == 0
}

func (s *summary) add(other summary) {
	s.needs |= other.needs
	s.googleTest, s.benchmark = cmp.Or(s.googleTest, other.googleTest), cmp.Or(s.benchmark, other.benchmark)
	s.main = s.main || other.main
	s.outside = s.outside || other.outside
	s.qualifiers = s.qualifiers || other.qualifiers
	s.qualifiersDefined = s.qualifiersDefined || other.qualifiersDefined
}

func summarise(g *includes.Graph) *Analysis {
	a := &Analysis{Graph: g, macros: macroTraits(g.Files), summaries: make([]summary, g.Count)}
	for _, component := range g.Order {
		var total summary
		for _, v := range component {
			a.summaries[v.ID] = ownSummary(v)
			total.add(a.summaries[v.ID])
			for _, child := range v.Children {
				total.add(a.summaries[child.ID])
			}
		}
		for _, v := range component {
			total.own = a.summaries[v.ID].own
			a.summaries[v.ID] = total
		}
	}
	return a
}

// macroTraits finds what macros such as HOST_DEVICE stand for, under any of their definitions.
func macroTraits(files []*tree.File) map[scan.Hash]scan.Traits {
	users, traits := map[scan.Hash][]scan.Hash{}, map[scan.Hash]scan.Traits{scan.HashOf("__device__"): scan.Device}
	for _, f := range files {
		for i := range f.Facts.Symbols {
			if m := &f.Facts.Symbols[i]; m.Kind == scan.Macro {
				traits[ownName(m)] |= m.Traits &^ scan.Defined
				for _, use := range m.Uses {
					users[use.Name] = append(users[use.Name], ownName(m))
				}
			}
		}
	}
	for changed := slices.Collect(maps.Keys(traits)); len(changed) > 0; changed = changed[1:] {
		for _, user := range users[changed[0]] {
			if more := traits[changed[0]] &^ traits[user]; more != 0 {
				traits[user], changed = traits[user]|more, append(changed, user)
			}
		}
	}
	return traits
}

func (a *Analysis) traits(symbol *scan.Symbol) scan.Traits {
	traits := symbol.Traits
	for _, word := range symbol.Specifiers {
		traits |= a.macros[word]
	}
	return traits
}

func hashes(names ...string) []scan.Hash { return graph.Map(names, scan.HashOf) }

var (
	deviceOnlyNames = append(hashes("threadIdx", "__syncthreads"), scan.Launch)
	// A source that calls these without the runtime's header was written for nvcc, which includes it unasked.
	runtimeNames = hashes("cudaMalloc", "cudaDeviceSynchronize")
	// The first is how a source sets a callback, and the others are the types of one that it defines.
	fftCallbackNames = hashes("cufftXtSetCallback", "cufftCallbackLoadC", "cufftCallbackLoadZ", "cufftCallbackLoadR", "cufftCallbackLoadD",
		"cufftCallbackStoreC", "cufftCallbackStoreZ", "cufftCallbackStoreR", "cufftCallbackStoreD")
)

func ownSummary(v *includes.View) summary {
	var s summary
	for _, include := range v.Includes {
		s.own |= include.Needs
		s.outside = s.outside || include.Label.Name != "" || include.File != nil && include.File.Pins != nil
		switch include.Module {
		case known.GoogleTest:
			s.googleTest = include.Header
		case known.Benchmark:
			s.benchmark = include.Header
		}
	}
	for i := range v.File.Facts.Symbols {
		symbol := &v.File.Facts.Symbols[i]
		if symbol.Kind == scan.Macro {
			s.noteUses(v, symbol, false)
			continue
		}
		s.noteUses(v, symbol, true)
		s.main = s.main || symbol.IsMain() && v.Has(symbol.Branch)
		if symbol.Traits.Has(scan.Device|scan.Kernel) && v.Has(symbol.Branch) && v.Has(symbol.SpaceBranch) {
			s.qualifiers = true
			if symbol.Traits.Has(scan.Defined) && !symbol.Traits.Has(scan.Host) {
				s.own |= known.CUDACompiler
			}
		}
	}
	s.qualifiersDefined = slices.ContainsFunc(v.File.Facts.Directives, func(d scan.Directive) bool { return d.Name == "__device__" })
	s.needs = s.own
	return s
}

func (s *summary) noteUses(v *includes.View, symbol *scan.Symbol, compiled bool) {
	for _, use := range symbol.Uses {
		switch {
		case !v.Has(use.Branch):
		case use.Name == scan.DriverCall:
			s.own |= known.DriverCall
		case compiled && slices.Contains(deviceOnlyNames, use.Name):
			s.own |= known.CUDACompiler
		case compiled && slices.Contains(fftCallbackNames, use.Name):
			s.own |= known.FFTCallbacks
		case compiled && slices.Contains(runtimeNames, use.Name):
			s.qualifiers = true
		}
	}
}

// Names such as cuFoo are the driver's only where its header is.
func withoutFalseDriverCall(needs known.Needs) known.Needs {
	if needs&known.DriverHeader == 0 {
		return needs &^ known.DriverCall
	}
	return needs
}

// DirectNeeds returns what the text of a file needs, without the files that it includes.
func (a *Analysis) DirectNeeds(f *tree.File) known.Needs {
	var needs known.Needs
	for _, v := range a.Seen[f] {
		s := a.summaries[v.ID]
		needs |= s.own & withoutFalseDriverCall(s.needs)
	}
	return needs
}

// IsCUDAHeader reports whether only a CUDA source can include f. One that a plain source includes is not.
func (a *Analysis) IsCUDAHeader(f *tree.File) bool {
	return f.Role == tree.CUDA || strings.HasSuffix(f.Path, ".cuh") || !slices.ContainsFunc(a.Seen[f], a.IsPlain) &&
		slices.ContainsFunc(a.Seen[f], func(v *includes.View) bool { return a.summaries[v.ID].needs&known.CUDACompiler != 0 })
}

// definesDeviceCode reports whether the file itself defines something for the device that others can link to.
func (a *Analysis) definesDeviceCode(v *includes.View) bool {
	for i := range v.File.Facts.Symbols {
		symbol := &v.File.Facts.Symbols[i]
		if v.Has(symbol.Branch) && a.isExternal(entry{symbol, v.File}) && a.traits(symbol).Has(scan.Device|scan.Kernel) {
			return true
		}
	}
	return false
}
