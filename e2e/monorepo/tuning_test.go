package monorepo

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

var ptxasOnSpills = regexp.MustCompile(`(?s)'_Z6SpillsPfi' for 'sm_80'.*?(\d+) bytes stack frame, (\d+) bytes spill stores, (\d+) bytes spill loads.*?Used (\d+) registers`)

func TestSeeingAndTuningOneKernel(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			w := harness.Shared(t)
			bazel, dir := w.Bazel(pair, bothArchs), w.ExecPath("bazel-out/k8-fastbuild/bin/tuned/_cuda/kernels")
			if err := os.RemoveAll(dir); err != nil {
				t.Fatal(err)
			}
			output := bazel.Build(t, "//tuned:kernels").Output
			for _, warning := range []string{"from every side", "from one arch", "from the front end"} {
				harness.ExpectEqual(t, "warnings "+warning, len(regexp.MustCompile(`(?m)^\S+ warning.*`+warning).FindAllString(output, -1)), 1)
			}

			_, spawns := bazel.BuildLogged(t, "//tuned:kernels", "--output_groups=ptx,cubin,sass,resources")
			harness.ExpectEqual(t, "compiles for the output groups", spawns.Ran().Count()["CudaCodegen"]+spawns.Ran().Count()["CudaAssemble"], 0)
			harness.ExpectText(t, harness.ReadFile(t, dir, "src/tuned/spills.cu/sm_80.sass"), "_Z6SpillsPfi", "STL")
			said := ptxasOnSpills.FindStringSubmatch(output)
			if said == nil || said[2] == "0" {
				t.Fatalf("ptxas reports no spills:\n%s", output)
			}
			harness.ExpectText(t, strings.Join(strings.Fields(harness.ReadFile(t, dir, "resources.txt")), " "),
				fmt.Sprintf("sm_80 %s %s %s 256 %s ", said[4], said[2], said[3], said[1]))

			// A new flag leaves the other outputs up to date, and so out of the log.
			tuned := []string{harness.Flag("per_file_copts", "war*.cu@-DTUNED"), harness.Flag("per_file_copts", "tuned/warns.cu@-lineinfo")}
			_, spawns = bazel.BuildLogged(t, append(tuned, "//tuned:kernels", "--output_groups=+ptx")...)
			for _, spawn := range spawns {
				if strings.Contains(spawn.Outputs[0], "spills.cu") {
					t.Errorf("%s ran for the other source", spawn.Mnemonic)
				}
			}
			harness.ExpectText(t, harness.ReadFile(t, dir, "src/tuned/warns.cu/compute_80.ptx"), "_Z5Tunedv", ".loc\t")
		})
	}
}

func TestEachLinkHasOneRuntime(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			build := harness.Shared(t).Bazel(pair, bothArchs).Build(t, "//tuned:all")
			for name, isStatic := range map[string]bool{"static": true, "static_by_dep": true, "static_library": true, "shared": false} {
				file := build.File(t, "//tuned:"+name)
				harness.ExpectEqual(t, name+" needs the shared runtime", strings.Contains(harness.Exec(t, "", "readelf", "--dynamic", file), "libcudart"), !isStatic)
				harness.ExpectEqual(t, name+" holds the runtime", strings.Contains(harness.Exec(t, "", "nm", "--defined-only", file), " cudaGetErrorName"), isStatic)
				if name != "static_library" {
					harness.Exec(t, "", file)
				}
			}
		})
	}
}

func TestBuildFilesOfXLA(t *testing.T) {
	w := harness.Shared(t)
	for _, pair := range harness.Compilers {
		w.Bazel(pair, harness.Flag("archs", "sm_80")).Build(t, "//xla", "--output_groups=+ptx")
		ptx := harness.ReadFile(t, w.ExecPath("bazel-out/k8-fastbuild/bin/xla/_cuda/xla/src/xla/kernel.cu.cc/compute_80.ptx"))
		harness.ExpectText(t, ptx, "_Z5ScalePf", ".ftz.f32")
	}
}

func TestBazelsPerFileCoptIsSaidNotToApply(t *testing.T) {
	bazel := harness.Shared(t).Bazel(harness.NVCC13, bothArchs)
	const notice = "does not apply to sources that are compiled as CUDA"
	harness.ExpectEqual(t, "notices without the flag", strings.Count(bazel.Build(t, "//tuned:program").Output, notice), 0)
	// Bazel prints a notice again only when its text changes.
	flag := fmt.Sprintf("--per_file_copt=tuned/.*@-DRUN=%d", os.Getpid())
	output := bazel.Build(t, "//tuned:program", "//tuned:kernels", flag).Output
	harness.ExpectEqual(t, "notices", strings.Count(output, flag+" "+notice), 1)
}

func TestRelaxedConstexprIsAChoice(t *testing.T) {
	w := harness.Shared(t)
	w.WriteFiles(t, "relaxed", `
-- BUILD.bazel --
load("@rules_fatbin//cuda:defs.bzl", "cuda_module")
cuda_module(name = "strict", srcs = ["pick.cu"], kind = "ptx")
cuda_module(name = "relaxed", srcs = ["pick.cu"], kind = "ptx", features = ["nvcc_relaxed_constexpr"])
-- pick.cu --
constexpr int Pick(int x) { return x < 16 ? x : 0; }
__global__ void K(int* p) { p[0] = Pick(p[1]); }
`)
	bazel := w.Bazel(harness.NVCC13, bothArchs)
	harness.ExpectText(t, bazel.BuildFails(t, "//relaxed:strict"), `calling a constexpr __host__ function("Pick")`,
		`features = ["nvcc_relaxed_constexpr"]`, "nvcc drops that path")
	bazel.Build(t, "//relaxed:relaxed")
}
