package link

import (
	"os"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestLaunchingAnotherSourcesKernels(t *testing.T) {
	w := harness.Shared(t)
	t.Cleanup(func() { _ = os.RemoveAll(w.Path("launches")) })
	w.Write(t, "launches/BUILD.bazel", `load("@rules_fatbin//cuda:defs.bzl", "cuda_binary")
cuda_binary(name = "plain", srcs = ["kernels.cu", "main.cu"], rdc = True, archs = ["sm_80"])
cuda_binary(name = "lto", srcs = ["kernels.cu", "main.cu"], archs = ["lto_80"])
`)
	w.Write(t, "launches/kernels.cu", `__device__ void Helper(int* p) { *p = 1; }
__global__ void Bare() {}
template <int N> __global__ void Fill(int* p) { *p = N; }
template __global__ void Fill<2>(int*);
`)
	w.Write(t, "launches/main.cu", `__device__ void Helper(int*);
__global__ void Bare();
template <int N> __global__ void Fill(int*);
__global__ void Own(int* p) { Helper(p); }
int main() {
  Bare<<<1, 1>>>();
  Fill<2><<<1, 1>>>(nullptr);
  Own<<<1, 1>>>(nullptr);
}
`)
	for _, pair := range []harness.Pair{harness.NVCC13, harness.Clang22CUDA13, harness.Clang19CUDA12} {
		t.Run(pair.String(), func(t *testing.T) {
			build := w.Bazel(pair).Build(t, "//launches:all")
			for _, label := range []string{"//launches:plain", "//launches:lto"} {
				recording := build.Record(t, label)
				harness.ExpectEqual(t, label+" launched", recording.Launched(), []string{"_Z4Barev", "_Z4FillILi2EEvPi", "_Z3OwnPi"})
				if err := recording.Check("sm_80"); err != nil {
					t.Errorf("%s: %v", label, err)
				}
			}
		})
	}
}
