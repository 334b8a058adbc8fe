package main

import (
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/devicelink"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// deviceLinkVerb links the relocatable device code of a closure for one arch.
func deviceLinkVerb(flags *flag.FlagSet) func(*job) error {
	var link devicelink.Link
	compiler := declareBackend(flags)
	flags.StringVar(&link.Arch, "arch", "", "the arch")
	flags.StringVar(&link.Nvlink, "nvlink", "", "the linker")
	flags.StringVar(&link.Ptxas, "ptxas", "", "the assembler")
	flags.StringVar(&link.Fatbinary, "fatbinary", "", "the bundler, for link-time optimisation")
	flags.StringVar(&link.Libnvvm, "libnvvm", "", "nvlink's optimiser")
	flags.StringVar(&link.DeviceRuntime, "device-runtime", "", "libcudadevrt.a")
	flags.BoolVar(&link.OnlyPTX, "only-ptx", false, "the program has no real arch")
	cpu := flags.String("cpu", "", "the target's CPU")
	step := flags.String("step", "", "the link's plan")
	resultOutput := flags.String("result", "", "where to write how the link ended")
	offered := flags.Bool("offered", false, "a library offers this link, so a failure must wait until a program uses it")
	inputs := list(flags, "input", "a label, a tab and a cubin, PTX or IR file")
	prebuilt := list(flags, "prebuilt", "a label, an archive or object, and its facts, with tabs between")
	sealed := list(flags, "sealed", "a label whose device code another link holds")
	inner := flags.String("inner-label", "", "the label by which a program's own files are known, and which users should not see")
	linkOptions := list(flags, "option", "one of device_linkopts")

	return func(j *job) error {
		machine, err := elfobj.MachineFor(*cpu)
		if err != nil {
			return err
		}
		link.Action, link.Machine, link.Plan = j.Action, machine, &facts.LinkPlan{}
		if link.Options, err = options.ForNvlink(*linkOptions); err != nil {
			return err
		}
		if err := facts.Read(*step, link.Plan); err != nil {
			return err
		}
		all, err := linkInputs(*inputs, *prebuilt)
		if err != nil {
			return err
		}
		isSealed := set(*sealed)
		link.Inputs = slices.DeleteFunc(all, func(input devicelink.Input) bool { return isSealed[input.Label] })
		for i, input := range link.Inputs {
			if input.Label == *inner {
				link.Inputs[i].Label = j.label
			}
		}
		if compiler.name != "" {
			clang, err := compiler.clang(j)
			if err != nil {
				return err
			}
			link.LinkIR = clang.LinkIR
		}
		cubin := j.Output(j.output)
		result, err := link.Run(cubin)
		if err != nil {
			return err
		}
		if len(result.GetErrors()) > 0 && len(link.Inputs) < len(all) {
			result.Errors = append(result.Errors, "Some of this target's dependencies are also beneath a cuda_device_link or one of its dynamic_deps, "+
				"which hides their device symbols. Put all their users beneath it, or depend on them without it.")
		}
		if len(result.GetErrors()) > 0 && !*offered {
			return fmt.Errorf("the device link for %s failed:\n  %s", link.Arch, strings.Join(result.GetErrors(), "\n  "))
		}
		if arch.IsVirtual(link.Arch) || len(result.GetErrors()) > 0 {
			if err := j.Empty(j.output); err != nil {
				return err
			}
		}
		return facts.Write(j.Output(*resultOutput), result)
	}
}

func linkInputs(own, prebuilt []string) ([]devicelink.Input, error) {
	var inputs []devicelink.Input
	for _, value := range own {
		parts, err := fields(value, 2)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, devicelink.Input{Label: parts[0], Path: parts[1]})
	}
	for _, value := range prebuilt {
		parts, err := fields(value, 3)
		if err != nil {
			return nil, err
		}
		var contents facts.Prebuilt
		if err := facts.Read(parts[2], &contents); err != nil {
			return nil, err
		}
		for _, module := range contents.GetModules() {
			inputs = append(inputs, devicelink.Input{Label: parts[0], Path: parts[1], Prebuilt: module})
		}
	}
	return inputs, nil
}

func set(values []string) map[string]bool {
	members := map[string]bool{}
	for _, value := range values {
		members[value] = true
	}
	return members
}
