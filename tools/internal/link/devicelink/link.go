// Package devicelink links relocatable device code for one arch, and explains a failure in terms of
// targets and source-level names.
package devicelink

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
)

// Link is the device link of one arch. For a virtual arch it writes nothing.
type Link struct {
	Action *action.Action
	Arch   string
	Plan   *facts.LinkPlan
	Inputs []Input
	// Options are the user's, for nvlink.
	Options                                 []string
	Machine                                 elfobj.Machine
	Nvlink, Ptxas, Fatbinary, DeviceRuntime string
	// OnlyPTX says that the program has no real arch.
	OnlyPTX bool
	// Libnvvm is set if nvlink may have to optimise IR.
	Libnvvm string
	// LinkIR is set if there may be bitcode. It returns the command that merges and optimises that into one PTX file.
	LinkIR func(flags []string, archName string, files []string, output string) action.Command
}

var (
	registeredModule = regexp.MustCompile(`DEFINE_REGISTER_FUNC\((\w+)\)`)
	archNotFound     = regexp.MustCompile(`SM Arch \('\w+'\) not found in '(.*)'`)
)

// Run writes the linked cubin to output. A fault in the code being linked is in the result, not an error.
func (l *Link) Run(output string) (*facts.LinkResult, error) {
	if arch.IsVirtual(l.Arch) {
		return l.runForPTX()
	}
	result, warnings, err := l.run(output)
	fmt.Fprint(l.Action.Stderr, warnings)
	return result, err
}

func (l *Link) run(output string) (result *facts.LinkResult, warnings string, err error) {
	if problems := l.missingImages(); len(problems) > 0 {
		return &facts.LinkResult{Errors: problems}, "", nil
	}
	files, messages, err := l.prepare()
	if err == nil {
		messages, err = l.Action.Capture(l.nvlink(files, output))
		messages = l.nameInputs(messages)
	}
	// nvlink only warns of this, and the kernels are then missing at run time.
	if problems := l.missingArch(messages); len(problems) > 0 {
		return &facts.LinkResult{Errors: problems}, "", nil
	}
	if errors.Is(err, action.ErrReported) {
		return &facts.LinkResult{Errors: l.explain(messages)}, "", nil
	} else if err != nil {
		return nil, messages, err
	}
	result, err = l.result()
	return result, messages, err
}

// prepare returns the files for nvlink. All our own bitcode becomes one cubin, and so does each import's.
func (l *Link) prepare() (files []string, messages string, err error) {
	var owners []string
	bitcode := map[string][]string{}
	for i, input := range l.Inputs {
		if err := l.stage(i); err != nil {
			return nil, "", err
		}
		staged, owner := l.Action.Scratch(l.alias(i)), ""
		if filepath.Ext(staged) != ".bc" {
			files = append(files, staged)
			continue
		}
		// Another build's flags may be ones that LLVM refuses to merge with ours.
		if input.Prebuilt != nil {
			owner = input.Label
		}
		if bitcode[owner] == nil {
			owners = append(owners, owner)
		}
		bitcode[owner] = append(bitcode[owner], staged)
	}
	for i, owner := range owners {
		if l.LinkIR == nil {
			return nil, "", fmt.Errorf("%s was compiled by clang for link-time optimisation, so the program must be built with "+
				"--@rules_fatbin//cuda:compiler=clang", cmp.Or(owner, "a dependency"))
		}
		merged := fmt.Sprint(ownPrefix, "merged", i)
		if messages, err = l.Action.Capture(l.LinkIR(l.Plan.GetClangLtoFlags(), l.Arch, bitcode[owner], l.Action.Scratch(merged+".ptx"))); err != nil {
			return nil, messages, err
		}
		fmt.Fprint(l.Action.Stderr, messages)
		messages, err = l.Action.Capture(action.Command{Tool: l.Ptxas, InScratch: true, Splits: true, Cubin: l.Action.Scratch(merged + ".cubin"), Args: slices.Concat(
			l.Plan.GetPtxasFlags(), []string{"--gpu-name", l.Arch, merged + ".ptx", "-o", merged + ".cubin"})})
		if err != nil {
			return nil, messages, err
		}
		fmt.Fprint(l.Action.Stderr, messages)
		files = append(files, l.Action.Scratch(merged+".cubin"))
	}
	return files, "", nil
}

// nvlink writes nothing for a virtual arch.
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
	}
	return action.Command{Tool: l.Nvlink, Args: args, Splits: l.ltoFlags() != nil && l.LinkIR == nil, Cubin: output}
}

func (l *Link) hasPrebuilt() bool {
	return slices.ContainsFunc(l.Inputs, func(input Input) bool { return input.Prebuilt != nil })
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
	if err != nil {
		return nil, err
	}
	// An empty listing would be taken for a link without prebuilt modules.
	matches := registeredModule.FindAllStringSubmatch(string(listing), -1)
	if !strings.Contains(string(listing), fmt.Sprintf("NUM_PRELINKED_OBJECTS %d\n", len(matches))) {
		return nil, fmt.Errorf("nvlink listed the modules of the link in a form that rules_fatbin does not know, or the disk is full:\n%s", listing)
	}
	result := &facts.LinkResult{}
	for _, match := range matches {
		if id := match[1]; !strings.Contains(id, ownPrefix) {
			result.PrebuiltModuleIds = append(result.PrebuiltModuleIds, id)
		}
	}
	for _, input := range l.Inputs {
		if id := input.Prebuilt.GetOffloadId(); id != "" && !slices.Contains(result.PrebuiltModuleIds, id) {
			result.PrebuiltModuleIds = append(result.PrebuiltModuleIds, id)
		}
	}
	return result, nil
}

func lacksArch(input Input, archName string) string {
	return fmt.Sprintf("%s has no device code for %s in %s. Use a build of it that has, "+
		"or take %[2]s out of the program's archs.", input.Label, archName, input.name())
}

// missingImages is missingArch for the objects that nvlink cannot read itself.
func (l *Link) missingImages() []string {
	for i, input := range l.Inputs {
		if len(input.Prebuilt.GetImages()) > 0 && l.image(i) == nil {
			return []string{lacksArch(input, l.Arch)}
		}
	}
	return nil
}

func (l *Link) missingArch(messages string) []string {
	var problems []string
	reported := map[string]bool{}
	for _, match := range archNotFound.FindAllStringSubmatch(messages, -1) {
		at := slices.IndexFunc(l.Inputs, func(input Input) bool { return input.name() == match[1] })
		if at < 0 {
			problems = append(problems, fmt.Sprintf("%s has no device code for %s.", match[1], l.Arch))
		} else if !reported[l.Inputs[at].Label] {
			reported[l.Inputs[at].Label] = true
			problems = append(problems, lacksArch(l.Inputs[at], l.Arch))
		}
	}
	return problems
}
