package backend

import (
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
	// NewOffloadDriver is the value of the clang_offload_driver flag.
	NewOffloadDriver bool
	// LinksOpenMP says that the target links an OpenMP runtime of its own choice.
	LinksOpenMP bool
}

// Plan holds each step by the name of its file. actions/plan.bzl declares the same names.
type Plan map[string]*facts.Step

// The steps that do not depend on an arch.
const (
	Bundle = "bundle"
	// Host compiles the host side to an object.
	Host = "host"
	// HostPreprocess and HostTranslate come before it under a HostTranslator.
	HostPreprocess = "host.preprocess"
	HostTranslate  = "host.translate"
)

// Preprocess names the preprocessing step of a virtual arch.
func Preprocess(virtual string) string { return virtual + ".preprocess" }

// Codegen names the code generation step of a virtual arch.
func Codegen(virtual string) string { return virtual + ".codegen" }

// Assemble names the ptxas step of a real arch, or of a virtual one whose PTX is only checked.
func Assemble(name string) string { return name + ".assemble" }
