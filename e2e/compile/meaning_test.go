package compile

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

var oneArch = harness.Flag("archs", "sm_80")

func TestOptionsAndSourcesMeanWhatTheyDoElsewhere(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			bazel := harness.Shared(t).Bazel(pair, oneArch)
			only := map[string]string{"nvcc": "//meaning:openmp", "clang": "//meaning:embed"}[pair.Compiler]
			build := bazel.Build(t, "--keep_going", "//meaning:all", only)

			plain := harness.ReadFile(t, build.File(t, "//meaning:nan_plain"))
			harness.ExpectText(t, plain, "setp.n", "add.", "sub.")
			for _, label := range []string{"//meaning:nan_host_copts", "//meaning:nan_xcompiler"} {
				harness.ExpectEqual(t, label, harness.ReadFile(t, build.File(t, label)), plain)
			}

			recording := build.Record(t, "//meaning:counter")
			harness.ExpectEqual(t, "launches", recording.Launched(), []string{"_Z8NumberedILi2EEvPi", "_ZN4v8008ByDefineEv", "_ZN4w8007ByPasteEv"})
			if err := recording.Check("sm_80"); err != nil {
				t.Error(err)
			}
			if pair.Compiler == "nvcc" {
				harness.Exec(t, "", build.File(t, only))
			} else {
				harness.ExpectText(t, bazel.BuildFails(t, "//meaning:openmp"), "//meaning:openmp: clang's OpenMP needs", "-fopenmp=libomp")
			}
		})
	}
}

func TestStrictFlagsForEveryTarget(t *testing.T) {
	temp := filepath.Join(t.TempDir(), "a b,c")
	if err := os.Mkdir(temp, 0o777); err != nil {
		t.Fatal(err)
	}
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			// The skipped flag is one that only C accepts, so that the glue builds and any compile of C++ would fail.
			harness.Shared(t).Bazel(pair, oneArch, "--copt=-Wpedantic", "--copt=-Werror", "--copt=-std=c11",
				harness.Flag("cc_host_compile_flags_to_skip", "-std=c11"), "--action_env=TMPDIR="+temp, "--spawn_strategy=local").Build(t, "//meaning:clean")
		})
	}
}

func TestClangsDiagnosticsAreThePlainDrivers(t *testing.T) {
	pair, w := harness.Clang22CUDA13, harness.Shared(t)
	target := pair.TargetDir(t)
	plain := exec.Command(pair.ClangPath(t), "--cuda-path="+target, "-isystem", target+"/include/cccl", "-Wno-unknown-cuda-version",
		"--cuda-device-only", "--offload-arch=sm_80", "-std=c++17", "-Wall", "-Wundef", "-fsyntax-only", "meaning/warns.cu")
	plain.Dir = w.Dir
	want, _ := harness.Execute(t, plain)
	harness.ExpectText(t, want, "NOWHERE", "ONLY_ON_DEVICE", "unused", "expanded from macro 'NARROW'")

	removeOutputs(t, w, "meaning/_cuda/warns")
	harness.ExpectText(t, w.Bazel(pair, oneArch).Build(t, "//meaning:warns").Output, ":\n"+want)
}

// removeOutputs makes the actions run or come from a cache, and so print their messages again.
func removeOutputs(t *testing.T, w *harness.Workspace, dir string) {
	t.Helper()
	outputs, _ := filepath.Glob(w.ExecPath("bazel-out/*/bin/" + dir))
	for _, output := range outputs {
		if err := os.RemoveAll(output); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCoverage(t *testing.T) {
	w := harness.Shared(t)
	flags := []string{oneArch, "--combined_report=none", "--coverage_output_generator=//instrumented:lister", "--coverage_report_generator=//instrumented:lister"}
	w.Bazel(harness.NVCC13, flags...).Run(t, "coverage", "--instrumentation_filter=//instrumented", "//instrumented:test")
	report := harness.ReadFile(t, w.ExecPath("bazel-out/k8-fastbuild/testlogs/instrumented/test/coverage.dat"))
	harness.ExpectText(t, report, `"file": "instrumented/sign.cu"`,
		`"count": 0, "line_number": 5, "unexecuted_block": true, "function_name": "_Z4Signi"`,
		`"count": 1, "line_number": 6, "unexecuted_block": false, "function_name": "_Z4Signi"`)

	clang := w.Bazel(harness.Clang22CUDA13, flags...)
	harness.ExpectText(t, clang.Try(t, "coverage", "--instrumentation_filter=//instrumented", "//instrumented:test").Output,
		"//instrumented:sign: clang cannot measure coverage over a gcc toolchain", "--instrumentation_filter")
	clang.Run(t, "coverage", "--instrumentation_filter=//instrumented:zero", "//instrumented:test")
}

func TestFission(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			build := harness.Shared(t).Bazel(pair, oneArch, "-c", "dbg", "--fission=yes", "--features=per_object_debug_info", "--copt=-gdwarf-4").
				Build(t, "//instrumented:program", "//instrumented:program.dwp", "//instrumented:test.dwp")
			harness.ExpectText(t, harness.Exec(t, "", "strings", build.File(t, "//instrumented:program.dwp")), "InDeps", "InImplementationDeps")
			harness.ExpectText(t, harness.Exec(t, "", "strings", build.File(t, "//instrumented:test.dwp")), "InDeps")
			harness.ExpectText(t, harness.Exec(t, "", "readelf", "--string-dump=.debug_str", build.File(t, "//instrumented:program")), "InCuda")
			if err := build.Record(t, "//instrumented:program").Check("sm_80"); err != nil {
				t.Error(err)
			}
		})
	}
}
