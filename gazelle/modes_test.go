package gazelle_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPrintAndDiffShowWhatAFixWrites(t *testing.T) {
	for name, env := range map[string][]string{"alone": nil, "after gazelle_cc": {"FAKE_CC=1"}, "before gazelle_cc": {"FAKE_CC=last"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := goldenWorkspace(t, goldenSources(t))
			w.env = env
			w.replace("generated/guarded/by_hand/BUILD.bazel", "\ncc_library(", "\n# keep\ncc_library(") // from gazelle_cc
			before := w.buildFiles()
			printed, err := w.command(gazelleBinary, "-mode=print").Output()
			w.check(err)
			if _, ok := w.try("-mode=diff"); ok || !maps.Equal(before, w.buildFiles()) {
				t.Fatalf("-mode=diff succeeded (%t), or a file was written", ok)
			}
			w.generate()
			// Files are printed as directories are left, and without names in some versions of Gazelle.
			rest := string(printed)
			for _, content := range slices.SortedFunc(maps.Values(w.buildFiles()), func(a, b string) int { return len(b) - len(a) }) {
				wantText(t, rest, content)
				rest = strings.Replace(rest, content, "", 1)
			}
			if strings.Contains(rest, "(") {
				t.Errorf("printed but not written:\n%s", rest)
			}
			if output, ok := w.try("-mode=diff"); !ok {
				t.Errorf("a diff remains:\n%s", output)
			}
			const file = "generated/apart/probe/BUILD.bazel"
			w.replace(file, "    rdc = True,  # generated\n", "")
			if output, ok := w.try("-mode=diff"); ok || !strings.Contains(output, "+    rdc = True,") {
				t.Errorf("-mode=diff passed (%t) a stale file:\n%s", ok, output)
			}
		})
	}
}

func TestOrderOfLanguagesDoesNotMatter(t *testing.T) {
	var results []map[string][]string
	for _, order := range []string{"FAKE_CC=1", "FAKE_CC=last"} {
		w := newWorkspace(t, files{
			"BUILD": "# gazelle:cuda_defines ON", "k/k.h": "void run();", "k/k.cu": "#include \"k.h\"\nint size();\nvoid run() { size(); }",
			"src/size.cpp": "int size() { return 1; }", "mid/mid.cpp": "#include \"k/k.h\"\nvoid mid() { run(); }", "app/tool.cpp": "#include \"k/k.h\"\nint main() { run(); }",
		})
		w.env = []string{order}
		w.generate()
		w.expect("//app:tool deps //k //k:k_lib", "//mid deps //k //k:k_lib", "//k:k_lib deps :k //src", "//app:tool defines ON")
		results = append(results, w.describe())
		w.check(os.Remove(w.path("k/k.cu")))
		w.generate()
		w.expect("//app:tool deps //k", "//k:k_lib")
	}
	if diff := cmp.Diff(results[0], results[1]); diff != "" {
		t.Errorf("(-after +before gazelle_cc):\n%s", diff)
	}
}
