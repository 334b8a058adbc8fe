package toolkit

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/mirror"
)

// pack makes an archive for x86-64 of the real files that match the patterns.
func (h *hermetic) pack(t *testing.T, release mirror.Release, root, component, version string, patterns ...string) mirror.Archive {
	t.Helper()
	args := []string{"--directory=" + root}
	for _, pattern := range patterns {
		files, _ := filepath.Glob(filepath.Join(root, pattern))
		if files == nil {
			t.Fatalf("%s has no %s", root, pattern)
		}
		for _, file := range files {
			args = append(args, strings.TrimPrefix(file, root+"/"))
		}
	}
	h.mirror.Pack(t, release, component, "linux-x86_64", version, args...)
	return release[component]["linux-x86_64"]
}

func (h *hermetic) testLibraries(t *testing.T) {
	root := harness.Installed(t, "nvidia-libraries")
	cudnn := h.pack(t, mirror.Release{}, root, "cudnn", "9.12.0_cuda13", "include/cudnn*", "lib/libcudnn.so*", "lib/libcudnn_graph.so*")
	nccl := h.pack(t, mirror.Release{}, root, "nccl", "2.27.3", "include/nccl.h", "lib/libnccl.so*")
	nvshmem := h.pack(t, mirror.Release{}, root, "libnvshmem", "3.5.19_cuda13", "include/nvshmem*", "lib/libnvshmem_host.so*", "lib/libnvshmem_device.a", "lib/nvshmem_bootstrap_uid.so*")
	wrong := mirror.Archive{RelativePath: "cudnn/wrong-archive.tar", SHA256: cudnn.SHA256}
	h.mirror.PublishLibrary(t, "cudnn", "9.12.0", map[string]mirror.Archive{"linux-x86_64/cuda13": cudnn, "linux-x86_64/cuda11": wrong, "linux-sbsa/cuda13": wrong})
	useModule(t, h.first, h.module+fmt.Sprintf(`
cuda.library(name = "cudnn", version = "9.12.0")
cuda.library(name = "nvshmem", version = "3.5.19", urls = [%q], sha256 = %q)
cuda.library(name = "nccl", platform = "linux-x86_64", cuda = "13", urls = [%q], sha256 = %q, strip_prefix = %q)
cuda.library(name = "nccl", platform = "linux-sbsa", cuda = "12", urls = [%q])
cuda.library(name = "cutensor", version = "2.3.0", urls = [%[6]q])
`, h.mirror.URL("redistrib_3.5.19.json"), h.mirror.PublishLibrary(t, "libnvshmem", "3.5.19", map[string]mirror.Archive{"linux-x86_64/cuda13": nvshmem}),
		h.mirror.URL(nccl.RelativePath), nccl.SHA256, strings.TrimSuffix(path.Base(nccl.RelativePath), ".tar"), h.mirror.URL("unused")))

	h.mirror.Fetched()
	bazel := h.bazel(h.first, harness.NVCC13, "--repo_env=CUDA_PATH="+harness.Installed(t, "cuda-13.0-full"))
	build := bazel.Build(t, "//hermetic/products:versions")
	harness.ExpectEqual(t, "fetched", h.mirror.Fetched(), []string{"cudnn/linux-x86_64", "nccl/linux-x86_64", "redistrib_9.12.0.json"})
	harness.ExpectText(t, build.Output, "nothing pins the manifest of cudnn 9.12.0")
	harness.ExpectText(t, harness.Exec(t, "", build.File(t, "//hermetic/products:versions")), "cuDNN 91200, NCCL 22703, NVRTC is found")

	// Its device code is called, and nothing but the dependency asks for a link of it.
	program := bazel.Build(t, "//hermetic/products:shmem").File(t, "//hermetic/products:shmem")
	harness.ExpectText(t, harness.Exec(t, "", "find", program+".runfiles/"), "cuda_toolkit/nvshmem_bootstrap_uid.so.3", "cuda_toolkit/libnvshmem_host.so.3", "cuda_toolkit/libnccl.so.2")

	older := h.bazel(h.first, harness.NVCC12, "--repo_env=CUDA_PATH="+harness.NVCC12.Toolkit(t))
	harness.ExpectText(t, older.BuildFails(t, "--nobuild", "--keep_going", "@cuda//:cudnn", "@cuda//:nccl"),
		"There is no cudnn for CUDA 12.9 on linux-x86_64. Its cuda.library has cuda13 on linux-sbsa, cuda11 on linux-x86_64, cuda13 on linux-x86_64.",
		"There is no nccl for CUDA 12.9 on linux-x86_64. Its cuda.library has cuda12 on linux-sbsa, cuda13 on linux-x86_64.")

	// NCCL has a manifest for each CUDA version, which only its name shows.
	h.mirror.Publish(t, "2.27.3-cuda13.3", mirror.Release{"nccl": {"linux-x86_64": nccl}})
	h.first.Write(t, "MODULE.bazel", h.module+`cuda.library(name = "nccl", version = "2.27.3-cuda13.3")`)
	harness.ExpectText(t, linkOf(t, bazel, "@cuda//:nccl"), "libnccl.so.2")
	harness.ExpectText(t, older.BuildFails(t, "--nobuild", "@cuda//:nccl"), "There is no nccl for CUDA 12.9")

	h.first.Write(t, "MODULE.bazel", h.module+`cuda.library(name = "tensorrt", version = "10.13.3")`)
	harness.ExpectText(t, bazel.BuildFails(t, "--nobuild", "@cuda//:tensorrt"), "has no manifest at NVIDIA's site", "platform, cuda, urls and sha256")
}

func (h *hermetic) testPrograms(t *testing.T) {
	root, release := harness.Installed(t, "nvidia-libraries"), maps.Clone(h.cuda13)
	for _, name := range []string{"cuobjdump", "nvdisasm"} {
		h.pack(t, release, harness.NVCC13.Toolkit(t), "cuda_"+name, "13.0.1", "bin/"+name)
	}
	h.pack(t, release, root, "cuda_nvprune", "13.0.1", "bin/nvprune")
	h.pack(t, release, root, "cuda_cuxxfilt", "13.0.1", "bin/cu++filt")
	h.pack(t, release, root, "cuda_sanitizer_api", "13.0.1", "compute-sanitizer")
	// As in the whole driver's archive, each library has only its longest name.
	driver := t.TempDir()
	harness.Exec(t, root, "sh", "-c", `mkdir "$0/lib" && cp cuda-compat/libcuda.so.*.* cuda-compat/libnvidia-ptxjitcompiler.so.*.* "$0/lib"`, driver)
	h.pack(t, release, driver, "nvidia_driver", "13.0.1", "lib")
	h.mirror.Publish(t, "13.0.9", release)
	useModule(t, h.first, h.module+`cuda.redist_json(version = "13.0.9")`)

	bazel := h.bazel(h.first, harness.NVCC13)
	build := bazel.Build(t, "//hermetic/products:listing", "//hermetic/products:driver")
	harness.ExpectText(t, harness.ReadFile(t, build.File(t, "//hermetic/products:listing")), ".text._Z5Twicei", "Twice(int)", "nvprune", "Compute Sanitizer")
	harness.ExpectText(t, harness.Exec(t, "", build.File(t, "//hermetic/products:driver")), "driver 13020 from ", "cuda_compat/libcuda.so.1")
	// Without a GPU the tool can only say that it saw no call.
	output := bazel.Try(t, "test", "//hermetic:whole", "--run_under=@cuda//:compute-sanitizer", "--test_output=all").Output
	harness.ExpectText(t, output, "========= COMPUTE-SANITIZER")

	files := bazel.Run(t, "cquery", "--output=files", "@cuda//:compute_sanitizer_files").Stdout
	harness.ExpectText(t, files, "compute-sanitizer/compute-sanitizer\n", "libsanitizer-collection.so")

	// From CUDA 13.4 only the driver's own manifest has it.
	compat := h.pack(t, mirror.Release{}, driver, "cuda_compat", "620.1.1_cuda13.0", "lib")
	h.mirror.PublishLibrary(t, "cuda_compat", "620.1.1", map[string]mirror.Archive{"linux-x86_64/cuda13.0": compat})
	h.first.Write(t, "MODULE.bazel", h.first.Read(t, "MODULE.bazel")+"\n"+`cuda.library(name = "cuda_compat", version = "620.1.1")`)
	h.mirror.Fetched()
	harness.ExpectText(t, linkOf(t, bazel, "@cuda//:cuda_compat"), "libcuda.so.1")
	harness.ExpectEqual(t, "fetched", h.mirror.Fetched(), []string{"cuda_compat/linux-x86_64", "redistrib_620.1.1.json"})

	installed := h.bazel(h.first, harness.NVCC13, "--repo_env=CUDA_PATH="+harness.NVCC13.Toolkit(t))
	h.first.Write(t, "MODULE.bazel", h.module)
	harness.ExpectText(t, installed.Run(t, "run", "@cuda//:cuobjdump", "--", "--version").Stdout, "release 13.0")
	harness.ExpectText(t, installed.BuildFails(t, "@cuda//:nvprune"), "@cuda//:nvprune is not installed", "lacks bin/nvprune")
}

func (h *hermetic) testPinnedManifests(t *testing.T) {
	// The downloader sends NVIDIA's address to the mirror, whose manifest of this release is not NVIDIA's.
	h.mirror.Publish(t, "13.0.2", h.cuda13)
	stubs := mirror.Release{}
	empty := t.TempDir()
	writeTestFile(t, filepath.Join(empty, "bin/nvcc"), "")
	h.pack(t, stubs, empty, "cuda_nvcc", "14.1.0", "bin")
	digest := h.mirror.Publish(t, "14.1.0", stubs)
	useModule(t, h.first, h.module+"cuda.redist_json(version = \"13.0.2\")\ncuda.redist_json(version = \"14.1.0\")\n")

	bazel := h.bazel(h.first, harness.NVCC13)
	harness.ExpectText(t, bazel.BuildFails(t, "@cuda//:nvcc", harness.Flag("version", "13.0.2")), "does not have the digest fce66717")
	output := bazel.Build(t, "@cuda//:nvcc").Output
	harness.ExpectEqual(t, "warnings", strings.Count(output, `Add sha256 = "`+digest+`" to its cuda.redist_json`), 1)
	harness.ExpectText(t, output, "note: CUDA 14.1.0 is newer than 13.5")
}
