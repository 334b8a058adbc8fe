package harness

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// Driver runs DriverCommand, which must succeed.
func (p Pair) Driver(t testing.TB, dir string, args ...string) {
	t.Helper()
	cmd := p.DriverCommand(t, dir, args...)
	Exec(t, dir, cmd.Path, cmd.Args[1:]...)
}

// DriverCommand runs the pair's plain nvcc or clang++ in dir, without Bazel. It adds only what the
// driver needs to find the toolkit and to behave alike in every version.
func (p Pair) DriverCommand(t testing.TB, dir string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(filepath.Join(p.Toolkit(t), "bin", "nvcc"), args...)
	if p.Compiler == "clang" {
		target := p.TargetDir(t)
		cmd = exec.Command(p.ClangPath(t), slices.Concat([]string{
			"--cuda-path=" + target, "-isystem", filepath.Join(target, "include", "cccl"),
			// conda keeps ptxas and fatbinary outside the directory that has the headers.
			"-B" + filepath.Join(p.Toolkit(t), "bin"),
			"-Wno-unknown-cuda-version", "--no-offload-new-driver",
		}, args)...)
	}
	cmd.Dir = dir
	return cmd
}

// Link links objects with the host's g++ against the pair's shared runtime.
func (p Pair) Link(t testing.TB, dir string, args ...string) {
	t.Helper()
	lib := filepath.Join(p.TargetDir(t), "lib")
	Exec(t, dir, "g++", slices.Concat(args, []string{"-L" + lib, "-Wl,-rpath," + lib, "-lcudart"})...)
}

// Exec runs a program in dir, which must succeed, and gives what it printed.
func Exec(t testing.TB, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// Execute runs a program whose exit status the test will judge.
func Execute(t testing.TB, cmd *exec.Cmd) (output string, exitCode int) {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if exit := (*exec.ExitError)(nil); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}
