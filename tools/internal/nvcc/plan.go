// Package nvcc splits nvcc's work into steps that run as separate actions.
//
// The flags of every step come from `nvcc --dryrun`, so they are what nvcc itself would use. Only file
// names, the module id and the source's path are ours.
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
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/plan"
)

// placeholder is the stem of every file in a dry run.
const placeholder = "rules_fatbin_source"

// The options of cicc and cudafe++ that name files.
var frontEndFiles = []string{
	"--orig_src_file_name", "--orig_src_path_name", "--include_file_name", "--module_id_file_name",
	"--gen_c_file_name", "--stub_file_name", "--gen_device_file_name", "-o", "-olto",
}

type planner struct {
	options
	// The host flags with the toolchain's in front. The C++ compile adds the toolchain's by itself.
	allHost    []string
	hostMarker string
	// What keeps the C++ compile from including the toolchain's forced includes a second time.
	spentIncludes []string
	// The -std that nvcc was given only to match the host compiler. Its GNU dialect must survive.
	impliedStandard string
	steps           []step
}

// Plan returns the steps that compile a source.
func Plan(a *action.Action, request plan.Request) (plan.Plan, error) {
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
	p, messages, err := dryRun(a, request, args)
	fmt.Fprint(a.Stderr, messages)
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

// addPTXChecks has ptxas parse the PTX that no cubin is made from, as nvcc does itself from 13.3.
func addPTXChecks(steps plan.Plan, request plan.Request) {
	for _, front := range request.FrontEnds {
		name := plan.Assemble(front.Virtual)
		if _, planned := steps[name]; planned {
			continue
		}
		steps[name] = []string{"-arch=" + front.Virtual, "-m64"}
		if request.Relocatable {
			steps[name] = append(steps[name], "--compile-only")
		}
	}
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

// PlanLink returns the flags of a device link and of the fatbinary run after it.
func PlanLink(a *action.Action, request plan.Request, lto bool) (*facts.LinkPlan, []string, error) {
	args := []string{"-dlink", placeholder + ".o", "-o", placeholder + ".dlink.o", "--cudadevrt=none", "-Wno-deprecated-gpu-targets"}
	if lto {
		args = append(args, "-dlto")
	}
	// The flags are the same for every arch.
	virtual := request.FrontEnds[0].Virtual
	p, messages, err := dryRun(a, request, append(args, "-gencode", "arch="+virtual+",code="+arch.Real(virtual)))
	if err != nil {
		fmt.Fprint(a.Stderr, messages)
		return nil, nil, err
	}
	var link facts.LinkPlan
	var bundle []string
	for _, s := range p.steps {
		switch s.tool {
		case "nvlink":
			link.NvlinkFlags = slices.DeleteFunc(s.without("--arch", "--register-link-binaries", "-o", "--host-ccbin", "-nvvmpath", "-cpu-arch"),
				func(flag string) bool { return flag == "-dlto" })
		case "fatbinary":
			bundle = fatbinaryFlags(s)
		case hostCompiler, "rm": // The glue is ours.
		default:
			return nil, nil, unknownStep(s)
		}
	}
	return &link, bundle, nil
}

func dryRun(a *action.Action, request plan.Request, args []string) (*planner, string, error) {
	sorted, err := sortOptions(request.Copts)
	if err != nil {
		return nil, "", err
	}
	p := &planner{options: sorted, spentIncludes: spendForcedIncludes(request.ToolchainFlags)}
	p.host = slices.Concat(request.HostFlags, p.host)
	p.allHost = slices.Concat(request.ToolchainFlags, p.host)
	if standard := hostStandard(p.allHost); standard != "" && !setsStandard(p.nvcc) {
		p.impliedStandard = "-std=" + standard
		args = append(args, p.impliedStandard)
	}
	args = append(args, ptxasOptions(request.PtxasOpts)...)

	// nvcc names its temporary files by process id, which sandboxes repeat.
	temp, err := os.MkdirTemp("", "nvcc")
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(temp)
	// In a file, the host's flags reach nvcc's probe of the host compiler without meeting its shell.
	hostFlags := filepath.Join(temp, "host")
	if err := action.WriteResponseFile(hostFlags, p.allHost); err != nil {
		return nil, "", err
	}
	p.hostMarker = "@" + hostFlags

	// Without its profile nvcc adds no path of its own, and needs no other file of the toolkit.
	output, runErr := a.Capture(action.Command{
		Tool: request.Compiler,
		Args: slices.Concat([]string{
			"--dryrun", "--keep", "--dont-use-profile", "--libdevice-directory=.", "--forward-unknown-to-host-compiler",
			"-ccbin", request.HostCompiler, "-Xcompiler", p.hostMarker,
		}, args, p.nvcc),
		// With -dlto, nvcc crashes unless NVVMIR_LIBRARY_DIR looks like a toolkit's. Nothing is read from it.
		Env: []string{"TMPDIR=" + temp, "NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS=", "NVVMIR_LIBRARY_DIR=/nvvm/libdevice"},
	})
	steps, messages, err := parseDryRun(output, p.hostMarker)
	if runErr != nil && p.impliedStandard != "" && strings.Contains(messages, "for option 'std'") {
		runErr = fmt.Errorf("the C++ toolchain compiles with %s, which this nvcc cannot parse; "+
			"give CUDA sources an older standard with --@rules_fatbin//cuda:copts=-std=c++20, or use clang", p.impliedStandard)
	}
	p.steps = steps
	return p, messages, errors.Join(runErr, err)
}

func (p *planner) compilePlan() (plan.Plan, error) {
	result := plan.Plan{}
	preprocessed := map[string][]string{}
	for _, s := range p.steps {
		switch {
		case s.tool == hostCompiler && slices.Contains(s.args, "-E"):
			preprocessed[s.value("-o")] = p.preprocessFlags(s)
		case s.tool == hostCompiler:
			result[plan.HostCompile] = append(p.hostCompileFlags(s), p.spentIncludes...)
		case s.tool == "cudafe++":
			result[plan.HostPreprocess] = preprocessed[s.input()]
			result[plan.Host] = frontEndFlags(s)
		case s.tool == "cicc":
			result[plan.Preprocess(s.value("-arch"))] = preprocessed[s.input()]
			result[plan.Codegen(s.value("-arch"))] = frontEndFlags(s)
		case s.tool == "ptxas":
			result[plan.Assemble(s.value("-arch"))] = s.without("-o")
		case s.tool == "fatbinary":
			result[plan.Bundle] = fatbinaryFlags(s)
		case s.tool != "rm":
			return nil, unknownStep(s)
		}
	}
	return result, nil
}

func (p *planner) withHostFlags(s step, hostFlags []string, drop ...string) []string {
	var flags []string
	for _, flag := range s.without(drop...) {
		switch flag {
		case p.hostMarker:
			flags = append(flags, hostFlags...)
		case p.impliedStandard:
		default:
			flags = append(flags, flag)
		}
	}
	// An -std in copts is for both sides, wherever nvcc put it.
	if i := slices.IndexFunc(s.args, standardFlag().MatchString); i >= 0 && p.impliedStandard == "" {
		flags = append(flags, s.args[i])
	}
	return flags
}

func (p *planner) preprocessFlags(s step) []string {
	// Debug levels set no macro, but they make gcc write its directory into the text.
	flags := slices.DeleteFunc(p.withHostFlags(s, p.allHost, "-o"), func(flag string) bool {
		return strings.HasPrefix(flag, "-g") && !strings.HasPrefix(flag, "-gcc-")
	})
	return append(flags, p.preprocess...)
}

// hostCompileFlags leaves out the archs: the text is preprocessed, and they would rebuild it for nothing.
func (p *planner) hostCompileFlags(s step) []string {
	return slices.DeleteFunc(p.withHostFlags(s, p.host, "-o", "-x"), func(flag string) bool {
		return flag == "-c" || strings.HasPrefix(flag, "-D__CUDA_ARCH")
	})
}

func frontEndFlags(s step) []string {
	return slices.DeleteFunc(s.without(frontEndFiles...), func(flag string) bool {
		return flag == "--gen_module_id_file" || flag == "-lto"
	})
}

// fatbinaryFlags keeps --ident, without a value, as the sign that the bundle names its source.
func fatbinaryFlags(s step) []string {
	flags := s.without("--create", "--embedded-fatbin", "--image", "--image2", "--image3", "--ident")
	if s.value("--ident") != "" {
		flags = append(flags, "--ident")
	}
	return flags
}
