package main

import (
	"flag"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/nvcc"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/plan"
)

// planVerb writes the flags of a target's later steps, each to a file of its own, so that a change
// reruns only the steps whose flags it changes.
func planVerb(flags *flag.FlagSet) func(*job) error {
	var request plan.Request
	compiler := declareClang(flags)
	flags.StringVar(&request.Compiler, "nvcc", "", "the CUDA compiler, if it is nvcc")
	flags.StringVar(&request.HostCompiler, "host-compiler", "", "the C++ toolchain's compiler")
	flags.BoolVar(&request.Relocatable, "rdc", false, "compile relocatable device code")
	flags.BoolVar(&request.OptixIR, "optix-ir", false, "compile to OptiX IR")
	cpu := flags.String("cpu", "", "the target's CPU")
	newDriver := flags.Bool("new-offload-driver", false, "use clang's new offload driver")
	toolkitArchs := list(flags, "toolkit-arch", "an arch that the toolkit supports")
	toolchainFlags := list(flags, "toolchain-flag", "a flag of the C++ toolchain")
	hostFlags := list(flags, "host-flag", "one of host_copts")
	copts := list(flags, "copt", "one of copts")
	ptxasOpts := list(flags, "ptxasopt", "one of ptxasopts")
	frontEnds := list(flags, "front-end", "compute_N:CODE,...")
	steps := list(flags, "step", "a file to write; its name says for which step")
	link := flags.Bool("link", false, "plan a device link: the output is its plan, and the one step its bundle")
	lto := flags.Bool("lto", false, "the link has IR among its inputs")

	return func(j *job) error {
		request.ToolchainFlags, request.HostFlags, request.Copts, request.PtxasOpts = *toolchainFlags, *hostFlags, *copts, *ptxasOpts
		request.ToolkitVersion, request.ToolkitArchs = *compiler.toolkitVersion, *toolkitArchs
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
		if *link {
			return planLink(j, compiler, request, *lto, *steps)
		}
		return planCompile(j, compiler, request, *newDriver, append(*steps, j.output))
	}
}

func planCompile(j *job, compiler clangFlags, request plan.Request, newDriver bool, files []string) error {
	if !compiler.selected() {
		steps, err := nvcc.Plan(j.Action, request)
		if err != nil {
			return err
		}
		return writeSteps(j, steps, files)
	}
	driver, err := compiler.driver(j)
	if err != nil {
		return err
	}
	steps, err := driver.Plan(request, newDriver)
	if err != nil {
		return err
	}
	return writeSteps(j, steps, files)
}

func planLink(j *job, compiler clangFlags, request plan.Request, lto bool, files []string) error {
	ask := func() (*facts.LinkPlan, []string, error) { return nvcc.PlanLink(j.Action, request, lto) }
	if compiler.selected() {
		driver, err := compiler.driver(j)
		if err != nil {
			return err
		}
		ask = func() (*facts.LinkPlan, []string, error) { return driver.PlanLink(request) }
	}
	link, bundle, err := ask()
	if err != nil {
		return err
	}
	if err := facts.Write(j.Output(j.output), link); err != nil {
		return err
	}
	return writeSteps(j, plan.Plan{plan.Bundle: bundle}, files)
}

func writeSteps(j *job, steps plan.Plan, files []string) error {
	for _, file := range files {
		name := filepath.Base(file)
		stepFlags, planned := steps[name]
		if !planned {
			return fmt.Errorf("the compiler plans no %s step; remove the option in copts that leaves it out", name)
		}
		write := facts.WriteFlags
		if name == plan.HostCompile {
			write = action.WriteResponseFile
		}
		if err := write(j.Output(file), stepFlags); err != nil {
			return err
		}
	}
	return nil
}
