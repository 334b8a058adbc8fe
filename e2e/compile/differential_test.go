package compile

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/cuobjdump"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/recorder"
)

var nvccArchs = []string{"-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_90,code=[sm_90,compute_90]"}

// driverFlags is what a user of the plain driver would write for each program of //names.
var driverFlags = map[string]map[string][]string{
	"nvcc": {
		"all":         append([]string{"--extended-lambda"}, nvccArchs...),
		"relocatable": {"-rdc=true", "-DACROSS_SOURCES"},
		"tuned":       {"--use_fast_math", "-maxrregcount=24"},
	},
	"clang": {
		"all":         {"-O3", "-fPIC", "--offload-arch=sm_80,sm_90", "--no-cuda-include-ptx=all", "--cuda-include-ptx=sm_90"},
		"relocatable": {"-fgpu-rdc", "-DACROSS_SOURCES"},
		"tuned":       {"-ffast-math", "-Xcuda-ptxas", "-maxrregcount=24"},
	},
}

// buildWithDriver builds a program of //names without Bazel.
func buildWithDriver(t *testing.T, pair harness.Pair, name string) string {
	t.Helper()
	workspace, dir := "testdata", t.TempDir()
	flags := driverFlags[pair.Compiler]
	var objects []string
	for _, source := range []string{"kernels", "variables"} {
		object := filepath.Join(dir, source+".o")
		pair.Driver(t, workspace, slices.Concat(flags["all"], flags[name],
			[]string{"-I.", "-c", "names/" + source + "/symbols.cu", "-o", object})...)
		objects = append(objects, object)
	}
	if name == "relocatable" {
		// clang's driver has no device link, and its users run nvcc's.
		nvcc, link := harness.Pair{Compiler: "nvcc", CUDA: pair.CUDA}, filepath.Join(dir, "link.o")
		nvcc.Driver(t, dir, slices.Concat(nvccArchs, objects, []string{"-dlink", "-o", link})...)
		objects = append(objects, link)
	}
	program := filepath.Join(dir, name)
	pair.Link(t, workspace, slices.Concat(objects, []string{"-I.", "names/main.cc", "-o", program})...)
	return program
}

func TestSameAsThePlainDriver(t *testing.T) {
	for _, pair := range harness.Pairs {
		t.Run(pair.String(), func(t *testing.T) {
			programs := buildNames(t, pair)
			listings := make(chan cuobjdump.Listing, len(programs))
			t.Run("program", func(t *testing.T) {
				for name, ours := range programs {
					t.Run(name, func(t *testing.T) {
						t.Parallel()
						listings <- compareWithDriver(t, pair, name, ours)
					})
				}
			})
			close(listings)
			// Otherwise equality could mean that the flags, or the comparison, had no effect.
			var seen []cuobjdump.Listing
			for listing := range listings {
				if slices.ContainsFunc(seen, func(other cuobjdump.Listing) bool { return reflect.DeepEqual(listing, other) }) {
					t.Error("two programs that were built with different flags have the same SASS")
				}
				seen = append(seen, listing)
			}
		})
	}
}

// nvcc's older archs share their preprocessing, and this kernel stores the arch that it was preprocessed for.
func TestEachArchGetsItsOwnText(t *testing.T) {
	versions := []string{"75", "80", "86", "90"}
	for _, pair := range []harness.Pair{harness.NVCC12, harness.NVCC13} {
		t.Run(pair.String(), func(t *testing.T) {
			reference := filepath.Join(t.TempDir(), "kernel.o")
			args := []string{"-c", "archs/kernel.cu", "-o", reference}
			for _, version := range versions {
				args = append(args, fmt.Sprintf("-gencode=arch=compute_%[1]s,code=sm_%[1]s", version))
			}
			pair.Driver(t, "testdata", args...)
			want := disassemble(t, pair, reference)
			harness.ExpectEqual(t, "archs of the reference", len(want), len(versions))

			const label = "//archs:from_flags"
			build := harness.Shared(t).Bazel(pair, harness.Flag("archs", "sm_"+strings.Join(versions, ";sm_"))).Build(t, label)
			harness.ExpectEqual(t, "SASS", disassemble(t, pair, build.File(t, label)), want)
		})
	}
}

func compareWithDriver(t *testing.T, pair harness.Pair, name string, ours builtProgram) cuobjdump.Listing {
	reference := buildWithDriver(t, pair, name)
	harness.ExpectEqual(t, "calls to the runtime", transcript(ours.recording), transcript(pair.Record(t, reference)))

	copied := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(copied, ours.content, 0o644); err != nil {
		t.Fatal(err)
	}
	got, want := disassemble(t, pair, copied), disassemble(t, pair, reference)
	harness.ExpectEqual(t, "SASS", got, want)
	for _, arch := range []string{"sm_80", "sm_90"} {
		if len(want[arch]["_Z15external_kernelPfi"]) == 0 {
			t.Errorf("the reference has no code for external_kernel on %s", arch)
		}
	}
	return got
}

func disassemble(t *testing.T, pair harness.Pair, file string) cuobjdump.Listing {
	t.Helper()
	listing, err := cuobjdump.SASS(pair.Toolkit(t), file)
	if err != nil {
		t.Fatal(err)
	}
	return listing
}

// transcript spells out a recording, with a line per call.
func transcript(r *recorder.Recording) []string {
	var text strings.Builder
	for _, m := range r.Modules {
		fmt.Fprintf(&text, "module %d, version %d, with %v\n", m.ID, m.Version, m.ImageNames())
		for _, images := range m.Prelinked {
			fmt.Fprintf(&text, "relocatable %v\n", slices.Sorted(slices.Values(cuobjdump.Names(images))))
		}
		for _, symbol := range m.Symbols {
			fmt.Fprintf(&text, "register %+v\n", symbol)
		}
	}
	for _, use := range r.Uses {
		fmt.Fprintf(&text, "use %+v\n", use)
	}
	for _, launch := range r.Launches {
		fmt.Fprintf(&text, "launch %+v\n", launch)
	}
	fmt.Fprintf(&text, "unregister %v", r.Unregistered)
	return strings.Split(cuobjdump.Normalize(text.String()), "\n")
}
