package gazelle_test

import (
	"flag"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the BUILD.out files and messages.out in testdata")

// goldenTree has a directory for each kind of project. BUILD.in is a BUILD file from before the run, and NAME.link
// holds the target of a symbolic link. The end-to-end tests build and run the same tree.
const goldenTree = "testdata/tree"

func goldenSources(t *testing.T) files {
	return readTree(t, goldenTree, func(name string) bool { return path.Ext(name) != ".out" })
}

func goldenWorkspace(t *testing.T, sources files) workspace {
	w := newWorkspace(t, sources)
	for name, content := range sources {
		if link, ok := strings.CutSuffix(name, ".link"); ok {
			w.check(os.Symlink(strings.TrimSpace(content), w.path(link)))
		} else if path.Base(name) == "BUILD.in" {
			w.check(os.Rename(w.path(name), w.path(strings.TrimSuffix(name, ".in")+".bazel")))
		}
	}
	return w
}

func generateGolden(w workspace) files {
	got := files{"messages.out": w.generate()}
	for name, content := range w.buildFiles() {
		got[strings.TrimSuffix(name, ".bazel")+".out"] = content
	}
	return got
}

func wantGolden(t *testing.T) files {
	return readTree(t, goldenTree, func(name string) bool { return path.Ext(name) == ".out" })
}

func TestGolden(t *testing.T) {
	got := generateGolden(goldenWorkspace(t, goldenSources(t)))
	if *update {
		golden := workspace{TB: t, dir: goldenTree}
		for name := range wantGolden(t) {
			golden.remove(name)
		}
		golden.write(got)
	}
	if diff := cmp.Diff(wantGolden(t), got); diff != "" {
		t.Errorf("(-want +got):\n%s\nIf that is meant, run: go test ./gazelle -run TestGolden$ -update", diff)
	}
}

func TestUntidySourcesGiveTheSameRules(t *testing.T) {
	replace := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	for name, untidy := range map[string]func(string) string{
		"CRLF":             replace("\n", "\r\n"),
		"BOM":              func(s string) string { return "\xef\xbb\xbf" + s },
		"Latin-1":          replace(";\n", "; // caf\xe9 \xab\xbb\n"),
		"continuations":    replace("#include ", "#inc\\\nlude \\\n", "main", "ma\\\r\nin", "__global__", "__glo\\ \nbal__"),
		"spaced":           replace("#include ", " \t# /* why */ include", "#if", "#  if"),
		"digit separators": replace("== 64", "== 6'4", "int main", "int big = 1'000; int main"),
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sources := goldenSources(t)
			for file, content := range sources {
				if !slices.Contains([]string{".in", ".link", ".json"}, path.Ext(file)) {
					sources[file] = untidy(content)
				}
			}
			if diff := cmp.Diff(wantGolden(t), generateGolden(goldenWorkspace(t, sources))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestUpdatingOneDirectoryAgreesWithUpdatingAll(t *testing.T) {
	w := goldenWorkspace(t, goldenSources(t))
	w.generate("generated/apart/src")
	if diff := cmp.Diff(wantGolden(t)["generated/apart/src/BUILD.out"], w.read("generated/apart/src/BUILD.bazel")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	w.expect("//generated/apart/probe")
}
