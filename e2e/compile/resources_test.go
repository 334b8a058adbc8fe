package compile

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

const threadedFiles = `
-- BUILD.bazel --
load("@rules_fatbin//cuda:defs.bzl", "cuda_binary", "cuda_library")
cuda_library(name = "whole", srcs = ["kernels.cu"], archs = ["sm_100"], compile_threads = %[1]d)
cuda_binary(name = "rdc", srcs = ["kernels.cu"], archs = ["sm_80"], rdc = True, copts = ["-lineinfo"], compile_threads = %[1]d)
cuda_binary(name = "lto", srcs = ["kernels.cu"], archs = ["lto_80"], compile_threads = %[1]d)
-- kernels.cu --
__device__ __noinline__ float Wave(float x) { return sinf(x); }
template <int N> __global__ void Sum(float* p) {
  for (int i = 0; i < N; ++i) *p += Wave(p[i]);
}
int main() {
  Sum<1><<<1, 1>>>(nullptr);
  Sum<4><<<1, 1>>>(nullptr);
  Sum<16><<<1, 1>>>(nullptr);
}
`

var splitCommand = regexp.MustCompile(`(?m)^\S+/(\w+) .* -split-compile 8$`)

func TestOutputsDoNotDependOnTheNumberOfThreads(t *testing.T) {
	for pair, wantSplit := range map[harness.Pair]map[string]int{
		harness.NVCC13:        {"cicc": 1, "ptxas": 2, "nvlink": 1},
		harness.Clang22CUDA13: {"ptxas": 3},
	} {
		t.Run(pair.String(), func(t *testing.T) {
			w := harness.Shared(t)
			build := func(threads int) (map[string]string, *harness.Build) {
				w.WriteFiles(t, "threaded", fmt.Sprintf(threadedFiles, threads))
				removeOutputs(t, w, "threaded")
				build := w.Bazel(pair, oneArch, "--features=cuda_verbose", "--remote_download_outputs=all").Build(t, "//threaded:all")
				return generatedCode(t, w.ExecPath("bazel-out/k8-fastbuild/bin/threaded")), build
			}
			two, _ := build(2)
			many, last := build(16)
			harness.ExpectEqual(t, "outputs", many, two)
			split := map[string]int{}
			for _, match := range splitCommand.FindAllStringSubmatch(last.Output, -1) {
				split[match[1]]++
			}
			harness.ExpectEqual(t, "the tools that were given threads", split, wantSplit)
			harness.ExpectEqual(t, "launches", len(last.Record(t, "//threaded:lto").Launched()), 3)
		})
	}
}

func TestSchedulerObeysDeclaredResources(t *testing.T) {
	for attribute, wantOverlap := range map[string]bool{
		"": true, "compile_memory_mb = 3500": false, "compile_threads = 7": false,
	} {
		p := newEditedPackage(t, harness.NVCC13)
		p.write(t, "BUILD.bazel", fmt.Sprintf(`load("@rules_fatbin//cuda:defs.bzl", "cuda_module")
[cuda_module(name = name, srcs = ["base.cu"], kind = "ptx", %s) for name in ["a", "b", "c"]]
`, attribute))
		_, spawns := p.bazel.BuildLogged(t, "--jobs=8", "--local_resources=cpu=8", "--local_resources=memory=5000", "//"+p.dir+":all")
		spawns = slices.DeleteFunc(spawns, func(s harness.Spawn) bool { return s.Mnemonic != "CudaCodegen" })
		harness.ExpectEqual(t, "compiles", len(spawns), 3)
		harness.ExpectEqual(t, fmt.Sprintf("compiles with {%s} overlap", attribute), spawns.Overlap(t), wantOverlap)
	}
}

func TestThreadsOfEachStep(t *testing.T) {
	w := harness.Shared(t)
	w.WriteFiles(t, "counted", `
-- BUILD.bazel --
load("@rules_fatbin//cuda:defs.bzl", "cuda_library")
cuda_library(name = "flag", srcs = ["a.cu"])
cuda_library(name = "one", srcs = ["a.cu"], compile_threads = 1)
cuda_library(name = "copts", srcs = ["a.cu"], copts = ["-split-compile", "12", "--split-compile-extended=5"])
cuda_library(name = "ptxas", srcs = ["a.cu"], compile_threads = 1, copts = ["-Xptxas=-v,--split-compile=6"])
cuda_library(name = "ptxasopts", srcs = ["a.cu"], ptxasopts = ["--split-compile=7"])
-- a.cu --
`)
	got := map[string]bool{}
	for _, action := range w.Bazel(harness.NVCC13, oneArch, harness.Flag("compile_threads", "3")).Aquery(t, "//counted:all") {
		for _, arg := range action.Args {
			if strings.HasPrefix(arg, "--threads=") {
				got[action.Label+" "+action.Mnemonic+" "+arg] = true
			}
		}
	}
	harness.ExpectEqual(t, "actions with threads", slices.Sorted(maps.Keys(got)), []string{
		"//counted:copts CudaAssemble --threads=12", "//counted:copts CudaCodegen --threads=12",
		"//counted:flag CudaAssemble --threads=3", "//counted:flag CudaCodegen --threads=3",
		"//counted:ptxas CudaAssemble --threads=6",
		"//counted:ptxasopts CudaAssemble --threads=7", "//counted:ptxasopts CudaCodegen --threads=3",
	})
}
