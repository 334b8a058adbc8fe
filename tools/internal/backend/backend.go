// Package backend is what the builder needs from a CUDA compiler. The packages nvcc and clang beneath it
// hold all that is special to each, with the workarounds for its faults in a file of that name.
// cuda/private/backends declares the actions that call them. A verb that only one compiler has calls its package directly.
package backend

import (
	"os"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/depfile"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/unit"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// Backend is one CUDA compiler. A method that reads a source returns the paths of all the files that it read.
type Backend interface {
	// Plan returns the steps that compile a source.
	Plan(Request) (Plan, error)
	// PlanLink returns a device link, and the fatbinary run after it.
	PlanLink(request Request, lto bool) (*facts.LinkPlan, *facts.Step, error)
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
	// ReadHostSide returns the device symbols that a source's host side names.
	ReadHostSide(HostFiles) (HostSide, error)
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
	// Target has the target's macros and include directories, and Toolkit the toolkit's directories.
	Target, Toolkit options.List
	Source          string
}

// Options returns all options, in cc_library's order. As in the plain compilers, the toolkit is searched last.
func (r Reading) Options() options.List {
	return slices.Concat(facts.Load(r.Step.GetOptions()), r.Target, facts.Load(r.Step.GetLateOptions()), r.Toolkit)
}

// Preprocessing is the first step of one side.
type Preprocessing struct {
	Reading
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
	// Trace is the compiler's account of its time, in the format of chrome://tracing.
	Trace string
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

// HostFiles are what the steps of one host side wrote.
type HostFiles struct {
	Object string
	// Stub and Text are set if the host side was translated. Text is what the translation read.
	Stub string
	Text Preprocessed
}

// HostSide is what the host side of one source expects of the device side.
type HostSide struct {
	// Registered has the mangled names of the kernels and variables that it tells the runtime of.
	Registered []string
	// These have the names of what it uses, and does not tell the runtime of.
	UnregisteredKernels, UnregisteredVariables []string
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

// MachineAdvice is for two steps that saw different headers at one absolute path.
const MachineAdvice = "Bazel does not notice when a header of the machine changes, or differs between workers. " +
	"Give all workers the same image, and run the steps again with a new value for a variable, as in --action_env=HEADERS_VERSION=2."
