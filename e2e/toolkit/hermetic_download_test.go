package toolkit

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/mirror"
)

func (h *hermetic) testDownload(t *testing.T) {
	bazel := h.bazel(h.first, harness.NVCC13)
	bazel.Build(t, "//hermetic:all", harness.Flag("enable", "False"))
	for _, platform := range []string{"mac", "windows"} {
		output := bazel.Build(t, "//hermetic:optional", "--skip_incompatible_explicit_targets", "--platforms=//hermetic/toolchains:"+platform).Output
		harness.ExpectText(t, output, "//hermetic:optional was skipped")
	}
	harness.ExpectEqual(t, "fetched with CUDA disabled, or for other systems", h.mirror.Fetched(), nil)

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

	expectRuntime(t, h.bazel(h.first, harness.NVCC12, harness.Flag("version", "12.9.1"), resetFlagsForTools).Build(t, "//hermetic:whole"), "runtime 12090")
	harness.ExpectEqual(t, "fetched for CUDA 12", h.mirror.Fetched(), []string{
		"cuda_cccl/linux-x86_64", "cuda_cudart/linux-x86_64", "cuda_nvcc/linux-x86_64", "redistrib_12.9.1.json",
	})

	h.first.WriteFiles(t, "all_headers", `
-- BUILD.bazel --
load("@rules_cc//cc:cc_library.bzl", "cc_library")
cc_library(name = "ours", srcs = ["ours.cc"], deps = ["@cuda//:cuda_headers"])
cc_library(name = "xla", srcs = ["xla.cc"], deps = ["@local_config_cuda//cuda:cuda_headers"])
-- ours.cc --
#include <curand.h>
-- xla.cc --
#include "third_party/gpus/cuda/include/curand.h"
`)
	h.bazel(h.first, harness.NVCC12, harness.Flag("version", "12.9.1"), resetFlagsForTools).Build(t, "//all_headers:all")
	harness.ExpectEqual(t, "fetched for cuda_headers", h.mirror.Fetched(), []string{"libcurand/linux-x86_64"})
}

// testSharedRepositories has two output bases take turns with a cache of unpacked repositories, and none of archives.
func (h *hermetic) testSharedRepositories(t *testing.T) {
	driver, release := t.TempDir(), mirror.Release{}
	writeTestFile(t, filepath.Join(driver, "lib/libcuda.so.580.1"), "")
	h.pack(t, release, driver, "nvidia_driver", "580.1", "lib")
	h.pack(t, release, harness.NVCC13.TargetDir(t), "cuda_cudart", "13.0.8", "include/cuda.h")
	module := h.module + fmt.Sprintf(`cuda.redist_json(version = "13.0.8", sha256 = %q)`, h.mirror.Publish(t, "13.0.8", release))
	cache := "--repo_contents_cache=" + t.TempDir()
	for i, w := range []*harness.Workspace{h.first, h.second} {
		useModule(t, w, module)
		h.mirror.Fetched()
		h.bazel(w, harness.NVCC13, cache).Build(t, "@cuda//:compat_all_files", "@cuda//:cuda.h")
		harness.ReadFile(t, w.OutputBase, "external/rules_fatbin++toolchain+cuda_13_0_8_compat_linux_x86_64/compat/libcuda.so.1")
		harness.ExpectEqual(t, fmt.Sprint("downloads of output base ", i), len(h.mirror.Fetched()), 3*(1-i))
	}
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
