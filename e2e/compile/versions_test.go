package compile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// clang 19 knows CUDA up to 12.5, whose PTX is 8.5, and no arch after sm_90a.
func TestVersionsOfAnOldClang(t *testing.T) {
	bazel := harness.Shared(t).Bazel(harness.Clang19CUDA12)
	// The notice's action must run or come from a cache, and not be up to date already.
	notices, _ := filepath.Glob(bazel.Workspace.ExecPath("bazel-out/*/bin/external/*/cuda/private/backends/version_notice"))
	for _, notice := range notices {
		if err := os.Remove(notice); err != nil {
			t.Fatal(err)
		}
	}
	build := bazel.Build(t, "//versions:first", "//versions:second", "//versions:ptx")
	harness.ExpectText(t, build.Output, "is newer than clang 19.", "treats it as CUDA 12.5 and writes PTX 8.5")
	harness.ExpectEqual(t, "notices", strings.Count(build.Output, "is newer than"), 1)
	expectPTXVersion(t, build.File(t, "//versions:ptx"), "8.5")

	output, spawns := bazel.BuildFailsLogged(t, "--keep_going", "//versions:blackwell", "//versions:typo", "//versions:unknown_to_the_toolkit")
	harness.ExpectText(t, output,
		"//versions:blackwell: clang 19.", " refuses sm_100, which the installed CUDA 12.9.", "sm_89 sm_90 sm_90a. Change --@rules_fatbin//cuda:archs",
		`//versions:typo: "sm80" is not a GPU architecture. Did you mean sm_80?`,
		"//versions:unknown_to_the_toolkit: the installed CUDA 12.9.", "does not support sm_110.", `Change the archs attribute, which is "sm_110".`)
	for _, spawn := range spawns {
		if spawn.Label == "//versions:blackwell" && spawn.Mnemonic != "CudaPlan" {
			t.Errorf("%s ran although the arch is refused", spawn.Mnemonic)
		}
	}
}

// clang 22 takes CUDA 13.0 for 12.9, whose PTX 8.8 has no sm_110.
func TestPTXVersionSuitsTheArch(t *testing.T) {
	build := harness.Shared(t).Bazel(harness.Clang22CUDA13).Build(t, "//versions:ptx", "//versions:thor")
	expectPTXVersion(t, build.File(t, "//versions:ptx"), "8.8")
	expectPTXVersion(t, build.File(t, "//versions:thor"), "9.0")
}

func expectPTXVersion(t *testing.T, path, version string) {
	t.Helper()
	ptx, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	harness.ExpectText(t, string(ptx), "\n.version "+version+"\n")
}

func TestHostCompilerTooNew(t *testing.T) {
	output := harness.Shared(t).Bazel(harness.NVCC13).BuildFails(t, "//versions:future_gcc")
	harness.ExpectText(t, output, "//versions:future_gcc: the C++ toolchain's compiler is too new for this nvcc", "--features=nvcc_allow_unsupported_compiler")
}

func TestNativeArchs(t *testing.T) {
	// The script stands in for the GPUs.
	withGPUs := func(answer string) harness.Bazel {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "nvidia-smi"), []byte("#!/bin/sh\n"+answer+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		bazel := harness.Shared(t).Bazel(harness.NVCC13)
		bazel.Env = []string{"PATH=" + dir + ":" + os.Getenv("PATH")}
		return bazel
	}
	var cubins []string
	for _, action := range withGPUs(`printf '9.0\n8.6\n9.0\n'`).Aquery(t, `mnemonic("CudaAssemble", //versions:native)`) {
		cubins = append(cubins, filepath.Base(action.Outputs[0]))
	}
	harness.ExpectEqual(t, "cubins", cubins, []string{"sm_86.cubin", "sm_90.cubin"})

	output := withGPUs("echo No devices were found; exit 6").BuildFails(t, "--nobuild", "//versions:native")
	harness.ExpectText(t, output, `"native" needs a GPU on the machine that runs Bazel, and nvidia-smi found none`)
}
