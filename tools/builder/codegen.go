package main

import (
	"flag"
	"slices"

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
		if !compiler.selected() {
			front := nvcc.FrontEnd{Tool: *cicc, Flags: stepFlags, Unit: source.unit(j), Source: *source.path, Text: *text}
			return front.GenerateDevice(j.Action, *compiler.libdevice, out)
		}
		macroFlags, err := facts.ReadFlags(*macros)
		if err != nil {
			return err
		}
		compile := clang.DeviceCompile{Flags: slices.Concat(macroFlags, stepFlags), Unit: source.unit(j), Source: *source.path, Text: *text}
		return generateWithClang(j, compiler, compile, out.PTX, out.IR)
	}
}

func generateWithClang(j *job, compiler clangFlags, compile clang.DeviceCompile, ptx, ir string) error {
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
