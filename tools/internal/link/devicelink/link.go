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
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/symbols"
)

// Link is the device link of one arch. For a virtual arch it only finds out which modules take part.
type Link struct {
	Action *action.Action
	Arch   string
	Plan   *facts.LinkPlan
	Inputs []Input
	// Options are the user's, for nvlink.
	Options                                 []string
	Machine                                 elfobj.Machine
	Nvlink, Ptxas, Fatbinary, DeviceRuntime string
	// Libnvvm is set if nvlink may have to optimise IR; IRLinker, if there may be bitcode.
	Libnvvm  string
	IRLinker backend.IRLinker
}

var (
	registeredModule = regexp.MustCompile(`DEFINE_REGISTER_FUNC\((\w+)\)`)
	archNotFound     = regexp.MustCompile(`SM Arch \('\w+'\) not found in '(.*)'`)
)

// Run writes the linked cubin to output. A fault in the code being linked is in the result, not an error.
func (l *Link) Run(output string) (*facts.LinkResult, error) {
	files, messages, err := l.prepare()
	if err == nil {
		messages, err = l.Action.Capture(l.nvlink(files, output))
		messages = l.nameInputs(messages)
	}
	// nvlink only warns of this, and the kernels are then missing at run time.
	if problems := l.missingArch(messages); len(problems) > 0 {
		return &facts.LinkResult{Errors: problems}, nil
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

// prepare returns the files for nvlink, with all bitcode merged into one cubin.
func (l *Link) prepare() (files []string, messages string, err error) {
	var bitcode []string
	for i, input := range l.Inputs {
		if err := l.stage(i); err != nil {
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
	if l.IRLinker == nil {
		return nil, "", errors.New("a dependency was compiled by clang for link-time optimisation, so the program must be built with clang too")
	}
	const merged = ownPrefix + "merged"
	if messages, err = l.Action.Capture(l.IRLinker.LinkIR(l.Plan.GetClangLtoFlags(), l.Arch, bitcode, l.Action.Scratch(merged+".ptx"))); err != nil {
		return nil, messages, err
	}
	fmt.Fprint(l.Action.Stderr, messages)
	err = l.Action.Run(action.Command{Tool: l.Ptxas, InScratch: true, Args: slices.Concat(
		l.Plan.GetPtxasFlags(), []string{"--gpu-name", l.Arch, merged + ".ptx", "-o", merged + ".cubin"})})
	return append(files, l.Action.Scratch(merged+".cubin")), "", err
}

func (l *Link) nvlink(files []string, output string) action.Command {
	flags := slices.DeleteFunc(slices.Clone(l.Plan.GetNvlinkFlags()), func(flag string) bool {
		return l.hasPrebuilt() && (flag == "-w" || flag == "--disable-warnings") // A warning is how a missing arch shows.
	})
	args := slices.Concat(flags, l.ltoFlags(), []string{
		"--arch=" + l.Arch, "-cpu-arch=" + l.Machine.NvlinkName, "--register-link-binaries=" + l.Action.Scratch("modules.c"),
		// nvlink would drop the kernels that no host object among its inputs launches, and ours are not among them.
		"--ignore-host-info",
	}, files, l.Options)
	if !arch.IsVirtual(l.Arch) {
		args = append(args, l.DeviceRuntime, "-o", output)
	} else if l.mayCallRuntime() {
		args = append(args, l.DeviceRuntime)
	}
	return action.Command{Tool: l.Nvlink, Args: args}
}

func (l *Link) hasPrebuilt() bool {
	return slices.ContainsFunc(l.Inputs, func(input Input) bool { return input.Prebuilt != nil })
}

// mayCallRuntime stands in for nvlink, which for a virtual arch takes cudadevrt without looking.
func (l *Link) mayCallRuntime() bool {
	return l.hasPrebuilt() || len(l.Options) > 0 || slices.ContainsFunc(l.Inputs, func(input Input) bool {
		table, _ := symbols.Read(input.Path)
		for symbol, state := range table {
			if state == symbols.Needed && isRuntimeFunction(symbol) {
				return true
			}
		}
		return table == nil
	})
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

func (l *Link) result() (*facts.LinkResult, error) {
	listing, err := os.ReadFile(l.Action.Scratch("modules.c"))
	result := &facts.LinkResult{}
	for _, match := range registeredModule.FindAllStringSubmatch(string(listing), -1) {
		if id := match[1]; !strings.Contains(id, ownPrefix) {
			result.PrebuiltModuleIds = append(result.PrebuiltModuleIds, id)
		}
	}
	return result, err
}

func (l *Link) missingArch(messages string) []string {
	var problems []string
	reported := map[string]bool{}
	for _, match := range archNotFound.FindAllStringSubmatch(messages, -1) {
		at := slices.IndexFunc(l.Inputs, func(input Input) bool { return input.name() == match[1] })
		if at < 0 || reported[l.Inputs[at].Label] {
			continue
		}
		reported[l.Inputs[at].Label] = true
		problems = append(problems, fmt.Sprintf("%s has no device code for %s in %s. Use a build of it that has, "+
			"or take %[2]s out of the program's archs.", l.Inputs[at].Label, l.Arch, match[1]))
	}
	return problems
}
