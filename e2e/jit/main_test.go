// Package jit tests device code that other tools wrote, and code that a program finishes when it runs.
package jit

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/cuobjdump"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// pairs has each compiler over a toolkit with NVRTC and nvJitLink.
var pairs = []harness.Pair{{Compiler: "nvcc", CUDA: "13.0-jit", Clang: "22"}, {Compiler: "clang", CUDA: "13.0-jit", Clang: "22"}}

// withExamples returns the shared workspace with copies of some of the examples' packages.
func withExamples(t *testing.T, packages ...string) *harness.Workspace {
	t.Helper()
	w := harness.Shared(t)
	for _, name := range append(packages, "common") {
		if _, err := os.Stat(w.Path(name)); err == nil {
			continue
		}
		if err := os.CopyFS(w.Path(name), os.DirFS(filepath.Join(harness.Checkout(), "examples", name))); err != nil {
			t.Fatal(err)
		}
	}
	return w
}

func sass(t *testing.T, file string) cuobjdump.Listing {
	t.Helper()
	listing, err := cuobjdump.SASS(pairs[0].Toolkit(t), file)
	if err != nil || len(listing) == 0 {
		t.Fatalf("%s has no machine code: %v", file, err)
	}
	return listing
}
