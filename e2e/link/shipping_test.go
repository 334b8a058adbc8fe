package link

import (
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func filesIn(t *testing.T, directory string) []string {
	t.Helper()
	return slices.Sorted(strings.FieldsSeq(harness.Exec(t, directory, "find", "-L", ".", "-type", "f", "-printf", "%P\n")))
}

func TestPackages(t *testing.T) {
	pair := harness.NVCC13
	bazel := linkingBazel(t, pair)
	bazel.Build(t, "//shipping:hopper", "//shipping:wheel")
	bin := bazel.Workspace.ExecPath("bazel-out/k8-fastbuild/bin/shipping")
	harness.ExpectEqual(t, "the wheel's files", filesIn(t, filepath.Join(bin, "wheel")), []string{"libsolver.so.2"})

	copied := filepath.Join(t.TempDir(), "hopper")
	if err := os.CopyFS(copied, os.DirFS(filepath.Join(bin, "hopper"))); err != nil {
		t.Fatal(err)
	}
	harness.ExpectEqual(t, "files", filesIn(t, copied), []string{
		"cli", "cli.runfiles/_main/shipping/table.txt", "cli.runfiles/_repo_mapping", "libcudart.so.13", "libplugin.so", "libsolver.so.2",
	})
	for _, name := range []string{"cli", "libplugin.so", "libsolver.so.2"} {
		path := filepath.Join(copied, name)
		harness.ExpectEqual(t, name+"'s run paths", append(dynamicStrings(t, path, elf.DT_RPATH), dynamicStrings(t, path, elf.DT_RUNPATH)...), []string{"$ORIGIN"})
		harness.ExpectText(t, harness.Exec(t, "/", "ldd", path), "libcudart.so.13 => "+copied)
	}
	shape{"the copy", []string{"Whole", "Top"}, 1}.expect(t, pair.Record(t, filepath.Join(copied, "cli")), "sm_90a")

	harness.ExpectText(t, bazel.BuildFails(t, "//shipping:of_an_archive"), "//shipping:fill, whose file", "cuda_device_link with linkshared")
}

// expectOutOfTheWay wants all device code before or after all that must lie within 2 GB, and read-only.
func expectOutOfTheWay(t *testing.T, pair harness.Pair, path, kernel string) {
	t.Helper()
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	var near []uint64
	for _, name := range []string{".text", ".rodata", ".eh_frame", ".data", ".bss"} {
		near = append(near, file.Section(name).Addr)
	}
	var found []string
	for _, section := range file.Sections {
		if section.Name != ".nv_fatbin" && section.Name != "__nv_relfatbin" {
			continue
		}
		found = append(found, section.Name)
		if section.Addr > slices.Min(near) && section.Addr < slices.Max(near) {
			t.Errorf("%s has %s between its code and its data", path, section.Name)
		}
		if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Flags&elf.PF_W != 0 && section.Addr-p.Vaddr < p.Memsz }) {
			t.Errorf("%s has %s in a writable segment", path, section.Name)
		}
	}
	harness.ExpectEqual(t, "sections of "+path, slices.Sorted(slices.Values(found)), []string{".nv_fatbin", "__nv_relfatbin"})
	harness.ExpectText(t, harness.Exec(t, "", filepath.Join(pair.Toolkit(t), "bin/cuobjdump"), "-sass", path), "Function : "+kernel)
}

func TestDeviceCodeIsOutOfTheWay(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			bazel := linkingBazel(t, pair)
			labels := []string{"//shipping:app", "//shipping:bfd", "//shipping:bfd_shared"}
			build := bazel.Build(t, labels...)
			for _, label := range labels {
				expectOutOfTheWay(t, pair, build.File(t, label), "_Z4FillIiEvPT_")
			}
			shape{"//shipping:bfd", []string{"Whole", "Top"}, 2}.expect(t, build.Record(t, "//shipping:bfd"), "sm_80")
		})
	}
}

func TestInspectTests(t *testing.T) {
	bazel := linkingBazel(t, harness.NVCC13)
	// The baseline starts empty.
	bazel.Run(t, "run", "//shipping:same", "--", "--save", "shipping/baseline.json")
	output := bazel.Try(t, "test", "--test_output=all", "--build_tests_only", "//shipping:all").Output
	harness.ExpectText(t, strings.Join(strings.Fields(strings.ReplaceAll(output, "(cached)", "")), " "),
		":passes PASSED", ":of_a_package PASSED", ":same PASSED", ":fails FAILED", ":grew FAILED",
		"FAILED: runs_natively_on has 9.0, and the file has no code for it", "FAILED: max_device_code is 100, and the file has",
		"bytes in total. To accept this build: bazel run //shipping:grew -- --save shipping/baseline.json",
		"consumers/whole.cu of //consumers:kernel", "the device link of //shipping:app",
		"2 Fill<int>(int*) in shipping/fill.cu of //shipping:app in shipping/fill.cu of //shipping:fill_again")
}
