package main

import (
	"flag"
	"os"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/clang"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/nvcc"
)

// codegenVerb compiles preprocessed text for one virtual arch, to PTX, to IR, or to both.
func codegenVerb(flags *flag.FlagSet) func(*job) error {
	compiler, source := declareClang(flags), declareUnit(flags)
	step := flags.String("step", "", "the plan's flags")
	text := flags.String("text", "", "the preprocessed source")
	macros := flags.String("macros", "", "the macros that clang must define")
	cicc := flags.String("cicc", "", "nvcc's device compiler")
	ptx := flags.String("ptx", "", "where to write PTX")
	ir := flags.String("ir", "", "where to write IR for link-time optimisation")
	stub := flags.String("stub", "", "where to write nvcc's launch stub")

	return func(j *job) error {
		stepFlags, err := facts.ReadFlags(*step)
		if err != nil {
			return err
		}
		out := nvcc.DeviceOutputs{PTX: j.optionalOutput(*ptx), IR: j.optionalOutput(*ir), Stub: j.optionalOutput(*stub)}
		if compiler.selected() {
			compile := clang.DeviceCompile{Flags: stepFlags, Unit: source.unit(j), Source: *source.path, Text: *text}
			err = generateWithClang(j, compiler, compile, *macros, out.PTX, out.IR)
		} else {
			front := nvcc.FrontEnd{Tool: *cicc, Flags: stepFlags, Unit: source.unit(j), Source: *source.path, Text: *text}
			err = front.GenerateDevice(j.Action, *compiler.libdevice, out)
		}
		if err == nil && strings.HasSuffix(*ptx, ".ptx") && strings.Contains(*source.path, `"`) {
			return replaceQuotesInFileNames(j, out.PTX)
		}
		return err
	}
}

// replaceQuotesInFileNames makes line information readable for ptxas, which has no escape for a double quote.
func replaceQuotesInFileNames(j *job, ptx string) error {
	original := j.Scratch("quoted.ptx")
	if err := os.Rename(ptx, original); err != nil {
		return err
	}
	return action.RewriteLines(original, ptx, func(line string) string {
		if !strings.HasPrefix(strings.TrimSpace(line), ".file") {
			return line
		}
		return strings.ReplaceAll(line, `\"`, "'")
	})
}

func generateWithClang(j *job, compiler clangFlags, compile clang.DeviceCompile, macros, ptx, ir string) error {
	macroFlags, err := facts.ReadFlags(macros)
	if err != nil {
		return err
	}
	compile.Flags = slices.Concat(macroFlags, compile.Flags)
	driver, err := compiler.driver(j)
	if err != nil {
		return err
	}
	if ptx != "" {
		if err := driver.GeneratePTX(compile, ptx); err != nil {
			return err
		}
		compile.Flags = append(compile.Flags, "-w") // They have been printed.
	}
	if ir == "" {
		return nil
	}
	return driver.GenerateIR(compile, ir)
}
