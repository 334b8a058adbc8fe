package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend/clang"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// planVerb writes the flags of a target's later steps, each to a file of its own, so that a change
// reruns only the steps whose flags it changes.
func planVerb(flags *flag.FlagSet) func(*job) error {
	var request backend.Request
	compiler, lists := declareBackend(flags), map[options.Origin][]string{}
	pairs(flags, "option", "the name of a list of options, a tab and a word", func(origin, word string) {
		lists[options.Origin(origin)] = append(lists[options.Origin(origin)], word)
	})
	flags.BoolVar(&request.Relocatable, "rdc", false, "compile relocatable device code")
	flags.BoolVar(&request.OptixIR, "optix-ir", false, "compile to OptiX IR")
	flags.BoolVar(&request.PIC, "pic", false, "the host side may be position-independent")
	flags.BoolVar(&request.OffloadEntries, "offload-entries", false, "register as clang's new offload driver does")
	flags.BoolVar(&request.LinksOpenMP, "links-openmp", false, "the target links an OpenMP runtime of its own choice")
	uninstrumented := flags.Bool("uninstrumented", false, "`bazel coverage` leaves this target out")
	shared := flags.Bool("shared", false, "the plan is for all targets, and has one step")
	cpu := flags.String("cpu", "", "the target's CPU")
	toolkitArchs := list(flags, "toolkit-arch", "an arch that the toolkit supports")
	frontEnds := list(flags, "front-end", "compute_N:CODE,...")
	steps := list(flags, "step", "a file to write; its name says for which step")
	forC := flags.String("c-flags", "", "where to write a response file for the sources in C")
	link := flags.String("link", "", "plan a device link, and write that plan here; the one step is its bundle")
	lto := flags.Bool("lto", false, "the link has IR among its inputs")

	plan := func(j *job) (err error) {
		parser := options.Parser{Compiler: compiler.name, ReadFile: os.ReadFile}
		if request.Options, err = parser.Parse(lists); err != nil {
			return err
		}
		if *uninstrumented {
			request.Options = request.Options.Where(func(o options.Option) bool { return o.Trait != options.Coverage || !o.Origin.IsGlobal() })
		}
		if *shared {
			request.Options = request.Options.Where(clang.ReachesWrapper) // Only a target declares the headers that it forces in.
		}
		request.ToolkitArchs = *toolkitArchs
		if own := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]; *cpu != own {
			request.HostTriple = *cpu + "-linux-gnu"
		}
		for _, spec := range *frontEnds {
			front, err := arch.ParseFrontEnd(spec)
			if err != nil {
				return err
			}
			request.FrontEnds = append(request.FrontEnds, front)
		}
		if *link != "" {
			return planLink(j, compiler, request, *lto, *link, *steps)
		}
		for _, notice := range slices.Compact(parser.Notices) {
			fmt.Fprintf(j.Stderr, "%s: note: %s.\n", j.label, notice)
		}
		if *forC != "" {
			if err := action.WriteResponseFile(j.Output(*forC), request.Options.ForC().Words()); err != nil {
				return err
			}
		}
		return planCompile(j, compiler, request, *steps)
	}

	return func(j *job) error {
		if !*shared {
			return plan(j)
		}
		// Each target's own plan says what is wrong, and names the target. An empty step makes no precompiled header.
		j.Stderr = io.Discard
		if plan(j) == nil {
			return nil
		}
		return facts.Write(j.Output(j.output), &facts.Step{})
	}
}

func planCompile(j *job, flags *backendFlags, request backend.Request, files []string) error {
	if len(files) == 0 {
		return nil
	}
	compiler, err := flags.open(j)
	if err != nil {
		return err
	}
	steps, err := compiler.Plan(request)
	if err != nil {
		return err
	}
	return writeSteps(j, steps, files)
}

func planLink(j *job, flags *backendFlags, request backend.Request, lto bool, output string, files []string) error {
	compiler, err := flags.open(j)
	if err != nil {
		return err
	}
	link, bundle, err := compiler.PlanLink(request, lto)
	if err != nil {
		return err
	}
	if err := facts.Write(j.Output(output), link); err != nil {
		return err
	}
	return writeSteps(j, backend.Plan{backend.Bundle: bundle}, files)
}

func writeSteps(j *job, steps backend.Plan, files []string) error {
	for _, file := range files {
		step := steps[filepath.Base(file)]
		if step == nil {
			return fmt.Errorf("the compiler plans no %s step; remove the option in copts that leaves it out", filepath.Base(file))
		}
		if err := facts.Write(j.Output(file), step); err != nil {
			return err
		}
	}
	return nil
}
