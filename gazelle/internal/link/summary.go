package link

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// summary is what holds for a view together with all that it includes.
type summary struct {
	own, needs known.Needs
	blocker    *Blocker
	main       bool
	outside    bool // see Unit.HasOutsideDeps
	// qualifiers is for __host__ __device__ and kernel prototypes. A C++ compiler accepts them once the
	// runtime's header or the project itself has defined them away.
	qualifiers, qualifiersDefined bool
}

func (s summary) needsCUDA() bool {
	return s.needs&known.CUDACompiler != 0 || s.qualifiers && !s.qualifiersDefined && s.needs&known.Runtime == 0
}

func (s *summary) add(other summary) {
	s.needs |= other.needs
	s.blocker = cmp.Or(s.blocker, other.blocker)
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
)

func ownSummary(v *preprocess.View) summary {
	var s summary
	for _, include := range v.Includes {
		s.own |= include.Needs
		s.outside = s.outside || include.Label.Name != "" ||
			include.File != nil && slices.ContainsFunc(include.File.Listings, func(l tree.Listing) bool { return isFixed(l.Rule) })
		if s.blocker == nil && include.Liveness == preprocess.Live && !isVouchedFor(v.File) {
			s.blocker = includeBlocker(v.File, include)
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

func (s *summary) noteUses(v *preprocess.View, symbol *scan.Symbol, compiled bool) {
	for _, use := range symbol.Uses {
		switch {
		case !v.Has(use.Branch):
		case use.Name == scan.DriverCall:
			s.own |= known.DriverCall
		case compiled && slices.Contains(deviceOnlyNames, use.Name):
			s.own |= known.CUDACompiler
		case compiled && slices.Contains(runtimeNames, use.Name):
			s.qualifiers = true
		}
	}
}

func includeBlocker(from *tree.File, include preprocess.Include) *Blocker {
	where := func() string { return fmt.Sprintf("%s:%d", from.Path, include.Line) }
	switch {
	case include.File != nil && include.File.Refused != nil:
		return &Blocker{Need: include.Name, Cause: fmt.Sprintf("%s includes %s, which was not read", where(), include.Name)}
	case include.Found():
		return nil
	case len(include.Candidates) > 0:
		return &Blocker{Need: include.Name, Cause: fmt.Sprintf("%s includes %s, which is ambiguous", where(), include.Name)}
	}
	return &Blocker{Need: include.Name, Cause: fmt.Sprintf("%s includes %s, which is found nowhere", where(), include.Name), Missing: true}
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
	for _, v := range a.Views[f] {
		s := a.summaries[v.ID]
		needs |= s.own & withoutFalseDriverCall(s.needs)
	}
	return needs
}

// IsCUDAHeader reports whether only a CUDA source can include f.
func (a *Analysis) IsCUDAHeader(f *tree.File) bool {
	return f.Role == tree.CUDA || f.Base() == f.Stem()+".cuh" ||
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
