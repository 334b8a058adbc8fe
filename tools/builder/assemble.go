package main

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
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
		args := append(j.AbsNamed(step.GetFlags(), *named), j.Abs(*ptx))
		if !*checkOnly {
			return runPtxas(j, *ptxas, args, filepath.Base(j.Output(j.output)))
		}
		if err := checkPTX(j, *ptxas, step, args, *ptx); err != nil {
			return err
		}
		return j.Empty(j.output)
	}
}

var tooNew = regexp.MustCompile(`ptxas (.+), line \d+; fatal +: Unsupported \.version ([\d.]+); current version is '([\d.]+)'`)

func advisePtxas(messages string) string {
	if match := tooNew.FindStringSubmatch(messages); match != nil {
		return fmt.Sprintf("%s is PTX %s, and this toolkit reads only up to %s. Have its generator write that version, or use a newer toolkit", match[1], match[2], match[3])
	}
	return devicelink.AdviseWholeProgram(messages)
}

// runPtxas writes the cubin, if one is named, into the scratch directory.
func runPtxas(j *job, ptxas string, args []string, cubin string) error {
	if cubin != "" {
		args = append(args, "-o", cubin)
	}
	return j.Run(action.Command{
		Tool: ptxas, Args: args, Advise: advisePtxas, Splits: cubin != "", Cubin: j.Scratch(cubin),
		// ptxas takes and frees many large blocks. Kept in the heap, they cost a large kernel a quarter fewer page faults, and less memory.
		Env: []string{"GLIBC_TUNABLES=glibc.malloc.mmap_threshold=33554432"},
		// With line information ptxas records the time of each source that it can find, so it runs where it finds none.
		InScratch: true,
	})
}

// checkPTX runs ptxas for a virtual arch, for which it only parses. To find a call that nothing defines, it is asked for the real one.
func checkPTX(j *job, ptxas string, step *facts.Step, args []string, ptx string) error {
	if err := runPtxas(j, ptxas, args, ""); err != nil || step.GetRelocatable() {
		return err
	}
	if contained, err := devicelink.IsSelfContained([]string{ptx}); contained || err != nil {
		return err
	}
	for i, arg := range args {
		if name, version, isArch := strings.Cut(arg, "compute_"); isArch && (name == "" || name == "-arch=") {
			args[i] = name + "sm_" + version
		}
	}
	return runPtxas(j, ptxas, args, "trial.cubin")
}
