package main

import (
	"flag"
	"path/filepath"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/devicelink"
)

// assembleVerb runs ptxas for one real arch.
func assembleVerb(flags *flag.FlagSet) func(*job) error {
	ptxas := flags.String("ptxas", "", "the assembler")
	stepPath := flags.String("step", "", "the plan's flags")
	ptx := flags.String("ptx", "", "the input")
	named := list(flags, "named", "a file that the flags may name")
	checkOnly := flags.Bool("check-only", false, "only parse the PTX, and write an empty output")

	return func(j *job) error {
		step, err := facts.ReadStep(*stepPath)
		if err != nil {
			return err
		}
		output := j.Output(j.output)
		args := append(j.AbsNamed(step.GetFlags(), *named), j.Abs(*ptx))
		if !*checkOnly {
			args = append(args, "-o", filepath.Base(output))
		}
		// With line information ptxas records the time of each source that it can find, so it runs where it finds none.
		if err := j.Run(action.Command{Tool: *ptxas, Args: args, InScratch: true, Advise: devicelink.AdviseWholeProgram}); err != nil {
			return err
		}
		if *checkOnly {
			return j.Empty(j.output)
		}
		return nil
	}
}
