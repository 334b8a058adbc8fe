package symbols

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
)

// TorchName is the macro by which PyTorch's build gives an extension its name.
const TorchName = "TORCH_EXTENSION_NAME"

// Has reports whether the unit's own text has a hook of one of the kinds.
func (u *Unit) Has(kinds ...scan.HookKind) bool {
	return slices.ContainsFunc(u.File.Facts.Hooks, func(h scan.Hook) bool { return slices.Contains(kinds, h.Kind) && u.View.Has(h.Branch) })
}

// Registers reports whether the unit does its work without being called, so that a linker would leave it out.
func (u *Unit) Registers() bool {
	return u.Has(scan.Registration, scan.TorchOperator, scan.PythonModule)
}

// PythonModule returns the name of the module that the unit defines, or "". unnamed is true if it relies on
// TorchName and nothing defines that, so that the name is its directory's.
func (u *Unit) PythonModule() (name string, unnamed bool) {
	for _, h := range u.File.Facts.Hooks {
		if h.Kind != scan.PythonModule || !u.View.Has(h.Branch) {
			continue
		}
		defined := preprocess.Defined(u.File, h.Module)
		if h.Module == TorchName && defined == "" {
			return strings.NewReplacer("-", "_", ".", "_", "+", "_").Replace(u.File.Dir.Name()), true
		}
		return cmp.Or(defined, h.Module), false
	}
	return "", false
}

// FrameworkMain returns the header of the module that has the main for the unit's tests or benchmarks, or nil.
func (a *Analysis) FrameworkMain(u *Unit) *preprocess.Header {
	s := a.summaries[u.View.ID]
	switch {
	case u.Main:
		return nil
	case s.benchmark != nil && u.Has(scan.Benchmark):
		return s.benchmark
	}
	return s.googleTest
}

func (s *summary) noteModule(h *preprocess.Header) {
	switch h.Module {
	case known.GoogleTest:
		s.googleTest = h
	case known.Benchmark:
		s.benchmark = h
	}
}
