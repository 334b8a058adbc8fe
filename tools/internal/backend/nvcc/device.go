package nvcc

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/glue"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/unit"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
)

// stubName is what the host source includes. backends/nvcc.bzl puts a stub of that name beside it.
const stubName = "launch_stub.inc"

// fatbinInclude is what cicc is told to include from the stub. The wrapper takes that line's place.
const fatbinInclude = "fatbin.inc"

// GenerateDevice runs cicc.
func (c *Compiler) GenerateDevice(d backend.Device) error {
	rawStub := c.Action.Scratch(stubName)
	var files []string
	if !d.Step.GetOptixIr() {
		files = []string{
			"--include_file_name", fatbinInclude, "--stub_file_name", rawStub,
			"--gen_c_file_name", c.Action.Scratch("device.c"), "--gen_device_file_name", c.Action.Scratch("device.gpu"),
		}
	}
	args, err := c.frontEndArgs(d.Preprocessed, files...)
	if err != nil {
		return err
	}
	switch {
	case d.IR == "":
		args = append(args, "-o", d.PTX)
	case d.PTX == "":
		args = append(args, "-lto", "-o", d.IR)
	default:
		args = append(args, "-o", d.PTX, "-olto", d.IR)
	}
	if d.Trace != "" {
		args = append(args, "--device-time-trace", d.Trace)
	}
	env := []string{"NVVMIR_LIBRARY_DIR=" + filepath.Dir(c.Tools["libdevice"])}
	err = c.Action.Run(action.Command{Tool: c.Tools["cicc"], Args: args, Env: env, Splits: true, Advise: adviseOnFrontEnd})
	if err != nil || d.Stub == "" {
		return err
	}
	return rewriteStub(d, rawStub)
}

// rewriteStub makes the stub name the fatbin by symbol, so that the host object does not wait for it.
// It also drops the scratch path, so that archs with the same kernels have the same stub.
func rewriteStub(d backend.Device, raw string) error {
	var includes, registers bool
	key := newLineKey()
	err := action.RewriteLines(raw, d.Stub, func(line string) string {
		if line == `#include "`+fatbinInclude+"\"\n" {
			includes, line = true, wrapper(d)
		}
		// A static initialiser of another source may launch a kernel of this one.
		if strings.HasPrefix(line, "static void __sti____cudaRegisterAll(void) __attribute__") {
			line = strings.Replace(line, "__constructor__", "__constructor__("+elfobj.EarlyPriority+")", 1)
		}
		registers = registers || strings.Contains(line, "__sti____cudaRegisterAll(void)") && strings.HasSuffix(line, "}\n")
		return key.add(strings.ReplaceAll(line, raw, stubName))
	})
	switch {
	case err != nil:
		return err
	case !includes || !registers:
		return errors.New("cicc wrote a launch stub that does not include and register the fatbin. " +
			"If the disk is not full, please report this with the toolkit's version")
	}
	return key.write(d.StubKey)
}

func wrapper(d backend.Device) string {
	declaration := "static const __fatBinC_Wrapper_t __fatDeviceText"
	if d.Step.GetRelocatable() {
		declaration = "extern const __fatBinC_Wrapper_t " + unit.WrapperPrefix + d.Unit.ID()
	}
	return fmt.Sprintf(`#include "fatbinary_section.h"
extern "C" {
extern __attribute__((visibility("hidden"))) const unsigned long long %[1]s[];
%[2]s __attribute__((aligned(8), section(".nvFatBinSegment"))) = {0x466243b1, 1, %[1]s, 0};
%[3]s
}
`, d.Unit.ImageSymbol(), declaration, glue.PlaceholderC)
}
