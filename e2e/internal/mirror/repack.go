package mirror

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

var programs = []string{"bin/bin2c", "bin/crt", "bin/cudafe++", "bin/fatbinary", "bin/nvcc", "bin/nvlink", "bin/ptxas"}

// headers sorts a toolkit's include/ by the component of CUDA 13 that has each entry.
func headers(t *testing.T, pair harness.Pair) map[string][]string {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(pair.TargetDir(t), "include"))
	if err != nil {
		t.Fatal(err)
	}
	sorted := map[string][]string{}
	for _, entry := range entries {
		component := "cuda_cudart"
		switch name := entry.Name(); {
		case slices.Contains([]string{"cccl", "cub", "cuda", "nv", "thrust"}, name):
			component = "cuda_cccl"
		case name == "crt":
			component = "cuda_crt"
		case name == "fatbinary_section.h":
			component = "cuda_nvcc"
		case strings.HasPrefix(name, "curand"):
			component = "libcurand"
		}
		sorted[component] = append(sorted[component], "include/"+entry.Name())
	}
	return sorted
}

func from(dir string, files ...string) []string {
	return append([]string{"--directory=" + dir}, files...)
}

func glob(t *testing.T, dir, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, pattern))
	if err != nil || len(files) == 0 {
		t.Fatalf("%s has no %s: %v", dir, pattern, err)
	}
	for i := range files {
		files[i] = strings.TrimPrefix(files[i], dir+"/")
	}
	return files
}

// Repack packs the pair's toolkit for linux-x86_64, in the components of its major version. cuRAND has only headers.
func (m *Mirror) Repack(t *testing.T, pair harness.Pair) Release {
	t.Helper()
	root, target, sorted := pair.Toolkit(t), pair.TargetDir(t), headers(t, pair)
	contents := map[string][]string{"libnvvm": from(root, "nvvm")}
	for component, files := range sorted {
		contents[component] = from(target, files...)
	}
	contents["cuda_nvcc"] = append(contents["cuda_nvcc"], from(root, programs...)...)
	contents["cuda_cudart"] = slices.Concat(contents["cuda_cudart"], glob(t, target, "lib/libcuda*"), []string{"lib/stubs/libcuda.so"})
	if strings.HasPrefix(pair.CUDA, "12.") {
		for _, component := range []string{"cuda_crt", "libnvvm"} {
			contents["cuda_nvcc"] = append(contents["cuda_nvcc"], contents[component]...)
			delete(contents, component)
		}
	}
	release := Release{}
	for component, tarArgs := range contents {
		m.Pack(t, release, component, "linux-x86_64", pair.CUDA+".1", tarArgs...)
	}
	return release
}

// AddSBSA adds linux-sbsa to a release of CUDA 12. Its shared runtime is NVIDIA's for aarch64, and headers are the same on
// every CPU. The rest is not to be had in a small download: the programs are empty files, and the device runtime has no code.
func (m *Mirror) AddSBSA(t *testing.T, release Release, pair harness.Pair) {
	t.Helper()
	target, sorted, runtime, empty := pair.TargetDir(t), headers(t, pair), harness.Installed(t, "cudart-sbsa"), t.TempDir()
	for _, file := range slices.Concat(programs, []string{"nvvm/bin/cicc", "nvvm/lib64/libnvvm.so", "nvvm/libdevice/libdevice.10.bc"}) {
		harness.Exec(t, empty, "install", "-D", os.DevNull, file)
	}
	cross := filepath.Join(harness.Installed(t, "gcc-aarch64"), "usr")
	if err := os.WriteFile(filepath.Join(empty, "module.s"), []byte(".data\n.quad __cudaRegisterLinkedBinary_unused\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	harness.Exec(t, empty, "env", "LD_LIBRARY_PATH="+cross+"/lib/x86_64-linux-gnu", cross+"/bin/aarch64-linux-gnu-as", "-o", "module.o", "module.s")
	harness.Exec(t, empty, "mkdir", "lib")
	harness.Exec(t, empty, "ar", "rcS", "lib/libcudadevrt.a", "module.o")
	for component, tarArgs := range map[string][]string{
		"cuda_cccl":   from(target, sorted["cuda_cccl"]...),
		"cuda_cudart": slices.Concat(from(target, sorted["cuda_cudart"]...), from(runtime, "lib"), from(empty, "lib/libcudadevrt.a")),
		"cuda_nvcc":   slices.Concat(from(target, sorted["cuda_crt"]...), sorted["cuda_nvcc"], from(empty, "bin", "nvvm")),
	} {
		m.Pack(t, release, component, "linux-sbsa", pair.CUDA+".1", tarArgs...)
	}
}
