package differential

// A feature is one piece of a program. In its texts @ stands for a number, so that features do not collide.
type feature struct {
	// header goes into the header that all sources share, and files beside it.
	header string
	files  map[string]string
	// bazelCopts are given to every C++ compile, and copts to the target.
	bazelCopts, copts []string
	// A source takes one of the uses, or none.
	uses []use
}

// A use is text for file scope, for a kernel with the parameters `int* o, float* f`, and for main, which has `int p[4]`.
type use struct {
	top, device, host string
}

func onBothSides(value string) use {
	return use{device: "o[@] = " + value + ";", host: `printf("%d\n", (int)(` + value + "));"}
}

// variable is a device variable that the header's host code writes.
func variable(definition, name, value string) feature {
	return feature{
		header: definition + "\ninline void Upload@(int* p) { cudaMemcpyToSymbol(" + name + ", p, 4); }",
		uses:   []use{{device: "o[@] = " + value + ";", host: "Upload@(p);"}, {device: "o[@] = " + value + ";"}, {host: "Upload@(p);"}},
	}
}

// oneSided has a function F@ that compiles for only one side. The compiler must refuse it only where it is needed.
func oneSided(header string) feature {
	return feature{header: header, uses: []use{{device: "o[@] = F@(o[0]);"}, {host: "p[1] = F@(1);"}}}
}

var features = map[string]feature{
	"probe": {
		header: "#if __has_include(\"config@.h\")\n#define HAVE@ 1\n#endif",
		files: map[string]string{
			"p/config@.h": "#pragma once\n#if __has_include(\"tuning@.h\")\n#include \"tuning@.h\"\n#else\n#define TILE@ 1111\n#endif",
			"p/tuning@.h": "#define TILE@ 2222",
		},
		uses: []use{{"#if HAVE@\n#include \"config@.h\"\n#endif", "o[@] = TILE@;", `printf("%d\n", TILE@);`}},
	},
	"probe for nothing": {
		header: "#if __has_include(\"absent@.h\")\n#define VALUE@ 1\n#else\n#define VALUE@ 2\n#endif",
		uses:   []use{onBothSides("VALUE@"), {top: `#include "absent@.h"`}},
	},
	"dot dot": {
		files: map[string]string{"lib@/include/api.h": "", "lib@/src@/tuning.h": "#define TILE@ 2222"},
		copts: []string{"-Ilib@/include"},
		uses: []use{
			{"#if __has_include(\"../src@/tuning.h\")\n#include \"../src@/tuning.h\"\n#else\n#define TILE@ 1111\n#endif", "o[@] = TILE@;", `printf("%d\n", TILE@);`},
			{top: `#include "../src@/tuning.h"`, device: "o[@] = TILE@;"},
		},
	},
	"once by two paths": {
		header: `#include "sub@/../once@.h"`,
		files:  map[string]string{"p/sub@/other.h": "", "p/once@.h": "#pragma once\nstruct Once@ { int a[@ + 1]; };"},
		uses:   []use{{top: `#include "p/once@.h"`, device: "o[@] = sizeof(Once@);"}},
	},
	"include next": {
		header: "#include <layer@.h>",
		files:  map[string]string{"a@/layer@.h": "#include_next <layer@.h>\n#define OUTER@ (INNER@ + 1)", "b@/layer@.h": "#define INNER@ 40"},
		copts:  []string{"-Ia@", "-Iunused@", "-Ib@"},
		uses:   []use{onBothSides("OUTER@")},
	},
	"pasted builtin": {
		files: map[string]string{"p/new@.h": "#define WAY@ 1", "p/old@.h": "#define WAY@ 2"},
		uses: []use{{
			top:    "#define HAS@(a, b) __has_builtin(a##b)\n#if HAS@(__nvvm_re, dux_sync_add)\n#include \"new@.h\"\n#else\n#include \"old@.h\"\n#endif",
			device: "o[@] = WAY@;",
		}},
	},
	"arch":    {header: "#if __CUDA_ARCH__ >= 800\nconstexpr int kArch@ = 80;\n#else\nconstexpr int kArch@ = 70;\n#endif", uses: []use{onBothSides("kArch@")}},
	"counter": {header: "constexpr int kCount@ = __COUNTER__;", uses: []use{onBothSides("kCount@ * 100 + __COUNTER__")}},
	"file names": {
		header: "#include <cassert>\n__device__ inline void Check@(int x) { assert(x > 0); }\ninline const char* File@() { return __FILE__; }",
		uses:   []use{{device: "Check@(o[0]);", host: "puts(File@()); puts(__FILE__);"}},
	},
	"open push_macro": {
		header: "#define MODE@ 1\n_Pragma(\"push_macro(\\\"MODE@\\\")\")\n#undef MODE@\n#define MODE@ 2",
		uses:   []use{{`#pragma pop_macro("MODE@")`, "o[@] = MODE@;", `printf("%d\n", MODE@);`}, onBothSides("MODE@")},
	},
	"push_macro of nothing": {
		header: `#pragma push_macro("LATER@")`,
		uses:   []use{{top: "#define LATER@ 1\n#pragma pop_macro(\"LATER@\")\n#ifndef LATER@\n#define LATER@ 2\n#endif", device: "o[@] = LATER@;"}},
	},
	"closed push_macro": {
		header: "#define MODE@ 1\n#pragma push_macro(\"MODE@\")\n#undef MODE@\n#pragma pop_macro(\"MODE@\")",
		uses:   []use{onBothSides("MODE@")},
	},
	"open pack": {header: "#pragma pack(push, 4)", uses: []use{{top: "struct Packed@ { int i; double d; };", device: "o[@] = sizeof(Packed@);"}}},
	"open visibility": {
		// Under nvcc it would hide the runtime's own functions.
		header: "#ifdef __clang__\n#pragma GCC visibility push(hidden)\n#endif",
		uses:   []use{{top: "#ifdef __clang__\n#pragma GCC visibility pop\n#endif"}},
	},
	"contraction": {
		header: "#ifdef __clang__\n#pragma clang fp contract(off)\n#endif",
		uses:   []use{{device: "f[@] = f[10] * f[11] + f[12];"}},
	},
	"undefined macro": {
		bazelCopts: []string{"-DAlloc=Tracked"},
		uses: []use{{
			top:  "#pragma push_macro(\"Alloc\")\n#undef Alloc\nnamespace n@ { int Alloc(long) { return 1; } int Tracked(int) { return 2; } int Get() { return Alloc(0); } }",
			host: `printf("%d\n", n@::Get());`,
		}},
	},
	"target's macro": {header: "#ifndef SIZE@\n#define SIZE@ 1\n#endif", copts: []string{"-DSIZE@=7"}, uses: []use{onBothSides("SIZE@")}},
	"aliasing":       {bazelCopts: []string{"-fno-strict-aliasing"}, uses: []use{{device: "o[20] = 1111; f[0] = 2; o[@] = o[20];"}}},
	"wrapping":       {bazelCopts: []string{"-fwrapv"}, uses: []use{{device: "o[@] = o[21] + 1 > o[21];"}}},

	"static variable":   variable("static __device__ int v@;", "v@", "v@"),
	"constant variable": variable("static __constant__ int v@[4];", "v@", "v@[1]"),
	"inline variable":   variable("#ifdef __clang__\ninline\n#endif\n__constant__ int v@;", "v@", "v@"),
	"variable template": variable("template <class T> __constant__ T v@[4];", "v@<int>", "v@<int>[2]"),
	"variable of the source's": {
		header: "static __device__ int v@;\n__device__ inline int Get@() { return v@; }",
		uses:   []use{{device: "o[@] = Get@();", host: "cudaMemcpyToSymbol(v@, p, 4);"}, {device: "o[@] = Get@();"}},
	},
	"table": {header: "static const __device__ int t@[3] = {4, 5, 6};", uses: []use{{device: "o[@] = t@[o[0]];"}}},

	"host variable": oneSided("inline int g@ = 1111;\n__host__ __device__ inline int F@(int x) { return x * g@; }"),
	"host member":   oneSided("struct S@ { int Size() { return 3; } };\n__host__ __device__ inline int F@(int x) { return x + S@().Size(); }"),
	"host constructor": oneSided("struct S@ { int v; S@(int x) : v(x) {} };\ntemplate <class T> constexpr int G@(T x) { return x ? 1 : S@(x).v; }\n" +
		"__host__ __device__ inline int F@(int x) { return G@(x); }"),
	"throw":           oneSided("__host__ __device__ inline int F@(int x) { if (!x) throw 1; return x; }"),
	"device function": oneSided("__device__ inline int D@() { return 4; }\n__host__ __device__ inline int F@(int x) { return x + D@(); }"),

	"kernel template": {
		header: "template <class T, int N> __global__ void Fill@(T* p) { *p = N; }\ninline void Launch@() { Fill@<float, 1><<<1, 1>>>(nullptr); }",
		uses:   []use{{host: "Launch@();"}, {host: "Fill@<int, 2><<<2, 1>>>(nullptr); Launch@();"}},
	},
	"lambdas": {
		header: "template <class F> __global__ void Apply@(F f, int* o) { *o = f(*o); }\ninline void Launch@() {\n" +
			"Apply@<<<1, 1>>>([] __device__(int x) { return x + 3; }, nullptr);\nApply@<<<2, 1>>>([] __device__(int x) { return x + 4; }, nullptr); }",
		uses: []use{{host: "Launch@();"}, {host: "Apply@<<<3, 1>>>([] __device__(int x) { return x * 5; }, nullptr); Launch@();"}},
	},
	"internal kernel": {
		header: "namespace { struct Anon@ { int v; }; }\nstatic __global__ void Static@(Anon@* a) { a->v = @; }",
		uses:   []use{{host: "Static@<<<1, 1>>>(nullptr);"}},
	},
	"class template": {
		header: "template <class T> struct Box@ { T v; __host__ __device__ T Twice() const { return v + v; } };\ninline int Use@() { return Box@<int>{1}.Twice(); }",
		uses:   []use{{device: "o[@] = Box@<int>{o[0]}.Twice(); f[@] = Box@<float>{f[0]}.Twice();", host: "p[0] = Use@();"}},
	},
}
