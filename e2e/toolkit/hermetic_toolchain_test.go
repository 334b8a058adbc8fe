package toolkit

import (
	"debug/elf"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/cuobjdump"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

var crossFlags = []string{
	"--platforms=//hermetic/toolchains:aarch64", "--extra_toolchains=//hermetic/toolchains:cross", harness.Flag("version", "12.9"), declaredClang,
	resetFlagsForTools,
}

var toolkitInput = regexp.MustCompile(`^external/[^/]*_linux_(\w+)/(\w+)/`)

func (h *hermetic) testCross(t *testing.T) {
	for _, dir := range []string{"common", "particles"} {
		harness.Exec(t, h.first.Dir, "cp", "-r", filepath.Join(harness.Checkout(), "examples", dir), ".")
		t.Cleanup(func() { _ = os.RemoveAll(h.first.Path(dir)) })
	}
	for _, pair := range []harness.Pair{harness.NVCC12, harness.Clang22CUDA12} {
		t.Run(pair.String(), func(t *testing.T) {
			bazel := h.bazel(h.first, pair, crossFlags...)
			// The linker refuses an object or a library of another CPU.
			program := bazel.Build(t, "//particles", "//hermetic:obeys").File(t, "//particles")
			file, err := elf.Open(program)
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = file.Close() }()
			harness.ExpectEqual(t, "machine", file.Machine, elf.EM_AARCH64)
			if needed, err := file.ImportedLibraries(); !slices.Contains(needed, "libcudart.so.12") {
				t.Errorf("the program needs %v (%v), and not the runtime", needed, err)
			}
			images, err := cuobjdump.Images(pair.Toolkit(t), program)
			if !slices.Contains(cuobjdump.Names(images), "sm_80") {
				t.Errorf("the program has the images %v (%v), want sm_80", images, err)
			}

			platforms := map[string]bool{}
			for _, action := range bazel.Aquery(t, `mnemonic("Cuda.*", deps(//particles))`) {
				for _, input := range action.Inputs {
					if match := toolkitInput.FindStringSubmatch(input); match != nil {
						platforms[match[2]+" from "+match[1]] = true
					}
				}
			}
			harness.ExpectEqual(t, "directories", slices.Sorted(maps.Keys(platforms)),
				[]string{"bin from x86_64", "include from sbsa", "lib from sbsa", "nvvm from x86_64"})
		})
	}

	// Programs for aarch64 cannot be asked what they support, so the table must say what those for x86-64 do.
	archs := func(flags ...string) []string {
		plan := h.bazel(h.first, harness.Clang22CUDA12, crossFlags...).Aquery(t, `mnemonic("CudaPlan", //hermetic:obeys)`, flags...)[0]
		return slices.DeleteFunc(plan.Args, func(arg string) bool { return !strings.HasPrefix(arg, "--toolkit-arch=") })
	}
	probed := archs()
	harness.ExpectText(t, strings.Join(probed, " "), "sm_100f")
	harness.ExpectEqual(t, "archs from the table", archs(harness.Flag("exec_platform", "linux-sbsa")), probed)
}

func (h *hermetic) testCCToolchain(t *testing.T) {
	t.Run("its clang", func(t *testing.T) {
		bazel := h.bazel(h.first, harness.Clang22CUDA13, "--extra_toolchains=//hermetic/toolchains:llvm")
		expectRuntime(t, bazel.Build(t, "//hermetic:whole"), "runtime 13000")
		codegen := bazel.Aquery(t, `mnemonic("CudaCodegen", deps(//hermetic:whole))`)[0]
		harness.ExpectText(t, strings.Join(codegen.Args, " "), "=clang\thermetic/toolchains/llvm-cc")
	})
	t.Run("libc++", func(t *testing.T) {
		toolchain := "--extra_toolchains=//hermetic/toolchains:libcxx"
		build := h.bazel(h.first, harness.Clang22CUDA13, toolchain).Build(t, "//hermetic:library_types")
		recording := build.Record(t, "//hermetic:library_types")
		harness.ExpectText(t, recording.Output, "NSt3__1")
		if err := recording.Check("sm_80"); err != nil {
			t.Error(err)
		}
		harness.ExpectText(t, h.bazel(h.first, harness.NVCC13, toolchain, "--features=nvcc_allow_unsupported_compiler").BuildFails(t, "//hermetic:scale"),
			"nvcc cannot compile against libc++", `stdlib = {"": "stdc++"}`)
	})
	t.Run("Zig", func(t *testing.T) {
		bazel := h.bazel(h.first, harness.Clang22CUDA13, "--extra_toolchains=//hermetic/toolchains:zig")
		harness.ExpectText(t, bazel.BuildFails(t, "//hermetic:scale", "--nobuild"), "the C++ toolchain's compiler is not")
	})
	t.Run("environment", func(t *testing.T) {
		bazel := h.bazel(h.first, harness.Clang22CUDA13)
		for variable, want := range map[string]string{
			"CUDA_CLANG_LABEL=//hermetic/toolchains:llvm-cc":                               "=clang\thermetic/toolchains/llvm-cc",
			"BAZEL_LLVM=" + filepath.Dir(filepath.Dir(harness.Clang22CUDA13.ClangPath(t))): "cuda_clang/found/bin/clang++",
		} {
			harness.ExpectText(t, strings.Join(bazel.Aquery(t, `mnemonic("CudaCodegen", //hermetic:scale)`, "--repo_env="+variable)[0].Args, " "), want)
		}
		harness.ExpectText(t, bazel.BuildFails(t, "//hermetic:scale", "--repo_env=CUDA_COMPILER_USE_CC_TOOLCHAIN=true"), "compiler is not clang")
	})
	for _, pair := range harness.Compilers {
		t.Run("sanitizer/"+pair.String(), func(t *testing.T) {
			build := h.bazel(h.first, pair, declaredClang, "--features=asan").Build(t, "//hermetic:whole.cuda")
			harness.ExpectText(t, harness.Exec(t, h.first.Dir, "nm", build.File(t, "//hermetic:whole.cuda")), "__asan_report_load")
		})
	}
}
