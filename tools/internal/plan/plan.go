// Package plan is the one model of a compilation that both compilers fill in: the flags of each step.
package plan

import "github.com/rules-fatbin/rules_fatbin/tools/internal/arch"

// Request is what a target asks for.
type Request struct {
	// Compiler is the path of nvcc or clang.
	Compiler     string
	HostCompiler string
	// HostTriple is set when the target's CPU is not that of the machine that compiles.
	HostTriple string
	// ToolkitVersion and ToolkitArchs are for messages.
	ToolkitVersion string
	ToolkitArchs   []string
	// ToolchainFlags come from the C++ toolchain and from --copt and --cxxopt; HostFlags from host_copts.
	ToolchainFlags []string
	HostFlags      []string
	Copts          []string
	PtxasOpts      []string
	FrontEnds      []arch.FrontEnd
	Relocatable    bool
	// OptixIR asks for OptiX IR in place of PTX.
	OptixIR bool
}

// Plan holds the flags of each step, by the name of its file. actions/plan.bzl declares the same names.
type Plan map[string][]string

// The steps that do not depend on an arch.
const (
	Bundle         = "bundle"
	Host           = "host"
	HostPreprocess = "host.preprocess"
	// HostCompile is a response file for the C++ toolchain's compile of what cudafe++ writes.
	HostCompile = "host.params"
)

// Preprocess names the preprocessing step of a virtual arch.
func Preprocess(virtual string) string { return virtual + ".preprocess" }

// Codegen names the code generation step of a virtual arch.
func Codegen(virtual string) string { return virtual + ".codegen" }

// Assemble names the ptxas step of a real arch, or of a virtual one whose PTX is only checked.
func Assemble(name string) string { return name + ".assemble" }
