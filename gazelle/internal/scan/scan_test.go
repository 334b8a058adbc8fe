package scan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func mustScan(t *testing.T, text string) *File {
	t.Helper()
	f, err := Source([]byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return f
}

// linkable describes the functions, variables and instances of a file.
func linkable(f *File) []string {
	var all []string
	for _, s := range f.Symbols {
		text, ok := map[SymbolKind]string{Function: fmt.Sprintf("%s(%d)", s.Name, s.Arity), Variable: s.Name, Instance: "instance " + s.Name}[s.Kind]
		for i, trait := range strings.Fields("defined device host kernel inline internal template implicit") {
			if s.Traits.Has(1 << i) {
				text += " " + trait
			}
		}
		if ok {
			all = append(all, text)
		}
	}
	return all
}

func includes(f *File) []string {
	var all []string
	for _, d := range f.Directives {
		if d.Kind == Include {
			all = append(all, fmt.Sprint(d.Line, " ", d.Text))
		}
	}
	return all
}

func TestSymbols(t *testing.T) {
	for code, want := range map[string]string{
		"__global__ void __launch_bounds__(256) k(const float *__restrict__ in, const int n) {}":              "k(2) defined kernel",
		"void f(unsigned int a[], ns::T const &b = T(1, 2), std::map<int, int> m = {});":                      "f(3)",
		`extern "C" { __device__ int f(void); } int g();`:                                                     "f(0) device; g(0)",
		"namespace a::b { namespace { int x; } extern __constant__ int y, z[2]; }":                            "a::b::x defined internal; a::b::y device; a::b::z device",
		"struct API(x) S final : B<1> { public: S(); virtual ~S(); static int f() { return 0; } int n{0}; };": "S::S(0) implicit; S::~S(0) implicit; S::f(0) defined inline",
		"template <class T, int N = (1 > 0)> S<T, N>::S(T t) : a{t}, b(1) { c(); } int after();":              "S::S(1) defined template implicit; after(0)",
		"struct V { friend V operator<<(V, int); bool operator()(int) const; };":                              "operator<<(2) implicit; V::operator()(1) implicit",
		"struct S { S(const S &) = delete; };":                                                                "S::S(1) defined inline implicit",
		"template __global__ void k<int>(int); template class C<int>; extern template class C<char>;":         "instance k defined kernel template; instance C defined template; instance C template",
		"__device__ int (*handler)(int) = f; int table[] = {1, 2}; auto l = [] { return 1; };":                "handler defined device; table defined; l defined",
		"extern __shared__ float s[]; typedef int f(int); using T = struct U; enum class E : int { A };":      "",
		"REGISTER(x) BEGIN_NAMESPACE namespace n { int MAX(int a) { return a; } } TEST(A, B) { f(); }":        "n::MAX(1) defined",
		"[[nodiscard]] static inline auto f() -> int { return '}'; } struct T *make() { return 0; }":          "f(0) defined inline internal; make(0) defined",
		"#ifdef A\nvoid f(int) {\n#else\nvoid f(long) {\n#endif\n}\nint g();":                                 "f(1) defined; f(1) defined; g(0)",
		"#ifdef _WIN32\nint WinMain()\n#else\nint main()\n#endif\n{}":                                         "main(0) defined; WinMain(0) defined",
		"#if 0\nit's { prose\n#else\nint g();\n#endif":                                                        "g(0)",
		"void f() { LOOP_BEGIN { LOOP_END }\nint main() {}":                                                   "f(0) defined; main(0) defined",
	} {
		if got := strings.Join(linkable(mustScan(t, code)), "; "); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", code, got, want)
		}
	}
}

func TestParams(t *testing.T) {
	// The lists of one line are the same to a linker, and differ from those of every other.
	lines := map[Hash]int{}
	for line, lists := range [][]string{
		{"()", "(void)"},
		{"(int)", "(const int n)", "(int n = g(1, 2))"},
		{"(int) const"},
		{"(int, int)"},
		{"(unsigned *)", "(unsigned int a[4])", "(unsigned *const __restrict__ a)"},
		{"(const unsigned *)", "(unsigned const a[])"},
		{"(const T &)", "(ns::T const &b = T(1, 2))", "(const struct T &t)"},
		{"(map<int, int>)", "(std::map<int, int> m = {})"},
		{"(map<int, long>)"},
		{"(void (*)(int))", "(void (*done)(int code))"},
		{"(void (*)(long))"},
	} {
		first := mustScan(t, "void f"+lists[0]+";").Symbols[0].Params
		if other, taken := lines[first]; taken {
			t.Errorf("%s is taken for line %d", lists[0], other)
		}
		lines[first] = line
		for _, list := range lists {
			if mustScan(t, "void f"+list+" {}").Symbols[0].Params != first {
				t.Errorf("%s differs from %s", list, lists[0])
			}
		}
	}
}

func TestIncludes(t *testing.T) {
	f := mustScan(t, `#include <a//b.h> // why
/* one
   two */ # include /* three */ "c\d.h"
int x = 1'0; char q = '"'; /*
#include <comment.h> */
// continued \
#include <continued.h>
auto s = R"x(
#include <raw.h> )" )x";
#error don't
x #include <middle.h>
#include NAME`)
	if diff := cmp.Diff([]string{"1 <a//b.h>", `3 "c\d.h"`, "12 NAME"}, includes(f)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestUsesKnowTheirBranch(t *testing.T) {
	f := mustScan(t, "void f() {\n#if A\ng<<<1, 1>>>();\n#else\ncuInit(cuCadd);\n#endif\n}")
	for _, want := range []Use{{HashOf("g"), 1}, {Launch, 1}, {DriverCall, 2}} {
		if !slices.Contains(f.Symbols[0].Uses, want) {
			t.Errorf("%v is not in %v", want, f.Symbols[0].Uses)
		}
	}
	if isDriverFunction("cuCadd") || isDriverFunction("cuFloatComplex") || !isDriverFunction("cuCtxCreate") {
		t.Error("cuComplex.h is confused with the driver")
	}
}

func TestIncludeGuards(t *testing.T) {
	for text, want := range map[string]bool{
		"// c\n#ifndef G\n#define G\n#if X\n#else\n#endif\nint x;\n#endif": true,
		"#pragma once\n#if !defined(G)\n#define G\n#endif":                 true,
		"#ifndef G\n#define G\n#endif\nint x;":                             false,
		"int x;\n#ifndef G\n#define G\n#endif":                             false,
		"#ifndef G\n#define G\n#else\n#endif":                              false,
		"#ifndef G\n#define H\n#endif":                                     false,
	} {
		if got := mustScan(t, text).Directives[0].Guard; got != want {
			t.Errorf("got %t for:\n%s", got, text)
		}
	}
}

func TestNestingLimit(t *testing.T) {
	for _, c := range [][2]string{{"", "#if 1\n"}, {"", "namespace n {"}, {"void f() {", "{"}, {"void f() {", "("}, {"int x = ", "("}, {"#if ", "("}} {
		mustScan(t, c[0]+strings.Repeat(c[1], MaxDepth-1))
		if _, err := Source([]byte(c[0] + strings.Repeat(c[1], MaxDepth+1))); !errors.Is(err, ErrTooDeep) {
			t.Errorf("%q: got %v", c, err)
		}
	}
}
