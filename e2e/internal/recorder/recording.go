// Package recorder runs a CUDA program without a GPU, over a stand-in for libcudart, and reports what the
// program asked of the runtime. No kernel runs: a recording proves the build, not the arithmetic.
//
// The stand-in is preloaded, so the program must be linked to the shared runtime.
package recorder

import (
	"slices"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/cuobjdump"
)

// A Recording is one run of a program.
type Recording struct {
	Output   string // Standard output and standard error.
	ExitCode int
	Modules  []*Module // In the order of registration.
	Launches []Launch
	Uses     []Use
	// Unregistered holds the ID of each module that was unloaded, in order.
	Unregistered []int
	// Misuses are calls that came in an order that the runtime does not allow.
	Misuses []string
}

// A Module is one call of __cudaRegisterFatBinary: a whole-program source, or a device link.
type Module struct {
	ID      int // Counted from 1.
	Version int // Of the wrapper: 1 for a whole-program source, 2 for a device link.
	Images  []cuobjdump.Image
	// Prelinked holds the images of each relocatable fatbin that a version 2 wrapper lists. The driver links
	// these itself on a GPU that Images does not cover.
	Prelinked [][]cuobjdump.Image
	Symbols   []Symbol // In the order of registration.
	Ended     bool     // Whether __cudaRegisterFatBinaryEnd was called.
}

// SymbolKind tells which call registered a symbol.
type SymbolKind string

// The kinds of symbol.
const (
	Kernel   SymbolKind = "kernel"
	Variable SymbolKind = "variable"
	Managed  SymbolKind = "managed"
)

// A Symbol is a registered kernel or variable, with the arguments of the call.
type Symbol struct {
	Kind        SymbolKind
	Name        string // On the device, mangled.
	ThreadLimit int    // For kernels. The rest is for variables.
	Size        int
	Extern      bool
	Constant    bool
	Global      bool
}

// A Launch is a kernel launch from the host. Module is 0 and Name empty if the kernel was not registered.
type Launch struct {
	Module      int
	Name        string
	Grid, Block [3]int
	SharedBytes int
}

// A Use is any other call that names a kernel or variable. Module is 0 and Name empty if it was not registered.
type Use struct {
	Call   string // Such as "cudaMemcpyToSymbol", also for that function's Async and per-thread forms.
	Module int
	Name   string
}

// Symbols gives the symbols of all modules.
func (r *Recording) Symbols() []Symbol {
	var symbols []Symbol
	for _, m := range r.Modules {
		symbols = append(symbols, m.Symbols...)
	}
	return symbols
}

// Launched gives the name of each launch, in order.
func (r *Recording) Launched() []string {
	var names []string
	for _, launch := range r.Launches {
		names = append(names, launch.Name)
	}
	return names
}

// ImageNames gives the module's own images, sorted, such as ["compute_90", "sm_80", "sm_90"].
func (m *Module) ImageNames() []string {
	return slices.Sorted(slices.Values(cuobjdump.Names(m.Images)))
}
