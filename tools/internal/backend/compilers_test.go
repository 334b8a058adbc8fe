package backend_test

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend/clang"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend/nvcc"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// A compiler is a real one. `tools/dev test` names all that the project supports. Otherwise the one in use is tried.
type compiler struct {
	kind          options.Compiler
	path, version string
}

func (c compiler) String() string { return string(c.kind) + "-" + c.version }

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

func compilers(t *testing.T, kind options.Compiler) (found []compiler) {
	t.Helper()
	list, within, version := cmp.Or(os.Getenv("TEST_TOOLKITS"), os.Getenv("CUDA_PATH")), "bin/nvcc", `release (\d+\.\d+)`
	if kind == options.Clang {
		list, within, version = cmp.Or(os.Getenv("TEST_CLANGS"), os.Getenv("CUDA_CLANG_PATH")), "", `clang version (\d+)`
	}
	for _, path := range filepath.SplitList(list) {
		path = filepath.Join(path, within)
		found = append(found, compiler{kind, path, regexp.MustCompile(version).FindStringSubmatch(run(t, path, "--version"))[1]})
	}
	if found == nil {
		t.Skipf("neither CUDA_PATH nor CUDA_CLANG_PATH leads to %s", kind)
	}
	return found
}

// open returns the back end, and a request for the options and front ends.
func (c compiler) open(t *testing.T, lists map[options.Origin][]string, frontEnds ...string) (backend.Backend, backend.Request, error) {
	t.Helper()
	a, err := action.Begin(t.Context(), filepath.Join(t.TempDir(), "plan"), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	// clang is its own host compiler here, so that no directory of the machine's gcc enters the plan.
	var opened backend.Backend = nvcc.New(backend.Config{Action: a, Tools: map[string]string{"nvcc": c.path, "cc": "/usr/bin/gcc"}})
	if c.kind == options.Clang {
		opened, err = clang.New(backend.Config{Action: a, Tools: map[string]string{"clang": c.path, "cc": c.path}, ToolkitVersion: "12.9"})
	}
	if err != nil {
		t.Fatal(err)
	}
	request := backend.Request{PIC: true}
	for _, spec := range frontEnds {
		front, err := arch.ParseFrontEnd(spec)
		if err != nil {
			t.Fatal(err)
		}
		request.FrontEnds = append(request.FrontEnds, front)
	}
	parser := options.Parser{Compiler: c.kind}
	request.Options, err = parser.Parse(lists)
	return opened, request, err
}
