package main

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/devicelink"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
)

// assembleVerb runs ptxas for one real arch.
func assembleVerb(flags *flag.FlagSet) func(*job) error {
	ptxas := flags.String("ptxas", "", "the assembler")
	step := flags.String("step", "", "the plan's flags")
	ptx := flags.String("ptx", "", "the input")
	checkOnly := flags.Bool("check-only", false, "only parse the PTX, and write an empty output")

	return func(j *job) error {
		stepFlags, err := facts.ReadFlags(*step)
		if err != nil {
			return err
		}
		output := j.Output(j.output)
		args := append(slices.Clip(stepFlags), j.Abs(*ptx))
		if !*checkOnly {
			args = append(args, "-o", filepath.Base(output))
		}
		// With line information ptxas records the time of each source that it can find, so it runs where it finds none.
		if err := j.Run(action.Command{Tool: *ptxas, Args: args, InScratch: true, Advise: devicelink.AdviseWholeProgram}); err != nil {
			return err
		}
		if *checkOnly {
			return os.WriteFile(output, nil, 0o666)
		}
		if info, err := os.Stat(output); err != nil || info.Size() == 0 {
			return errors.New("ptxas reported success and wrote no cubin")
		}
		return nil
	}
}
