package clang

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/lazy"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/plan"
)

// hostOnly matches the host flags that mean nothing for device code. Leaving them out keeps a change
// to one from generating it again, and keeps the host's -O0 -g from slowing it down.
var hostOnly = lazy.Regexp(`^-(W($|[^p])|Wp[^,]|w$|pedantic|O|g($|[^c])|gcolumn|f(no-)?(diagnostics|color-diagnostics|omit-frame-pointer|` +
	`(function|data)-sections|stack-protector|stack-clash|cf-protection|sanitize|lto|profile|coverage|test-coverage|PIC|PIE|pic|pie)|-coverage$)`)

var unknownFlag = lazy.Regexp(`error: unknown argument:? '([^']*)'|optimization flag '([^']*)' is not supported`)

type planner struct {
	*Driver
	plan.Request
	common []string
}

// Plan returns the steps that compile a source. The flags of ptxas and fatbinary are those that
// `clang -###` shows for one run over all archs.
func (d *Driver) Plan(request plan.Request, newOffloadDriver bool) (plan.Plan, error) {
	if request.OptixIR {
		return nil, errors.New("only nvcc writes OptiX IR; build with --@rules_fatbin//cuda:compiler=nvcc, or ask for kind = \"ptx\"")
	}
	p, ptxas, fatbinary, err := d.ask(request)
	if err != nil {
		return nil, err
	}
	driver := "--no-offload-new-driver"
	if newOffloadDriver {
		driver = "--offload-new-driver"
		if err := d.checkNewOffloadDriver(); err != nil {
			return nil, err
		}
	}
	// Thrust and CUB put the list into kernel names, so every step must see the same one. clang before 22 defines none.
	archList := defineArchList(arch.List(p.FrontEnds))

	result := plan.Plan{plan.Bundle: fatbinary}
	for _, front := range p.FrontEnds {
		flags := slices.Concat(d.ptxFlags(front.Virtual), p.deviceFlags(), []string{driver, "--cuda-device-only", "--offload-arch=" + arch.Real(front.Virtual)})
		result[plan.Preprocess(front.Virtual)] = slices.Concat(flags, archList)
		result[plan.Codegen(front.Virtual)] = flags
		for _, name := range append([]string{front.Virtual}, front.Cubins...) {
			result[plan.Assemble(name)] = append([]string{"--gpu-name", name}, ptxas...)
		}
	}
	// The C++ object must be ELF, since it is edited to name the fatbin.
	result[plan.Host] = slices.Concat(p.ToolchainFlags, p.HostFlags, p.common, p.Copts, archList, []string{
		driver, "--cuda-host-only", "--offload-arch=" + arch.Real(p.FrontEnds[0].Virtual), "-fno-lto",
	})
	return result, nil
}

// PlanLink returns the flags of a device link and of the fatbinary run after it.
func (d *Driver) PlanLink(request plan.Request) (*facts.LinkPlan, []string, error) {
	request.Relocatable = true
	_, ptxas, fatbinary, err := d.ask(request)
	if err != nil {
		return nil, nil, err
	}
	link := &facts.LinkPlan{NvlinkFlags: []string{"-m64"}, ClangLtoFlags: []string{"-O3"}, PtxasFlags: ptxas}
	if slices.Contains(ptxas, "-g") {
		link.NvlinkFlags = append(link.NvlinkFlags, "-g")
		link.ClangLtoFlags = []string{"-O0"}
	}
	return link, append(slices.DeleteFunc(fatbinary, func(flag string) bool { return flag == "--device-c" }), "-link"), nil
}

// deviceFlags optimise as nvcc does, whatever the host's level, unless copts say otherwise.
func (p *planner) deviceFlags() []string {
	var flags []string
	for host := slices.Concat(p.ToolchainFlags, p.HostFlags); len(host) > 0; host = host[1:] {
		if len(host) > 1 && (host[0] == "-Xclang" || host[0] == "-mllvm") {
			flags, host = append(flags, host[:2]...), host[1:]
		} else if !hostOnly().MatchString(host[0]) {
			flags = append(flags, host[0])
		}
	}
	// Bazel's toolchains redefine __DATE__.
	return slices.Concat(flags, p.common, []string{"-O3", "-Wno-builtin-macro-redefined"}, p.Copts)
}

func (d *Driver) ask(request plan.Request) (p *planner, ptxas, fatbinary []string, err error) {
	p = &planner{Driver: d, Request: request}
	p.common = []string{"-x", "cuda", "-Qunused-arguments", "-Wno-unknown-warning-option", "-fdebug-compilation-dir=."}
	if p.Relocatable {
		p.common = append(p.common, "-fgpu-rdc")
	}
	// A cross gcc has no flag that says what it is for.
	if p.HostTriple != "" && !slices.ContainsFunc(p.ToolchainFlags, isTargetFlag) {
		p.common = append(p.common, "--target="+p.HostTriple)
	}
	p.common = append(p.common, p.hostHeaderFlags()...)
	p.dropForeignFlags()
	flags := p.deviceFlags()
	for _, front := range p.FrontEnds {
		flags = append(flags, "--offload-arch="+arch.Real(front.Virtual))
	}
	for _, option := range p.PtxasOpts {
		flags = append(flags, "-Xcuda-ptxas", option)
	}
	output, err := p.dryRun(flags)
	if err != nil {
		return nil, nil, nil, p.explain(output, err)
	}
	if ptxas, err = jobFlags(output, "ptxas", "--gpu-name", "--output-file"); err != nil {
		return nil, nil, nil, err
	}
	if fatbinary, err = jobFlags(output, "fatbinary", "--create"); err != nil {
		return nil, nil, nil, err
	}
	if p.Relocatable {
		// As nvcc does: without these the driver would compile the PTX as a whole program.
		fatbinary = append(fatbinary, "--cmdline=--compile-only  ", "--device-c")
	}
	return p, ptxas, fatbinary, nil
}

func (d *Driver) dryRun(flags []string) (string, error) {
	return d.action.Capture(d.Command([]string{"-###"}, flags, []string{"--no-offload-new-driver", "-c", os.DevNull}))
}

// dropForeignFlags removes what a gcc toolchain passes and clang does not know. Users' own flags stay, and fail.
func (p *planner) dropForeignFlags() {
	output, _ := p.dryRun(slices.Concat(p.ToolchainFlags, p.common, []string{"--cuda-host-only"}))
	for _, match := range unknownFlag().FindAllStringSubmatch(output, -1) {
		p.ToolchainFlags = slices.DeleteFunc(slices.Clone(p.ToolchainFlags), func(flag string) bool { return flag == match[1]+match[2] })
	}
}

func isTargetFlag(flag string) bool {
	return flag == "-target" || strings.HasPrefix(flag, "--target=")
}

// jobFlags returns the flags of the first job that runs tool, less its files and the named options with their values.
func jobFlags(output, tool string, dropped ...string) ([]string, error) {
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(line, ` "`) || !strings.Contains(line, tool+`"`) {
			continue
		}
		words, err := shellwords.Parse(line)
		if err != nil {
			return nil, fmt.Errorf("cannot read this job of clang's: %w\n%s", err, line)
		}
		if !strings.HasSuffix(path.Base(words[0]), tool) {
			continue
		}
		var flags []string
		for i := 1; i < len(words); i++ {
			if slices.Contains(dropped, words[i]) {
				i++
			} else if !strings.HasPrefix(words[i], "--image") && !strings.HasSuffix(words[i], ".s") {
				flags = append(flags, words[i])
			}
		}
		return flags, nil
	}
	return nil, fmt.Errorf("clang plans no run of %s; remove the option in copts that stops it early", tool)
}
