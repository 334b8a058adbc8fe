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
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

type planner struct {
	*Driver
	backend.Request
	common options.List
	// overGCC says that the C++ toolchain, which links the program, is gcc.
	overGCC bool
}

// Plan returns the steps that compile a source. The flags of ptxas and fatbinary are those that
// `clang -###` shows for one run over all archs.
func (d *Driver) Plan(request backend.Request) (backend.Plan, error) {
	if request.OptixIR {
		return nil, errors.New("only nvcc writes OptiX IR; build with --@rules_fatbin//cuda:compiler=nvcc, or ask for kind = \"ptx\"")
	}
	p, ptxas, fatbinary, err := d.ask(request)
	if err != nil {
		return nil, err
	}
	driver, err := p.driverOptions()
	if err != nil {
		return nil, err
	}
	result := backend.Plan{backend.Bundle: {Flags: fatbinary}}
	if p.Relocatable {
		result[backend.Bundle].Flags = append(fatbinary, "--device-c")
	}
	for _, front := range p.FrontEnds {
		side := slices.Concat(options.Split(d.ptxFlags(front.Virtual)...), driver, options.Split("--cuda-device-only", "--offload-arch="+arch.Real(front.Virtual)))
		for _, name := range []string{backend.Codegen(front.Virtual), backend.Preprocess(front.Virtual)} {
			result[name] = p.ReadingStep(p.deviceOptions(side))
			result[name].DeviceSide = true
		}
		result[backend.Preprocess(front.Virtual)].ArchList = arch.List(p.FrontEnds)
		for _, name := range append([]string{front.Virtual}, front.Cubins...) {
			result[backend.Assemble(name)] = p.AssembleStep(append([]string{"--gpu-name", name}, ptxas...))
		}
	}
	result[backend.Host], err = p.hostStep(driver)
	return result, err
}

// PlanLink implements backend.Backend.
func (d *Driver) PlanLink(request backend.Request, _ bool) (*facts.LinkPlan, *facts.Step, error) {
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
	return link, &facts.Step{Flags: append(fatbinary, "-link")}, nil
}

// sideOptions returns the options of the routes that both sides share, and of one more, before and after the target's
// macros and include directories. Copts can override defaults.
func (p *planner) sideOptions(side options.Route, defaults, last options.List) (before, after options.List) {
	before, after = p.Options.Only(side, options.BothSides, options.Macro, options.Search, options.Forced, options.Driver).Around()
	return slices.Concat(before, p.common, defaults), slices.Concat(after, archListName(), last)
}

// deviceOptions optimise as nvcc does, whatever the host's level, unless copts say otherwise.
func (p *planner) deviceOptions(last options.List) (before, after options.List) {
	// Bazel's toolchains redefine __DATE__.
	return p.sideOptions(options.Device, options.Split("-O3", "-Wno-builtin-macro-redefined"), last)
}

func (p *planner) hostStep(driver options.List) (*facts.Step, error) {
	// The object must be ELF, since it is edited to name the fatbin.
	side := options.Split("--cuda-host-only", "--offload-arch="+arch.Real(p.FrontEnds[0].Virtual), "-fno-lto")
	before, after := p.sideOptions(options.Host, nil, slices.Concat(driver, side))
	all := slices.Concat(before, after)
	if p.overGCC {
		after = append(after, gccSanitizerFlags(all)...)
	}
	step := p.ReadingStep(before, after)
	step.ArchList, step.OffloadEntries, step.SharesStubs = arch.List(p.FrontEnds), p.Relocatable && p.OffloadEntries, p.SharesStubs()
	step.LacksOpenmp = p.overGCC && !p.LinksOpenMP && !all.Named("-fopenmp").Any(func(o options.Option) bool {
		return o.Value == "=libomp" || o.Value == "=libiomp5"
	})
	if p.overGCC && all.Any(func(o options.Option) bool { return o.Trait == options.Coverage }) {
		return nil, errors.New("clang cannot measure coverage over a gcc toolchain, whose runtime and gcov do not know clang's counters. " +
			"Use a clang toolchain (--repo_env=CC=clang), build with --@rules_fatbin//cuda:compiler=nvcc, " +
			"or leave this target out of --instrumentation_filter")
	}
	return step, nil
}

func (d *Driver) ask(request backend.Request) (p *planner, ptxas, fatbinary []string, err error) {
	p = &planner{Driver: d, Request: request}
	common := []string{"-x", "cuda", "-Qunused-arguments", "-Wno-unknown-warning-option", "-fdebug-compilation-dir=.", allowLibCXX}
	if p.Relocatable {
		common = append(common, "-fgpu-rdc")
	}
	// A cross gcc has no flag that says what it is for.
	if p.HostTriple != "" && len(p.Options.Named("--target")) == 0 {
		common = append(common, "--target="+p.HostTriple)
	}
	headers := p.gccHeaderFlags()
	p.common, p.overGCC = options.Split(append(common, headers...)...), headers != nil
	if !p.overGCC {
		p.Options = afterCUDAWrappers(p.Options)
	}
	p.dropForeignFlags()
	// For relocatable code the new offload driver plans no fatbinary, so the question is always about a whole program.
	flags := slices.Concat(p.deviceOptions(options.Split("-fno-gpu-rdc"))).Words()
	for _, front := range p.FrontEnds {
		flags = append(flags, "--offload-arch="+arch.Real(front.Virtual))
	}
	for _, word := range p.Options.Only(options.Ptxas).Words() {
		flags = append(flags, "-Xcuda-ptxas", word)
	}
	for _, word := range p.Options.Only(options.Fatbinary).Words() {
		flags = append(flags, "-Xcuda-fatbinary", word)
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
		// As nvcc does: without this the driver would compile the PTX as a whole program.
		ptxas, fatbinary = append(ptxas, "-c"), append(fatbinary, "--cmdline=--compile-only  ")
	}
	return p, ptxas, fatbinary, nil
}

func (d *Driver) dryRun(flags []string) (string, error) {
	return d.Action.Capture(d.command([]string{"-###"}, flags, []string{"-c", os.DevNull}))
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
