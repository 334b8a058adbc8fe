package gazelle_test

import (
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bazelbuild/buildtools/build"
	"github.com/google/go-cmp/cmp"
)

const (
	public = `visibility = ["//visibility:public"]`
)

// statements returns a BUILD file as Gazelle would format it, without its loads, which Gazelle tidies.
func statements(t testing.TB, text string) string {
	file, err := build.ParseBuild("BUILD", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	file.Stmt = slices.DeleteFunc(file.Stmt, func(e build.Expr) bool { _, isLoad := e.(*build.LoadStmt); return isLoad })
	return string(build.Format(file))
}

func (w workspace) statements() files {
	all := w.buildFiles()
	for name, text := range all {
		all[name] = statements(w, text)
	}
	return all
}

func TestWorkingPackagesAreLeftAlone(t *testing.T) {
	backends := files{
		"d/api.h": "int run();", "d/fast.cu": "#include \"api.h\"\nint run() { return 0; }", "d/slow.cu": "#include \"api.h\"\nint run() { return 1; }",
		"d/m.cu": "#include \"api.h\"\nint main() { return run(); }",
	}
	const twoLibraries = `cuda_library(name = "fast", srcs = ["fast.cu"], hdrs = ["api.h"])
cuda_library(name = "slow", srcs = ["slow.cu"], hdrs = ["api.h"])
`
	with := func(sources files, more files) files {
		all := maps.Clone(sources)
		maps.Copy(all, more)
		return all
	}
	for name, contents := range map[string]files{
		"one source in two libraries": {
			"d/BUILD": `cuda_library(name = "f32", srcs = ["x.cu"], hdrs = ["x.h"], local_defines = ["REAL=float"])
cuda_library(name = "f64", srcs = ["x.cu"], hdrs = ["x.h"], local_defines = ["REAL=double"])
cuda_binary(name = "m", srcs = ["m.cu"], deps = [":f64"])`,
			"d/x.h": "int width();", "d/x.cu": "#include \"x.h\"\nint width() { return sizeof(REAL); }", "d/m.cu": "#include \"x.h\"\nint main() { return width(); }",
		},
		"a chosen back end":                       with(backends, files{"d/BUILD": twoLibraries + `cuda_binary(name = "m", srcs = ["m.cu"], deps = [":slow"])`}),
		"the same in a rule that looks generated": with(backends, files{"d/BUILD": twoLibraries + `cuda_binary(name = "m", srcs = ["m.cu"], deps = [":slow"], ` + public + ")"}),
		"a back end behind an alias and a select": with(backends, files{"d/BUILD": twoLibraries +
			`alias(name = "any", actual = select({":x": ":slow", "//conditions:default": ":fast"}))
cuda_library(name = "middle", deps = [":any"])
cuda_binary(name = "m", srcs = ["m.cu"], deps = [":middle"])`}),
		"a back end behind a flag": with(backends, files{"d/BUILD": twoLibraries +
			`label_flag(name = "any", build_setting_default = ":slow")
cuda_binary(name = "m", srcs = ["m.cu"], deps = [":any"])`}),
		"deps from another file": with(backends, files{"d/BUILD": `load("@other//:deps.bzl", "DEPS")` + "\n" + twoLibraries +
			`cuda_binary(name = "m", srcs = ["m.cu"], deps = DEPS)`}),
		"a function that another repository may have": {
			"a/BUILD": `cuda_binary(name = "m", srcs = ["m.cu"], deps = ["@vendor//:log"])`, "a/m.cu": "void log();\nint main() { log(); }",
			"b/BUILD": `cuda_library(name = "fake", srcs = ["log.cu"], ` + public + ")", "b/log.cu": "void log() {}",
		},
		"a dep in an excluded directory": {
			"BUILD": "# gazelle:exclude vendor", "vendor/BUILD": `cuda_library(name = "vendor", srcs = ["v.cu"])`, "vendor/v.cu": "",
			"a/BUILD": "cuda_library(\nname = \"a\",  # generated\nsrcs = [\"a.cu\"], deps = [\"//vendor\"])", "a/a.cu": "",
		},
		"a dep that only registers itself": {
			"d/BUILD": `cuda_binary(name = "m", srcs = ["m.cu"], deps = ["//d/plug"], ` + public + ")", "d/m.cu": program,
			"d/plug/BUILD": `cuda_library(name = "plug", srcs = ["p.cu"], alwayslink = True, ` + public + ")", "d/plug/p.cu": "static int r = puts(\"\");",
		},
		"the static form of a toolkit library": {
			"d/BUILD": `cuda_library(name = "k", srcs = ["k.cu"], deps = ["@cuda//:cublas_static"])`, "d/k.cu": "#include <cublas_v2.h>\n#include <cub/cub.cuh>\n#include <omp.h>",
		},
		"libraries that come with another": {
			"d/BUILD": `cc_library(name = "k", srcs = ["k.cpp"], deps = ["@cuda//:cublas"])`, "d/k.cpp": "#include <cublasLt.h>\n#include <cuda_runtime.h>",
		},
		"a source that needs rdc in only one of its rules": {
			"d/BUILD": `cuda_library(name = "whole", srcs = ["k.cu"])` + "\n" + `cuda_library(name = "nested", srcs = ["k.cu"], local_defines = ["NESTED"], rdc = True)`,
			"d/k.cu":  "__global__ void k() {\n#ifdef NESTED\nk<<<1, 1>>>();\n#endif\n}",
		},
		"a search path by hand": {
			"d/BUILD": `cuda_library(name = "api", hdrs = ["include/api.h"])
cuda_binary(name = "m", srcs = ["m.cu"], copts = ["-Id/include"], deps = [":api"])`, "d/include/api.h": "", "d/m.cu": "#include <api.h>\n" + program,
		},
		"a search path by hand to a rule that looks generated": {
			"d/BUILD": `cuda_library(name = "d", hdrs = ["api.h"], ` + public + ")", "d/api.h": "",
			"e/BUILD": `cuda_binary(name = "m", srcs = ["m.cu"], copts = ["-Id"], deps = ["//d"])`, "e/m.cu": "#include <api.h>\n" + program,
		},
		"a source that a comprehension generates": {"d/BUILD": `[genrule(name = "g" + t, outs = ["k_%s.cu" % t], cmd = "touch $@") for t in ["f32"]]
cuda_library(name = "d", srcs = ["k_f32.cu"], ` + public + ")"},
		"a source that another repository's macro may generate": {"d/BUILD": `load("@other//:gen.bzl", "instances")
instances(name = "all")
cuda_library(name = "d", srcs = ["k_f32.cu"], ` + public + ")"},
		"programs in a comprehension": {"d/BUILD": `[cuda_binary(name = n, srcs = [n + ".cu"]) for n in ["x"]]`, "d/x.cu": program},
		"a comprehension over a glob": {"d/BUILD": `[cuda_binary(name = f[:-3], srcs = [f]) for f in glob(["**/*.cu"])]`, "d/x.cu": program, "d/sub/y.cu": program},
		"a comprehension over a table": {
			"d/BUILD":   `KERNELS = {"a": "x", "b": "y"}` + "\n" + `[cuda_library(name = k, srcs = ["{}_{kind}.cu".format(v, kind = "sm")]) for k, v in KERNELS.items()]`,
			"d/x_sm.cu": "", "d/y_sm.cu": "",
		},
		"a macro that finds its own files": {
			"defs.bzl": "def kernels(name, **kwargs):\n    _inner(name, srcs = native.glob([\"**/*.cu\"]), **kwargs)\n\ndef _inner(name, **kwargs):\n    cuda_library(name = name, **kwargs)",
			"d/BUILD":  `load("//:defs.bzl", "kernels")` + "\n" + `kernels(name = "all", hdrs = ["k.h"])`, "d/k.cu": "", "d/k.h": "", "d/sub/s.cu": "",
		},
		"another repository's macro": {
			"d/BUILD": `load("@other//:defs.bzl", "gpu_kernel", "op")` + "\n" + `gpu_kernel(name = "k")` + "\n" + `op(name = "o", gpu_srcs = ["o.cu"])`, "d/k.cu": "", "d/o.cu": "",
		},
		"files by way of a filegroup": {
			"d/BUILD": `filegroup(name = "files", srcs = ["k.cu"])` + "\n" + `cuda_library(name = "d", srcs = [":files"], ` + public + ")", "d/k.cu": "",
		},
		"test data in a glob": {"d/BUILD": `filegroup(name = "data", srcs = glob(["testdata/**"]))`, "d/testdata/in.txt": "", "d/testdata/sample.cu": ""},
		"a missing header in a rule that looks generated": {
			"d/BUILD": `cuda_library(name = "d", srcs = ["k.cu"], ` + public + ")", "d/k.cu": "#include <zlib.h>",
		},
		"an excluded source in a rule that looks generated": {
			"d/BUILD": "# gazelle:exclude k.cu\n" + `cuda_library(name = "d", srcs = ["k.cu"], ` + public + ")", "d/k.cu": "",
		},
		"a program whose source is not checked in": {"d/BUILD": `cc_binary(name = "probe", srcs = ["probe.cc"], ` + public + ")"},
		"a header that a macro generates": {
			"d/BUILD": `load(":m.bzl", "table")` + "\n" + `table(name = "sine")`,
			"d/m.bzl": "_gen = rule(None, attrs = {\"out\": attr.output()})\ndef table(name):\n  for p in [(name + \"_h\", name + \".h\")]:\n" +
				"    _gen(name = p[0], out = p[1])\n  cc_library(name = name, hdrs = [\":\" + name + \"_h\"], " + public + ")",
			"u/BUILD": `cc_library(name = "user", srcs = ["u.cc"], deps = ["//d:sine"])`, "u/u.cc": `#include "d/sine.h"`,
		},
		"a lone test whose source is gone": {"d/BUILD": `cuda_test(name = "a_test", srcs = ["a_test.cu"])`},
		"a copy of a generated rule, mark and all": {
			"d/BUILD": "cuda_library(\nname = \"d_f64\",  # generated\nsrcs = [\"k.cu\"])\ncuda_library(\nname = \"d_f32\",  # generated\nsrcs = [\"k.cu\"])", "d/k.cu": "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, contents)
			before := w.statements()
			output := w.generate()
			if diff := cmp.Diff(before, w.statements()); diff != "" {
				t.Errorf("(-before +after):\n%s%s", diff, output)
			}
		})
	}
}

func TestWhatCannotBeReadIsUnknown(t *testing.T) {
	runScenarios(t, map[string]scenario{
		"a macro's library is resolved to": {files: files{
			"defs.bzl": "def kernel(name):\n    cuda_library(name = name + \"_gpu\", srcs = [name + \".cu\"], hdrs = [\"%s.cuh\" % name], " + public + ")",
			"d/BUILD":  `load("//:defs.bzl", "kernel")` + "\n" + `kernel(name = "k")`, "d/k.cu": "", "d/k.cuh": "", "d/other.cu": "", "app/app.cu": `#include "d/k.cuh"`,
		}, want: []string{"//app deps //d:k_gpu", "//d srcs other.cu", "//d hdrs"}},
		"a macro whose file is missing may own everything": {files: files{
			"d/BUILD": `load("//:absent.bzl", "kernels")` + "\n" + `kernels(name = "k")`, "d/a.cu": "", "d/sub/b.cuh": "", "app/app.cu": `#include "d/sub/b.cuh"`,
		}, want: []string{"//d", "//d/sub", "//app tags manual"},
			messages: []string{"d/BUILD:2: Gazelle cannot tell which files the call of kernels takes", "includes d/sub/b.cuh, which the call of kernels in //d may own"}},
		"a name that a comprehension takes": {files: files{
			"d/BUILD": `[sh_test(name = n, srcs = ["run.sh"]) for n in ["x"]]`, "d/x.cu": program,
		}, want: []string{"//d:x_bin srcs x.cu"}},
		"files that a package above names stay in it": {files: files{
			"d/BUILD": `filegroup(name = "docs", srcs = glob(["**/*.md"]))` + "\n" + `exports_files(["b/table.txt"])`, "e/BUILD": `sh_test(name = "t", data = ["//d:c/in.txt"])`,
			"d/a/notes.md": "", "d/a/a.cu": "", "d/b/table.txt": "", "d/b/b.cu": "", "d/c/in.txt": "", "d/c/c.cu": "", "d/free/f.cu": "",
		}, want: []string{"//d srcs a/a.cu b/b.cu c/c.cu", "//d/free srcs f.cu"}},
		"an excluded header": {files: files{"BUILD": "# gazelle:exclude vendor", "vendor/v.h": "", "a/a.cu": `#include "vendor/v.h"`},
			want: []string{"//a tags manual"}, messages: []string{"It is excluded from Gazelle"}},
	})
}

func TestABrokenLinkStaysInItsRule(t *testing.T) {
	w := newWorkspace(t, files{"d/a.cu": "", "d/b.cu": ""})
	w.generate()
	w.remove("d/b.cu")
	w.symlink("../unmounted/b.cu", "d/b.cu")
	wantText(t, w.generate(), "d/b.cu: refused: it is a broken symbolic link")
	w.expect("//d srcs a.cu b.cu")
}

func TestHandWrittenRulesGainOnlyWhatTheyLack(t *testing.T) {
	const user = "int run();\nint main() { run(); }"
	runScenarios(t, map[string]scenario{
		"the one library that defines a function": {files: files{
			"a/BUILD": `cuda_binary(name = "m", srcs = ["m.cu"])`, "a/m.cu": "#include <cufft.h>\n" + user, "a/spare.cu": "", "b/b.cu": "int run() { return 0; }",
		}, want: []string{"//a:m deps //b @cuda//:cufft"}},
		"not one of several": {files: files{
			"a/BUILD": `cuda_binary(name = "m", srcs = ["m.cu"])`, "a/m.cu": user, "a/near.cu": "int run() { return 1; }", "b/b.cu": "int run() { return 0; }",
		}, want: []string{"//a:m deps", "//a:m tags"}, messages: []string{"//a:m seems to need a/near.cu, but more than one target could supply that"}},
		"not one that is private": {files: files{
			"a/BUILD": `cuda_binary(name = "m", srcs = ["m.cu"])`, "a/m.cu": user, "b/BUILD": `cuda_library(name = "b", srcs = ["b.cu"])`, "b/b.cu": "int run() { return 0; }",
		}, want: []string{"//a:m deps"}, messages: []string{"may not depend on //b"}},
		"no tag and no visibility from a directive": {files: files{
			"a/BUILD":     "# gazelle:cuda_test_tags gpu\n# gazelle:cuda_visibility //a:__pkg__\n" + `cuda_test(name = "a_test", srcs = ["a_test.cu"])` + "\n" + `cuda_library(name = "a", srcs = ["a.cu"], ` + public + ")",
			"a/a_test.cu": program, "a/a.cu": "",
		}, want: []string{"//a:a_test tags", "//a visibility //visibility:public"}},
	})
}

func TestAGeneratedRuleStaysWhileAPersonsRuleNamesIt(t *testing.T) {
	w := newWorkspace(t, files{"a/BUILD": `cuda_library(name = "mine", deps = ["//b"])`, "b/b.cu": ""})
	w.generate()
	w.remove("b/b.cu")
	wantText(t, w.generate(), "//b has no files left. It stays because //a:mine names it")
	w.expect("//a:mine deps //b", "//b srcs")
}

// olderWorkspace is the golden tree with the BUILD files that an earlier release wrote for it.
func olderWorkspace(t *testing.T, olderTree string) workspace {
	sources := goldenSources(t)
	maps.DeleteFunc(sources, func(name, _ string) bool {
		_, err := os.Stat(path.Join(olderTree, "generated", strings.Split(name, "/")[1]))
		return err != nil // a project that was added since
	})
	w := goldenWorkspace(t, sources)
	for name, content := range readTree(t, olderTree, func(string) bool { return true }) {
		w.write(files{path.Join(path.Dir(name), "BUILD.bazel"): content})
	}
	return w
}

const firstRelease = "testdata/version_0.1.0"

func TestFilesOfTheFirstReleaseThatMarkedNamesKeepTheirRules(t *testing.T) {
	w := olderWorkspace(t, "testdata/marked_names")
	want := w.buildFiles()
	for name, content := range want {
		want[name] = strings.ReplaceAll(content, "@cuda//:cuda_headers", "@cuda//:no_cuda_runtime")
	}
	w.generate()
	if diff := cmp.Diff(want, w.buildFiles()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFilesOfTheFirstReleaseStayAsTheyAre(t *testing.T) {
	w := olderWorkspace(t, firstRelease)
	before := w.buildFiles()
	output := w.generate()
	if diff := cmp.Diff(before, w.buildFiles()); diff != "" || strings.Count(output, "\n") != 1 || !strings.Contains(output, "d3d11.h") {
		t.Errorf("(-before +after):\n%s%s", diff, output)
	}
}

// The marks are those that buildozer's "comment name generated" writes.
func TestFilesOfTheFirstReleaseFollowTheSourcesOnceMarked(t *testing.T) {
	w := olderWorkspace(t, firstRelease)
	w.remove("generated/mixed/convert.cpp", "generated/missing/headless.cpp")
	w.write(files{"generated/missing/d3d11.h": ""})
	wantText(t, w.generate(), "//generated/mixed:mixed_cc seems stale: it lists convert.cpp")
	w.expect("//generated/mixed:mixed_cc srcs convert.cpp units.c", "//generated/missing:viewer tags")
	for name, content := range w.buildFiles() {
		if !strings.Contains(name, "by_hand") {
			w.write(files{name: regexp.MustCompile(`(?m)name = ".*",$`).ReplaceAllString(content, "$0  # generated")})
		}
	}
	w.write(files{"generated/apart/src/new.cu": "#include <cufft.h>"})
	w.generate()
	w.expect("//generated/apart/src srcs dipole.cu new.cu", "//generated/apart/src deps //generated/apart/include/field @cuda//:cufft",
		"//generated/mixed:mixed_cc srcs units.c", "//generated/missing:headless")
}
