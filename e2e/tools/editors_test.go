package tools

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

var soundFiles = []string{"editors/overloads.cuh", "editors/plain/include/plain.cuh", "editors/program.cu", "editors/twice.hpp"}

type editor struct {
	bazel           harness.Bazel
	compdb, wrapper string
}

// newEditor builds the tool as `bazel run` does, but once for all uses.
func newEditor(t *testing.T) editor {
	workspace, dir := harness.Shared(t), t.TempDir()
	e := editor{workspace.Bazel(harness.NVCC13), filepath.Join(dir, "compdb"), workspace.Path("editors/bazel")}
	// This flag lets Go's standard library come from the cache that the checkout's own tests fill.
	e.bazel.Run(t, "run", "--@@rules_go+//go/config:pure", "--script_path="+e.compdb, "@rules_fatbin//tools/compdb")
	workspace.Write(t, "editors/bazel", "#!/bin/sh\nexec '"+strings.Join(workspace.BazelCommand(), "' '")+"' \"$@\"\n")
	harness.Exec(t, dir, "chmod", "+x", e.wrapper)
	return e
}

// generate runs the tool and returns its messages and the files that the database then has.
func (e editor) generate(t *testing.T, toolkit string, args ...string) (output string, files []string) {
	t.Helper()
	cmd := exec.Command(e.compdb, append([]string{"--bazel=" + e.wrapper, "//editors:all"}, args...)...)
	cmd.Env = append(cmd.Environ(), "CUDA_PATH="+toolkit)
	output, exitCode := harness.Execute(t, cmd)
	if exitCode != 0 {
		t.Fatalf("compdb exited with %d:\n%s", exitCode, output)
	}
	var entries []struct{ File string }
	if err := json.Unmarshal([]byte(e.bazel.Workspace.Read(t, "compile_commands.json")), &entries); err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		files = append(files, entry.File)
	}
	return output, files
}

var clangdError = regexp.MustCompile(`(?m)^E\[[\d:.]+\] (.*)`)

// errorsIn returns what clangd finds wrong with a file.
func (e editor) errorsIn(t *testing.T, file string) (found []string) {
	t.Helper()
	// Without this clangd goes on to try its refactorings at every token.
	cmd := exec.Command(harness.Installed(t, "clangd-22"), "--check="+e.bazel.Workspace.Path(file), "--check-locations=false", "--clang-tidy=false")
	output, exitCode := harness.Execute(t, cmd)
	harness.ExpectText(t, output, "Compile command from CDB is", "All checks completed")
	for _, match := range clangdError.FindAllStringSubmatch(output, -1) {
		found = append(found, match[1])
	}
	harness.ExpectEqual(t, "whether clangd failed on "+file, exitCode != 0, found != nil)
	return found
}

func (e editor) expectClean(t *testing.T, files ...string) {
	t.Helper()
	for _, file := range files {
		harness.ExpectEqual(t, "clangd's errors in "+file, e.errorsIn(t, file), nil)
	}
}

func (e editor) expectView(t *testing.T, identifier string) {
	t.Helper()
	found := e.errorsIn(t, "editors/views.cu")
	harness.ExpectEqual(t, "errors in views.cu", len(found), 1)
	harness.ExpectText(t, fmt.Sprint(found), "undeclared identifier '"+identifier+"'")
}

func TestEditors(t *testing.T) {
	e := newEditor(t)
	toolkit := harness.NVCC13.Toolkit(t)
	all := slices.Concat([]string{"other.cc"}, soundFiles, []string{"editors/uses_generated.cu", "editors/views.cu"})
	e.bazel.Workspace.Write(t, "compile_commands.json", fmt.Sprintf(`[
		{"directory": %[1]q, "file": "other.cc", "command": "g++ -c other.cc"},
		{"directory": %[1]q, "file": "./editors/program.cu", "command": "nvcc -rdc=true -c editors/program.cu"}]`, e.bazel.Workspace.Dir))

	t.Run("host view of an nvcc build", func(t *testing.T) {
		_, files := e.generate(t, toolkit)
		harness.ExpectEqual(t, "files", files, all)
		e.expectClean(t, append(soundFiles, "editors/uses_generated.cu")...)
		e.expectView(t, "only_on_the_host")
	})
	t.Run("device view of a clang build", func(t *testing.T) {
		_, files := e.generate(t, toolkit, "--view=device", "--", harness.Flag("compiler", "clang"))
		harness.ExpectEqual(t, "files", files, all)
		e.expectClean(t, "editors/program.cu")
		e.expectView(t, "only_on_sm_86")
	})
	t.Run("no toolkit", func(t *testing.T) {
		output, files := e.generate(t, "/nonexistent")
		harness.ExpectText(t, output, "built-in declarations")
		harness.ExpectEqual(t, "files", files, all)
		e.expectClean(t, soundFiles...)
		e.expectView(t, "only_on_the_host")

		e.generate(t, "/nonexistent", "--no-toolkit", "--view=sm_90")
		e.expectClean(t, "editors/program.cu")
		e.expectView(t, "only_on_sm_90")
	})
}
