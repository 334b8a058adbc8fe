package toolkit

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// digests also checks that no program names a place or a process of its build.
func digests(t *testing.T, w *harness.Workspace, build *harness.Build, labels []string) map[string]string {
	t.Helper()
	sums := map[string]string{}
	for _, label := range labels {
		content, err := os.ReadFile(build.File(t, label))
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range []string{filepath.Dir(w.Dir), "/sandbox/", "/execroot/", "tmpxft", ".scratch"} {
			if at := bytes.Index(content, []byte(text)); at >= 0 {
				t.Errorf("%s holds %q", label, content[max(at-100, 0):min(at+100, len(content))])
			}
		}
		sums[label] = fmt.Sprintf("%x", sha256.Sum256(content))
	}
	return sums
}

// The checkouts differ in path, in the times of their files, and in whether actions run in a sandbox.
func (h *hermetic) testReproducible(t *testing.T) {
	harness.Exec(t, h.second.Dir, "touch", "-d", "2001-02-03", "hermetic/main.cu", "hermetic/scale.cu")
	modes := map[string][]string{"opt": {"//hermetic:rdc"}, "dbg": {"//hermetic:debug", "//hermetic:lto"}}
	for _, pair := range harness.Compilers {
		for _, mode := range []string{"opt", "dbg"} {
			t.Run(pair.String()+"/"+mode, func(t *testing.T) {
				labels, flags := modes[mode], []string{declaredClang, "--compilation_mode=" + mode, "--disk_cache=", "--strip=never"}
				first := h.bazel(h.first, pair, flags...).Build(t, labels...)
				second := h.bazel(h.second, pair, flags...).Build(t, append(slices.Clone(labels), "--spawn_strategy=local")...)
				harness.ExpectEqual(t, "digests", digests(t, h.second, second, labels), digests(t, h.first, first, labels))
				expectDeviceLines(t, pair, h.first, first.File(t, labels[0]))
				if mode == "dbg" {
					expectHostLines(t, h.first, first.File(t, labels[0]))
				}
			})
		}
	}
}

// expectDeviceLines reads the line table of the device code, whose paths must lead from the workspace to the source.
func expectDeviceLines(t *testing.T, pair harness.Pair, w *harness.Workspace, program string) {
	t.Helper()
	dir, bin := t.TempDir(), filepath.Join(pair.Toolkit(t), "bin")
	harness.Exec(t, dir, filepath.Join(bin, "cuobjdump"), "--extract-elf", "all", program)
	cubins, _ := filepath.Glob(filepath.Join(dir, "*.cubin"))
	for _, cubin := range cubins {
		for _, quoted := range strings.Split(harness.Exec(t, dir, filepath.Join(bin, "nvdisasm"), "--print-line-info", cubin), `"`) {
			if strings.HasSuffix(quoted, "/main.cu") {
				harness.ExpectText(t, harness.Exec(t, w.Dir, "cat", quoted), "Accumulate")
				return
			}
		}
	}
	t.Errorf("none of %v has lines of main.cu", cubins)
}

// expectHostLines does the same for the host code.
func expectHostLines(t *testing.T, w *harness.Workspace, program string) {
	t.Helper()
	for line := range strings.Lines(harness.Exec(t, w.Dir, "nm", "--line-numbers", program)) {
		if _, place, found := strings.Cut(line, " T main\t"); found {
			source, _, _ := strings.Cut(place, ":")
			harness.ExpectText(t, harness.Exec(t, w.Dir, "cat", source), "Accumulate<<<")
			return
		}
	}
	t.Error("main has no line")
}
