package toolkit

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func (h *hermetic) testDownload(t *testing.T) {
	bazel := h.bazel(h.first, harness.NVCC13)
	bazel.Build(t, "//hermetic:all", harness.Flag("enable", "False"))
	harness.ExpectEqual(t, "fetched with CUDA disabled", h.mirror.Fetched(), nil)

	// With no flag the newest wins. Its mirror has nothing, so NVIDIA's URL is next, which the downloader rewrites.
	t.Cleanup(func() { _ = os.Remove(h.first.Path("MODULE.bazel.lock")) })
	expectRuntime(t, bazel.Build(t, "//hermetic:whole", "--lockfile_mode=update"), "runtime 13000")
	fetched := slices.DeleteFunc(h.mirror.Fetched(), func(name string) bool { return strings.HasPrefix(name, "gone/") })
	harness.ExpectEqual(t, "fetched for CUDA 13", fetched, []string{
		"cuda_cccl/linux-x86_64", "cuda_crt/linux-x86_64", "cuda_cudart/linux-x86_64", "cuda_nvcc/linux-x86_64",
		"libnvvm/linux-x86_64", "redistrib_13.3.0.json",
	})
	if lock := h.first.Read(t, "MODULE.bazel.lock"); strings.Contains(lock, "cuda:extensions.bzl") {
		t.Errorf("the lockfile has an entry for the extension:\n%s", lock)
	}

	expectRuntime(t, h.bazel(h.first, harness.NVCC12, harness.Flag("version", "12.9.1")).Build(t, "//hermetic:whole"), "runtime 12090")
	harness.ExpectEqual(t, "fetched for CUDA 12", h.mirror.Fetched(), []string{
		"cuda_cccl/linux-x86_64", "cuda_cudart/linux-x86_64", "cuda_nvcc/linux-x86_64", "redistrib_12.9.1.json",
	})
}

func expectRuntime(t *testing.T, build *harness.Build, want string) {
	t.Helper()
	recording := build.Record(t, "//hermetic:whole")
	harness.ExpectText(t, recording.Output, want)
	if err := recording.Check("sm_80"); err != nil {
		t.Error(err)
	}
}

func (h *hermetic) testDownloadErrors(t *testing.T) {
	bazel := h.bazel(h.first, harness.NVCC13, "--nobuild", "--keep_going")
	harness.ExpectText(t, bazel.BuildFails(t, "@cuda//:curand", "@cuda//:cufft", "@cuda//:cudnn"),
		"Cannot download curand of CUDA 13.3.0 for linux-x86_64", "does not have the digest abab", "Checksum was",
		"The manifest of CUDA 13.3.0 has no libcufft",
		`without the component "cudnn"`)
	for flag, want := range map[string]string{
		harness.Flag("version", "11.8"):             `version is "11.8", and MODULE.bazel declares only 12.7.0, 12.9.1, 13.3.0`,
		harness.Flag("version", "12.7.0"):           "Cannot download the manifest of CUDA 12.7.0",
		harness.Flag("exec_platform", "linux-sbsa"): "has no nvcc for linux-sbsa, only for linux-x86_64",
	} {
		harness.ExpectText(t, bazel.BuildFails(t, "@cuda//:ptxas", flag), want)
	}
	harness.ExpectText(t, h.bazel(h.first, harness.Clang22CUDA13).BuildFails(t, "//hermetic:scale"), "a downloaded toolkit never takes one from PATH")
}

func (h *hermetic) testComponents(t *testing.T) {
	var tags, mapping string
	for component, key := range map[string]string{"cccl": "cuda_cccl", "cudart": "cuda_cudart", "nvcc": "cuda_nvcc"} {
		archive := h.cuda12[key]["linux-x86_64"]
		prefix, _, _ := strings.Cut(path.Base(archive.RelativePath), ".tar")
		tags += fmt.Sprintf("cuda.component(name = %q, component_name = %q, urls = [%q], sha256 = %q, strip_prefix = %q)\n",
			key, component, h.mirror.URL(archive.RelativePath), archive.SHA256, prefix)
		mapping += fmt.Sprintf("%q: %q, ", component, "@"+key)
	}
	module := h.module + tags
	withMapping := func(mapping string) string {
		return strings.Replace(module, `cuda.toolkit(name = "cuda")`, `cuda.toolkit(version = "12.9", components_mapping = {`+mapping+`})`, 1)
	}
	useModule(t, h.first, withMapping(mapping))
	bazel := h.bazel(h.first, harness.NVCC12)
	expectRuntime(t, bazel.Build(t, "//hermetic:whole"), "runtime 12090")

	// A bad tag troubles only what needs CUDA.
	h.first.Write(t, "MODULE.bazel", withMapping(mapping+`"cublas": "@misspelt"`))
	bazel.Build(t, "//hermetic:plain")
	harness.ExpectText(t, bazel.BuildFails(t, "//hermetic:scale"), "components_mapping names @misspelt. Declare it with cuda.component")
}
