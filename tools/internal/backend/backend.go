// Package backend is what the builder needs from a CUDA compiler. The packages nvcc and clang beneath it
// hold all that is special to each, with the workarounds for its faults in a file of that name.
// cuda/private/backends declares the actions that call them.
package backend

import (
	"os"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/depfile"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/unit"
)

// Backend is one CUDA compiler. A method that reads a source returns the paths of all the files that it read.
type Backend interface {
	// Plan returns the steps that compile a source.
	Plan(Request) (Plan, error)
	// PlanLink returns the flags of a device link, and of the fatbinary run after it.
	PlanLink(request Request, lto bool) (*facts.LinkPlan, []string, error)
	// Preprocess writes all that the next step needs of the source and its headers, and no more.
	Preprocess(Preprocessing) (read []string, err error)
	GenerateDevice(Device) error
	CompileHost(HostCompile) (read []string, err error)
	// ParseHeader finds the errors in the header that r forces into an empty source.
	ParseHeader(r Reading, check HeaderCheck) (read []string, err error)
	// WithPreprocessor gives use the command that preprocesses as args say.
	WithPreprocessor(r Reading, args []string, use func(action.Command) error) (read []string, err error)
	// OwnDirectories returns those directories of the compiler's own headers that the files read give away.
	OwnDirectories(read []string) []string
	// WithoutOwnHeaders returns those of files that are not the compiler's own, which no target declares. It may run the compiler.
	WithoutOwnHeaders(files []string) []string
	// ReadHostSide returns the device symbols that a source's host object, or its launch stub, names.
	ReadHostSide(object, stub string) (HostSide, error)
}

// JointPreprocessor is a Backend that can sometimes preprocess for several archs at the cost of one.
type JointPreprocessor interface {
	// PreprocessJointly writes what Preprocess would for each side, and prints nothing. If it cannot, done is false.
	PreprocessJointly(sides []Preprocessing) (read []string, done bool, err error)
}

// HostTranslator is a Backend that turns the host side into plain C++ for the C++ toolchain.
type HostTranslator interface {
	// TranslateHost writes the C++ to output, and to key what stands for it where line numbers do not matter.
	TranslateHost(in Preprocessed, output, key string) error
}

// Precompiler is a Backend that can precompile the headers that it forces into every source.
type Precompiler interface {
	// Precompile ignores the Source of r. A header that all targets share is made only if that gives no warning.
	Precompile(r Reading, shared bool, out Precompiled) (read []string, err error)
}

// IRLinker is a Backend whose IR nvlink cannot read.
type IRLinker interface {
	// LinkIR returns the command that merges and optimises IR files into one PTX file.
	LinkIR(flags []string, archName string, files []string, output string) action.Command
}

// Noticer is a Backend that may have something to say once for the whole build.
type Noticer interface {
	Notice() string
}

// Config is what a Backend is made from.
type Config struct {
	Action *action.Action
	// Tools has the paths of the programs and files that the action was given, by the names in cuda/private/backends.
	Tools          map[string]string
	ToolkitVersion string
}

// Reading is one side's view of a source and its headers.
type Reading struct {
	Step *facts.Step
	// Target has the flags for the target's macros and include directories, and Toolkit those for the toolkit's.
	Target, Toolkit []string
	Source          string
}

// Flags returns all flags, in cc_library's order. As in the plain compilers, the toolkit is searched last.
func (r Reading) Flags() []string {
	return slices.Concat(r.Step.GetFlags(), r.Target, r.Step.GetLateFlags(), r.Toolkit)
}

// Preprocessing is the first step of one side.
type Preprocessing struct {
	Reading
	// Precompiled has only the facts.
	Precompiled Precompiled
	// CodegenHeaders has the paths of the files that the next step has among its own inputs.
	CodegenHeaders map[string]bool
	Output         string
}

// Preprocessed is what Preprocess wrote for one side, and the step that compiles it.
type Preprocessed struct {
	Step *facts.Step
	Unit unit.Unit
	// Source is the path that messages and debug information give.
	Source, Path string
}

// Device is one run of code generation. An empty path asks for nothing.
type Device struct {
	Preprocessed
	Precompiled Precompiled
	PTX, IR     string
	// Stub is the host code that launches the kernels, and StubKey what stands for it where line numbers do not matter.
	Stub, StubKey string
}

// HostCompile is the compile of a host side to an object.
type HostCompile struct {
	Reading
	Unit        unit.Unit
	Precompiled Precompiled
	// Stub is the file that a translated host side includes.
	Stub   string
	Output string
}

// HostSide is what the host side of one source expects of the device side.
type HostSide struct {
	// Registered has the mangled names of the kernels and variables that it tells the runtime of.
	Registered []string
	// Unregistered has the kernels that it can launch, and does not tell the runtime of.
	Unregistered []string
}

// Precompiled has the paths of a precompiled header and of its facts.Precompiled, or is empty.
type Precompiled struct {
	Header, Facts string
}

// HeaderCheck is the check of one header on one side.
type HeaderCheck struct {
	Header string
	Unit   unit.Unit
	IsHost bool
	// Next is the step that would compile what this side's preprocessor writes, if that is another program's.
	Next *facts.Step
}

// DepfileFlags make gcc or clang list the files that it opens, for ReadDepfile.
func DepfileFlags(a *action.Action) []string {
	return append([]string{"-MD"}, DepfileNames(a)...)
}

// DepfileNames are the same for a run with -M, which writes nothing else.
func DepfileNames(a *action.Action) []string {
	return []string{"-MT", "output", "-MF", a.Scratch("deps.d")}
}

// ReadDepfile returns the files that the last run with DepfileFlags opened.
func ReadDepfile(a *action.Action) ([]string, error) {
	text, err := os.ReadFile(a.Scratch("deps.d"))
	return depfile.Parse(string(text)), err
}
