package link

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// producers are the rows of the table, with what a program over each must launch. The first is a cc_library.
var producers = []shape{
	{"cc", nil, 0},
	{"whole", []string{"Whole"}, 0},
	{"rdc", []string{"Whole", "Top"}, 1},
	{"sealed", []string{"Whole", "Top"}, 1},
	{"shared", []string{"Whole", "Top"}, 1},
	{"imported", []string{"Top"}, 1},
}

func dynamicStrings(t *testing.T, path string, tag elf.DynTag) []string {
	t.Helper()
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	values, err := file.DynString(tag)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func TestEveryConsumerLinks(t *testing.T) {
	pair := harness.NVCC13
	// Only the rules_cc of Bazel 9 has a file to load this rule from, and only earlier Bazels have it built in.
	var archives strings.Builder
	if strings.HasPrefix(os.Getenv("RULES_FATBIN_BAZEL"), "9") {
		archives.WriteString("load('@rules_cc//cc:cc_static_library.bzl', 'cc_static_library')\n")
	}
	for _, producer := range producers {
		fmt.Fprintf(&archives, "cc_static_library(name = '%s', deps = ['//consumers:%[1]s'])\n", producer.label)
	}
	harness.Shared(t).Write(t, "consumers/static/BUILD.bazel", archives.String())
	build := linkingBazel(t, pair).Build(t, "--experimental_cc_static_library", "//consumers/...")
	for _, producer := range producers {
		file := func(consumer string) string { return build.File(t, "//consumers:"+producer.label+"."+consumer) }
		expect := func(t *testing.T, program string) {
			recording := pair.Record(t, program)
			harness.ExpectText(t, recording.Output, "plain")
			if producer.launches == nil {
				harness.ExpectEqual(t, "modules", len(recording.Modules), 0)
				return
			}
			producer.expect(t, recording, "sm_80")
		}
		// Bazel's libraries take no code from a shared library or a prebuilt archive, so their users add those.
		beside := map[string][]string{
			"shared":   {build.File(t, "//consumers:shared"), "-Wl,-rpath," + filepath.Dir(build.File(t, "//consumers:shared"))},
			"imported": {build.File(t, "//consumers:vendor")},
		}[producer.label]

		for _, consumer := range []string{"cc_binary", "cc_test", "cuda_binary", "cc_binary_dynamic", "cuda_binary_dynamic", "go_binary"} {
			t.Run(producer.label+"/"+consumer, func(t *testing.T) { expect(t, file(consumer)) })
		}
		t.Run(producer.label+"/cc_shared_library", func(t *testing.T) {
			library := file("cc_shared_library")
			if producer.label == "shared" {
				harness.ExpectText(t, strings.Join(dynamicStrings(t, library, elf.DT_NEEDED), " "), "libshared.so")
				return
			}
			harness.ExpectText(t, harness.Exec(t, "", "nm", "-D", "--defined-only", library), " Run\n", " Idle\n")
		})
		for _, linker := range []string{"bfd", "gold", "lld"} {
			t.Run(producer.label+"/cc_static_library/"+linker, func(t *testing.T) {
				dir := t.TempDir()
				pair.Link(t, dir, slices.Concat([]string{
					"-fuse-ld=" + linker, "-B" + filepath.Dir(pair.ClangPath(t)), "-o", "program", "-xc", harness.Shared(t).Path("consumers/main.c"), "-xnone",
					"-Wl,-u,Idle,--start-group", build.File(t, "//consumers/static:"+producer.label),
				}, beside, []string{"-Wl,--end-group"})...)
				expect(t, filepath.Join(dir, "program"))
				if producer.label == "rdc" && linker != "bfd" {
					expectOutOfTheWay(t, pair, filepath.Join(dir, "program"), "_Z3Topv")
				}
			})
		}
	}

	t.Run("a versioned name", func(t *testing.T) {
		library := build.File(t, "//consumers:versioned")
		harness.ExpectEqual(t, "file", filepath.Base(library), "libsolver.so.2")
		harness.ExpectEqual(t, "soname", dynamicStrings(t, library, elf.DT_SONAME), []string{"libsolver.so.2"})
		// The loader finds the library, and not the driver's stub.
		loaded := harness.Exec(t, "", "ldd", build.File(t, "//consumers:over_versioned"))
		harness.ExpectText(t, loaded, "libsolver.so.2 => /", "libcuda.so.1 => ")
		harness.ExpectEqual(t, "it loads the stub", strings.Contains(loaded, "stubs"), false)
		shape{"a soname in linkopts", []string{"Whole", "Top"}, 1}.expect(t, build.Record(t, "//consumers:over_by_linkopts"), "sm_80")
	})
	for program, links := range map[string][]string{"in_libraries": {":rdc", ":other"}, "in_program": {":rdc", ":libthird.so"}} {
		t.Run("two copies "+program, func(t *testing.T) {
			output, status := harness.Execute(t, exec.Command(build.File(t, "//consumers:twice_"+program)))
			harness.ExpectEqual(t, "exit status", status, 127)
			harness.ExpectText(t, output, append(links, "//consumers:base is in two device links of this process")...)
		})
	}
}
