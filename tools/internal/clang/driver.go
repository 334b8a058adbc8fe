// Package clang splits clang's CUDA compilation into steps that run as separate actions.
package clang

import (
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/unit"
)

// Driver runs clang against a toolkit.
type Driver struct {
	action *action.Action
	path   string
	// These go before and after the flags of every run.
	flags, last []string
}

// NewDriver lays out the little that --cuda-path must hold. The toolkit itself may be in pieces, and
// its headers come by -isystem. Where clang finds no version it assumes its newest and writes PTX that
// ptxas refuses, so the version is always stated. Only code generation needs libdevice.
func NewDriver(a *action.Action, path, toolkitVersion, libdevice string) (*Driver, error) {
	var numbers [2]int
	for i, part := range strings.SplitN(toolkitVersion+".", ".", 3)[:2] {
		var err error
		if numbers[i], err = strconv.Atoi(part); err != nil {
			return nil, fmt.Errorf("the toolkit version %q is not MAJOR.MINOR", toolkitVersion)
		}
	}
	if err := os.MkdirAll(a.Scratch("cuda/include"), 0o777); err != nil {
		return nil, err
	}
	// These need only exist, and a link is made and removed faster than a directory.
	for _, link := range []string{"cuda/bin", "cuda/nvvm"} {
		if err := os.Symlink("include", a.Scratch(link)); err != nil {
			return nil, err
		}
	}
	version := fmt.Sprintf("#define CUDA_VERSION %d\n", numbers[0]*1000+numbers[1]*10)
	if err := os.WriteFile(a.Scratch("cuda/include/cuda.h"), []byte(version), 0o666); err != nil {
		return nil, err
	}
	// clang's wrapper header includes these whether or not cuRAND is installed, and clang 19 one that CUDA 13 dropped.
	for _, header := range []string{"curand_mtgp32_kernel.h", "texture_fetch_functions.h"} {
		if err := os.WriteFile(a.Scratch("cuda/include/"+header), nil, 0o666); err != nil {
			return nil, err
		}
	}
	if libdevice == "" {
		libdevice = os.DevNull
	}
	// The toolchain gives one notice about a version that clang does not know.
	flags := []string{"--cuda-path=" + a.Scratch("cuda"), "-Wno-unknown-cuda-version"}
	var last []string
	if isDeclaredTree(path) {
		flags = append(flags, "-no-canonical-prefixes")
	} else if isProgram(path) {
		// A C++ toolchain's flags may say otherwise, but only behind the link are this clang's headers to be found.
		last = []string{"-canonical-prefixes"}
	}
	return &Driver{a, path, flags, last}, a.Alias(libdevice, "cuda/nvvm/libdevice/libdevice.10.bc")
}

// isDeclaredTree reports whether clang's own headers are inputs beside it. Then it must not resolve the
// sandbox's links, or the path of the output base enters the preprocessed text and the debug information.
func isDeclaredTree(path string) bool {
	_, err := os.Stat(filepath.Join(filepath.Dir(path), "../lib/clang"))
	return err == nil && !filepath.IsAbs(path)
}

// isProgram tells clang itself from a script around it.
func isProgram(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	magic := make([]byte, len(elf.ELFMAG))
	_, err = io.ReadFull(file, magic)
	return err == nil && string(magic) == elf.ELFMAG
}

// Command returns a run of clang with args.
func (d *Driver) Command(args ...[]string) action.Command {
	return action.Command{Tool: d.path, Args: slices.Concat(d.flags, slices.Concat(args...), d.last), ResponseFile: true}
}

// IDFlags make the names of a source's internal symbols stable, and equal on host and device.
// clang 19's driver drops -cuid from a host-only compile, hence the second spelling.
func IDFlags(u unit.Unit) []string {
	return []string{"-cuid=" + u.ID(), "-Xclang", "-cuid=" + u.ID()}
}
