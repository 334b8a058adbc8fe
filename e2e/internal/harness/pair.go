package harness

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// A Pair is a compiler and the toolkit that it compiles against.
type Pair struct {
	Compiler string // "nvcc" or "clang", as the `compiler` flag spells it.
	CUDA     string // The toolkit's version.
	Clang    string // The major version. Pairs for nvcc name one too, so that it changes as seldom as possible.
}

// The pairs that the project supports.
var (
	NVCC13        = Pair{"nvcc", "13.0", "22"}
	Clang22CUDA13 = Pair{"clang", "13.0", "22"}
	NVCC12        = Pair{"nvcc", "12.9", "22"}
	Clang22CUDA12 = Pair{"clang", "12.9", "22"}
	Clang19CUDA12 = Pair{"clang", "12.9", "19"}
	NVCCNewest    = Pair{"nvcc", "13.2", "22"}
	Clang22Newest = Pair{"clang", "13.2", "22"}

	// Pairs is all of them, in the order that makes Bazel fetch @cuda least often.
	Pairs = []Pair{NVCC13, Clang22CUDA13, NVCC12, Clang22CUDA12, Clang19CUDA12, NVCCNewest, Clang22Newest}
	// Compilers is each compiler once, on the default toolkit.
	Compilers = []Pair{NVCC13, Clang22CUDA13}
)

// String gives "nvcc-13.0" or "clang-22+13.0", for the name of a subtest.
func (p Pair) String() string {
	if p.Compiler == "nvcc" {
		return "nvcc-" + p.CUDA
	}
	return "clang-" + p.Clang + "+" + p.CUDA
}

// Toolkit gives the toolkit's root, whose bin/ holds nvcc and cuobjdump.
func (p Pair) Toolkit(t testing.TB) string {
	t.Helper()
	return Installed(t, "cuda-"+p.CUDA)
}

// TargetDir gives the toolkit's directory for this CPU, which holds include/ and lib/.
func (p Pair) TargetDir(t testing.TB) string {
	t.Helper()
	target := "x86_64-linux"
	if runtime.GOARCH == "arm64" {
		target = "sbsa-linux"
	}
	return filepath.Join(p.Toolkit(t), "targets", target)
}

// ClangPath gives the path of clang++.
func (p Pair) ClangPath(t testing.TB) string {
	t.Helper()
	return Installed(t, "clang-"+p.Clang)
}

var installed sync.Map

// Installed runs `tools/dev path NAME`, which installs the thing if need be.
func Installed(t testing.TB, name string) string {
	t.Helper()
	if path, ok := installed.Load(name); ok {
		return path.(string)
	}
	cmd := exec.Command(devTool(), "path", name)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	path := strings.TrimSpace(string(out))
	installed.Store(name, path)
	return path
}

// Checkout gives the root of the rules_fatbin module under test.
func Checkout() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

func devTool() string { return filepath.Join(Checkout(), "tools", "dev") }
