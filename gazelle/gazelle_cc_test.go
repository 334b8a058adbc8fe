package gazelle_test

import "testing"

func TestBesideGazelleCC(t *testing.T) {
	t.Run("after it", func(t *testing.T) { testBesideGazelleCC(t, []string{"FAKE_CC=1"}) })
	t.Run("before it", func(t *testing.T) { testBesideGazelleCC(t, []string{"FAKE_CC=last"}) })
}

func testBesideGazelleCC(t *testing.T, env []string) {
	runScenarios(t, map[string]scenario{
		"each resolves to the other": {env: env, files: files{
			"util/util.h": "int size();", "util/util.cpp": `#include "util.h"` + "\nint size() { return 1; }",
			"gpu/gpu.cuh": "void run();", "gpu/gpu.cu": "#include \"gpu.cuh\"\n#include \"util/util.h\"\nvoid run() { size(); }",
			"app/tool.cpp": "#include \"gpu/gpu.cuh\"\n#include <cublas_v2.h>\nint main() { run(); }",
		}, want: []string{
			"//gpu deps //util", "//util deps", "//util:util_cc",
			"//app:tool deps //gpu @cuda//:cublas @cuda//:cuda_runtime",
		}},
		"a shared header is gazelle_cc's, and its users get the CUDA that implements it": {env: env, files: files{
			"k/k.h": "void run();", "k/k.cu": "#include \"k.h\"\nvoid run() {}",
			"app/tool.cpp": "#include \"k/k.h\"\nint main() { run(); }",
		}, want: []string{"//k kind cc_library", "//k hdrs k.h", "//k:k_lib hdrs", "//k:k_lib deps :k", "//app:tool deps //k //k:k_lib"}},
		"a program with its directory's name": {env: env, files: files{
			"k/k.cpp": "#include \"k.h\"\nint main() { run(); }", "k/k.h": "void run();", "k/run.cu": "#include \"k.h\"\nvoid run() {}",
		}, want: []string{"//k:k_lib hdrs k.h", "//k:k_cuda deps :k_lib", "//k deps :k_cuda :k_lib"}},
		"a header among tests, which it puts into no library": {env: env, files: files{
			"tests/check.h": "", "tests/a_test.cu": "#include \"check.h\"\n" + program, "tests/cpu.h": "", "tests/b.cpp": "#include \"cpu.h\"\n" + program,
		}, want: []string{"//tests srcs b.cpp check.h cpu.h", "//tests deps", "//tests:tests_lib hdrs check.h", "//tests:a_test deps :tests_lib"}},
		"a source there": {env: env, files: files{
			"tests/gold.cpp": "void gold() {}", "tests/a_test.cu": "void gold();\nint main() { gold(); }",
		}, messages: []string{"gazelle_cc puts tests/gold.cpp in no library, so these lack a dep: //tests:a_test.", `"# gazelle:lang cuda"`}},
		"the same, with that advice taken": {env: env, files: files{
			"tests/BUILD": "# gazelle:lang cuda", "tests/gold.cpp": "void gold() {}", "tests/a_test.cu": "void gold();\nint main() { gold(); }",
		}, want: []string{"//tests:a_test deps :tests"}},
		"CUDA in a C++ file is ours": {env: env, files: files{
			"k/demo.cpp": "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }",
		}, want: []string{"//k:demo", "//k:demo_bin kind cuda_binary", "//k:demo_bin srcs demo.cpp"}},
		"a subtree in which gazelle_cc makes a package": {env: env, files: files{
			"k/BUILD": "# gazelle:cuda_group subtree", "k/a/a.cu": "", "k/b/b.cu": "", "k/b/b.h": "",
		}, want: []string{"//k srcs a/a.cu //k/b:b_srcs", "//k/b hdrs b.h"}},
		"a C++ program gets its directory's CUDA library": {env: env, files: files{
			"k/k.cu": "DEFINE_RUN(float);", "k/tool.cpp": "int main() {}",
		}, want: []string{"//k:tool deps :k_lib"}},
		"a stray system header leaves its library": {env: env, files: files{
			"c/c.h": "", "c/unistd.h": "", "k/k.cu": "#include <c.h>\n#include <unistd.h>",
		}, want: []string{"//c hdrs c.h", "//c:unistd_header hdrs unistd.h", "//k deps //c"}},
		"a kept rule with a prefix": {env: env, files: files{
			"v/BUILD": "# keep\ncc_library(name = \"v\", hdrs = [\"v.h\"], include_prefix = \"vendor\", " + public + ")", "v/v.h": "", "k/k.cu": "#include <vendor/v.h>",
		}, want: []string{"//k deps //v"}},
		"a module that a C++ program loads": {env: env, files: files{
			"k/add.cu": kernel, "app/tool.cpp": "#include <cuda.h>\nint main() { cuModuleLoad(0, \"add.ptx\"); }",
		}, want: []string{"//app:tool data //k:add_ptx", "//app:tool deps @cuda"}},
		"an include that only CUDA compiles": {env: env, files: files{
			"c/c.h": "#ifdef __CUDACC__\n#include <cuda_fp16.h>\n#endif", "c/c.cpp": `#include "c.h"`, "k/k.cu": `#include "c/c.h"`,
		}, want: []string{"//c deps", "//k deps //c"}},
		"a directory in which gazelle_cc is off": {env: env, files: files{
			"d/BUILD": "# gazelle:lang cuda", "d/a.cpp": "#include <cufft.h>",
		}, want: []string{"//d srcs a.cpp", "//d deps @cuda//:cuda_runtime @cuda//:cufft"}},
		"libraries that need each other": {env: env, files: files{
			"k/util.h":    "int size(); void start();",
			"k/util.cpp":  "#include \"util.h\"\n#include \"k.cuh\"\nint size() { return 1; }\nvoid start() { run(); }",
			"k/k.cuh":     "void run();",
			"k/k.cu":      "#include \"k.cuh\"\n#include \"util.h\"\nvoid run() { size(); }",
			"app/tool.cu": "#include \"k/k.cuh\"\nint main() { run(); }",
		}, want: []string{
			"//k deps :k_lib", "//k alwayslink True", "//k:k_lib deps", "//k:k_lib hdrs k.cuh util.h", "//app:tool deps //k //k:k_lib",
		}},
	})
}
