package tools

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

const reportedFiles = `
-- BUILD.bazel --
load("@rules_fatbin//cuda:defs.bzl", "cuda_binary")
cuda_binary(name = "app", srcs = ["sub/main.cu"], rdc = True)
-- sub/main.cu --
__global__ void k(const char** p) { *p = "NOW"; }
int main() { k<<<1, 1>>>(nullptr); }
`

// The report takes sources and archs from the paths of the rules' outputs, and the chain from Bazel's sets of inputs.
func TestReportOfARealBuild(t *testing.T) {
	dir := t.TempDir()
	program, log := filepath.Join(dir, "report"), filepath.Join(dir, "build.log")
	harness.Exec(t, harness.Checkout(), "go", "build", "-buildvcs=false", "-o", program, "./tools/report")
	w := harness.Shared(t)
	// No cache has seen this source.
	w.WriteFiles(t, "reported", strings.Replace(reportedFiles, "NOW", time.Now().String(), 1))
	bazel := w.Bazel(harness.NVCC13, harness.TwoArchs, "--execution_log_compact_file="+log)
	build := bazel.Build(t, "//reported:app")

	screen := harness.Exec(t, w.Dir, program, log)
	for _, line := range []string{
		`(?s)longest chain: .* Cuda\w+ +reported/sub/main.cu \(\w+\)\n.*slowest targets`,
		`%  //reported:app.cuda\n`, `The slowest sources, of 1\n.*%  reported/sub/main.cu\n`,
		`Archs: .*host \d`, `Archs: .*compute_80 \d`, `sm_90 [\d.]+ KiB`, `\(linked device code\) of //reported:app.cuda`,
	} {
		if !regexp.MustCompile(line).MatchString(screen) {
			t.Errorf("nothing matches %s in:\n%s", line, screen)
		}
	}

	t.Run("program", func(t *testing.T) {
		screen := harness.Exec(t, w.Dir, program, log, build.File(t, "//reported:app"))
		_, sizes, _ := strings.Cut(screen, "Bytes of device code in")
		harness.ExpectText(t, sizes, "%  reported/sub/main.cu of //reported:app\n", "(linked device code) of //reported:app\n", "compute_90")
	})
	t.Run("cut", func(t *testing.T) {
		whole := harness.ReadFile(t, log)
		for _, length := range []int{0, 10, len(whole) / 2, len(whole) - 1} {
			if err := os.WriteFile(log+".cut", []byte(whole[:length]), 0o644); err != nil {
				t.Fatal(err)
			}
			output, exitCode := harness.Execute(t, exec.Command(program, log+".cut"))
			harness.ExpectEqual(t, "the exit code", exitCode, 1)
			harness.ExpectText(t, output, "build.log.cut: cut short or damaged")
		}
	})
	t.Run("cached", func(t *testing.T) {
		if err := os.Remove(build.File(t, "//reported:app")); err != nil {
			t.Fatal(err)
		}
		bazel.Build(t, "//reported:app")
		harness.ExpectText(t, harness.Exec(t, w.Dir, program, log), "Cached: CppLink 1 of 1")
	})
}
