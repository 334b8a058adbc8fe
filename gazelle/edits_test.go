package gazelle_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestHandEditsSurviveAndGeneratedValuesFollowTheSources(t *testing.T) {
	w := newWorkspace(t, files{
		"BUILD":  "# gazelle:cuda_copts -O3",
		"d/a.cu": "#include <cufft.h>\n__global__ void k() { k<<<1, 1>>>(); }", "d/gone.cu": "", "d/main.cu": program, "e/e.cuh": "",
	})
	w.generate()
	w.expect("//d rdc True", "//d copts -O3")
	w.replace("d/BUILD.bazel", `name = "d",  # generated`, "name = \"d\",  # generated\n# Why.\narchs = [\"sm_90\"], tags = [\"gpu\"],")
	w.replace("d/BUILD.bazel", `"-O3",`, "\"-lineinfo\",\n\"-O3\",")
	w.replace("d/BUILD.bazel", `["@cuda//:cufft"]`, "[\n\"@cuda//:cufft\",\n\"@zlib\",\n\"//e\",  # keep\n] + select({\"//:x\": [\"//:y\"]})")
	w.replace("d/BUILD.bazel", `"gone.cu",`, "\"gone.cu\",\n\":generated_source\",")
	w.replace("d/BUILD.bazel", `name = "main",  # generated`, "name = \"app\",  # generated\nrdc = True,")
	w.write(files{"BUILD": "# gazelle:cuda_copts -O2", "d/a.cu": kernel, "d/new.cu": ""})
	w.remove("d/gone.cu")
	w.generate()
	w.expect("//d srcs a.cu new.cu :generated_source", "//d rdc", "//d copts -lineinfo -O2", "//d archs sm_90", "//d tags gpu", "//d:main", "//d:app rdc True")
	wantText(t, w.read("d/BUILD.bazel"), "# Why.", "deps = [\n        \"//e\",  # keep\n        \"@zlib\",\n    ] + select(")
}

func TestKeep(t *testing.T) {
	const kept = `load("@rules_fatbin//cuda:defs.bzl", "cuda_library")

# keep
cuda_library(
    name = "whole",
    srcs = ["gone.cu"],
    hdrs = ["w.cuh"],
)

cuda_library(
    name = "d",
    srcs = [
        "a.cu",
        "has_main.cu",  # keep
    ],
    # keep
    deps = [],
)
`
	w := newWorkspace(t, files{"d/BUILD": kept, "d/a.cu": "#include <cufft.h>", "d/has_main.cu": program, "d/w.cuh": "", "e/e.cu": `#include "d/w.cuh"`})
	w.generate()
	if diff := cmp.Diff(kept, w.read("d/BUILD")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	w.expect("//e deps //d:whole")
}

// After any change to the sources, updating must give what generating from nothing gives.
func TestUpdatesLeaveNothingBehind(t *testing.T) {
	for name, c := range map[string]struct{ before, after files }{
		"sources go":        {files{"d/a.cu": "", "d/b.cpp": "", "d/p.cu": program}, files{"d/q.cu": program}},
		"a main appears":    {files{"d/a.cu": "", "d/b.cu": ""}, files{"d/a.cu": "", "d/b.cu": program}},
		"a main goes":       {files{"d/a.cu": "", "d/b.cu": program}, files{"d/a.cu": "", "d/b.cu": ""}},
		"C++ becomes CUDA":  {files{"d/a.cpp": "", "d/p.cpp": program}, files{"d/a.cpp": kernel, "d/p.cpp": kernel + program}},
		"a header is found": {files{"d/a.cu": "", "d/b.cu": "#include <x.h>"}, files{"d/a.cu": "", "d/b.cu": "#include <x.h>", "x/x.h": ""}},
		"a header is lost":  {files{"d/a.cu": "", "d/b.cu": "#include <x.h>", "x/x.h": ""}, files{"d/a.cu": "", "d/b.cu": "#include <x.h>"}},
		"a cycle forms": {files{"a/a.cuh": `#include "b/b.cuh"`, "b/b.cuh": "", "c/c.cu": `#include "b/b.cuh"`},
			files{"a/a.cuh": `#include "b/b.cuh"`, "b/b.cuh": `#include "a/a.cuh"`, "c/c.cu": `#include "b/b.cuh"`}},
		"a cycle is broken": {files{"a/a.cuh": `#include "b/b.cuh"`, "b/b.cuh": `#include "a/a.cuh"`, "c/c.cu": `#include "b/b.cuh"`},
			files{"a/a.cuh": `#include "b/b.cuh"`, "b/b.cuh": "", "c/c.cu": `#include "b/b.cuh"`}},
		"a module is linked instead": {files{"d/k.cu": kernel, "d/p.cu": "int main() { load(\"k.ptx\"); }"}, files{"d/k.cu": kernel, "d/p.cu": program}},
		"pairs are given up":         {files{"BUILD": "# gazelle:cuda_group pair\n", "d/a.cu": "", "d/b.cu": ""}, files{"BUILD": "", "d/a.cu": "", "d/b.cu": ""}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			updated, fresh := newWorkspace(t, c.before), newWorkspace(t, c.after)
			updated.generate()
			for file := range c.before {
				updated.remove(file)
			}
			updated.write(c.after)
			updated.generate()
			fresh.generate()
			if diff := cmp.Diff(fresh.describe(), updated.describe()); diff != "" {
				t.Errorf("(-fresh +updated):\n%s", diff)
			}
		})
	}
}

// describe leaves out the order of rules, which an update keeps.
func (w workspace) describe() map[string][]string {
	described := map[string][]string{}
	for name, r := range w.rules() {
		for _, attr := range append(r.AttrKeys(), "kind") {
			described[name+" "+attr] = values(r, attr)
		}
	}
	return described
}

func TestHandWrittenRules(t *testing.T) {
	runScenarios(t, map[string]scenario{
		"are resolved to and from": {files: files{
			"h/BUILD": `cc_library(name = "mine", srcs = ["m.cpp", "private.h"], hdrs = ["m.h"], deps = ["//spare"], ` + public + `)`,
			"h/m.cpp": "#include \"gpu/gpu.h\"\n#include \"private.h\"\n#include <zlib.h>", "h/m.h": "", "h/private.h": "", "spare/s.h": "",
			"gpu/gpu.h": "", "gpu/gpu.cu": "", "app/app.cu": `#include "h/m.h"`,
		}, want: []string{"//h:mine deps //gpu //spare", "//h:mine tags", "//h", "//app deps //h:mine"}},
		"keep their subdirectories": {files: files{
			"h/BUILD":         `cc_library(name = "h", srcs = ["src/a.cpp"], hdrs = ["include/h/a.h"], strip_include_prefix = "include")`,
			"h/src/a.cpp":     "#include <h/a.h>",
			"h/src/k.cu":      "#include <h/a.h>",
			"h/include/h/a.h": "",
		}, want: []string{"//h includes", "//h:h_lib srcs src/k.cu", "//h:h_lib deps :h", "//h/src"}},
		"whose files are excluded": {files: files{
			"h/BUILD":      "# gazelle:exclude vendor\ncc_library(name = \"v\", hdrs = [\"vendor/v.h\"], includes = [\"vendor\"], " + public + ")",
			"h/vendor/v.h": "", "app/app.cu": "#include <v.h>",
		}, want: []string{"//app deps //h:v", "//h:v hdrs vendor/v.h"}},
		"a shared library": {files: files{
			"d/BUILD":     `cuda_binary(name = "plugin", srcs = ["plugin.cu"], linkshared = True)` + "\n" + `cc_shared_library(name = "so", deps = [":d"])`,
			"d/plugin.cu": kernel, "d/a.cu": "",
		}, want: []string{"//d:plugin srcs plugin.cu", "//d:so deps :d", "//d srcs a.cu"}},
		"stay when their sources go": {files: files{
			"d/BUILD": `cuda_library(name = "old", srcs = ["gone.cu"])` + "\n" + `cuda_library(name = "half", srcs = ["gone2.cu", "a.cu"])`, "d/a.cu": "",
		}, want: []string{"//d:old srcs gone.cu", "//d:half srcs a.cu gone2.cu"},
			messages: []string{"//d:old seems stale: it lists gone.cu", "//d:half seems stale: it lists gone2.cu"}},
		"with computed lists": {files: files{
			"d/BUILD": "MORE = [\"b.cu\"]\ncuda_library(name = \"all\", srcs = glob([\"a*.cu\"], exclude = [\"ax.cu\"]) + MORE)",
			"d/a1.cu": "", "d/ax.cu": "", "d/b.cu": "",
		}, want: []string{"//d srcs ax.cu"}},
		"that depend on the library that includes them": {files: files{
			"d/BUILD": "cuda_library(\nname = \"d\",  # generated\nsrcs = [\"k.cu\"])\ncc_library(name = \"api\", hdrs = [\"api.h\"], deps = [\":d\"])",
			"d/k.cu":  `#include "api.h"`, "d/api.h": "",
		}, want: []string{"//d deps", "//d hdrs api.h", "//d:api deps :d"}},
	})
}

func TestRenamingASourceKeepsItsRule(t *testing.T) {
	w := newWorkspace(t, files{"main.cc": program, "add_test.cu": program, "mul_test.cu": program, "plain.cc": program})
	w.generate()
	w.replace("BUILD.bazel", `srcs = ["main.cc"],`, "srcs = [\"main.cc\"],\nlinkopts = [\"-ldl\"],  # for plug-ins")
	w.replace("BUILD.bazel", `srcs = ["add_test.cu"],`, `srcs = ["add_test.cu"], size = "small",`)
	w.replace("BUILD.bazel", `srcs = ["mul_test.cu"],`, `srcs = ["mul_test.cu"], size = "large",`)
	w.remove("main.cc", "add_test.cu", "mul_test.cu")
	w.write(files{"serve.cc": program, "vector_mul_test.cu": program, "vector_add_test.cu": program})
	wantText(t, w.generate(), "//:main keeps its name and your edits, and now builds serve.cc in the place of main.cc")
	w.expect("//:main srcs serve.cc", "//:main linkopts -ldl", "//:serve", "//:add_test srcs vector_add_test.cu", "//:add_test size small", "//:mul_test srcs vector_mul_test.cu")

	w.remove("serve.cc")
	w.write(files{"daemon.cc": program})
	w.generate()
	w.expect("//:main srcs daemon.cc")

	w.remove("daemon.cc")
	wantText(t, w.generate(), `//:main has no files left and is deleted, and with it: linkopts = -ldl; "# for plug-ins"`)
	w.expect("//:main")
}

func TestALabelInAnyAttributeKeepsARule(t *testing.T) {
	for _, user := range []string{
		`alias(name = "u", actual = "//app:main")`, `genrule(name = "u", tools = ["//app:main"])`, `test_suite(name = "u", tests = ["@//app:main"])`,
		`sh_test(name = "u", data = select({":x": ["//app:main"]}))`, `load(":m.bzl", "m")` + "\nm(name = \"u\")",
	} {
		w := newWorkspace(t, files{"app/main.cc": program, "u/BUILD": user, "u/m.bzl": "def m(name):\n  native.filegroup(name = name, srcs = [\"//app:main\"])"})
		w.generate()
		w.remove("app/main.cc")
		wantText(t, w.generate(), "//app:main has no files left. It stays because //u names it")
		w.expect("//app:main kind cc_binary")
	}
}

func TestARuleThatIsTakenOverLosesNothing(t *testing.T) {
	w := newWorkspace(t, files{
		"MODULE.bazel": dependingOn("googletest"), "BUILD": "# gazelle:cuda_test_tags gpu\n# gazelle:cuda_visibility //t:__pkg__", "k/k.cuh": "",
		"t/a_test.cu": "#include <gtest/gtest.h>\n#include \"k/k.cuh\"\nTEST(A, B) { open(\"m.ptx\"); }", "t/m.cu": kernel,
	})
	w.generate()
	w.replace("k/BUILD.bazel", `name = "k",  # generated`, `name = "k",`)
	w.replace("t/BUILD.bazel", `name = "a_test",  # generated`, `name = "a_test",`)
	w.replace("t/BUILD.bazel", "data = [", `data = ["in.txt",`)
	w.write(files{"t/b.cu": `#include "k/k.cuh"`})
	w.generate()
	w.expect("//t:a_test deps //k @googletest//:gtest @googletest//:gtest_main", "//t:a_test tags gpu", "//t:a_test data in.txt :m_ptx", "//t deps //k", "//t tags")
}

func TestAGainedDepStaysWhileItIsNeeded(t *testing.T) {
	w := newWorkspace(t, files{"a/BUILD": `cc_binary(name = "m", srcs = ["m.cc"])`, "a/m.cc": "int f();\nint main() { f(); }", "b/b.cu": "int f() { return 0; }"})
	w.generate()
	w.replace("a/BUILD", "deps = [", `deps = ["@zlib",`)
	w.generate()
	w.expect("//a:m deps //b @zlib")
	w.write(files{"a/m.cc": program})
	w.generate()
	w.expect("//a:m deps @zlib")
}

func TestMappingAKindLaterMovesItsLoad(t *testing.T) {
	w := newWorkspace(t, files{"d/k.cu": kernel})
	w.generate()
	w.write(files{"BUILD": "# gazelle:map_kind cuda_library gpu //:gpu.bzl"})
	w.generate("-lang=cuda")
	if content := w.read("d/BUILD.bazel"); !strings.HasPrefix(content, `load("//:gpu.bzl", "gpu")`+"\n\ngpu(") {
		t.Error(content)
	}
}

func TestChoosingAmongDefinitions(t *testing.T) {
	const fast, slow = "__device__ int f() { return 1; }\nint g() { return 0; }", "__device__ int f() { return 2; }"
	sources := files{"app/app.cu": "__device__ int f(); int g();\n__global__ void k() { f(); }\nint main() { g(); }", "fast/f.cu": fast}
	// A choice that worked stays when a second definition appears.
	w := newWorkspace(t, sources)
	w.generate()
	w.write(files{"slow/f.cu": slow})
	w.generate()
	w.expect("//app deps //fast", "//app tags")

	// It outlasts a time in which the program cannot be built.
	w.write(files{"app/app.cu": "#include <gone.h>\n" + sources["app/app.cu"]})
	w.generate()
	w.write(sources)
	w.generate()
	w.expect("//app deps //fast", "//app tags")

	// The dep that Gazelle writes for g is nobody's choice of f.
	sources["slow/f.cu"] = slow
	w = newWorkspace(t, sources)
	wantText(t, w.generate(), "f is defined in each of fast/f.cu, slow/f.cu")
	w.expect("//app deps //fast", "//app tags manual")
	w.replace("app/BUILD.bazel", `["//fast"]`, "[\n\"//fast\",  # keep\n]")
	w.generate()
	w.expect("//app tags", "//app rdc True")

	sources["app/BUILD"], sources["fast/f.cu"], sources["g/g.cu"] = "# gazelle:cuda_deps //slow", slow, "int g() { return 0; }"
	w = newWorkspace(t, sources)
	w.generate()
	w.expect("//app deps //g //slow", "//app tags", "//app rdc True", "//slow rdc True")
}

func TestVariantsOfALibraryAreLeftToAPerson(t *testing.T) {
	sources := files{
		"lib/BUILD": `[cuda_library(name = t, srcs = ["x.cu"], hdrs = ["x.h"], local_defines = ["REAL=" + t], ` + public + `) for t in ["float", "double"]]`,
		"lib/x.h":   "int width();", "lib/x.cu": "#include \"x.h\"\nint width() { return sizeof(REAL); }",
		"app/app.cu": "#include \"lib/x.h\"\nint main() { width(); }",
	}
	w := newWorkspace(t, sources)
	wantText(t, w.generate(), "lib/x.h is in 2 libraries", "Add the right one to the deps", "manual: //app")
	w.expect("//app deps", "//app tags manual")
	w.replace("app/BUILD.bazel", `srcs = ["app.cu"],`, `srcs = ["app.cu"], deps = ["//lib:double"],`)
	if output := w.generate(); output != "" {
		t.Error(output)
	}
	w.expect("//app deps //lib:double", "//app tags")

	sources["app/BUILD"] = "# gazelle:cuda_deps //lib:double"
	w = newWorkspace(t, sources)
	w.generate()
	w.expect("//app deps //lib:double", "//app tags")
}
