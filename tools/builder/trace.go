package main

import (
	"flag"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
)

// traceVerb compiles a preprocessed source once more, and keeps only the tools' account of their time.
func traceVerb(flags *flag.FlagSet) func(*job) error {
	open := declareDevice(flags)
	ptxas := flags.String("ptxas", "", "the assembler")
	assembleStep := flags.String("assemble-step", "", "the plan's flags for that, if there is machine code to make")
	named := list(flags, "named", "a file that those flags may name")

	return func(j *job) error {
		compiler, device, err := open(j)
		if err != nil {
			return err
		}
		device.PTX, device.Trace = j.Scratch("traced.ptx"), j.Output(j.output)
		if err := compiler.GenerateDevice(device); err != nil || *assembleStep == "" {
			return err
		}
		step, err := facts.ReadStep(*assembleStep)
		if err != nil {
			return err
		}
		// As under nvcc's own driver, ptxas adds its events to the same file.
		return runPtxas(j, *ptxas, append(j.AbsNamed(step.GetFlags(), *named), "traced.ptx",
			"--fdevice-time-trace", j.Abs(device.Trace), "--use-trace-pid", "1"), "traced.cubin")
	}
}
