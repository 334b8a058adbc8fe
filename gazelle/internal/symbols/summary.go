package symbols

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
)

// summary is what holds for a view together with all that it includes.
type summary struct {
	own, needs known.Needs
	// These are includes of the modules that have a main.
	googleTest, benchmark *preprocess.Header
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

func (a *Analysis) summarise(p *preprocess.Preprocessor, roots []*preprocess.View) {
	a.graph = newIncludeGraph(p.Count(), roots)
	a.summaries = make([]summary, p.Count())
	for _, component := range a.graph.components {
		var total summary
		for _, v := range component {
			a.summaries[v.ID] = ownSummary(v)
			total.add(a.summaries[v.ID])
			for _, child := range a.graph.children(v) {
				total.add(a.summaries[child.ID])
			}
		}
		for _, v := range component {
			total.own = a.summaries[v.ID].own
			a.summaries[v.ID] = total
		}
	}
}

func hashes(names ...string) []scan.Hash {
	all := make([]scan.Hash, len(names))
	for i, name := range names {
		all[i] = scan.HashOf(name)
	}
	return all
}

var (
	deviceOnlyNames = append(hashes("threadIdx", "__syncthreads"), scan.Launch)
	// A source that calls these without the runtime's header was written for nvcc, which includes it unasked.
	runtimeNames = hashes("cudaMalloc", "cudaDeviceSynchronize")
	// The first is how a source sets a callback, and the others are the types of one that it defines.
	fftCallbackNames = hashes("cufftXtSetCallback", "cufftCallbackLoadC", "cufftCallbackLoadZ", "cufftCallbackLoadR", "cufftCallbackLoadD",
		"cufftCallbackStoreC", "cufftCallbackStoreZ", "cufftCallbackStoreR", "cufftCallbackStoreD")
)

func ownSummary(v *preprocess.View) summary {
	var s summary
	for _, include := range v.Includes {
		s.own |= include.Needs
		s.outside = s.outside || include.Label.Name != "" ||
			include.File != nil && slices.ContainsFunc(include.File.Listings, func(l repo.Listing) bool { return isFixed(l.Rule) })
		s.noteModule(include.Header)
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

func (s *summary) noteUses(v *preprocess.View, symbol *scan.Symbol, compiled bool) {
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
func (a *Analysis) DirectNeeds(f *repo.File) known.Needs {
	var needs known.Needs
	for _, v := range a.Views[f] {
		s := a.summaries[v.ID]
		needs |= s.own & withoutFalseDriverCall(s.needs)
	}
	return needs
}

// IsCUDAHeader reports whether only a CUDA source can include f. One that a plain source includes is not.
func (a *Analysis) IsCUDAHeader(f *repo.File) bool {
	return f.Role == repo.CUDA || strings.HasSuffix(f.Path, ".cuh") || !slices.ContainsFunc(a.Views[f], a.IsPlain) &&
		slices.ContainsFunc(a.Views[f], func(v *preprocess.View) bool { return a.summaries[v.ID].needs&known.CUDACompiler != 0 })
}

// definesDeviceCode reports whether the file itself defines something for the device that others can link to.
func (a *Analysis) definesDeviceCode(v *preprocess.View) bool {
	for i := range v.File.Facts.Symbols {
		symbol := &v.File.Facts.Symbols[i]
		if v.Has(symbol.Branch) && a.isExternal(v.File, symbol) && a.traits(symbol).Has(scan.Device|scan.Kernel) {
			return true
		}
	}
	return false
}
