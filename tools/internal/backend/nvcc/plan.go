package nvcc

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// placeholder is the stem of every file in a dry run.
const placeholder = "rules_fatbin_source"

// The options of cicc and cudafe++ that name files.
var frontEndFiles = []string{
	"--orig_src_file_name", "--orig_src_path_name", "--include_file_name", "--module_id_file_name",
	"--gen_c_file_name", "--stub_file_name", "--gen_device_file_name", "-o", "-olto",
}

type planner struct {
	backend.Request
	// host has the options that go around nvcc, to the host compiler.
	host options.List
	// hostMarker stands for those in what nvcc prints.
	hostMarker string
	// The -std that nvcc was given only to match the host compiler. Its GNU dialect must survive.
	impliedStandard string
	steps           []step
}

// Plan implements backend.Backend.
func (c *Compiler) Plan(request backend.Request) (backend.Plan, error) {
	args := []string{"-c", placeholder + ".cu"}
	if request.OptixIR {
		args[0] = "-optix-ir"
	}
	if request.Relocatable {
		args = append(args, "-rdc=true")
	}
	for _, front := range request.FrontEnds {
		args = append(args, "-gencode", gencode(front))
	}
	p, messages, err := c.dryRun(request, args)
	fmt.Fprint(c.Action.Stderr, messages)
	if err != nil {
		return nil, err
	}
	steps, err := p.compilePlan()
	if err != nil {
		return nil, err
	}
	addPTXChecks(steps, request)
	return steps, nil
}

func gencode(front arch.FrontEnd) string {
	codes := slices.Clone(front.Cubins)
	if front.IR {
		codes = append(codes, "lto_"+arch.Version(front.Virtual))
	}
	if front.PTX {
		codes = append(codes, front.Virtual)
	}
	return fmt.Sprintf("arch=%s,code=[%s]", front.Virtual, strings.Join(codes, ","))
}

// PlanLink implements backend.Backend.
func (c *Compiler) PlanLink(request backend.Request, lto bool) (*facts.LinkPlan, *facts.Step, error) {
	args := []string{"-dlink", placeholder + ".o", "-o", placeholder + ".dlink.o", "--cudadevrt=none", "-Wno-deprecated-gpu-targets"}
	if lto {
		args = append(args, "-dlto")
	}
	// The flags are the same for every arch.
	virtual := request.FrontEnds[0].Virtual
	p, messages, err := c.dryRun(request, append(args, "-gencode", "arch="+virtual+",code="+arch.Real(virtual)))
	if err != nil {
		fmt.Fprint(c.Action.Stderr, messages)
		return nil, nil, err
	}
	var link facts.LinkPlan
	var bundle *facts.Step
	for _, s := range p.steps {
		switch s.tool {
		case "nvlink":
			link.NvlinkFlags = slices.DeleteFunc(s.without("--arch", "--register-link-binaries", "-o", "--host-ccbin", "-nvvmpath", "-cpu-arch"),
				func(flag string) bool { return flag == "-dlto" })
		case "fatbinary":
			bundle = bundleStep(s)
		case hostCompiler, "rm": // The glue is ours.
		default:
			return nil, nil, unknownStep(s)
		}
	}
	return &link, bundle, nil
}

// ownOptions returns what nvcc itself is given.
func ownOptions(all options.List) []string {
	wrappers := map[options.Route]string{options.Ptxas: "-Xptxas=", options.Fatbinary: "-Xfatbin="}
	var args []string
	for _, option := range all.Only(options.Driver, options.Ptxas, options.Fatbinary) {
		// nvcc's own options may hold lists, and these two hold lists of options.
		meant := ","
		if option.Name == "-Xcicc" || option.Name == "-Xcudafe" {
			meant = ", "
		} else if option.Route != options.Driver {
			meant = ""
		}
		for _, word := range option.Words {
			args = append(args, wrappers[option.Route]+protect(word, meant))
		}
	}
	return args
}

func (c *Compiler) dryRun(request backend.Request, args []string) (*planner, string, error) {
	p := &planner{Request: request, host: request.Options.Only(options.Host, options.BothSides, options.Macro, options.Search, options.Forced)}
	if standard := hostStandard(p.host.Words()); standard != "" && len(request.Options.Named("--std")) == 0 {
		p.impliedStandard = "-std=" + standard
		args = append(args, p.impliedStandard)
	}
	temp, err := action.PlainTemp()
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(temp)
	// In a file, the host's flags reach nvcc's probe of the host compiler without meeting its shell.
	hostFlags := filepath.Join(temp, "host")
	if err := action.WriteResponseFile(hostFlags, p.host.Where(outlivesPreprocessing).Words()); err != nil {
		return nil, "", err
	}
	p.hostMarker = "@" + hostFlags

	// Without its profile nvcc adds no path of its own, and needs no other file of the toolkit.
	output, runErr := c.Action.Capture(action.Command{
		Tool: c.Tools["nvcc"],
		Args: slices.Concat([]string{
			"--dryrun", "--keep", "--dont-use-profile", "--libdevice-directory=.", "--forward-unknown-to-host-compiler",
			"-ccbin", c.Tools["cc"], "-Xcompiler", p.hostMarker,
		}, args, ownOptions(request.Options)),
		Env: dryRunEnv(temp),
	})
	steps, messages, err := parseDryRun(output, p.hostMarker)
	if runErr != nil && p.impliedStandard != "" && strings.Contains(messages, "for option 'std'") {
		runErr = fmt.Errorf("the C++ toolchain compiles with %s, which this nvcc cannot parse; "+
			"give CUDA sources an older standard with --@rules_fatbin//cuda:copts=-std=c++20, or use clang", p.impliedStandard)
	}
	p.steps = steps
	return p, messages, errors.Join(runErr, err)
}

// outlivesPreprocessing reports whether the host compiler needs an option where it does not read the source.
// There it still reads the C library's headers, which the C++ toolchain's own directories lead to. A macro must
// not be defined again: it would replace the names that are left where the source undefined it.
func outlivesPreprocessing(o options.Option) bool {
	if o.Name == "-D" || strings.HasPrefix(o.Words[0], "-Wp,-D") {
		return false
	}
	return o.Route == options.Host || o.Route == options.BothSides || o.Origin.IsGlobal() && o.Route != options.Forced
}

func (p *planner) compilePlan() (backend.Plan, error) {
	result := backend.Plan{}
	preprocessed := map[string]*facts.Step{}
	hostIsClang := false
	for _, s := range p.steps {
		switch {
		case s.tool == hostCompiler && slices.Contains(s.args, "-E"):
			preprocessed[s.value("-o")] = p.preprocessStep(s)
		case s.tool == hostCompiler:
			result[backend.Host] = p.hostCompileStep(s, hostIsClang)
		case s.tool == "cudafe++":
			result[backend.HostPreprocess] = preprocessed[s.input()]
			result[backend.HostTranslate] = p.frontEndStep(s)
			hostIsClang = slices.Contains(s.args, "--clang")
		case s.tool == "cicc":
			result[backend.Preprocess(s.value("-arch"))] = preprocessed[s.input()]
			result[backend.Codegen(s.value("-arch"))] = p.frontEndStep(s)
		case s.tool == "ptxas":
			result[backend.Assemble(s.value("-arch"))] = p.AssembleStep(s.without("-o"))
		case s.tool == "fatbinary":
			result[backend.Bundle] = bundleStep(s)
		case s.tool != "rm":
			return nil, unknownStep(s)
		}
	}
	return result, nil
}

// hostOptions puts what nvcc gives the host compiler where copts belong among the host's options.
// As with plain nvcc, a file that the target forces in comes after cuda_runtime.h.
func (p *planner) hostOptions(host options.List, planned []string) (before, after options.List) {
	nvccs := options.Split(slices.DeleteFunc(planned, func(flag string) bool { return flag == p.hostMarker || flag == p.impliedStandard })...)
	before, after = host.Around()
	follows := func(o options.Option) bool {
		return o.Origin == options.ToolchainLast || o.Route == options.Forced && !o.Origin.IsGlobal() ||
			o.Origin.IsForCUDACompiler() && o.Name != "-std="
	}
	precedes := func(o options.Option) bool { return !follows(o) }
	return before, slices.Concat(after.Where(precedes), nvccs, after.Where(follows))
}

func (p *planner) preprocessStep(s step) *facts.Step {
	before, after := p.hostOptions(p.host, s.without("-o"))
	if p.PIC {
		// One preprocessed text serves both forms of the object, and only this one is right for both.
		before = append(before, options.Split("-fPIC")...)
	}
	// Debug levels set no macro, but they make gcc write its directory into the text.
	isNoDebug := func(o options.Option) bool { return o.Trait != options.Debug }
	return p.ReadingStep(before.Where(isNoDebug), after.Where(isNoDebug))
}

// hostCompileStep leaves out the archs: the text is preprocessed, and they would rebuild it for nothing.
func (p *planner) hostCompileStep(s step, hostIsClang bool) *facts.Step {
	nvccs := slices.DeleteFunc(s.without("-o"), func(flag string) bool { return flag == "-c" || strings.HasPrefix(flag, "-D__CUDA_ARCH") })
	before, after := p.hostOptions(p.host.Where(outlivesPreprocessing), nvccs)
	// The object must be machine code, since its symbols are edited and checked.
	after = slices.Concat(after, options.Split(generatedCodeFlags...), options.Split("-fno-lto"))
	step := p.ReadingStep(before, after)
	// clang names a lambda by its line wherever a program can print a type.
	step.IgnoresLines, step.SharesStubs = !hostIsClang && ignoresLines(slices.Concat(before, after)), p.SharesStubs()
	return step
}

func (p *planner) frontEndStep(s step) *facts.Step {
	return &facts.Step{Relocatable: p.Relocatable, OptixIr: p.OptixIR, Flags: slices.DeleteFunc(s.without(frontEndFiles...), func(flag string) bool {
		return flag == "--gen_module_id_file" || flag == "-lto"
	})}
}

func bundleStep(s step) *facts.Step {
	return &facts.Step{Flags: s.without("--create", "--embedded-fatbin", "--image", "--image2", "--image3", "--ident"), NamesSource: s.value("--ident") != ""}
}
