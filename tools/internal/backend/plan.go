package backend

import (
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// Request is what a target asks for.
type Request struct {
	Options   options.List
	FrontEnds []arch.FrontEnd
	// HostTriple is set when the target's CPU is not that of the machine that compiles.
	HostTriple string
	// ToolkitArchs is for messages.
	ToolkitArchs []string
	Relocatable  bool
	// PIC says that the host side may be compiled as position-independent code.
	PIC bool
	// OptixIR asks for OptiX IR in place of PTX.
	OptixIR bool
	// OffloadEntries asks clang for relocatable objects in the form of its new offload driver.
	OffloadEntries bool
	// LinksOpenMP says that the target links an OpenMP runtime of its own choice.
	LinksOpenMP bool
}

// SharesStubs reports whether the last option on the subject asks for one stub for each instance of a kernel template.
func (r Request) SharesStubs() bool {
	values := r.Options.Named(options.StaticStubs).Values()
	return len(values) > 0 && values[len(values)-1] == "false"
}

// AssembleStep returns the run of ptxas with flags.
func (r Request) AssembleStep(flags []string) *facts.Step {
	return &facts.Step{Flags: flags, Relocatable: r.Relocatable, DropsKernels: slices.ContainsFunc(flags, func(flag string) bool {
		name, _, _ := strings.Cut(flag, "=")
		return name == "-e" || name == "--entry"
	})}
}

// ReadingStep returns a run of gcc or clang, whose options go before and after the target's macros and include directories.
func (r Request) ReadingStep(before, after options.List) *facts.Step {
	return &facts.Step{Options: facts.Store(before), LateOptions: facts.Store(after), Relocatable: r.Relocatable}
}

// Plan holds each step by the name of its file. actions/plan.bzl declares the same names.
type Plan map[string]*facts.Step

// The steps that do not depend on an arch.
const (
	Bundle = "bundle"
	// Host compiles the host side to an object.
	Host = "host"
	// HostPreprocess and HostTranslate come before it under nvcc.
	HostPreprocess = "host.preprocess"
	HostTranslate  = "host.translate"
)

// Preprocess names the preprocessing step of a virtual arch.
func Preprocess(virtual string) string { return virtual + ".preprocess" }

// Codegen names the code generation step of a virtual arch.
func Codegen(virtual string) string { return virtual + ".codegen" }

// Assemble names the ptxas step of a real arch, or of a virtual one whose PTX is only checked.
func Assemble(name string) string { return name + ".assemble" }
