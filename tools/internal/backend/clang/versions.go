package clang

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// refusedArch matches clang's refusal of an arch, by itself or for the toolkit version that it assumes.
var refusedArch = regexp.MustCompile(`unsupported CUDA gpu architecture: (\w+)|GPU arch (\w+) is supported by CUDA versions`)

// explain turns the output of a failed dry run into one message.
func (p *planner) explain(output string, failure error) error {
	match := refusedArch.FindStringSubmatch(output)
	if match == nil {
		for line := range strings.Lines(output) {
			if strings.Contains(line, "error:") {
				fmt.Fprint(p.Action.Stderr, line)
			}
		}
		return failure
	}
	refused := match[1] + match[2]
	usable := slices.DeleteFunc(slices.Clone(p.ToolkitArchs), func(name string) bool {
		_, err := p.dryRun(append(p.common.Words(), "--offload-arch="+name))
		return err != nil
	})
	message := fmt.Sprintf("clang %s refuses %s, which the installed CUDA %s supports. With this clang and toolkit these archs work: %s. "+
		"Change --@rules_fatbin//cuda:archs or the target's archs, use a newer clang, or build with --@rules_fatbin//cuda:compiler=nvcc.",
		p.version(), refused, p.ToolkitVersion, strings.Join(usable, " "))
	if base := strings.TrimSuffix(refused, "f"); base != refused && slices.Contains(usable, base) {
		message += fmt.Sprintf(" \"compute_%s:%s\" gives a cubin for the whole family, without the family's own instructions.", arch.Version(base), refused)
	}
	return errors.New(message)
}

var (
	newestKnown = regexp.MustCompile(`CUDA version .*is newer than the latest (?:partially )?supported version ([\d.]+)`)
	ptxVersion  = regexp.MustCompile(`"\+ptx(\d+)(\d)"`)
)

// Notice says what follows if the toolkit is newer than clang knows, and is otherwise empty.
func (d *Driver) Notice() string {
	output := d.plainDryRun()
	known, ptx := newestKnown.FindStringSubmatch(output), ptxVersion.FindStringSubmatch(output)
	if known == nil || ptx == nil {
		return ""
	}
	return fmt.Sprintf("note: the installed CUDA %s is newer than clang %s knows. clang treats it as CUDA %s and writes PTX %s.%s, which both support; "+
		"newer instructions need a newer clang, or nvcc. To silence this, build with --@rules_fatbin//cuda:copts=-Wno-unknown-cuda-version.\n",
		d.ToolkitVersion, d.version(), known[1], ptx[1], ptx[2])
}

func (d *Driver) plainDryRun() string {
	// Every supported toolkit and clang has sm_80. A clang that cannot run is the plan's to report.
	output, _ := d.dryRun([]string{"-x", "cuda", "--cuda-device-only", "--offload-arch=sm_80", "-Wunknown-cuda-version"})
	return output
}

func (d *Driver) version() string {
	output, _ := d.Action.Capture(action.Command{Tool: d.Tools["clang"], Args: []string{"-dumpversion"}})
	return strings.TrimSpace(output)
}

// The registration code reads offload entries as clang 22 lays them out.
const firstNewOffloadDriver = 22

func (d *Driver) checkNewOffloadDriver() error {
	version := d.version()
	major, _, _ := strings.Cut(version, ".")
	if number, _ := strconv.Atoi(major); number < firstNewOffloadDriver {
		return fmt.Errorf("clang %s is too old for --@rules_fatbin//cuda:clang_offload_driver=new, which needs clang %d or later; "+
			"set the flag to auto, or use a newer clang", version, firstNewOffloadDriver)
	}
	return nil
}

// nvccForms are the ways to ask for relocatable objects that register as nvcc's do: the old offload driver, and the option
// that took its place when it was removed. https://github.com/llvm/llvm-project/pull/214085
var nvccForms = []string{"--no-offload-new-driver", "--cuda-emit-nvcc-abi"}

// driverOptions choose how a relocatable object registers its device code. A whole program is the same under every driver.
func (p *planner) driverOptions() (options.List, error) {
	switch {
	case !p.Relocatable && !p.OffloadEntries:
		return nil, nil
	case p.OffloadEntries:
		// The new driver is the default of every clang that this accepts.
		return nil, p.checkNewOffloadDriver()
	}
	for _, flag := range nvccForms {
		// Only that form has a fatbin in each object.
		output, err := p.dryRun([]string{"-x", "cuda", "--offload-arch=sm_80", "-fgpu-rdc", flag})
		if _, missing := jobFlags(output, "fatbinary"); err == nil && missing == nil {
			return options.Split(flag), nil
		}
	}
	return nil, fmt.Errorf("clang %s has neither %s; build with --@rules_fatbin//cuda:clang_offload_driver=new", p.version(), strings.Join(nvccForms, " nor "))
}
