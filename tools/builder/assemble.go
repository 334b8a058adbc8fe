package main

import (
	"flag"
	"path/filepath"
	"strings"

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
		if err := runPtxas(j, *ptxas, args); err != nil {
			return err
		}
		if !*checkOnly {
			return nil
		}
		if !step.GetRelocatable() {
			if err := checkWholeProgram(j, *ptxas, args, *ptx); err != nil {
				return err
			}
		}
		return j.Empty(j.output)
	}
}

func runPtxas(j *job, ptxas string, args []string) error {
	return j.Run(action.Command{
		Tool: ptxas, Args: args, Advise: devicelink.AdviseWholeProgram,
		// ptxas takes and frees many large blocks. Kept in the heap, they cost a large kernel a quarter fewer page faults, and less memory.
		Env: []string{"GLIBC_TUNABLES=glibc.malloc.mmap_threshold=33554432"},
		// With line information ptxas records the time of each source that it can find, so it runs where it finds none.
		InScratch: true,
	})
}

// checkWholeProgram finds a call that nothing defines. For a virtual arch ptxas only parses, so it is asked for the real one.
func checkWholeProgram(j *job, ptxas string, args []string, ptx string) error {
	if contained, err := devicelink.IsSelfContained([]string{ptx}); contained || err != nil {
		return err
	}
	for i, arg := range args {
		if name, version, isArch := strings.Cut(arg, "compute_"); isArch && (name == "" || name == "-arch=") {
			args[i] = name + "sm_" + version
		}
	}
	return runPtxas(j, ptxas, append(args, "-o", "trial.cubin"))
}
