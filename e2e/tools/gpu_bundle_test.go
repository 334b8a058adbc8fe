package tools

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// runBundle runs the bundle's script over the named programs, each of which stands for one outcome on a GPU.
func runBundle(t *testing.T, programs ...string) (output string, exitCode int) {
	t.Helper()
	script, err := os.ReadFile(filepath.Join(harness.Checkout(), "tools", "devenv", "run-gpu-bundle.sh"))
	if err != nil {
		t.Fatal(err)
	}
	var list strings.Builder
	for _, program := range programs {
		fmt.Fprintln(&list, "build", program)
	}
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "build"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"run.sh":       string(script),
		"programs.txt": list.String(),
		"build/pass":   "#!/bin/sh\ncat; echo all agree", // It must not be able to read the rest of the list.
		"build/skip":   "#!/bin/sh\necho no GPU; exit 77",
		"build/fail":   "#!/bin/sh\necho first clue; echo wrong value >&2; exit 1",
		"build/nvrtc":  "#!/bin/sh\necho $0: error while loading shared libraries: libnvrtc.so.13; exit 127",
		"build/cudart": "#!/bin/sh\necho $0: error while loading shared libraries: libcudart.so.13; exit 127",
		"build/crash":  "#!/bin/sh\nkill -KILL $$",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return harness.Execute(t, exec.Command(filepath.Join(dir, "run.sh")))
}

func TestGPUBundleScript(t *testing.T) {
	for _, c := range []struct {
		programs []string
		exitCode int
		want     []string
	}{
		{[]string{"pass", "pass"}, 0, []string{"build pass passed all agree", "2 passed, 0 failed, 0 skipped"}},
		{[]string{"pass", "skip"}, 77, []string{"build skip skipped no GPU", "1 passed, 0 failed, 1 skipped"}},
		{[]string{"fail", "skip", "pass"}, 1, []string{"build fail FAILED wrong value", "first clue", "1 passed, 1 failed, 1 skipped"}},
		{[]string{"crash", "missing"}, 1, []string{"build crash FAILED", "build missing FAILED", "0 passed, 2 failed"}},
		{[]string{"nvrtc", "cudart"}, 1, []string{"build nvrtc skipped", "build cudart FAILED"}},
		{nil, 1, []string{"0 passed, 0 failed, 0 skipped"}},
	} {
		output, exitCode := runBundle(t, c.programs...)
		if exitCode != c.exitCode {
			t.Errorf("%v: exit status %d, want %d:\n%s", c.programs, exitCode, c.exitCode, output)
		}
		harness.ExpectText(t, strings.Join(strings.Fields(output), " "), c.want...)
	}
}
