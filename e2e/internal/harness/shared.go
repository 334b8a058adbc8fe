package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

const sharedModule = "e2e/workspace"

func keptDir() string { return os.Getenv("RULES_FATBIN_E2E_DIR") }

var (
	shared     *Workspace
	makeShared = sync.OnceValue(func() (err error) {
		if shared, err = newWorkspace(keptDir()); err != nil {
			return err
		}
		if err := shared.copyModule(sharedModule, "."); err != nil {
			return err
		}
		return errors.Join(shared.addFixtures(), shared.usePrebuiltBuilder())
	})
)

// addFixtures fails if two Go packages have a fixture at the same path, since CopyFS overwrites nothing.
func (w *Workspace) addFixtures() error {
	dirs, err := fs.Glob(os.DirFS(Checkout()), "e2e/*/testdata")
	for _, dir := range dirs {
		err = errors.Join(err, os.CopyFS(w.Dir, os.DirFS(filepath.Join(Checkout(), dir))))
	}
	return err
}

// usePrebuiltBuilder spares every change of flags the analysis of Go's SDK, and every new configuration or
// worker the compilation of its standard library. Separate workspaces build the builder from source.
func (w *Workspace) usePrebuiltBuilder() error {
	build := exec.Command("go", "build", "-buildvcs=false", "-trimpath", "-o", w.Path("builder/builder"), "./tools/builder")
	build.Dir, build.Env = Checkout(), append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", build, err, out)
	}
	rc, err := os.ReadFile(w.Path(".bazelrc"))
	if err != nil {
		return err
	}
	return os.WriteFile(w.Path(".bazelrc"), append(rc, "build --extra_toolchains=//builder:toolchain\n"...), 0o644)
}

// Main runs the tests and then removes the shared workspace, unless it is kept. TestMain passes its result to os.Exit.
func Main(m *testing.M) int {
	code := m.Run()
	if shared != nil && keptDir() == "" {
		if err := shared.remove(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
	}
	return code
}

// Shared gives the workspace that all tests share.
func Shared(t testing.TB) *Workspace {
	t.Helper()
	if err := makeShared(); err != nil {
		t.Fatal(err)
	}
	return shared
}
