package gazelle_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func dependingOn(modules ...string) string {
	return moduleFile + `bazel_dep(name = "` + strings.Join(modules, "\")\nbazel_dep(name = \"") + "\")\n"
}

func TestOtherModulesAndLanguages(t *testing.T) {
	const suite = "#include <gtest/gtest.h>\nTEST(A, B) {}\n"
	const protos = `proto_library(name = "cfg_proto", srcs = ["cfg.proto"])` + "\n" + `cc_proto_library(name = "cfg_cc_proto", deps = [":cfg_proto"], ` + public + ")"
	runScenarios(t, map[string]scenario{
		"well-known modules": {files: files{
			"MODULE.bazel": dependingOn("abseil-cpp", "cutlass", "eigen", "pybind11_bazel") + `bazel_dep(name = "fmt", repo_name = "fmtlib")`,
			"a/a.cu": "#include \"absl/strings/str_cat.h\"\n#include <absl/types/span.h>\n#include <cute/tensor.hpp>\n#include <Eigen/Dense>\n" +
				"#include <fmt/format.h>\n#include <pybind11/stl.h>",
		}, want: []string{"//a deps @abseil-cpp//absl/strings @abseil-cpp//absl/types:span @cutlass @eigen @fmtlib//:fmt @pybind11", "//a tags"}},
		"a vendored copy comes first": {files: files{
			"MODULE.bazel": dependingOn("fmt"), "vendor/fmt/format.h": "", "a/a.cu": "#include <fmt/format.h>",
		}, want: []string{"//a deps //vendor/fmt"}},
		"a main from the framework": {files: files{
			"MODULE.bazel": dependingOn("googletest", "google_benchmark"),
			"d/a_test.cu":  suite, "d/own_test.cu": suite + program, "d/unittests.cc": suite, "d/x_test.cu.cc": suite,
			"d/speed.cu": "#include <benchmark/benchmark.h>\nBENCHMARK(f);", "d/whole.cu": "#include <benchmark/benchmark.h>\nBENCHMARK(f);\nBENCHMARK_MAIN();",
		}, want: []string{
			"//d:a_test deps @googletest//:gtest @googletest//:gtest_main", "//d:own_test deps @googletest//:gtest", "//d:unittests kind cc_test",
			"//d:x_test kind cuda_test", "//d:x_test srcs x_test.cu.cc", "//d",
			"//d:speed deps @google_benchmark//:benchmark @google_benchmark//:benchmark_main", "//d:whole deps @google_benchmark//:benchmark", "//d:whole kind cuda_binary",
		}},
		"a module that is absent": {files: files{"d/a_test.cu": suite},
			want: []string{"//d:a_test tags manual"}, messages: []string{`Add bazel_dep(name = "googletest"`}},
		"a cc_proto_library": {files: files{"p/BUILD": protos, "p/cfg.proto": "", "p/near.cu": `#include "cfg.pb.h"`, "a/a.cu": `#include "p/cfg.pb.h"`},
			want: []string{"//a deps //p:cfg_cc_proto", "//p deps :cfg_cc_proto", "//a tags"}},
		"one that gazelle_cc writes in the same run": {env: []string{"FAKE_CC=1"}, files: files{"p/cfg.proto": "", "a/a.cu": `#include "p/cfg.pb.h"`, "a/b.cu": ""},
			want: []string{"//a deps //p:cfg_cc_proto", "//a srcs a.cu b.cu", "//a tags"}},
		"a header that only Gazelle's index has": {env: []string{"FAKE_CC=1"}, files: files{"s/table.fbs": "", "a/a.cu": "#include \"s/table_generated.h\"\n" + program},
			want: []string{"//a deps //s:table_fbs", "//a tags"}},
	})
}

func TestMissingHeadersAreGroupedByLibrary(t *testing.T) {
	w := newWorkspace(t, files{
		"a/a.cu": "#include <mylib/a.h>\n#include <mylib/b.h>\nvoid f() {}", "b/b.cu": "#include <mylib/a.h>", "c/c.cu": "void f();\nint main() { f(); }",
	})
	const want = `gazelle: a/a.cu:1 includes mylib/a.h (in 2 files), which is found nowhere, and neither is mylib/b.h (in 1 file). ` +
		`That leaves 3 targets tagged manual: //a, //b, //c. Name its library with "# gazelle:resolve_regexp cuda ^mylib/.* LABEL", ` +
		`or, if it is installed, add "# gazelle:cuda_system_headers mylib/**"` + "\n" +
		`gazelle: No source of these directories can be built. To leave them out, add to the root's BUILD file: ` +
		`"# gazelle:exclude a", "# gazelle:exclude b", "# gazelle:exclude c"` + "\n"
	if diff := cmp.Diff(want, w.generate()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	w.write(files{"BUILD": "# gazelle:resolve_regexp cuda ^mylib/.* @mylib"})
	if output := w.generate(); output != "" {
		t.Errorf("the advice did not help:\n%s", output)
	}
	w.expect("//a deps @mylib", "//c tags")
}

func TestNoRootHidesAHeader(t *testing.T) {
	runScenarios(t, map[string]scenario{
		"a header that includes its own name": {files: files{
			"vendors/cuda.h": "#include <cuda.h>", "vendors/other.h": "#include <other.h>", "a/a.cu": `#include "vendors/cuda.h"`,
		}, want: []string{"//vendors includes", "//a copts"}},
		"a root that is needed": {files: files{
			"vendors/cuda.h": "#include <cuda.h>", "vendors/hip.h": "", "a/a.cu": "#include \"vendors/cuda.h\"\n#include <hip.h>",
		}, want: []string{"//vendors includes", "//vendors strip_include_prefix /vendors", "//vendors:cuda_header hdrs cuda.h"}},
		"a copy of Thrust that a directive prefers goes first, unused headers and all": {files: files{
			"BUILD": "# gazelle:cuda_include_root v", "v/thrust/sort.h": "", "v/thrust/unused.h": "", "v/thrust/sort.inl": "", "a/a.cu": "#include <thrust/sort.h>",
		}, want: []string{"//v/thrust includes ..", "//v/thrust hdrs sort.h unused.h", "//a host_copts", "//a deps //v/thrust"}},
		"one that cannot be stripped goes last": {files: files{
			"v/cuda.h": "", "v/all.h": `#include "cuda.h"`, "a/a.cu": "#include <all.h>", "a/b.cpp": "#include <all.h>",
		}, want: []string{"//v includes", "//v strip_include_prefix", "//a host_copts -idirafterv", "//a:a_cc copts -idirafterv"}},
	})
}

func TestCodeForTheCPUGainsNoCUDA(t *testing.T) {
	project := func(include string) files {
		return files{
			"core/common.h": "#ifdef WITH_CUDA\n" + include + "\n#endif\nint f();", "core/core.c": "#include \"common.h\"\nint f() { return 0; }",
			"gpu/k.cu": "#define WITH_CUDA\n#include \"core/common.h\"\n" + kernel, "cli/main.c": "#include \"core/common.h\"\nint main() { return f(); }",
			"device/d.cuh": kernel,
		}
	}
	runScenarios(t, map[string]scenario{
		"a toolkit header under a macro": {files: project("#include <cuda_fp16.h>\n#include <cub/cub.cuh>"),
			want: []string{"//core deps", "//core kind cc_library", "//core hdrs common.h", "//cli:main deps //core", "//gpu deps //core @cuda//:cub"}},
		"a CUDA library's header under a macro": {files: project(`#include "device/d.cuh"`),
			want: []string{"//core deps", "//core hdrs common.h", "//gpu deps //core //device"}},
		"a plain header and a plain program beside kernels": {files: files{
			"d/k.cu": kernel, "d/util.h": "", "d/tool.cpp": "#include \"util.h\"\n" + program,
		}, want: []string{"//d:tool deps :d_cc", "//d:d_cc hdrs util.h"}},
	})
}

func TestWhatMacrosAndRulesWrite(t *testing.T) {
	const header = "template <int N> void mm() {}\n#define INSTANCE(N) template void mm<N>()\n#define BOTH(N) INSTANCE(N); INSTANCE(N + 1)\n" +
		"#define DECLARE(N) extern INSTANCE(N);\n"
	const user = "#include \"t/mm.cuh\"\nint main() { mm<1>(); }"
	runScenarios(t, map[string]scenario{
		"instances": {files: files{
			"t/mm.cuh": header + "extern INSTANCE(1);", "t/made/one.cu": "#include \"../mm.cuh\"\nINSTANCE(1);", "app/app.cu": user,
		}, want: []string{"//app deps //t //t/made"}},
		"instances through further macros": {files: files{
			"t/mm.cuh": header + "DECLARE(1) DECLARE(2)\n", "t/made/one.cu": "#include \"../mm.cuh\"\nBOTH(1);", "app/app.cu": user,
			"other/mm.cu": "template <int N> void mm() {}\ntemplate void mm<1>();",
		}, want: []string{"//app deps //t //t/made"}},
		"a genrule's source": {files: files{
			"d/BUILD": `genrule(name = "gen", outs = ["k.cu"], cmd = "...")`, "d/k.h": "void run();", "app/app.cpp": "#include \"d/k.h\"\nint main() { run(); }",
		}, want: []string{"//d srcs k.cu", "//d hdrs k.h", "//app deps //d"}},
		"one with a template": {files: files{
			"d/BUILD": `genrule(name = "gen", srcs = ["k.cu.in"], outs = ["k.cu"], cmd = "...")`, "d/k.cu.in": "#include <cufft.h>\nvoid run() {}",
			"app/app.cpp": "void run();\nint main() { run(); }",
		}, want: []string{"//d srcs k.cu", "//d deps @cuda//:cufft", "//app deps //d"}},
		"the template of cuda_instances": {files: files{
			"d/BUILD": `cuda_instances(name = "rows", template = "t/k.cu.in")`, "d/t/k.cu.in": "#include <cufft.h>\n#include \"k.h\"\nvoid run() { f<@T@>(); }",
			"d/t/k.h": "void run();", "app/app.cpp": "#include \"d/t/k.h\"\nint main() { run(); }",
		}, want: []string{"//d srcs :rows", "//d hdrs t/k.h", "//d includes", "//d deps @cuda//:cufft", "//app deps //d"}},
		"the same in the user's library": {files: files{
			"d/BUILD":   `cuda_instances(name = "rows", template = "k.cu.in")` + "\n" + `cuda_library(name = "k", srcs = [":rows"])`,
			"d/k.cu.in": "#include <cufft.h>\n#include \"e/e.h\"", "e/e.h": "",
		}, want: []string{"//d:k deps //e @cuda//:cufft", "//d"}},
		"a header that embeds device code": {files: files{
			"d/BUILD": `cuda_module(name = "ptx", srcs = ["a.cu"], embed = "kA")` + "\n" + `cuda_nvrtc_source(name = "text", srcs = ["b.cu"], embed = "kB")`,
			"d/a.cu":  "", "d/b.cu": "", "d/m.cc": "#include \"d/ptx.h\"\n#include \"d/text.h\"\n" + program,
		}, want: []string{"//d:m deps :ptx :text", "//d"}},
		"runtime calls from device code": {files: files{
			"a/a.cu": "__global__ void k(int *n) { cudaGetDevice(n); }", "b/b.cu": "__global__ void k2() { cudaGridDependencySynchronize(); }\nvoid f() { cudaGetLastError(); }",
		}, want: []string{"//a rdc True", "//b rdc"}},
		"cuFFT callbacks": {files: files{
			"plan/plan.cu": "#include <cufft.h>\nvoid plan() {}", "other/other.cu": "#include <cufft.h>",
			"app/app.cu": "#include <cufftXt.h>\nvoid plan();\nint main() { plan(); cufftXtSetCallback(0); }",
		}, want: []string{"//app deps //plan @cuda//:cufft_static", "//app rdc True", "//plan deps @cuda//:cufft_static", "//other deps @cuda//:cufft"}},
		"callbacks in a rule of the user's": {files: files{
			"d/BUILD": `cuda_binary(name = "m", srcs = ["m.cu"], deps = ["@cuda//:cufft"], ` + public + ")", "d/m.cu": "#include <cufftXt.h>\nint main() { cufftXtSetCallback(0); }",
		}, want: []string{"//d:m deps @cuda//:cufft", "//d:m rdc True"}, messages: []string{"//d:m seems to need @cuda//:cufft_static"}},
	})
}

func TestSourcesThatRegisterThemselves(t *testing.T) {
	runScenarios(t, map[string]scenario{
		"are always linked": {files: files{
			"a/a.cu": "namespace n { REGISTER_OP(\"A\").Input(\"x\"); }", "b/b.cpp": "C10_REGISTER_CLASS(A, B)", "c/c.cu": "int a[REGISTER_COUNT];\nvoid f() { REGISTER_X(1); }",
			"off/BUILD": "# gazelle:cuda_alwayslink false", "off/a.cu": "REGISTER_OP(a);",
		}, want: []string{"//a alwayslink True", "//b alwayslink True", "//c alwayslink", "//off alwayslink"}},
		"a PyTorch extension": {files: files{
			"ext/csrc/ops.cpp":     "extern \"C\" { PyObject *PyInit__C(void) { return 0; } }\nTORCH_LIBRARY(ext, m) {}",
			"ext/csrc/cuda/ops.cu": kernel + "TORCH_LIBRARY_IMPL(ext, CUDA, m) {}", "far/away/ops.cu": "TORCH_LIBRARY(far, m) {}",
		}, want: []string{
			"//ext/csrc:_C.so kind cuda_binary", "//ext/csrc:_C.so linkshared True", "//ext/csrc:_C.so deps :csrc //ext/csrc/cuda",
			"//ext/csrc alwayslink True", "//ext/csrc/cuda alwayslink True",
		}},
		"two modules in a directory": {files: files{"d/a.cpp": "PYBIND11_MODULE(one, m) {}", "d/b.cpp": "PYBIND11_MODULE(two, m) {}"},
			want: []string{"//d:one.so deps :a", "//d:one.so kind cc_binary", "//d:two.so deps :b"}},
		"two modules of one name": {files: files{"d/a.cpp": "PYBIND11_MODULE(_C, m) {}", "d/b.cpp": "PYBIND11_MODULE(_C, m) {}"},
			want: []string{"//d:_C.so deps :a", "//d:b/_C.so deps :b"}},
		"classes that a macro opens": {files: files{
			"d/suite.h": "#define BEGIN(n) struct n : Case {\n#define END };", "d/a.cc": "#include \"suite.h\"\nBEGIN(A)\nvoid run() {}\nEND\nA a;",
			"d/b.cc": "#include \"suite.h\"\nBEGIN(B)\nvoid run() {}\nEND\nB b;",
		}, want: []string{"//d srcs a.cc b.cc", "//d alwayslink True"}, messages: []string{"Nothing links //d"}},
		"a module that its build names": {files: files{
			"ops/a.cpp": "PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {}",
			"b/BUILD":   "# gazelle:cuda_local_defines TORCH_EXTENSION_NAME=_C", "b/b.cpp": "PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {}",
		}, want: []string{"//ops:ops.so deps :ops", "//ops local_defines TORCH_EXTENSION_NAME=ops", "//b:_C.so deps :b"}},
	})
}

func TestDirectivesForAttributes(t *testing.T) {
	runScenarios(t, map[string]scenario{
		"visibility, tags and alwayslink": {files: files{
			"BUILD":  "# gazelle:cuda_visibility //app:__subpackages__\n# gazelle:cuda_test_tags requires-gpu\n# gazelle:cuda_alwayslink *_ops.cu",
			"a/a.cu": "", "a/a_test.cu": program, "b/b_ops.cu": "", "c/c_test.cpp": program,
		}, want: []string{
			"//a visibility //app:__subpackages__", "//a:a_test tags requires-gpu", "//a tags", "//c:c_test tags", "//b alwayslink True", "//a alwayslink",
		}},
		"archs by pattern, kept apart even in a cycle": {files: files{
			"d/BUILD": "# gazelle:cuda_supported_archs *_sm90.cu sm_90a\n# gazelle:cuda_supported_archs fp8/** sm_89+", "d/mm.cuh": "void hopper();",
			"d/mm.cu": "#include \"mm.cuh\"\nvoid mm() { hopper(); }", "d/mm_sm90.cu": "#include \"mm.cuh\"\nvoid hopper() {}", "d/fp8/q_test.cu": program,
		}, want: []string{
			"//d srcs mm.cu", "//d supported_archs", "//d deps :d_sm_90a", "//d:d_sm_90a srcs mm_sm90.cu", "//d:d_sm_90a supported_archs sm_90a",
			"//d:d_sm_90a hdrs mm.cuh", "//d/fp8:q_test supported_archs sm_89+",
		}},
	})
}

func TestDirectiveValuesAreQuotedForBazel(t *testing.T) {
	for typed, want := range map[string][]string{
		`cuda_local_defines VERSION="0.9.4" SEP=','`:      {`VERSION=\"0.9.4\"`, `SEP=\',\'`},
		`cuda_local_defines NAME="a b\n" "TYPE=long int"`: {`NAME=\"a\ b\\n\"`, `TYPE=long\ int`},
		`cuda_local_defines A=\"old\" B='"old"'`:          {`A=\"old\"`, `B=\"old\"`},
		`cuda_copts -DA="b c" -Xptxas "-v -O1"`:           {`-DA=\"b\ c\"`, `-Xptxas`, `-v\ -O1`},
		`cuda_copts -g  # for the profiler's sake`:        {`-g`},
		`cuda_local_defines A="a # b" B=#  # C`:           {`A=\"a\ #\ b\"`, `B=#`},
		`cuda_linkopts -Wl,-rpath,$ORIGIN -L$(BINDIR) $$`: {`-Wl,-rpath,$$ORIGIN`, `-L$(BINDIR)`, `$$`},
	} {
		w := newWorkspace(t, files{"d/BUILD": "# gazelle:" + typed, "d/a.cu": ""})
		w.generate()
		attr := strings.TrimPrefix(strings.Fields(typed)[0], "cuda_")
		if diff := cmp.Diff(want, w.rules()["//d"].AttrStrings(attr)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", typed, diff)
		}
	}
}
