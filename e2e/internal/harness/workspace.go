// Package harness runs the real Bazel, through tools/dev, on modules that depend on this checkout.
//
// A new output base costs about half a minute, so tests share one workspace. It is a temporary copy of
// e2e/workspace, to which every e2e/*/testdata adds its directories as Bazel packages: e2e/link/testdata/linking
// becomes //linking. Tests that use it must not be parallel. A change of pair or of flags makes Bazel analyse
// again and overwrite its outputs, so build many targets at once and look at them before the next build.
//
// If RULES_FATBIN_E2E_DIR names a directory outside the checkout, the shared workspace, its output base and its
// server are kept there, and each Go package starts by writing the workspace's files afresh. `tools/dev test`
// uses temporary ones. To iterate quickly on some tests, set it yourself, and the next run finds a warm server.
package harness

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// A Workspace is a Bazel module with its own output base.
type Workspace struct {
	Dir        string
	OutputBase string
	// BazelVersion overrides the default. Set it before the first command.
	BazelVersion string

	root string // Holds both directories.
	used bool
}

// New makes a separate workspace that lasts as long as the test. It has only the shared one's MODULE.bazel
// and .bazelrc, which the test may overwrite.
func New(t testing.TB) *Workspace {
	t.Helper()
	return separate(t, sharedModule, "MODULE.bazel", ".bazelrc")
}

// Copy makes a separate workspace from a module in the checkout, such as "examples".
func Copy(t testing.TB, module string) *Workspace {
	t.Helper()
	return separate(t, module, ".")
}

func separate(t testing.TB, module string, paths ...string) *Workspace {
	t.Helper()
	w, err := newWorkspace("")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := w.remove(); err != nil {
			t.Error(err)
		}
	})
	if err := w.copyModule(module, paths...); err != nil {
		t.Fatal(err)
	}
	return w
}

// copyModule copies files and directories of a module in the checkout, and makes its override find the
// checkout from anywhere. It leaves out what running Bazel in that module may have put there.
func (w *Workspace) copyModule(module string, paths ...string) error {
	source := os.DirFS(filepath.Join(Checkout(), module))
	override := strconv.Quote(strings.Repeat("../", strings.Count(module, "/")) + "..")
	copyFile := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || name == "MODULE.bazel.lock" {
			return err
		}
		content, err := fs.ReadFile(source, name)
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if name == "MODULE.bazel" {
			content = bytes.Replace(content, []byte(override), []byte(strconv.Quote(Checkout())), 1)
		}
		return errors.Join(os.MkdirAll(filepath.Dir(w.Path(name)), 0o755), os.WriteFile(w.Path(name), content, info.Mode()))
	}
	for _, path := range paths {
		if err := fs.WalkDir(source, path, copyFile); err != nil {
			return err
		}
	}
	return nil
}

// newWorkspace makes an empty workspace under root, or under a temporary directory if root is "".
func newWorkspace(root string) (w *Workspace, err error) {
	if root == "" {
		root, err = os.MkdirTemp("", "rules_fatbin-e2e")
	} else {
		root, err = filepath.Abs(root)
	}
	if err != nil {
		return nil, err
	}
	w = &Workspace{root: root, Dir: filepath.Join(root, "e2e-workspace"), OutputBase: filepath.Join(root, "e2e-output")}
	if err := os.MkdirAll(w.Dir, 0o755); err != nil {
		return nil, err
	}
	// The directory itself stays, since a kept server is running in it.
	entries, err := os.ReadDir(w.Dir)
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(w.Dir, entry.Name())))
	}
	return w, err
}

func (w *Workspace) remove() error {
	if w.used {
		// This stops the server too, and copes with Bazel's read-only directories.
		if out, err := w.command("clean", "--expunge").CombinedOutput(); err != nil {
			return fmt.Errorf("removing %s: %w\n%s", w.OutputBase, err, out)
		}
	}
	return os.RemoveAll(w.root)
}

// BazelCommand gives the words that start Bazel for this workspace. Other startup options would restart its server.
func (w *Workspace) BazelCommand() []string {
	return []string{
		devTool(), "bazel", "--output_base=" + w.OutputBase,
		// This ends the server of a test run that was killed before it could clean up.
		"--max_idle_secs=900",
		// A test's server stops before the JVM's optimising compiler has earned the CPU time that it takes.
		"--host_jvm_args=-XX:TieredStopAtLevel=1",
	}
}

func (w *Workspace) command(args ...string) *exec.Cmd {
	w.used = true
	words := append(w.BazelCommand(), args...)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = w.Dir
	cmd.Env = cmd.Environ()
	if w.BazelVersion != "" {
		cmd.Env = append(cmd.Env, "RULES_FATBIN_BAZEL="+w.BazelVersion)
	}
	return cmd
}

// Path gives the absolute form of a workspace-relative path.
func (w *Workspace) Path(name string) string { return filepath.Join(w.Dir, name) }

// Write creates or replaces a file, and its directories.
func (w *Workspace) Write(t testing.TB, name, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(w.Path(name)), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(w.Path(name), []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

var fileMarker = regexp.MustCompile(`(?m)^-- (.+) --\n`)

// WriteFiles writes the files of a txtar text, in which a line "-- path --" starts each file, under dir.
func (w *Workspace) WriteFiles(t testing.TB, dir, text string) {
	t.Helper()
	markers, contents := fileMarker.FindAllStringSubmatch(text, -1), fileMarker.Split(text, -1)
	if len(markers) == 0 {
		t.Fatalf("no line of the form \"-- path --\" in:\n%s", text)
	}
	for i, marker := range markers {
		w.Write(t, filepath.Join(dir, marker[1]), contents[i+1])
	}
}

// Read gives the content of a file.
func (w *Workspace) Read(t testing.TB, name string) string {
	t.Helper()
	return ReadFile(t, w.Dir, name)
}

// ReadFile gives the content of any file, whose path may come in parts.
func ReadFile(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// ExecPath gives the absolute form of a path that an action uses, such as "bazel-out/k8-fastbuild/bin/x.o".
func (w *Workspace) ExecPath(name string) string {
	return filepath.Join(w.OutputBase, "execroot", "_main", name)
}
