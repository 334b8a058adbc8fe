// Package devicelink links relocatable device code for one arch, and explains a failure in terms of
// targets and source-level names.
package devicelink

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/clang"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
)

// Input is one file of device code.
type Input struct {
	Label, Path string
	// Modules is what a prebuilt file holds; it is nil for our own cubins, PTX and IR.
	Modules []*facts.Prebuilt_Module
}

// Link is the device link of one arch. For a virtual arch it only finds out which modules take part.
type Link struct {
	Action *action.Action
	Arch   string
	Plan   *facts.LinkPlan
	Inputs []Input
	// Options are the user's, for nvlink.
	Options []string
	// CPU is the host's, as nvlink spells it.
	CPU                          string
	Nvlink, Ptxas, DeviceRuntime string
	// Libnvvm is set if nvlink may have to optimise IR; Clang, if there may be bitcode.
	Libnvvm string
	Clang   *clang.Driver
}

// ownPrefix starts the names under which nvlink sees our inputs. It makes module ids from those names,
// and no host object has such an id.
const ownPrefix = "rules_fatbin_input_"

var registeredModule = regexp.MustCompile(`DEFINE_REGISTER_FUNC\((\w+)\)`)

// Run writes the linked cubin to output. A fault in the code being linked is in the result, not an error.
func (l *Link) Run(output string) (*facts.LinkResult, error) {
	files, messages, err := l.prepare()
	if err == nil {
		messages, err = l.Action.Capture(l.nvlink(files, output))
		messages = l.nameInputs(messages)
	}
	if errors.Is(err, action.ErrReported) {
		return &facts.LinkResult{Errors: l.explain(messages)}, nil
	}
	fmt.Fprint(l.Action.Stderr, messages)
	if err != nil {
		return nil, err
	}
	return l.result()
}

func (l *Link) alias(index int) string {
	return fmt.Sprintf("%s%d%s", ownPrefix, index, filepath.Ext(l.Inputs[index].Path))
}

// prepare returns the files for nvlink, with all bitcode merged into one cubin.
func (l *Link) prepare() (files []string, messages string, err error) {
	var bitcode []string
	for i, input := range l.Inputs {
		if err := l.Action.Alias(input.Path, l.alias(i)); err != nil {
			return nil, "", err
		}
		if filepath.Ext(input.Path) == ".bc" {
			bitcode = append(bitcode, input.Path)
		} else {
			files = append(files, l.Action.Scratch(l.alias(i)))
		}
	}
	if len(bitcode) == 0 {
		return files, "", nil
	}
	if l.Clang == nil {
		return nil, "", errors.New("a dependency was compiled by clang for link-time optimisation, so the program must be built with clang too")
	}
	const merged = ownPrefix + "merged"
	if messages, err = l.Action.Capture(l.Clang.LinkIR(l.Plan.GetClangLtoFlags(), l.Arch, bitcode, l.Action.Scratch(merged+".ptx"))); err != nil {
		return nil, messages, err
	}
	fmt.Fprint(l.Action.Stderr, messages)
	err = l.Action.Run(action.Command{Tool: l.Ptxas, InScratch: true, Args: slices.Concat(
		l.Plan.GetPtxasFlags(), []string{"--gpu-name", l.Arch, merged + ".ptx", "-o", merged + ".cubin"})})
	return append(files, l.Action.Scratch(merged+".cubin")), "", err
}

func (l *Link) nvlink(files []string, output string) action.Command {
	args := slices.Concat(l.Plan.GetNvlinkFlags(), []string{
		"--arch=" + l.Arch, "-cpu-arch=" + l.CPU, "--register-link-binaries=" + l.Action.Scratch("modules.c"),
	}, l.ltoFlags())
	if !slices.ContainsFunc(l.Inputs, func(input Input) bool { return input.Modules == nil }) {
		// Given host objects only, nvlink drops the kernels that they do not launch. Others may launch them.
		args = append(args, "--ignore-host-info")
	}
	args = slices.Concat(args, files, l.Options, []string{l.DeviceRuntime})
	if !arch.IsVirtual(l.Arch) {
		args = append(args, "-o", output)
	}
	return action.Command{Tool: l.Nvlink, Args: args}
}

func (l *Link) ltoFlags() []string {
	if l.Libnvvm == "" || arch.IsVirtual(l.Arch) {
		return nil
	}
	flags := []string{"-nvvmpath=" + filepath.Dir(filepath.Dir(l.Libnvvm))}
	if !slices.Contains(l.Options, "-dlto") {
		flags = append(flags, "-dlto")
	}
	return flags
}

// nameInputs replaces the scratch names in nvlink's messages.
func (l *Link) nameInputs(messages string) string {
	var pairs []string
	for i, input := range l.Inputs {
		pairs = append(pairs, l.Action.Scratch(l.alias(i)), input.Path)
	}
	return strings.NewReplacer(pairs...).Replace(messages)
}

func (l *Link) result() (*facts.LinkResult, error) {
	// nvlink writes nothing, and says nothing, if no input has code for the arch.
	listing, err := os.ReadFile(l.Action.Scratch("modules.c"))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	result := &facts.LinkResult{}
	taken := map[string]bool{}
	for _, match := range registeredModule.FindAllStringSubmatch(string(listing), -1) {
		if id := match[1]; !strings.Contains(id, ownPrefix) {
			result.PrebuiltModuleIds = append(result.PrebuiltModuleIds, id)
			taken[id] = true
		}
	}
	result.Errors = l.missingArch(taken)
	return result, nil
}

func (l *Link) missingArch(taken map[string]bool) []string {
	var problems []string
	for _, input := range l.Inputs {
		if at := slices.IndexFunc(input.Modules, func(m *facts.Prebuilt_Module) bool { return !taken[m.GetId()] }); at >= 0 {
			problems = append(problems, fmt.Sprintf("%s has no device code for %s in %s. Use a build of it that has, "+
				"or take %[2]s out of the program's archs.", input.Label, l.Arch, input.Modules[at].GetObject()))
		}
	}
	return problems
}
