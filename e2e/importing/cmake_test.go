package importing

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/cuobjdump"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// A cmakeProject is a project in the shared workspace, with its build directory and the programs that read it.
type cmakeProject struct {
	*harness.Workspace
	bazel                 harness.Bazel
	cmake, build, command string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newCMakeProject prepares for a project in a directory of the shared workspace.
func newCMakeProject(t *testing.T, dir string) *cmakeProject {
	w := harness.Shared(t)
	p := &cmakeProject{w, w.Bazel(harness.NVCC13, oneArch), harness.Installed(t, "cmake-4") + "/cmake", t.TempDir(), filepath.Join(t.TempDir(), "import")}
	module := w.Read(t, "MODULE.bazel")
	t.Cleanup(func() {
		w.Write(t, "MODULE.bazel", module)
		os.RemoveAll(w.Path(dir))
	})
	harness.Exec(t, harness.Checkout(), "go", "build", "-o", p.command, "./gazelle/import")
	return p
}

// reset makes //wave a copy of the directory "project".
func (p *cmakeProject) reset(t *testing.T) {
	must(t, os.RemoveAll(p.Path("wave")))
	must(t, os.CopyFS(p.Path("wave"), os.DirFS("project")))
}

// importInto imports the project into the repository at root, and returns the summary.
func (p *cmakeProject) importInto(t *testing.T, root string, flags ...string) string {
	t.Helper()
	return harness.Exec(t, root, "env", slices.Concat([]string{"BUILD_WORKSPACE_DIRECTORY=" + root, p.command}, flags, []string{p.build})...)
}

// describe returns a shared library's soname and the symbols that it exports.
func describe(t *testing.T, library string) (facts []string) {
	file, err := elf.Open(library)
	must(t, err)
	defer file.Close()
	facts, err = file.DynString(elf.DT_SONAME)
	must(t, err)
	symbols, err := file.DynamicSymbols()
	must(t, err)
	for _, symbol := range symbols {
		if symbol.Section != elf.SHN_UNDEF && elf.ST_BIND(symbol.Info) != elf.STB_LOCAL {
			facts = append(facts, symbol.Name)
		}
	}
	slices.Sort(facts)
	return facts
}

// TestCMakeProject is the walk through docs/migrating.md. Each step needs the one before.
func TestCMakeProject(t *testing.T) {
	p := newCMakeProject(t, "wave")
	p.reset(t)
	harness.Exec(t, p.Path("wave"), p.cmake, "-S", ".", "-B", p.build, "-DCMAKE_CUDA_ARCHITECTURES=80-real", "-DCMAKE_CUDA_COMPILER="+harness.NVCC13.Toolkit(t)+"/bin/nvcc")
	step := func(name string, run func(*testing.T)) {
		if !t.Run(name, run) {
			t.FailNow()
		}
	}
	step("what waits for a generator is manual", p.waitsForGenerator)
	step("the library equals CMake's", p.equalsCMakes)
	step("a new import keeps edits", p.keepsEdits)
	step("Gazelle only adds new sources", p.underGazelle)
	step("it builds as a module", p.buildsAsModule)
}

func (p *cmakeProject) waitsForGenerator(t *testing.T) {
	harness.ExpectText(t, p.importInto(t, p.Dir), "Imported 4 libraries, 1 program and 3 tests of wave", "Not chosen: wave_sve",
		"Write the generator //wave/_generated:generate_src_private, for nccl.h", "-mtune=native", "archs='sm_80;sm_90'")
	if cache := harness.ReadFile(t, p.build, "CMakeCache.txt") + harness.ReadFile(t, p.build, "Makefile"); strings.Contains(cache, "rules_fatbin_probe") || strings.Contains(cache, "probe.cmake") {
		t.Error("the import left its probe in the build directory")
	}
	p.bazel.Build(t, "//wave/...")
	harness.ExpectText(t, p.bazel.BuildFails(t, "//wave/src:wave"), "TODO: write this generator")
}

func (p *cmakeProject) equalsCMakes(t *testing.T) {
	harness.ExpectText(t, p.importInto(t, p.Dir, "-copy_generated"), "//wave/src:cli_reads_model: it reads wave/models/downloaded.bin")
	tests := p.bazel.Run(t, "test", "//wave/...").Output
	harness.ExpectText(t, tests, "//wave/tests:width_test", "//wave/src:cli_reads ", "2 tests pass")
	build := p.bazel.Build(t, "//wave/src:libwave.so", "//wave/src:libwave.so.1.2.3", "//wave/src:libwave.so.1", "//wave/src:wave-cli")
	harness.Exec(t, p.build, p.cmake, "--build", ".", "--target", "wave", "--parallel", "2")

	ours, theirs := build.File(t, "//wave/src:libwave.so.1"), p.build+"/src/libwave.so"
	harness.ExpectEqual(t, "CMake's soname and symbols", describe(t, theirs), []string{"libwave.so.1", "wave_launch", "wave_width"})
	harness.ExpectEqual(t, "soname and symbols", describe(t, ours), describe(t, theirs))
	got, err := cuobjdump.SASS(harness.NVCC13.Toolkit(t), ours)
	must(t, err)
	want, err := cuobjdump.SASS(harness.NVCC13.Toolkit(t), theirs)
	must(t, err)
	harness.ExpectEqual(t, "SASS", got, want)
	harness.ExpectEqual(t, "launches", build.Record(t, "//wave/src:wave-cli").Launched(), []string{"_Z10FillKernelIiEvPT_", "_Z10FillKernelIhEvPT_"})
}

func (p *cmakeProject) replace(t *testing.T, name, old, new string) {
	t.Helper()
	text := p.Read(t, name)
	harness.ExpectText(t, text, old)
	p.Write(t, name, strings.Replace(text, old, new, 1))
}

func (p *cmakeProject) keepsEdits(t *testing.T) {
	p.replace(t, "wave/kernels/BUILD.bazel", `"--use_fast_math",`, `"--use_fast_math", "-lineinfo",`)
	p.replace(t, "wave/kernels/CMakeLists.txt", "--use_fast_math", "--fmad=false")
	p.replace(t, "wave/kernels/CMakeLists.txt", `"unsigned char"`, `"unsigned char" short`)
	p.importInto(t, p.Dir, "-copy_generated")
	harness.ExpectText(t, strings.Join(strings.Fields(p.Read(t, "wave/kernels/BUILD.bazel")), " "), `copts = [ "-std=c++17", "--fmad=false", "-lineinfo", ] + select(`)
	harness.ExpectText(t, p.Read(t, "wave/_generated/BUILD.bazel"), `{"T": "short"}`)

	failing := exec.Command(p.command, p.build)
	failing.Env = append(os.Environ(), "BUILD_WORKSPACE_DIRECTORY="+t.TempDir())
	output, _ := harness.Execute(t, failing)
	harness.ExpectText(t, output, "which is outside this Bazel repository")
}

// underGazelle has the project at the root of a repository, and no build directory.
func (p *cmakeProject) underGazelle(t *testing.T) {
	p.reset(t)
	p.Write(t, "wave/MODULE.bazel", "module(name = \"wave\")\nbazel_dep(name = \"rules_fatbin\", version = \"0.2.0\")\n")
	p.importInto(t, p.Path("wave"), "-copy_generated")
	must(t, os.RemoveAll(p.build))

	tools := t.TempDir()
	harness.Exec(t, harness.Checkout(), "go", "run", "./gazelle/internal/testbinary/build", tools)
	harness.ExpectEqual(t, "Gazelle's diff and messages", harness.Exec(t, p.Path("wave"), tools+"/gazelle", "-lang=cuda", "-mode=diff"), "")
	p.Write(t, "wave/src/added.cc", "extern \"C\" int wave_added() { return WIDTH; }\n")
	harness.Exec(t, p.Path("wave"), tools+"/gazelle", "-lang=cuda")
}

// buildsAsModule uses the other compiler, and calls the new source, which needs its library's macro.
func (p *cmakeProject) buildsAsModule(t *testing.T) {
	p.Write(t, "MODULE.bazel", p.Read(t, "MODULE.bazel")+"bazel_dep(name = \"wave\")\nlocal_path_override(module_name = \"wave\", path = \"wave\")\n")
	p.WriteFiles(t, "wave_user", `
-- BUILD.bazel --
load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
cc_binary(name = "user", srcs = ["user.cc"], deps = ["@wave//src:wave", "@wave//:rng"])
-- user.cc --
#include <third_party/rng/rng.h>
#include <wave/wave.h>
extern "C" int wave_added();
int main() { return wave_width() != 2 * wave_added() + Random(); }
`)
	t.Cleanup(func() { os.RemoveAll(p.Path("wave_user")) })
	harness.Exec(t, p.Dir, p.Bazel(harness.Clang22CUDA13, oneArch).Build(t, "//wave_user:user").File(t, "//wave_user:user"))
}
