package clang

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/unit"
)

const archListMacro = "__CUDA_ARCH_LIST__"

// Preprocess writes the source with its includes spliced in and its macros unexpanded. Compiling that
// text gives the warnings, notes and columns of a direct compile, which fully expanded text does not.
//
// It returns the flags that define the arch list for that compile. They hold the real list only if the
// text expands it, so that adding an arch leaves the others' code generation alone.
func (d *Driver) Preprocess(flags, inputArgs []string, output string) ([]string, error) {
	// Warnings would come twice: the compile preprocesses the text again.
	err := d.action.Run(d.Command(flags, inputArgs, []string{"-w", "-E", "-frewrite-includes", "-o", output}))
	if err != nil {
		return nil, err
	}
	at := slices.Index(flags, "-U"+archListMacro)
	if at < 0 {
		return nil, errors.New("the plan does not set " + archListMacro)
	}
	if reads, err := d.expandsArchList(output, flags); reads || err != nil {
		return flags[at : at+2], err
	}
	// Defined, because #ifdef is the one test that the rewriting leaves for the compile to evaluate.
	return defineArchList(archListMacro), nil
}

func defineArchList(value string) []string {
	return []string{"-U" + archListMacro, "-D" + archListMacro + "=" + value}
}

// expandsArchList reports whether compiling the text at path would expand the arch list. Text that
// cannot be expanded counts too, and is left for the compile to report.
func (d *Driver) expandsArchList(path string, flags []string) (bool, error) {
	// The search stops at each copy of its first letter, and underscores are everywhere.
	if mentions, err := fileHas(path, strings.TrimPrefix(archListMacro, "__CUDA_ARC")); err != nil || !mentions {
		return false, err
	}
	// Outside a directive this is an error wherever it is expanded, even in an argument that a macro only counts.
	tripwire := defineArchList("__has_include(<none>)")
	command := d.Command(withoutForcedIncludes(flags), tripwire, []string{"-nocudainc", "-w", "-M", "-MF", d.action.Scratch("expanded.d"), path})
	return !d.action.Passes(command), nil
}

// DeviceCompile is the compilation of what Preprocess wrote.
type DeviceCompile struct {
	Flags        []string
	Unit         unit.Unit
	Source, Text string
}

// GeneratePTX compiles the text to PTX.
func (d *Driver) GeneratePTX(c DeviceCompile, output string) error {
	if err := d.compileText(c, "-S", "-o", output); err != nil || !slices.Contains(c.Flags, "-fgpu-rdc") {
		return err
	}
	return d.declareExternalKernels(output)
}

// GenerateIR compiles the text to bitcode for link-time optimisation.
func (d *Driver) GenerateIR(c DeviceCompile, output string) error {
	text, mergeable := d.action.Scratch("device.ll"), d.action.Scratch("mergeable.ll")
	if err := d.compileText(c, "-S", "-emit-llvm", "-o", text); err != nil {
		return err
	}
	if err := action.RewriteLines(text, mergeable, allowMixedFlushing); err != nil {
		return err
	}
	return d.action.Run(action.Command{Tool: d.path, Args: []string{
		"-cc1", "-triple", deviceTriple, "-emit-llvm-bc", "-disable-llvm-passes", "-x", "ir", mergeable, "-o", output,
	}})
}

// compileText reads from standard input, so that no path of the output tree enters the code.
func (d *Driver) compileText(c DeviceCompile, outputArgs ...string) error {
	compile := func(more []string) (string, error) {
		text, err := os.Open(c.Text)
		if err != nil {
			return "", err
		}
		defer text.Close()
		command := d.Command(withoutForcedIncludes(c.Flags), more, IDFlags(c.Unit), outputArgs,
			[]string{"-nocudainc", "-Xclang", "-main-file-name", "-Xclang", filepath.Base(c.Source), "-"})
		command.Stdin = text
		return d.action.Capture(command)
	}
	named, err := namesTextures(c.Text)
	if err != nil {
		return err
	}
	if named {
		return d.runWithTextures(compile)
	}
	return d.runWithoutTextures(refuseTextures, compile)
}

// withoutForcedIncludes drops -include, whose files are in the text already.
func withoutForcedIncludes(flags []string) []string {
	var kept []string
	for i := 0; i < len(flags); i++ {
		if flags[i] == "-include" || flags[i] == "--include" {
			i++
		} else if !strings.HasPrefix(flags[i], "--include=") && !strings.HasPrefix(flags[i], "-include") {
			kept = append(kept, flags[i])
		}
	}
	return kept
}

// allowMixedFlushing lets sources with and without denormal flushing be linked. LLVM refuses modules
// that disagree on this flag, although by now it has been applied, and each function carries its own mode.
func allowMixedFlushing(line string) string {
	const mustAgree, takeLargest = `!{i32 4, !"nvvm-reflect-ftz"`, `!{i32 7, !"nvvm-reflect-ftz"`
	return strings.Replace(line, mustAgree, takeLargest, 1)
}
