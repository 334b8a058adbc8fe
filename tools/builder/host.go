package main

import (
	"flag"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/nvcc"
)

// hostVerb makes the host side of a source: an object with clang, and C++ for the toolchain to compile with nvcc.
func hostVerb(flags *flag.FlagSet) func(*job) error {
	compiler, source, headers := declareClang(flags), declareUnit(flags), declareHeaders(flags)
	step := flags.String("step", "", "the plan's flags")
	pic := flags.Bool("pic", false, "write position-independent code")
	cudafe := flags.String("cudafe", "", "nvcc's host front end")
	text := flags.String("text", "", "the preprocessed source, for cudafe++")

	return func(j *job) error {
		stepFlags, err := facts.ReadFlags(*step)
		if err != nil {
			return err
		}
		if !compiler.selected() {
			front := nvcc.FrontEnd{Tool: *cudafe, Flags: stepFlags, Unit: source.unit(j), Source: *source.path, Text: *text}
			return front.GenerateHost(j.Action, j.Output(j.output))
		}
		driver, err := compiler.driver(j)
		if err != nil {
			return err
		}
		if *pic {
			stepFlags = append(stepFlags, "-fPIC")
		}
		err = driver.CompileHost(slices.Concat(headers.macros(), stepFlags), headers.inputArgs(j, *source.path), source.unit(j), j.Output(j.output))
		if err != nil {
			return err
		}
		return headers.writeUnused(j, *source.path)
	}
}
