// Package clang splits clang's CUDA compilation into steps that run as separate actions.
//
// Every step compiles the source as it was written. The cut-off is a pack of the files that the source read,
// which code generation sees at their own paths through a virtual file system.
package clang

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
)

// Driver is the back end. Its tools are clang, libdevice, and for the plan cc, the C++ toolchain's compiler.
type Driver struct {
	backend.Config
	// These go before and after the flags of every run.
	first, last []string
	// expandsArchList is what the action's last scan found.
	expandsArchList bool
}

// New lays out the little that --cuda-path must hold. The toolkit itself may be in pieces, and
// its headers come by -isystem. Where clang finds no version it assumes its newest and writes PTX that
// ptxas refuses, so the version is always stated. Only code generation needs libdevice.
func New(config backend.Config) (*Driver, error) {
	var numbers [2]int
	for i, part := range strings.SplitN(config.ToolkitVersion+".", ".", 3)[:2] {
		var err error
		if numbers[i], err = strconv.Atoi(part); err != nil {
			return nil, fmt.Errorf("the toolkit version %q is not MAJOR.MINOR", config.ToolkitVersion)
		}
	}
	a := config.Action
	for _, dir := range []string{"cuda/bin", "cuda/include"} {
		if err := os.MkdirAll(a.Scratch(dir), 0o777); err != nil {
			return nil, err
		}
	}
	version := fmt.Sprintf("#define CUDA_VERSION %d\n", numbers[0]*1000+numbers[1]*10)
	if err := os.WriteFile(a.Scratch("cuda/include/cuda.h"), []byte(version), 0o666); err != nil {
		return nil, err
	}
	libdevice := config.Tools["libdevice"]
	if libdevice == "" {
		libdevice = os.DevNull
	}
	if err := a.Alias(libdevice, "cuda/nvvm/libdevice/libdevice.10.bc"); err != nil {
		return nil, err
	}
	standIns, err := standInFlags(a)
	first, last := prefixFlags(config.Tools["clang"])
	// The toolchain gives one notice about a version that clang does not know.
	first = append(first, "--cuda-path="+a.Scratch("cuda"), "-Wno-unknown-cuda-version")
	return &Driver{Config: config, first: first, last: append(last, standIns...)}, err
}

// command returns a run of clang with args.
func (d *Driver) command(args ...[]string) action.Command {
	return action.Command{Tool: d.Tools["clang"], Args: slices.Concat(d.first, slices.Concat(args...), d.last), ResponseFile: true}
}

// readDepfile returns the files that the last run opened, as the action knows them.
func (d *Driver) readDepfile() ([]string, error) {
	listed, err := backend.ReadDepfile(d.Action)
	var read []string
	for _, path := range listed {
		// A precompiled header has absolute paths.
		path = strings.TrimPrefix(path, action.WorkingDirectory+"/")
		// The builder's own files are nobody's inputs.
		if dir := filepath.Dir(path); path != os.DevNull && dir != standInDirectory && dir != d.Action.Scratch("") {
			read = append(read, path)
		}
	}
	return read, err
}

// WithPreprocessor implements backend.Backend.
func (d *Driver) WithPreprocessor(r backend.Reading, args []string, use func(action.Command) error) ([]string, error) {
	if err := use(d.command(withArchList(r.Options(), r.Step.GetArchList()).Words(), args, backend.DepfileFlags(d.Action), []string{r.Source})); err != nil {
		return nil, err
	}
	return d.readDepfile()
}

// ParseHeader implements backend.Backend.
func (d *Driver) ParseHeader(r backend.Reading, check backend.HeaderCheck) ([]string, error) {
	return d.WithPreprocessor(r, []string{"-include", check.Header, "-fsyntax-only", "-Wno-unused-function"}, d.Action.Run)
}
