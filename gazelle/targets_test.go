package gazelle_test

import (
	"fmt"
	"testing"
)

const (
	program = "int main() {}\n"
	kernel  = "__global__ void k() {}\n"
)

func TestTwentyProgramsInOneDirectory(t *testing.T) {
	contents, want := files{"d/shared.cu": kernel}, []string{"//d srcs shared.cu"}
	for i := range 20 {
		contents[fmt.Sprintf("d/p%d.cu", i)] = "void helper() {}\n" + program
		want = append(want, fmt.Sprintf("//d:p%d srcs p%[1]d.cu", i), fmt.Sprintf("//d:p%d deps :d", i), fmt.Sprintf("//d:p%d kind cuda_binary", i))
	}
	w := newWorkspace(t, contents)
	w.generate()
	w.expect(want...)
}

func TestTargets(t *testing.T) {
	runScenarios(t, map[string]scenario{
		"tests": {files: files{
			"d/a_test.cu": program, "d/test_b.cu": program, "d/contest.cu": program, "d/test_utils.cu": "#include \"test_utils.h\"\nvoid check() {}",
			"d/test_utils.h": "void check();", "d/uses_test.cu": "#include \"test_utils.h\"\n" + program, "d/empty_test.cu": kernel,
			"d/suite_test.cu": "#include <gtest/gtest.h>\nTEST(Suite, Case) {}",
			"d/BUILD":         "# gazelle:resolve cuda gtest/gtest.h @googletest//:gtest_main",
		}, want: []string{
			"//d:a_test kind cuda_test", "//d:test_b kind cuda_test", "//d:contest kind cuda_binary", "//d srcs test_utils.cu",
			"//d:suite_test kind cuda_test", "//d:suite_test deps :d @googletest//:gtest_main", "//d:suite_test tags",
			"//d:empty_test kind cuda_test", "//d:empty_test tags manual",
		}, messages: []string{"A test has no main", "1 target tagged manual: //d:empty_test"}},
		"fragments that a condition chooses between": {files: files{
			"d/app.cu":  "#ifdef HALF\n#include \"half.cu\"\n#else\n#include \"full.cu\"\n#endif\n#if 0\n#include \"own.cu\"\n#endif\n" + program,
			"d/half.cu": "", "d/full.cu": "", "d/own.cu": "",
		}, want: []string{"//d srcs own.cu", "//d textual_hdrs full.cu half.cu"}},
		"names never collide": {files: files{
			"x/x.cu": program, "x/x.cpp": program, "x/x.c": program, "x/x.cc": program, "x/x.cuh": "", "x/y.cpp": "",
			"x/x_test.cu": program, "x/x_test.cuh": "", "x/run.cu": program, "x/run": "a script", "x/sub.cu": program, "x/sub/k.cu": kernel,
			"x/odd name.cu": program, "x/docs.cu": program, "x/BUILD": `filegroup(name = "docs")`,
		}, want: []string{
			"//x srcs x.cu", "//x:x_cc srcs x.c", "//x:x_bin srcs x.cc", "//x:x_2 srcs x.cpp", "//x:x_lib hdrs x.cuh x_test.cuh", "//x:x_3 srcs y.cpp",
			"//x:run_bin srcs run.cu", "//x:sub_bin srcs sub.cu", "//x:odd_name kind cuda_binary", "//x:docs_bin srcs docs.cu",
		}},
		"suffixes of headers": {files: files{
			"d/a.cuh": "", "d/b.h": "", "d/c.hh": "", "d/d.hpp": "", "d/e.hxx": "", "d/f.inl": "", "d/g.tpp": "", "d/ops.def": "#include <cufft.h>",
			"d/notes.txt": "", "d/.#k.cu": "", "d/k.cu": `#include "ops.def"`,
		}, want: []string{"//d srcs k.cu", "//d hdrs a.cuh b.h c.hh d.hpp e.hxx", "//d textual_hdrs f.inl g.tpp ops.def", "//d deps @cuda//:cufft"}},
		"which C++ is CUDA": {files: files{
			"d/launch.cpp": "void a() { k<<<1, 1>>>(); }", "d/thrust.cpp": "#include <thrust/sort.h>",
			"d/kernels.h": kernel, "d/by_header.cpp": `#include "kernels.h"`,
			"d/both.h": "__host__ __device__ inline int f() { return 0; }", "d/bare.cpp": `#include "both.h"`,
			"d/runtime.cpp":  "#include <cuda_runtime.h>\n#include \"both.h\"",
			"d/optional.cpp": "#ifdef __CUDACC__\n" + kernel + "#endif", "d/shift.cpp": "auto s = \"<<<\"; // __global__",
		}, want: []string{"//d srcs bare.cpp by_header.cpp launch.cpp thrust.cpp", "//d:d_cc srcs optional.cpp runtime.cpp shift.cpp"}},
		"a main that is included, or chosen by a macro": {files: files{
			"d/bench.cuh": program, "d/half.cu": "#define T half\n#include \"bench.cuh\"",
			"d/demo.cu": "#ifdef DEMO\n" + program + "#endif", "d/member.cu": "struct A { int main() {} };\nint main();",
		}, want: []string{"//d:half kind cuda_binary", "//d srcs demo.cu member.cu"}},
		"an included source that another program links to": {files: files{
			"d/impl.cu": "int f() { return 0; }", "d/white_box_test.cu": "#include \"impl.cu\"\n" + program, "d/app.cu": "int f();\nint main() { f(); }",
		}, want: []string{"//d srcs impl.cu", "//d textual_hdrs impl.cu"}},
		"modules": {files: files{
			"kernels/add.cu": kernel, "kernels/mul.cu": "#include <cub/cub.cuh>\n" + kernel, "other/mul.cuh": "",
			"app/app.cpp": "#include <cuda.h>\n#define PTX \"out/add.ptx\"\nint main() { cuModuleLoad(0, \"mul_sm80.cubin\"); puts(\"none.ptx\"); }",
		}, want: []string{
			"//app data //kernels:add_ptx //kernels:mul_sm80_cubin", "//app deps @cuda", "//kernels",
			"//kernels:add_ptx kind cuda_module", "//kernels:add_ptx out add.ptx", "//kernels:mul_sm80_cubin deps @cuda//:cub",
		}},
		"a source for NVRTC is data": {files: files{
			"d/jit.cu": `#include "jit.h"`, "d/jit.h": "", "d/app.cpp": "#include <nvrtc.h>\nint main() { read(\"jit.cu\"); }",
		}, want: []string{"//d:app data :jit_source", "//d:jit_source srcs jit.cu jit.h", "//d srcs"}},
		"alternatives are not linked together": {files: files{
			"d/fast.cu": "int f() { return 1; }", "d/slow.cu": "int f() { return 2; }", "d/app.cu": "int f();\nint main() { f(); }", "d/other.cu": program,
		}, want: []string{"//d:fast srcs fast.cu", "//d:slow srcs slow.cu", "//d:app tags manual", "//d:other tags"},
			messages: []string{"d/fast.cu defines a function", "defined in each of d/fast.cu, d/slow.cu", "gazelle:cuda_deps"}},
		"a subtree with a package in it": {files: files{
			"d/BUILD": "# gazelle:cuda_group subtree", "d/x/a.cu": "", "d/y/BUILD": "", "d/y/b.cu": "",
		}, want: []string{"//d srcs x/a.cu //d/y:y_srcs", "//d/y:y_srcs srcs b.cu"}},
		"pairs that include each other": {files: files{
			"d/BUILD": "# gazelle:cuda_group pair", "d/a.cuh": `#include "b.cuh"`, "d/b.cuh": `#include "a.cuh"`, "d/c.cu": `#include "b.cuh"`,
		}, want: []string{"//d:a hdrs a.cuh b.cuh", "//d:b", "//d:c deps :a"}, messages: []string{"d/a.cuh, d/b.cuh include or call each other"}},
		"directories that include each other": {files: files{
			"a/a.cuh": `#include "b/b.cuh"`, "b/b.cuh": `#include "c/c.cuh"`, "b/b.cu": "", "c/c.cuh": `#include "a/a.cuh"`, "e/e.cu": `#include "c/c.cuh"`,
		}, want: []string{"//a hdrs a.cuh //b:b_hdrs //c:c_hdrs", "//a srcs //b:b_srcs", "//a deps", "//b deps //a", "//e deps //a"},
			messages: []string{"//a, //b, //c include or call each other, so they are merged into one library in //a"}},
		"update_only": {files: files{"BUILD": "# gazelle:generation_mode update_only", "a/k.cu": kernel}, want: []string{"//:lib srcs a/k.cu", "//a"}},
		"exclude, ignore and lang": {files: files{
			"BUILD": "# gazelle:exclude d/old.cu\n# gazelle:exclude attic", "d/old.cu": "", "d/new.cu": "", "attic/k.cu": "",
			"ignored/BUILD": "# gazelle:ignore", "ignored/k.cu": "", "other/BUILD": "# gazelle:lang go", "other/k.cu": "",
		}, want: []string{"//d srcs new.cu", "//attic", "//ignored", "//other"}},
	})
}

func TestLoadsUseTheNamesThatTheModuleGives(t *testing.T) {
	w := newWorkspace(t, files{"d/k.cu": kernel, "d/p.cpp": "", "MODULE.bazel": `
bazel_dep(name = "rules_fatbin", repo_name = "rules_cuda")
bazel_dep(name = "rules_cc", repo_name = "cxx")`})
	w.generate()
	wantText(t, w.read("d/BUILD.bazel"), `load("@rules_cuda//cuda:defs.bzl", "cuda_library")`, `load("@cxx//cc:defs.bzl", "cc_library")`)
}

func TestMapKind(t *testing.T) {
	w := newWorkspace(t, files{"d/k.cu": kernel, "d/p.cpp": "", "e/e.cu": "#include \"d/k.cuh\"\n" + program, "d/k.cuh": "",
		"BUILD": "# gazelle:map_kind cuda_library gpu_library //:gpu.bzl\n# gazelle:map_kind cc_library cpu_library //:gpu.bzl"})
	w.generate()
	w.write(files{"d/more.cu": ""})
	w.generate()
	w.expect("//d kind gpu_library", "//d srcs k.cu more.cu", "//d:d_cc kind cpu_library", "//e deps //d")
	wantText(t, w.read("d/BUILD.bazel"), `load("//:gpu.bzl", "cpu_library", "gpu_library")`)
}
