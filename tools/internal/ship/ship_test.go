package ship

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// tree stands for Bazel's outputs. It builds with the real compiler and linker.
type tree struct {
	*testing.T
	dir string
}

func (b tree) cc(output, source string, flags ...string) string {
	b.Helper()
	output = filepath.Join(b.dir, output)
	if err := os.MkdirAll(filepath.Dir(output), 0o777); err != nil {
		b.Fatal(err)
	}
	command := exec.Command("cc", append([]string{"-fPIC", "-xc", "-", "-xnone", "-o", output, "-Wl,--no-as-needed"}, flags...)...)
	command.Stdin = strings.NewReader(source)
	if out, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return output
}

func (b tree) library(output, source string, flags ...string) string {
	b.Helper()
	return b.cc(output, source, append(flags, "-shared", "-Wl,-soname,"+filepath.Base(output))...)
}

func (b tree) target(program string, runfiles ...string) Target {
	target := Target{Label: "//:" + filepath.Base(program), Path: program, Runfiles: map[string]string{}}
	for _, runfile := range append(runfiles, program) {
		target.Runfiles["_main"+strings.TrimPrefix(runfile, b.dir)] = runfile
	}
	return target
}

func (b tree) ship(p Package) (directory string, files []string) {
	b.Helper()
	directory = b.TempDir()
	if err := p.Write(directory); err != nil {
		b.Fatal(err)
	}
	err := fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return directory, files
}

func expectEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAPackageRunsWithoutTheBuild(t *testing.T) {
	b := tree{t, t.TempDir()}
	// The vendor's library has no run path, and opens a plug-in. bfd stores the name "kit" within the program's run path.
	loaded := b.library("_solib_k8/cuda_toolkit/libjit.so.1", "")
	vendor := b.library("_solib_k8/cuda_toolkit/libfft.so.1", "#include <dlfcn.h>\nint kit(void) { return !dlopen(\"libjit.so.1\", RTLD_NOW); }", "-ldl")
	stub := b.cc("vendored/stub.so", "", "-shared", "-Wl,-soname,libcuda.so.1")
	bazels := "-Wl,-rpath,/opt/build:$ORIGIN/../nvidia/lib:$ORIGIN/../_solib_k8/cuda_toolkit"
	plugin := b.library("app/plugin.so", "", vendor, bazels)
	program := b.cc("app/cli", `#include <dlfcn.h>
int kit(void);
int main(void) { return kit() || !dlopen("plugin.so", RTLD_NOW) || !dlopen("cli.runfiles/_main/app/plugin.so", RTLD_NOW); }`, vendor, "-ldl", bazels)
	table := filepath.Join(b.dir, "app/table.txt")
	if err := os.WriteFile(table, []byte("1 2 3"), 0o666); err != nil {
		t.Fatal(err)
	}
	target := b.target(program, loaded, vendor, stub, plugin, table)
	target.RepoMapping = table
	data := []string{"cli.runfiles/_main/app/plugin.so", "cli.runfiles/_main/app/table.txt", "cli.runfiles/_repo_mapping"}

	_, files := b.ship(Package{Targets: []Target{target}})
	expectEqual(t, files, append(append([]string{"cli"}, data...), "plugin.so"))
	_, files = b.ship(Package{Targets: []Target{target}, WithNVIDIA: true, Provided: []string{"libfft.*", "plugin.so"}})
	expectEqual(t, files, []string{"cli", data[1], data[2], "libjit.so.1"})
	directory, files := b.ship(Package{Targets: []Target{target}, WithNVIDIA: true})
	expectEqual(t, files, append(append([]string{"cli"}, data...), "libfft.so.1", "libjit.so.1", "plugin.so"))
	expectEqual(t, haveSameBytes(vendor, filepath.Join(directory, "libfft.so.1")), true)
	for name, top := range map[string]string{"cli": "$ORIGIN", data[0]: "$ORIGIN/../../.."} {
		copied, err := readLinkage(filepath.Join(directory, name))
		if err != nil {
			t.Fatal(err)
		}
		expectEqual(t, copied.runPaths, []string{top, "$ORIGIN/../nvidia/lib"})
		content, err := os.ReadFile(filepath.Join(directory, name))
		if err != nil || strings.Contains(string(content), solibPrefix) {
			t.Errorf("%s still names Bazel's directory, or %v", name, err)
		}
	}

	if err := os.RemoveAll(b.dir); err != nil {
		t.Fatal(err)
	}
	run := exec.Command("./cli")
	run.Dir = directory
	if out, err := run.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestRefusals(t *testing.T) {
	b := tree{t, t.TempDir()}
	zlib, other := b.library("_solib_k8/a/libz.so.1", ""), b.library("_solib_k8/b/libz.so.1", "int other;")
	const empty = "int main(void) { return 0; }"
	program := b.cc("cli", empty, zlib, "-Wl,-rpath,$ORIGIN/_solib_k8/a")
	for want, p := range map[string]Package{
		`add "libz.so.1" to provided_libraries`:           {Targets: []Target{b.target(program)}},
		"two different files would be called libz.so.1":   {Targets: []Target{b.target(program, zlib, other)}},
		"//:short needs libz.so.1, and has no run path":   {Targets: []Target{b.target(b.cc("short", empty, zlib, "-Wl,-rpath,/a"), zlib)}},
		"k.o is neither a program nor a shared library":   {Targets: []Target{b.target(b.cc("k.o", "", "-c"))}},
		"the driver's libcuda.so.1 or a stub of it":       {Targets: []Target{b.target(b.library("libcuda.so.1", ""))}},
		`provided_libraries has "lib[", which is not a n`: {Provided: []string{"lib["}},
	} {
		if err := p.Write(t.TempDir()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
