package e2e

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// TestGazelle runs the language on the tree of its golden test, and then builds and runs what it wrote.
func TestGazelle(t *testing.T) {
	workspace := harness.Shared(t)
	bazel := workspace.Bazel(harness.NVCC13, harness.Flag("archs", "sm_80"))
	want := copyGoldenTree(t, workspace)

	tools := t.TempDir()
	harness.Exec(t, harness.Checkout(), "go", "run", "./gazelle/internal/testbinary/build", tools)
	// Gazelle reads the whole repository, so it is kept from the packages of other tests.
	arguments := []string{"-lang=cuda"}
	entries, err := os.ReadDir(workspace.Dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != "generated" {
			arguments = append(arguments, "-exclude="+entry.Name())
		}
	}
	harness.Exec(t, workspace.Dir, filepath.Join(tools, "gazelle"), append(arguments, "generated")...)
	for name, content := range want {
		harness.ExpectEqual(t, name, workspace.Read(t, name), content)
	}

	build := bazel.Build(t, "//generated/...")
	// A program opens its data by a path from the root of its runfiles.
	load := build.File(t, "//generated/module:load")
	harness.Exec(t, load+".runfiles/_main", load)
	build.Record(t, "//generated/missing:headless")
	// The module's operator registers itself when the shared object is loaded.
	harness.Exec(t, workspace.Dir, build.File(t, "//generated/extension/import"), build.File(t, "//generated/extension:_C.so"))
	for program, kernels := range map[string][]string{
		"apart/tests:probe_test": {"_Z7measurePf"},
		"cycle:run":              {"_Z5splitf", "_Z5splitf"},
		"diamond:both":           {"_Z4leftv", "_Z5rightv"},
		"guarded:tiles":          {"_Z5tilesPi"},
		"instances:main":         {"_Z4tileILi1EEvv"},
		"mixed:in_cpp":           {"_Z4fillPi"},
		"mixed:main":             {"_Z5scalePff"},
		"pair:ripple":            {"_Z4waveILi2EEvPf"},
		"subtree:demo":           {"_Z3sumIfEvPT_"},
		"symlink:blur":           {"_Z4blurv"},
		"textual:test_train":     {"_Z4stepPf"},
		"textual:train":          {"_Z4stepPf"},
	} {
		recording := build.Record(t, "//generated/"+program)
		harness.ExpectEqual(t, program+" launched", recording.Launched(), kernels)
		if err := recording.Check("sm_80"); err != nil {
			t.Errorf("%s: %v", program, err)
		}
	}

	// The inferred rdc, the manual tag and the device link are what make that build pass.
	for file, line := range map[string]string{"apart/probe": "rdc = True,", "pair": "rdc = True,", "missing": `"manual",`, "diamond": `":both_device_link",`} {
		file = "generated/" + file + "/BUILD.bazel"
		workspace.Write(t, file, strings.ReplaceAll(want[file], line, ""))
	}
	harness.ExpectText(t, bazel.BuildFails(t, "--keep_going", "//generated/apart/probe", "//generated/pair:ripple", "//generated/missing:all", "//generated/diamond:both"),
		"Unresolved extern function", "wave<2>", "d3d11.h", "is in two device links")
}

// TestNewerGazelle runs the language's own tests in a later Gazelle, whose core was rewritten.
func TestNewerGazelle(t *testing.T) {
	tools := t.TempDir()
	harness.Exec(t, harness.Checkout(), "go", "run", "./gazelle/internal/testbinary/build", tools, "v0.55.0")
	harness.Exec(t, harness.Checkout(), "env", "GAZELLE_BINARY="+filepath.Join(tools, "gazelle"), "go", "test", "-count=1", "./gazelle")
}

// copyGoldenTree puts the sources in the workspace, and returns the BUILD files that Gazelle should write.
func copyGoldenTree(t *testing.T, workspace *harness.Workspace) map[string]string {
	t.Cleanup(func() { os.RemoveAll(workspace.Path("generated")) })
	tree, want := os.DirFS(filepath.Join(harness.Checkout(), "gazelle/testdata/tree")), map[string]string{}
	err := fs.WalkDir(tree, "generated", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		switch stem := strings.TrimSuffix(name, path.Ext(name)); path.Ext(name) {
		case ".out":
			want[stem+".bazel"] = string(content)
		case ".in":
			workspace.Write(t, stem+".bazel", string(content))
		case ".link":
			return os.Symlink(strings.TrimSpace(string(content)), workspace.Path(stem))
		default:
			workspace.Write(t, name, string(content))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return want
}
