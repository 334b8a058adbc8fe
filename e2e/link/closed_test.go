package link

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/cuobjdump"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/recorder"
)

// handedToTheDriver describes each relocatable fatbin that the driver is to link.
func handedToTheDriver(recording *recorder.Recording) (fatbins []string) {
	for _, images := range recording.Modules[0].Prelinked {
		fatbins = append(fatbins, strings.Join(cuobjdump.Names(images), " "))
	}
	slices.Sort(fatbins)
	return fatbins
}

func TestPTXOnlyProgramsRegisterWhatPlainNVCCsDo(t *testing.T) {
	plain, dir := map[string][]string{}, t.TempDir()
	for _, number := range []string{"75", "80", "89", "90"} {
		harness.NVCC13.Driver(t, dir, "-rdc=true", "-gencode=arch=compute_"+number+",code=compute_"+number, "-cudart=shared",
			"-Xlinker=-rpath="+filepath.Join(harness.NVCC13.TargetDir(t), "lib"), harness.Shared(t).Path("closed/nested.cu"), "-o", "program")
		plain["//closed:nested_"+number] = handedToTheDriver(harness.NVCC13.Record(t, filepath.Join(dir, "program")))
	}
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			bazel := linkingBazel(t, pair)
			build := bazel.Build(t, "//closed:all")
			for label, want := range plain {
				harness.ExpectEqual(t, label+": the source and the device runtime", len(want), 2)
				harness.ExpectEqual(t, label, handedToTheDriver(build.Record(t, label)), want)
			}
			// Plain nvcc cannot link PTX alone for an arch of three digits.
			harness.ExpectEqual(t, "fatbins for compute_120", len(handedToTheDriver(build.Record(t, "//closed:nested_120"))), 2)
			shape{"//closed:both", []string{"Sum"}, 1}.expect(t, build.Record(t, "//closed:both"), "sm_80")
			harness.ExpectText(t, bazel.BuildFails(t, "//closed:undefined_in_ptx"), "'One()' is undefined, and needed by //closed:undefined_in_ptx")
		})
	}
}

func TestWhatClangGetsWrongIsRefused(t *testing.T) {
	bazel := linkingBazel(t, harness.Clang22CUDA13)
	harness.ExpectText(t, bazel.BuildFails(t, "--keep_going", "//closed:heap", "//closed:tail"),
		"add #include <new>", "closed/tail.cu launches a kernel from device code and uses cudaStreamTailLaunch")
	harness.ExpectText(t, bazel.BuildFails(t, "//closed:compact_relocations"), "//closed:compact_relocations", "--crel")
}

const importBuild = `load("@rules_fatbin//cuda:defs.bzl", "cuda_binary", "cuda_import")
cuda_import(name = "prebuilt", static_library = "libprebuilt.a")
cuda_binary(name = "offloaded", srcs = ["main.cu"], rdc = True, deps = [":prebuilt"])
`

func TestImportFromTheNewOffloadDriver(t *testing.T) {
	w, clang := harness.Shared(t), harness.Clang22CUDA13
	t.Cleanup(func() { _ = os.RemoveAll(w.Path("offloaded")) })
	w.WriteFiles(t, "offloaded", "-- BUILD.bazel --\n"+importBuild+`-- prebuilt.cu --
__device__ int count;
__device__ int Next() { return ++count; }
__global__ void Prebuilt() { Next(); }
void Launch() { Prebuilt<<<1, 1>>>(); }
-- main.cu --
__device__ int Next();
void Launch();
__global__ void Own(int* out) { *out = Next(); }
int main() { Own<<<1, 1>>>(nullptr); Launch(); }
`)
	for _, c := range []struct {
		lto   string
		pairs []harness.Pair
	}{{"-fno-offload-lto", harness.Compilers}, {"-foffload-lto", []harness.Pair{clang}}} {
		clang.Driver(t, w.Path("offloaded"), "--offload-new-driver", "-B"+harness.Installed(t, "offload-packager-22")+"/bin",
			"-fgpu-rdc", c.lto, "-O2", "-fPIC", "--offload-arch=sm_80", "-c", "prebuilt.cu")
		harness.Exec(t, w.Path("offloaded"), "ar", "rcsD", "libprebuilt.a", "prebuilt.o")
		for _, pair := range c.pairs {
			recording := linkingBazel(t, pair).Build(t, "//offloaded").Record(t, "//offloaded")
			shape{pair.String() + " " + c.lto, []string{"Own", "Prebuilt"}, 1}.expect(t, recording, "sm_80")
			harness.ExpectEqual(t, "registered names", len(recording.Symbols()), 3)
		}
	}
	harness.ExpectText(t, linkingBazel(t, harness.NVCC13).BuildFails(t, "//offloaded"), "//offloaded:prebuilt", "compiler=clang")
}
