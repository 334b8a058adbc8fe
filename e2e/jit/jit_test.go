package jit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func kernelIn(t *testing.T, dir, cubin, kernel string) []string {
	t.Helper()
	harness.Exec(t, dir, filepath.Join(pairs[0].Toolkit(t), "bin/fatbinary"), "--create=all.fatbin", "--image3=kind=elf,sm=80,file="+cubin)
	return sass(t, filepath.Join(dir, "all.fatbin"))["sm_80"][kernel]
}

// runElsewhere runs a copy of an example in an empty directory, and returns the machine code of the kernel that it made.
func runElsewhere(t *testing.T, program, kernel string) []string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "program"), []byte(harness.ReadFile(t, program)), 0o755); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("./program", "made.cubin")
	cmd.Dir, cmd.Env = dir, []string{"LD_LIBRARY_PATH=" + filepath.Join(pairs[0].TargetDir(t), "lib"), "CUDA_VISIBLE_DEVICES="}
	if output, exitCode := harness.Execute(t, cmd); exitCode != 77 {
		t.Fatalf("%s exited with %d, and not as a program that only lacks a GPU:\n%s", program, exitCode, output)
	}
	return kernelIn(t, dir, "made.cubin", kernel)
}

func TestJITExamples(t *testing.T) {
	w := withExamples(t, "jit")
	build := w.Bazel(pairs[0], harness.TwoArchs).Build(t, "//jit:compile", "//jit:link", "//nvrtc:ir")
	harness.ExpectText(t, strings.Join(runElsewhere(t, build.File(t, "//jit:compile"), "PrefixSum"), "\n"), "SHFL.UP", "BAR.SYNC")

	dir := t.TempDir()
	pairs[0].Driver(t, dir, "-dlink", "-cubin", "-dlto", "-rdc=true", "-arch=sm_80", w.Path("jit/apply.cu"), w.Path("jit/triple.cu"), "-o", "plain.cubin")
	fromIR := runElsewhere(t, build.File(t, "//jit:link"), "Apply")
	harness.ExpectEqual(t, "the kernel from IR", fromIR, kernelIn(t, dir, "plain.cubin", "Apply"))
	if strings.Contains(strings.Join(fromIR, "\n"), "CALL") {
		t.Errorf("the other fragment's function was not inlined: %q", fromIR)
	}

	clang := w.Bazel(pairs[1], harness.TwoArchs)
	build = clang.Build(t, "//jit:link", "//nvrtc:names")
	harness.ExpectText(t, strings.Join(runElsewhere(t, build.File(t, "//jit:link"), "Apply"), "\n"), "CALL")
	harness.ExpectText(t, clang.BuildFails(t, "//nvrtc:ir"), "//nvrtc:ir: nvJitLink reads only the IR that nvcc writes")
}

// The source's static assertions check that each name in it means in memory what it means on disk.
func TestNVRTCSource(t *testing.T) {
	w := harness.Shared(t)
	const odd = "// é ??/ \"\\\"\t\r\n"
	w.Write(t, "nvrtc/odd.inc", "\ufeff"+odd)
	bazel := w.Bazel(pairs[0], harness.TwoArchs)
	dump := harness.Exec(t, "", bazel.Build(t, "//nvrtc:dump").File(t, "//nvrtc:dump"))
	harness.ExpectEqual(t, "what is embedded", dump, `nvrtc/names.cu
options: -DFROM_DEP=1 -DCHOSEN="chosen.h" -std=c++20 --pre-include=nvrtc/first.h
headers: chosen.h lib.h nvrtc/a/all.h nvrtc/a/config.h nvrtc/b/all.h nvrtc/b/config.h nvrtc/chosen.h nvrtc/first.h nvrtc/generated.h nvrtc/hopper.h nvrtc/odd.inc nvrtc/probed.h
`+odd)

	w.Write(t, "nvrtc/unread.h", "// An edit.\n")
	_, spawns := bazel.BuildLogged(t, "//nvrtc:dump")
	harness.ExpectEqual(t, "actions after an edit to a header that is not read", spawns.Count(), map[string]int{})

	// Outside the sandbox NVRTC can read what is not declared.
	output := bazel.BuildFails(t, "--keep_going", "--strategy=CudaNvrtcEmbed=local", "//nvrtc/refused:all")
	harness.ExpectText(t, output,
		`nvrtc/refused/wrong.cu(3): error: identifier "missing" is undefined`, "//nvrtc/refused:wrong: NVRTC cannot compile the embedded source for sm_90",
		`cannot open source file "cstdint"`, "//nvrtc/refused:standard: NVRTC sees only the headers of",
		"//nvrtc/refused:undeclared: nvrtc/refused/undeclared.cu includes nvrtc/unread.h, which this target does not declare",
		"unrecognized option --no-such-option", "//nvrtc/refused:option: NVRTC cannot preprocess",
		"//nvrtc/refused:directory: copts has -Ihere", "//nvrtc/refused:arch: copts has -arch=sm_80")
	if strings.Contains(output, "embedded source for sm_80") {
		t.Errorf("a fault of sm_90 alone is reported for sm_80:\n%s", output)
	}
}
