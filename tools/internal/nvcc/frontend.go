package nvcc

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/glue"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/unit"
)

// stubName is what the host source includes. actions/host.bzl puts a stub of that name beside it.
const stubName = "launch_stub.inc"

// fatbinInclude is what cicc is told to include from the stub. The wrapper takes that line's place.
const fatbinInclude = "fatbin.inc"

// FrontEnd is one run of cicc or cudafe++.
type FrontEnd struct {
	Tool  string
	Flags []string
	Unit  unit.Unit
	// Source is the path that messages and debug information give; Text is its preprocessed form.
	Source, Text string
}

// DeviceOutputs says where code generation writes. An empty path asks for nothing.
type DeviceOutputs struct {
	PTX, IR, Stub string
}

// args gives the tool our module id. nvcc's own depends on the directory and on a process id, and it can
// differ between host and device, which then name one kernel differently.
func (f FrontEnd) args(a *action.Action, more ...string) ([]string, error) {
	idFile := a.Scratch("module_id")
	return slices.Concat(f.Flags, []string{
		"--orig_src_file_name", f.Source, "--orig_src_path_name", f.Source, "--module_id_file_name", idFile,
	}, more, []string{f.Text}), os.WriteFile(idFile, []byte(f.Unit.ID()), 0o666)
}

// GenerateDevice runs cicc.
func (f FrontEnd) GenerateDevice(a *action.Action, libdevice string, out DeviceOutputs) error {
	rawStub := a.Scratch(stubName)
	var files []string
	if !slices.Contains(f.Flags, "--emit-optix-ir") {
		files = []string{
			"--include_file_name", fatbinInclude, "--stub_file_name", rawStub,
			"--gen_c_file_name", a.Scratch("device.c"), "--gen_device_file_name", a.Scratch("device.gpu"),
		}
	}
	args, err := f.args(a, files...)
	if err != nil {
		return err
	}
	switch {
	case out.IR == "":
		args = append(args, "-o", out.PTX)
	case out.PTX == "":
		args = append(args, "-lto", "-o", out.IR)
	default:
		args = append(args, "-o", out.PTX, "-olto", out.IR)
	}
	err = a.Run(action.Command{Tool: f.Tool, Args: args, Env: []string{"NVVMIR_LIBRARY_DIR=" + filepath.Dir(libdevice)}})
	if err != nil || out.Stub == "" {
		return err
	}
	return f.rewriteStub(rawStub, out.Stub)
}

// GenerateHost runs cudafe++, which writes the host side as plain C++.
func (f FrontEnd) GenerateHost(a *action.Action, output string) error {
	args, err := f.args(a, "--gen_c_file_name", output, "--stub_file_name", stubName)
	if err != nil {
		return err
	}
	// cudafe++ touches over 200 MB for the smallest source, and page faults are a large part of its time.
	const hugePages = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216"
	return a.Run(action.Command{Tool: f.Tool, Args: args, Env: []string{hugePages}})
}

// rewriteStub makes the stub name the fatbin by symbol, so that the host object does not wait for it.
// It also drops the scratch path, so that archs with the same kernels have the same stub.
func (f FrontEnd) rewriteStub(from, to string) error {
	found := false
	err := action.RewriteLines(from, to, func(line string) string {
		if line == `#include "`+fatbinInclude+"\"\n" {
			found = true
			return f.wrapper()
		}
		return strings.ReplaceAll(line, from, stubName)
	})
	if err == nil && !found {
		return errors.New("cicc wrote a launch stub that does not include the fatbin; please report this with the toolkit's version")
	}
	return err
}

func (f FrontEnd) wrapper() string {
	declaration := "static const __fatBinC_Wrapper_t __fatDeviceText"
	if slices.Contains(f.Flags, "--device-c") {
		declaration = "extern const __fatBinC_Wrapper_t " + unit.WrapperPrefix + f.Unit.ID()
	}
	return fmt.Sprintf(`#include "fatbinary_section.h"
extern "C" {
extern __attribute__((visibility("hidden"))) const unsigned long long %[1]s[];
%[2]s __attribute__((aligned(8), section(".nvFatBinSegment"))) = {0x466243b1, 1, %[1]s, 0};
%[3]s
}
`, f.Unit.ImageSymbol(), declaration, glue.PlaceholderC)
}

// AdvisePreprocess explains the toolkit's refusal of a host compiler.
func AdvisePreprocess(messages string) string {
	if !strings.Contains(messages, "unsupported GNU version") && !strings.Contains(messages, "unsupported clang version") {
		return ""
	}
	return "the C++ toolchain's compiler is too new for this nvcc. Select an older one (--repo_env=CC=gcc-N), use a newer toolkit, " +
		"compile with --@rules_fatbin//cuda:compiler=clang, or try it anyway with --features=nvcc_allow_unsupported_compiler"
}
