package harness

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Bazel runs commands in a workspace with one pair and one set of flags.
type Bazel struct {
	Workspace *Workspace
	Pair      Pair
	// Flags go to every command that configures targets.
	Flags []string
	// Env comes last, so it can override the pair's CUDA_PATH and CUDA_CLANG_PATH.
	Env []string
	// RulesName is what the workspace calls the rules, if not rules_fatbin.
	RulesName string
}

// Bazel prepares to run commands.
func (w *Workspace) Bazel(pair Pair, flags ...string) Bazel {
	return Bazel{Workspace: w, Pair: pair, Flags: flags}
}

// With gives a copy that has more flags.
func (b Bazel) With(flags ...string) Bazel {
	b.Flags = slices.Concat(b.Flags, flags)
	return b
}

// Flag spells one of the rules' own flags: Flag("archs", "sm_80").
func Flag(name, value string) string { return "--@rules_fatbin//cuda:" + name + "=" + value }

// Most tests build for the same archs, so that Bazel can keep its analysis between them.
var (
	TwoArchs       = Flag("archs", "sm_80;compute_90:sm_90,compute_90")
	TwoArchsImages = []string{"compute_90", "sm_80", "sm_90"}
)

// A Result is what one command printed and returned.
type Result struct {
	Stdout   string
	Output   string // Standard output and standard error.
	ExitCode int
}

var configuringCommands = []string{"aquery", "build", "coverage", "cquery", "run", "test"}

// Try runs any command and leaves its exit status to the caller.
func (b Bazel) Try(t testing.TB, command string, args ...string) Result {
	t.Helper()
	if slices.Contains(configuringCommands, command) {
		compiler := "--@" + cmp.Or(b.RulesName, "rules_fatbin") + "//cuda:compiler=" + b.Pair.Compiler
		args = slices.Concat([]string{compiler}, b.Flags, args)
	}
	cmd := b.Workspace.command(append([]string{command}, args...)...)
	cmd.Env = append(cmd.Env, "CUDA_PATH="+b.Pair.Toolkit(t), "CUDA_CLANG_PATH="+b.Pair.ClangPath(t))
	cmd.Env = append(cmd.Env, b.Env...)
	var stdout bytes.Buffer
	var both lockedBuffer
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&stdout, &both), &both

	start := time.Now()
	err := cmd.Run()
	if exit := (*exec.ExitError)(nil); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	t.Logf("%s, %.1f s: bazel %s %s", b.Pair, time.Since(start).Seconds(), command, strings.Join(args, " "))
	return Result{Stdout: stdout.String(), Output: both.buffer.String(), ExitCode: cmd.ProcessState.ExitCode()}
}

// Run runs any command, which must succeed.
func (b Bazel) Run(t testing.TB, command string, args ...string) Result {
	t.Helper()
	result := b.Try(t, command, args...)
	if result.ExitCode != 0 {
		t.Fatalf("bazel %s exited with %d:\n%s", command, result.ExitCode, result.Output)
	}
	return result
}

// BuildFails runs a build that must fail, and gives what it printed. A bad command line does not count.
func (b Bazel) BuildFails(t testing.TB, args ...string) string {
	t.Helper()
	const buildFailed = 1
	result := b.Try(t, "build", args...)
	if result.ExitCode != buildFailed {
		t.Fatalf("bazel build exited with %d, want %d:\n%s", result.ExitCode, buildFailed, result.Output)
	}
	return result.Output
}

// lockedBuffer takes a command's two streams, which os/exec copies from two goroutines.
type lockedBuffer struct {
	mutex  sync.Mutex
	buffer bytes.Buffer
}

func (l *lockedBuffer) Write(p []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.buffer.Write(p)
}
