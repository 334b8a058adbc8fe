package gazelle_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Each case has a library in a/, one in b/ and a bystander in c/, and they all include api.cuh.
func TestRDCIsInferredExactly(t *testing.T) {
	const kernel = "__global__ void k(float *x) "
	for name, c := range map[string]struct {
		header, a, b string
		rdc          bool
	}{
		"function":       {"__device__ float f(float);", "__device__ float f(float x) { return x; }", kernel + "{ f(*x); }", true},
		"bare prototype": {"", "__device__ float f(float x) { return x; }", "extern __device__ float f(float);\n" + kernel + "{ f(*x); }", true},
		"variable":       {"extern __device__ int m, n;", "__device__ int n = 1;", kernel + "{ *x = n; }", true},
		"constant that only the host touches": {
			"extern __constant__ float table[4];", "__constant__ float table[4];", "void load() { cudaMemcpyToSymbol(table, 0, 0); }", true},
		"managed": {"extern __managed__ int n;", "__device__ __managed__ int n;", "int get() { return n; }", true},
		"member": {"namespace geo { class V { public: __device__ float norm() const; }; }",
			"using namespace geo;\n__device__ float V::norm() const { return 0; }", kernel + "{ geo::V().norm(); }", true},
		"constructor of a member": {"struct V { __device__ V(); }; struct P { V v; };", "__device__ V::V() : x{0}, y(1) {}", kernel + "{ P p; }", true},
		"operator": {"struct V {}; __device__ V operator+(const V &, const V &);",
			"__device__ V operator+(V const &a, V const &b) { return a; }", "__global__ void k(V *v) { *v = *v + *v; }", true},
		"nested namespaces": {"namespace x::y { __device__ int f(); }", "namespace x { __device__ int y::f() { return 0; } }", kernel + "{ x::y::f(); }", true},
		"overload": {"__device__ int f(int); __device__ int f(float);", "__device__ int f(float) { return 0; }",
			"__device__ int f(int) { return 1; }\n" + kernel + "{ f(*x); }", true},
		"typedef":                    {"typedef float real; __device__ real f(real);", "__device__ float f(float x) { return x; }", kernel + "{ f(*x); }", true},
		"macro for the qualifiers":   {"#define DEV __device__\n#define HD __host__ DEV\nHD int f();", "HD int f() { return 0; }", kernel + "{ f(); }", true},
		"through an inline function": {"__device__ int f(); inline __device__ int g() { return f(); }", "__device__ int f() { return 0; }", kernel + "{ g(); }", true},
		"through a macro":            {"__device__ int f();\n#define CALL f()", "__device__ int f() { return 0; }", kernel + "{ CALL; }", true},
		"through a kernel template": {"__device__ int f(); template <class T> __global__ void k(T) { f(); }",
			"__device__ int f() { return 0; }", "void go() { k<<<1, 1>>>(0); }", true},
		"through a template that knows nothing of the class": {"#include \"each.cuh\"\nstruct F { __device__ int eval(); };",
			"__device__ int F::eval() { return 0; }", "void go() { each<<<1, 1>>>(F()); }", true},
		"device lambda": {"__host__ __device__ int f();", "__host__ __device__ int f() { return 0; }", "void go() { each([] __device__() { f(); }); }", true},
		"instantiated template": {"template <class T> __device__ T f(T);",
			"template <class T> __device__ T f(T x) { return x; }\ntemplate __device__ float f(float);", kernel + "{ f(*x); }", true},
		"child kernel": {"__global__ void child();", "__global__ void child() {}", kernel + "{ child<<<1, 1>>>(); }", true},

		"extern shared":           {"extern __shared__ float s[];", "__shared__ float s[4];", kernel + "{ extern __shared__ int t[]; *x = s[0] + t[0]; }", false},
		"launch from the host":    {"__global__ void child();", "__global__ void child() {}", "void go() { child<<<1, 1>>>(); }", false},
		"declared but not used":   {"__device__ int f();", "__device__ int f() { return 0; }\n" + kernel + "{ f(); }", "__global__ void other() {}", false},
		"called only on the host": {"__host__ __device__ int f();", "__host__ __device__ int f() { return 0; }", kernel + "{}\nint go() { return f(); }", false},
		"unused inline caller":    {"__device__ int f(); inline __device__ int g() { return f(); }", "__device__ int f() { return 0; }", kernel + "{}", false},
		"same name in another namespace": {"", "namespace x { __device__ int f() { return 0; } }",
			"namespace y { __device__ int f(); }\n" + kernel + "{ y::f(); }\n__device__ int y::f() { return 1; }", false},
		"overloads that do not call each other": {"__device__ int f(int); __device__ int f(float);",
			"__device__ int f(float) { return 0; }", "__device__ int f(int) { return 1; }", false},
		"static twins": {"", "static __device__ int f() { return 0; }",
			"static __device__ int f();\n" + kernel + "{ f(); }\nstatic __device__ int f() { return 1; }", false},
		"defined later in the header": {"struct V { __device__ int f(); };\ninline __device__ int V::f() { return 0; }", kernel + "{ V().f(); }",
			"__global__ void other() { V().f(); }", false},
		"call that is compiled out":                   {"__device__ int f();", "__device__ int f() { return 0; }", kernel + "{\n#ifdef OFF\nf();\n#endif\n}", false},
		"a macro that writes a kernel and its launch": {"#define OP(n) __global__ void n##_k() {} void n() { n##_k<<<1, 1>>>(); }", "OP(a)", "OP(b);", false},
		"launch in a comment":                         {"", "", kernel + "{ /* k<<<1, 1>>>(x); */ printf(\"<<<\"); }", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const include = "#include \"../api/api.cuh\"\n"
			w := newWorkspace(t, files{"api/api.cuh": c.header, "a/a.cu": include + c.a, "b/b.cu": include + c.b, "c/c.cu": include + "__global__ void c() {}"})
			w.write(files{"api/each.cuh": "template <class T> __global__ void each(T t) { t.eval(); }"})
			w.generate()
			if w.expect("//api rdc", "//c rdc"); c.rdc {
				w.expect("//a rdc True", "//b rdc True", "//b deps //a //api")
			} else {
				w.expect("//a rdc", "//b rdc")
			}
		})
	}
}

func TestRDC(t *testing.T) {
	const launcher = "__global__ void child() {}\n__global__ void parent() { child<<<1, 1>>>(); }\n"
	runScenarios(t, map[string]scenario{
		"launch from device code": {files: files{"a/a.cu": launcher, "a/main.cu": "int main() {}"}, want: []string{"//a rdc True", "//a:main rdc"}},
		"device runtime":          {files: files{"a/a.cu": "__global__ void k(cudaGraphExec_t g) { cudaGraphLaunch(g, 0); }"}, want: []string{"//a rdc True"}},
		"a rule that cannot be edited": {files: files{
			"a/BUILD":   `[cuda_library(name = n, srcs = [n + ".cu"]) for n in ["sure", "optional"]]`,
			"a/sure.cu": launcher, "a/optional.cu": "#ifdef __CUDACC_RDC__\n" + launcher + "#endif",
		}, messages: []string{"gazelle: //a:sure seems to need rdc = True"}, unsaid: "//a:optional"},
		"directives": {files: files{
			"on/BUILD": "# gazelle:cuda_rdc true", "on/a.cu": "", "on/b.cpp": "",
			"on/auto/BUILD": "# gazelle:cuda_rdc auto", "on/auto/a.cu": "",
			"off/BUILD": "# gazelle:cuda_rdc false", "off/a.cu": launcher,
		}, want: []string{"//on rdc True", "//on:on_cc rdc", "//on/auto rdc", "//off rdc"}},
		"a library calls back into its programs": {files: files{
			"a/a.cu":   "__device__ int rule();\n__global__ void k() { rule(); }",
			"a/one.cu": "__device__ int rule() { return 1; }\nint main() {}", "a/two.cu": "__device__ int rule() { return 2; }\nint main() {}",
		}, want: []string{"//a rdc True", "//a deps", "//a:one rdc True", "//a:two rdc True"}},
		"device functions in C++ files": {files: files{
			"a/v.h":   "#ifdef __CUDACC__\n#define HD __host__ __device__\n#else\n#define HD\n#endif\nHD int f();",
			"a/v.cpp": "#include \"v.h\"\nHD int f() { return 0; }", "a/k.cu": "#include \"v.h\"\n__global__ void k() { f(); }",
		}, want: []string{"//a srcs k.cu v.cpp", "//a rdc True"}},
	})
}

func TestACxxProgramKeepsItsKindAboveRDC(t *testing.T) {
	side := func(name, body string) string {
		return "#include \"base/b.cuh\"\n__global__ void k_" + name + "() { " + body + " }\nvoid " + name + "() {}"
	}
	w := newWorkspace(t, files{
		"BUILD": "# gazelle:map_kind cc_test our_test //:our.bzl", "base/b.cuh": "__device__ int f();", "base/b.cu": "#include \"b.cuh\"\n__device__ int f() { return 0; }",
		"left/l.cu": side("left", ""), "right/r.cu": side("right", ""), "app/a_test.cc": "void left(); void right();\nint main() { left(); right(); }",
	})
	w.generate()
	without := w.buildFiles()
	w.write(files{"left/l.cu": side("left", "f();")})
	w.generate()
	w.expect("//app:a_test kind our_test", "//app:a_test deps //left //right", "//left rdc True")
	w.write(files{"right/r.cu": side("right", "f();")})
	w.generate()
	w.expect("//app:a_test kind our_test", "//app:a_test deps //left //right :a_test_device_link", "//app:a_test_device_link deps //left //right")
	w.write(files{"left/l.cu": side("left", ""), "right/r.cu": side("right", "")})
	w.generate()
	if diff := cmp.Diff(without, w.buildFiles()); diff != "" {
		t.Errorf("(-before +after):\n%s", diff)
	}
}
