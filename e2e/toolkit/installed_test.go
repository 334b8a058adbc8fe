package toolkit

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// installedBazel runs in the shared workspace with the toolkit in root.
func installedBazel(t *testing.T, pair harness.Pair, root string, flags ...string) harness.Bazel {
	t.Helper()
	w := harness.Shared(t)
	useModule(t, w, withPlatforms(w.Read(t, "MODULE.bazel")))
	return w.Bazel(pair, "--repo_env=CUDA_PATH="+root, harness.Flag("archs", "sm_80")).With(flags...)
}

func TestToolkitLibraries(t *testing.T) {
	bazel := installedBazel(t, harness.NVCC13, harness.Installed(t, "cuda-13.0-full"), "--extra_toolchains=@cuda//toolchain:nvcc-local-toolchain")
	program := bazel.Build(t, "//hermetic/libraries").File(t, "//hermetic/libraries")
	harness.ExpectText(t, harness.Exec(t, t.TempDir(), program), "cublas 13, cublasLt 13, PTX compiler 13", ".entry made_at_run_time")
	harness.ExpectText(t, linkOf(t, bazel, "@cuda//:cublaslt"), "libnvrtc.so.13")
	harness.ExpectText(t, linkOf(t, bazel, "@cuda//:cuda_runtime"), "-ldl -lpthread -lrt")

	harness.ExpectText(t, bazel.BuildFails(t, "--nobuild", "--keep_going", "@cuda//:nccl", "@cuda//:cublas_static"),
		"@cuda//:nccl is not installed", "lacks libnccl.so, nccl.h", "lacks libcublas_static.a")
	harness.ExpectText(t, bazel.BuildFails(t, "--nobuild", "//hermetic:scale", resetFlagsForTools, harness.Flag("version", "12.9")), "the installed toolkit is 13.0")
}

// linkOf gives the command that links a program over a library.
func linkOf(t *testing.T, bazel harness.Bazel, library string) string {
	t.Helper()
	bazel.Workspace.Write(t, "over_library/BUILD.bazel", `load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
cc_binary(name = "program", deps = ["`+library+`"])`)
	return strings.Join(bazel.Aquery(t, `mnemonic("CppLink", //over_library:program)`)[0].Args, " ")
}

// The names that BUILD files written for rules_cuda may use.
const rulesCUDATargets = `bin2c cccl_headers cicc compiler_deps compiler_root crt cub cublas cublas_all_files cublas_license cuda
cuda_all_files cuda_headers cuda_license cuda_runtime cuda_runtime_static cudadevrt_lib cudart_headers cufft cufft_static cufile culibos_a
cupti curand cusolver cusparse fatbinary libcudacxx libdevice libdevice.10.bc link.stub no_cuda_runtime npp nppc nppi nppial nppicc nppidei
nppif nppig nppim nppist nppisu nppitc npps nvcc nvjitlink nvjitlink_static nvjpeg nvjpeg_static nvlink nvml nvperf_host nvperf_target
nvptxcompiler nvrtc nvtx nvtx3 ptxas thrust valid_toolchain_found
compute_sanitizer_bin compute_sanitizer_files cuda.h sanitizer_all_files sanitizer_headers sanitizer_license`

// Each target either works or says what it lacks.
func TestToolkitTargets(t *testing.T) {
	var labels []string
	for _, name := range strings.Fields(rulesCUDATargets) {
		labels = append(labels, "@cuda//:"+name)
	}
	bazel := installedBazel(t, harness.NVCC13, harness.Installed(t, "cuda-13.0-full"), "--nobuild", "--keep_going")
	output := bazel.BuildFails(t, labels...)
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "Error in ") && !strings.Contains(line, "is not installed") || strings.Contains(line, "no such ") {
			t.Error(line)
		}
	}
	harness.ExpectText(t, output, "@cuda//:cufft is not installed")
	for _, name := range []string{"cublas", "cuda", "cuda.h", "cuda_all_files", "curand", "link.stub", "ptxas", "thrust"} {
		if strings.Contains(output, "@cuda//:"+name+" is not installed") {
			t.Errorf("%s is installed, but:\n%s", name, output)
		}
	}
}

func TestNoToolkit(t *testing.T) {
	bazel := installedBazel(t, harness.NVCC13, "/nowhere")
	harness.ExpectText(t, bazel.BuildFails(t, "//hermetic:scale"), `CUDA_PATH is "/nowhere", which has no bin/nvcc`, "--repo_env=CUDA_PATH", "cuda:enable=False")
	harness.ExpectText(t, bazel.BuildFails(t, "//hermetic:optional"), "valid_toolchain_is_configured")
	harness.ExpectText(t, bazel.Run(t, "query", "--repo_env=CUDA_PATH=/nowhere", "deps(//hermetic:all, 1)").Stdout, "@cuda//:cuda_runtime")

	disabled := bazel.With(harness.Flag("enable", "False"))
	harness.ExpectText(t, disabled.Build(t, "//hermetic:all", "--show_result=99").Output, "//hermetic:plain up-to-date", "//hermetic:rdc was skipped")
}

// debianLayout arranges conda's toolkit as Debian's nvidia-cuda-toolkit and nvidia-cuda-dev do, and gives its /usr.
func debianLayout(t *testing.T, pair harness.Pair) string {
	t.Helper()
	usr, conda := filepath.Join(t.TempDir(), "usr"), pair.Toolkit(t)
	lib := "lib/" + map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH] + "-linux-gnu"
	for to, from := range map[string]string{
		"bin/cudafe++": "bin/cudafe++", "bin/fatbinary": "bin/fatbinary", "bin/nvlink": "bin/nvlink", "bin/ptxas": "bin/ptxas",
		"lib/nvidia-cuda-toolkit/bin/cicc": "nvvm/bin/cicc", "lib/nvidia-cuda-toolkit/bin/nvcc": "bin/nvcc",
		"lib/nvidia-cuda-toolkit/libdevice": "nvvm/libdevice", lib + "/libnvvm.so": "nvvm/lib64/libnvvm.so",
	} {
		linkTestFile(t, filepath.Join(conda, from), filepath.Join(usr, to))
	}
	for to, from := range map[string]string{"include": "include", lib: "lib"} {
		files, _ := filepath.Glob(filepath.Join(pair.TargetDir(t), from, "*"))
		for _, file := range files {
			linkTestFile(t, file, filepath.Join(usr, to, filepath.Base(file)))
		}
	}
	writeTestFile(t, filepath.Join(usr, "bin/nvcc"), "#!/bin/sh\nexec /usr/lib/nvidia-cuda-toolkit/bin/nvcc \"$@\"\n")
	writeTestFile(t, filepath.Join(usr, "include/stdio.h"), "#error \"this is not the toolkit's\"\n")
	return usr
}

func TestToolkitInDebianLayout(t *testing.T) {
	usr := debianLayout(t, harness.NVCC12)
	bazel := installedBazel(t, harness.NVCC12, usr, "--sandbox_add_mount_pair="+usr)
	expectRuntime(t, bazel.Build(t, "//hermetic:whole"), "runtime 12090")

	var inputs []string
	for _, action := range bazel.Aquery(t, "deps(//hermetic:whole)") {
		inputs = append(inputs, action.Inputs...)
		if args := strings.Join(action.Args, " "); strings.Contains(args, usr) || strings.Contains(args, harness.NVCC12.Toolkit(t)) {
			t.Errorf("%s holds the toolkit's path: %s", action.Mnemonic, args)
		}
	}
	headers, err := os.ReadDir(filepath.Join(harness.NVCC12.TargetDir(t), "include"))
	if err != nil {
		t.Fatal(err)
	}
	for _, header := range headers {
		if !slices.ContainsFunc(inputs, func(input string) bool { return strings.Contains(input, "/include/"+header.Name()) }) {
			t.Errorf("%s is not an input", header.Name())
		}
	}

	// Replacing one program, and installing a library, take no command from the user.
	ptxas := filepath.Join(usr, "bin/ptxas")
	harness.Exec(t, usr, "cp", "--remove-destination", filepath.Join(harness.NVCC12.Toolkit(t), "bin/ptxas"), ptxas)
	harness.Exec(t, usr, "truncate", "--size=+1", ptxas)
	_, spawns := bazel.BuildLogged(t, "//hermetic:whole")
	harness.ExpectEqual(t, "actions after a change of ptxas", spawns.Count(), map[string]int{"CudaAssemble": 1})

	writeTestFile(t, filepath.Join(usr, "include/cuda_new.h"), "")
	harness.ExpectText(t, strings.Join(bazel.Aquery(t, `mnemonic("CudaPreprocess", //hermetic:scale)`)[0].Inputs, " "), "/include/cuda_new.h")

	bazel.BuildFails(t, "--nobuild", "@cuda//:nccl")
	for _, file := range strings.Fields(`include/nccl.h lib/libnccl.so.2 include/cufft.h lib/libcufft.so.11 include/nvJitLink.h lib/libnvJitLink.so.12
		include/nvrtc.h lib/libnvrtc.so.12 lib/libnvrtc-builtins.so.12.9`) {
		writeTestFile(t, filepath.Join(usr, file), "")
	}
	bazel.Build(t, "@cuda//:nccl")
	harness.ExpectText(t, linkOf(t, bazel, "@cuda//:cufft"), "libnvJitLink.so.12", "libnvrtc.so.12")

	harness.Exec(t, usr, "rm", "-r", "bin", "include", "lib")
	harness.ExpectText(t, bazel.BuildFails(t, "--nobuild", "@cuda//:nccl"), "No usable CUDA toolkit was found")
}

func TestAnInstalledClangsFilesAreInputs(t *testing.T) {
	pair := harness.Clang22CUDA13
	clang, dir := pair.ClangPath(t), t.TempDir()
	// Behind a script, and with a resource directory of its own to edit.
	resources := strings.TrimSpace(harness.Exec(t, dir, clang, "-print-resource-dir"))
	harness.Exec(t, dir, "mkdir", "resources")
	harness.Exec(t, dir, "cp", "-rsL", filepath.Join(resources, "include"), "resources")
	writeTestFile(t, filepath.Join(dir, "clang++"), "#!/bin/sh\nexec "+clang+" -resource-dir="+dir+"/resources \"$@\"\n")

	w := harness.Shared(t)
	w.WriteFiles(t, "site", `
-- BUILD.bazel --
load("@rules_fatbin//cuda:defs.bzl", "cuda_module")
cuda_module(name = "site", srcs = ["site.cu"], kind = "ptx", features = ["-cuda_precompiled_headers"])
-- site.cu --
#include <site.h>
__global__ void K(int* p) { *p = TILE; }
`)
	bazel := w.Bazel(pair, harness.Flag("archs", "sm_80"), "--sandbox_add_mount_pair="+dir)
	bazel.Env = []string{"CUDA_CLANG_PATH=" + filepath.Join(dir, "clang++")}
	for _, tile := range []string{"1111", "2222"} {
		writeTestFile(t, filepath.Join(dir, "resources/include/site.h"), "#define TILE "+tile+"\n")
		harness.ExpectText(t, harness.ReadFile(t, bazel.Build(t, "//site").File(t, "//site")), tile)
	}
	expectInputs := func(wanted ...string) {
		harness.ExpectText(t, strings.Join(bazel.Aquery(t, `mnemonic("CudaCodegen", //site)`)[0].Inputs, " "), wanted...)
	}
	expectInputs("/tracked/clang", "/tracked/libLLVM", "/tracked/libclang-cpp")
	bazel.Env = []string{"CUDA_COMPILER_USE_CC_TOOLCHAIN=true", "CC=" + clang}
	expectInputs("from_cc/bin/clang++", "from_cc/tracked/libLLVM", "from_cc/tracked/include/stddef.h")
}
