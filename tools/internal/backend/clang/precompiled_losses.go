package clang

// clang does not support precompiled headers for CUDA, and leaves three things out of one:
//
//   - which device variables the header's host code uses, so that the optimiser folds or drops them;
//   - the macros that #pragma push_macro has saved;
//   - the errors that it holds back until a __host__ __device__ function turns out to be needed.
//
// This file asks clang, by compiling the header alone, whether a header has any of those. The first two rule the header out.
// The third rules out only a source that uses such a function. The host side gives no such evidence, so it gets only the wrapper.

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// findLosses returns the functions that may have lost an error, or else the end of a sentence on why the header cannot be precompiled.
func (d *Driver) findLosses(all options.List, macros map[string]bool) (doubtful []string, loss string, err error) {
	flags := all.Where(func(o options.Option) bool { return o.Trait != options.Diagnostic }).Words()
	source := []byte("#pragma clang diagnostic warning \"-Wignored-pragmas\"\n")
	for _, name := range slices.Sorted(maps.Keys(macros)) {
		source = fmt.Appendf(source, "#pragma pop_macro(%q)\n", name)
	}
	plain, err := d.probe(source, flags, []string{"-Wno-everything", "-fno-caret-diagnostics", "-fno-color-diagnostics"})
	if err != nil {
		return nil, "it does not compile alone", unlessReported(err)
	}
	if loss := lostState(plain, macros); loss != "" {
		return nil, loss, nil
	}
	// This cannot serve for the first probe too: it writes each variable before clang has seen host code use it.
	// clang counts each function that it writes, and leaves those that are not meant for this side out of the coverage map.
	whole, err := d.probe(nil, flags, []string{
		"-w", "-Xclang", "-femit-all-decls", "-Xclang", "-fprofile-instrument=clang", "-Xclang", "-fcoverage-mapping",
		"-Xclang", "-dump-coverage-mapping", "-mllvm", "-system-headers-coverage",
		// Mapping the comments would take nearly as long as all the rest.
		"-mllvm", "-emptyline-comment-coverage=false",
	})
	if err != nil {
		return nil, "clang cannot write device code for all of its functions", unlessReported(err)
	}
	return doubtfulFunctions(whole), "", nil
}

func unlessReported(err error) error {
	if errors.Is(err, action.ErrReported) {
		return nil
	}
	return err
}

// A probe is what clang made of the preamble and a little source.
type probe struct {
	ir, printed, messages string
}

func (d *Driver) probe(source []byte, flags, more []string) (probe, error) {
	input, output := d.Action.Scratch("probe.cu"), d.Action.Scratch("probe.ll")
	if err := os.WriteFile(input, source, 0o666); err != nil {
		return probe{}, err
	}
	var printed bytes.Buffer
	command := d.command(flags, more, []string{"-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-fno-crash-diagnostics", input, "-o", output})
	command.Stdout = &printed
	messages, err := d.Action.Capture(command)
	if err != nil {
		return probe{}, err
	}
	ir, err := os.ReadFile(output)
	return probe{string(ir), printed.String(), messages}, err
}

var (
	global   = regexp.MustCompile(`@([\w$.]+|"[^"]*")`)
	notSaved = regexp.MustCompile(`could not pop '(.*?)'`)
)

func lostState(plain probe, macros map[string]bool) string {
	saved := maps.Clone(macros)
	// clang's own predefined text saves these, and never restores them.
	delete(saved, "__GCC_CONSTRUCTIVE_SIZE")
	delete(saved, "__GCC_DESTRUCTIVE_SIZE")
	for _, match := range notSaved.FindAllStringSubmatch(plain.messages, -1) {
		delete(saved, match[1])
	}
	if len(saved) > 0 {
		return fmt.Sprintf("it has no pop_macro for its push_macro of %s. Restore the macro in the header", slices.Min(slices.Collect(maps.Keys(saved))))
	}
	// This array holds what device code must keep for the host's sake.
	_, used, _ := strings.Cut(plain.ir, "\n@llvm.compiler.used = ")
	used, _, _ = strings.Cut(used, "\n")
	if match := global.FindStringSubmatch(used); match != nil {
		name, _, _ := strings.Cut(match[1], "__static__")
		return fmt.Sprintf("it has the device variable '%s', which host code can reach. Move that variable, and the code that uses it, to another header",
			demangle.Filter(name))
	}
	return ""
}

// fromRuntime matches what device code may use although no source defines it.
var fromRuntime = regexp.MustCompile(`^(llvm\..*|__nv.*|__cudaCDP.*|vprintf|__assertfail|malloc|free)$`)

// doubtfulFunctions returns the host functions that device code reaches, and the functions that use something which the
// device side does not define, such as a host variable or `throw`.
func doubtfulFunctions(whole probe) []string {
	forDevice, missing, doubtful := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(whole.printed) {
		// The name of an internal function follows that of its file.
		if name, isName := strings.CutSuffix(line, ":\n"); isName {
			forDevice[name[strings.LastIndexAny(name, ":;")+1:]] = true
		}
	}
	for line := range strings.Lines(whole.ir) {
		isVariable := strings.HasPrefix(line, "@") && strings.Contains(line, " = external ") && !strings.Contains(line, " addrspace(3) ")
		if isVariable || strings.HasPrefix(line, "declare ") {
			name := global.FindStringSubmatch(line)[1]
			missing[name] = !fromRuntime.MatchString(name)
		}
	}
	function := ""
	for line := range strings.Lines(whole.ir) {
		if strings.HasPrefix(line, "define ") {
			function = global.FindStringSubmatch(line)[1]
		} else if strings.HasPrefix(line, " ") && strings.Contains(line, "@") {
			for _, match := range global.FindAllStringSubmatch(line, -1) {
				if missing[match[1]] || match[1] == "llvm.instrprof.increment" && !forDevice[function] {
					doubtful[strings.Trim(function, `"`)] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(doubtful))
}

// lossAlarms returns flags that make a compile fail if it pops a macro that the header saved, or print alarm if it
// writes one of the functions. They do not change its output.
func lossAlarms(functions []string) (flags []string, alarm string) {
	flags = []string{"-Werror=ignored-pragmas"}
	if len(functions) > 0 {
		flags = append(flags, "-mllvm", "-print-before-pass-number=1", "-mllvm", "-filter-print-funcs="+strings.Join(functions, ","))
	}
	return flags, "*** IR Dump"
}
