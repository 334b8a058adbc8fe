package gazelle_test

import "testing"

func TestIncludes(t *testing.T) {
	runScenarios(t, map[string]scenario{
		"every way to name a header": {files: files{
			"app/app.cu":  "#include \"sub/s.h\"\n#include \"../up/u.h\"\n#include \"top/t.h\"\n#include <lib/i.h>\n#include <s2.h>\n#include \"c.h\"",
			"app/sub/s.h": "", "up/u.h": "", "top/t.h": "", "include/lib/i.h": "", "src/s2.h": "", "Common/c.h": "",
		}, want: []string{
			"//app deps //app/sub //up //top //include/lib //src //Common",
			"//include/lib includes ..", "//src includes .", "//Common includes .", "//top includes", "//up includes", "//app copts",
		}},
		"the repository's root in angle brackets": {files: files{
			"a/a.h": "", "b/b.h": "#include <a/a.h>", "c/c.cu": `#include "b/b.h"`,
		}, want: []string{"//c copts -I.", "//a includes", "//b deps //a"}},
		"a stray system header": {files: files{
			"win/unistd.h": "#include <winsock2.h>", "app/app.cu": "#include <unistd.h>\n#include \"unistd.h\"",
		}, want: []string{"//app deps", "//app tags", "//win includes"}},
		"a project's own error.h": {files: files{
			"include/error.h": "", "app/app.cu": `#include "error.h"`, "sys/sys.cu": "#include <error.h>",
		}, want: []string{"//app deps //include", "//sys deps"}},
		"the toolkit": {files: files{
			"a/a.cu": "#include <cublas_v2.h>\n#include <cub/cub.cuh>\n#include \"thrust/sort.h\"\n#include <cuda/std/array>\n#include <cuda/atomic>\n" +
				"#include <cuda_runtime.h>\n#include <cuda.h>\n#include <cuda/own.h>",
			"include/cuda/own.h": "", "b/b.cpp": "#include <cuda_runtime.h>", "c/c.cpp": "#include <cuda.h>\nvoid f() { cuInit(0); }",
		}, want: []string{
			"//a deps //include/cuda @cuda//:cublas @cuda//:cub @cuda//:thrust @cuda//:libcudacxx", "//b deps @cuda//:cuda_runtime", "//c deps @cuda",
		}},
		"a helper's library goes only to those who include that helper": {files: files{
			"h/blas.h": "#include <cublas_v2.h>", "h/timer.h": "", "h/fft.h": "#include <cufft.h>", "alone/a.h": "#include <cusparse.h>",
			"p/one.cu": "#include \"h/blas.h\"\n#include \"h/fft.h\"\n" + program, "p/two.cu": "#include \"h/timer.h\"\n#include \"h/fft.h\"\n" + program,
		}, want: []string{
			"//h deps @cuda//:cuda_runtime @cuda//:cufft", "//p:one deps //h @cuda//:cublas", "//p:two deps //h", "//alone deps @cuda//:cuda_runtime @cuda//:cusparse",
		}},
		"cuSOLVER on several GPUs":  {files: files{"a/a.cu": "#include <cusolverMg.h>"}, want: []string{"//a deps @cuda//:cusolvermg"}},
		"compilers need no runtime": {files: files{"a/a.c": "#include <nvvm.h>"}, want: []string{"//a deps @cuda//:nvvm"}},
		"OpenMP":                    {files: files{"a/a.cu": "#include <omp.h>"}, want: []string{"//a host_copts -fopenmp", "//a linkopts -fopenmp"}},
		"each project has its own include directory": {files: files{
			"a/inc/u.h": "", "a/src/a.cu": `#include "u.h"`, "b/inc/u.h": "", "b/src/b.cu": `#include "u.h"`,
		}, want: []string{"//a/src deps //a/inc", "//b/src deps //b/inc"}},
		"a neighbour's private copy is not the common one": {files: files{
			"Common/helper.h": "", "samples/a/helper.h": "", "samples/b/b.cu": "#include <helper.h>",
		}, want: []string{"//samples/b deps //Common"}},
		"ambiguous": {files: files{"x/u.h": "", "app/y/u.h": "", "app/app.cu": "\n#include <u.h>\n" + program},
			want:     []string{"//app deps", "//app tags manual", "//x includes"},
			messages: []string{"app/app.cu:2: u.h is ambiguous between app/y/u.h, x/u.h", `"# gazelle:cuda_include_root //app/y"`}},
		"ambiguity settled": {files: files{
			"x/u.h": "", "y/u.h": "", "a/a.cu": "#include <u.h>", "b/b.cu": "#include <u.h>",
			"a/BUILD": "# gazelle:cuda_include_root //x", "b/BUILD": "# gazelle:resolve cuda u.h //y",
		}, want: []string{"//a deps //x", "//x includes .", "//b deps //y", "//y includes ."}},
		"a generated header": {files: files{
			"a/BUILD": `genrule(name = "gen", outs = ["config.h"], cmd = "touch $@")`, "a/a.cu": `#include "config.h"`,
		}, want: []string{"//a textual_hdrs config.h", "//a tags"}},
	})
}

func TestConditionals(t *testing.T) {
	const guarded = "#ifdef USE_HIP\n#include <hip/hip_runtime.h>\n#else\n#include <cufft.h>\n#endif\n"
	runScenarios(t, map[string]scenario{
		"defines of a subtree": {files: files{
			"on/BUILD": "# gazelle:cuda_local_defines USE_HIP\n# gazelle:cuda_host_copts -Wall\n# gazelle:cuda_linkopts -lm", "on/sub/a.cu": guarded,
			"on/reset/BUILD": "# gazelle:cuda_local_defines", "on/reset/a.cu": guarded, "on/reset/b.cpp": "", "off/a.cu": guarded,
		}, want: []string{
			"//on/sub:a tags manual", "//on/sub:a local_defines USE_HIP", "//on/reset local_defines", "//on/reset host_copts -Wall",
			"//on/reset:reset_cc copts -Wall", "//on/reset linkopts -lm", "//off deps @cuda//:cufft", "//off linkopts",
		}, messages: []string{"on/sub/a.cu:2 includes hip/hip_runtime.h"}},
		"a header sees each includer's macros": {files: files{
			"d/gpu.h": guarded, "d/config.h": "#define BACKEND 2\n#if BACKEND > 1\n#define USE_HIP\n#endif",
			"d/amd.cu": "#include \"config.h\"\n#include \"gpu.h\"\n" + program, "d/nvidia.cu": "#include \"gpu.h\"\n" + program,
		}, want: []string{"//d:amd tags manual", "//d:nvidia tags"}, messages: []string{"d/gpu.h:2"}},
		"defines reach the dependents of a library": {files: files{
			"lib/BUILD": "# gazelle:cuda_defines ON_CUDA", "lib/gpu.h": "#ifndef ON_CUDA\n#include <hip/hip_runtime.h>\n#endif",
			"app/app.cu": `#include "lib/gpu.h"`,
		}, want: []string{"//lib defines ON_CUDA", "//app tags"}},
		"what only the build knows": {files: files{
			"a/a.cu": "#if CUDART_VERSION < 9000\n#include <gone.h>\n#else\n#include <cub/cub.cuh>\n#endif\n" +
				"#if __has_include(<nvml.h>)\n#include <nvml.h>\n#endif\n#if __has_include(<mpi.h>)\n#include <mpi.h>\n#endif",
		}, want: []string{"//a deps @cuda//:cub @cuda//:nvml", "//a tags"}},
		"a header missing from one pass": {files: files{"a/a.cu": "#if __CUDA_ARCH__ >= 900\n#include <hopper.h>\n#endif\n" + program},
			want: []string{"//a tags manual"}, messages: []string{"hopper.h"}},
		"an include through a macro": {files: files{"a/a.cu": "#define H \"b/b.h\"\n#include H", "b/b.h": ""}, want: []string{"//a deps //b"}},
		"headers that are installed": {files: files{
			"a/BUILD": "# gazelle:cuda_system_headers GL/*", "a/a.cu": "#include <GL/glut.h>\n#include <cuda_gl_interop.h>", "b/b.cu": "#include <cuda_gl_interop.h>",
		}, want: []string{"//a tags", "//b tags manual"}, messages: []string{"b/b.cu:1 includes GL/gl.h"}},
	})
}

func TestLinking(t *testing.T) {
	runScenarios(t, map[string]scenario{
		"include and src apart, through an umbrella header": {files: files{
			"include/all.h": `#include "fft.h"`, "include/fft.h": "void fft();", "include/io.h": "void io();",
			"src/fft/plan.cu": "#include <fft.h>\nvoid fft() {}", "src/io/file.cpp": "#include <io.h>\nvoid io() {}",
			"app/app.cpp": "#include <all.h>\n" + program,
		}, want: []string{"//app deps //include //src/fft"}},
		"a test that is named after a header does not implement it": {files: files{
			"include/sort.h": "inline void sort() {}", "testing/sort.cu": "#include <sort.h>\nDECLARE_TEST(a);", "app/app.cpp": "#include <sort.h>\n" + program,
		}, want: []string{"//app deps //include"}},
		"a bare prototype of another directory's function": {files: files{
			"k/k.cu": `extern "C" void run(const int n) {}`, "app/app.c": "void run(int);\nint main() { run(1); }",
		}, want: []string{"//app deps //k"}},
		"the local definition wins over an exact one far away": {files: files{
			"a/gold.cpp": "void gold(real x) {}", "b/gold.cpp": "void gold(float x) {}", "b/b.cpp": "typedef float real;\nvoid gold(real);\nint main() { gold(1); }",
		}, want: []string{"//b deps :b_cc"}},
		"a fake beside its test": {files: files{
			"include/clock.h": "int now();", "src/clock.cpp": "#include <clock.h>\nint now() { return 1; }",
			"tests/fake.cpp": "#include <clock.h>\nint now() { return 0; }", "tests/a_test.cpp": "#include <clock.h>\nint main() { now(); }",
			"app/app.cpp": "#include <clock.h>\nint main() { now(); }",
		}, want: []string{"//tests:a_test deps :tests //include", "//app deps //include //src"}},
		"a single-header library": {files: files{
			"stb/image.h":   "int decode();\n#ifdef IMPLEMENTATION\nint decode() { return 0; }\n#endif",
			"impl/impl.cpp": "#define IMPLEMENTATION\n#include \"stb/image.h\"", "app/app.cu": "#include \"stb/image.h\"\nint main() { decode(); }",
		}, want: []string{"//app deps //impl //stb"}},
		"instances in several directories": {files: files{
			"t/t.cuh": "template <class T> void run(T);", "t/impl.cuh": "#include \"t.cuh\"\ntemplate <class T> void run(T) {}",
			"f/f.cu": "#include \"t/impl.cuh\"\ntemplate void run(float);", "i/i.cu": "#include \"t/impl.cuh\"\ntemplate void run<int>(int);",
			"app/app.cu": "#include \"t/t.cuh\"\nint main() { run(1); }",
		}, want: []string{"//app deps //f //i //t"}},
		"a header that two libraries offer": {files: files{
			"lib/BUILD": `package(default_visibility = ["//visibility:public"])
cc_library(name = "parts", hdrs = ["api.h"])
cc_library(name = "all", srcs = ["all.c"], hdrs = ["api.h"], deps = [":parts"])`,
			"lib/api.h": "int all();", "lib/all.c": "#include \"api.h\"\nint all() { return 1; }", "bin/run.c": "#include \"lib/api.h\"\nint main() { all(); }",
		}, want: []string{"//bin:run deps //lib:all"}},
		"cuda_deps makes no cycle": {files: files{
			"BUILD": "# gazelle:cuda_deps //log @zlib", "log/log.cu": `#include "base/base.h"`, "base/base.h": "", "app/app.cu": "",
		}, want: []string{"//app deps //log @zlib", "//log deps //base @zlib", "//base deps @zlib"}},
	})
}
