package symbols

import (
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/treetest"
)

func TestUnits(t *testing.T) {
	const (
		include     = "#include \"h.h\"\n"
		classes     = "struct A { __device__ int get(); };\nstruct B { __device__ int get(); };\n"
		onlyWithRDC = "#if defined(__CUDACC_RDC__) && !IS_CLANG(>, 22)\n#define HAS_CDP() 1\n#endif\n#if HAS_CDP()\n"
		template    = "template <class T> void f(T)"
		getB        = "__device__ int B::get() { return 0; }"
	)
	for name, c := range map[string]struct{ header, user, other, want string }{
		"plain C++":                                 {"", "int main() {}", "", "main"},
		"a launch promotes it":                      {"", "void f() { k<<<1, 1>>>(); }", "", "cuda"},
		"a call that its include shows":             {"int f();", "int g() { return f(); }", "int f() { return 0; }", "uses implementer"},
		"an implementer that it does not name":      {"int f();", "", "int f() { return 0; }", "implementer"},
		"a bare prototype":                          {"", "int f();\nint g() { return f(); }", "int f() { return 0; }", "uses"},
		"a device member":                           {classes, "__global__ void k(B *b) { b->get(); }", getB, "cuda rdc uses implementer"},
		"one of another class":                      {classes, "__global__ void k(A *a) { a->get(); }", getB, "cuda implementer"},
		"one of a class that a function returns":    {classes + "__device__ inline B *make() { return 0; }", "__global__ void k() { make()->get(); }", getB, "cuda rdc uses implementer"},
		"one of a class that a declaration returns": {classes + "__device__ B *make();", "__global__ void k() { make()->get(); }", getB, "cuda rdc uses implementer"},
		"one of a base, behind an alias":            {classes + "struct C : B {};\nusing D = C;", "__global__ void k(D *d) { d->get(); }", getB, "cuda rdc uses implementer"},
		"one of a field of a variable":              {classes + "struct C { B b; };\nstatic __device__ C c;", "__global__ void k() { c.b.get(); }", getB, "cuda rdc uses implementer"},
		"a functor that Thrust calls":               {"struct F { __device__ int operator()(); };", "#include <thrust/sort.h>\nvoid g() { thrust::sort(F()); }", "__device__ int F::operator()() { return 0; }", "cuda rdc uses implementer"},
		"a launch that a header makes":              {"static __global__ void k() { j<<<1, 1>>>(); }", "void g() { k<<<1, 1>>>(); }", "", "cuda rdc"},
		"a runtime call behind two macros":          {"#define A cudaFree(0)\n#define B A\n__device__ inline void f() { B; }", "__global__ void k() { f(); }", "", "cuda rdc"},
		"one that a header makes only with rdc":     {onlyWithRDC + "__device__ inline void f() { cudaFree(0); }\n#endif", "__global__ void k() { f(); }", "", "cuda"},
		"one that the source makes only with rdc":   {"", onlyWithRDC + "__global__ void k() { cudaFree(0); }\n#endif\n__global__ void j() {}", "", "cuda rdc"},
		"a runtime function that a type names":      {"using R = Resource<cudaMalloc>;\n__device__ inline void f(R) { cudaGetDevice(0); }", "__global__ void k(R *r) {}", "", "cuda"},
		"an overload of a header's template":        {template + ";\n" + template + " {}", "void g() { f(1); }", "void f(Mine) {}", ""},
		"a specialisation of one":                   {template + " {}\ntemplate <> void f<int>(int);", "void g() { f(1); }", "template <> void f<int>(int) {}", "uses implementer"},
		"the same function twice":                   {"", "void run() {}", "void run() {}", "rival"},
		"members of classes that a macro opens": {"#define BEGIN(n) struct n {\n#define END };",
			"BEGIN(X)\nint a() {}\nvoid run() {}\nEND", "BEGIN(Y)\nint b() {}\nvoid run() {}\nEND", ""},
		"a function after such a class": {"#define BEGIN(n) struct n {\n#define END };",
			"BEGIN(X)\nint a() {}\nEND\nvoid run() {}", "void run() {}", "rival"},
		"functions in a namespace that a macro opens": {"#define OPEN(n) namespace n {", "OPEN(x)\nvoid run() {}", "OPEN(x)\nvoid run() {}", "rival"},
		"a source that cannot be built":               {"int f();", "int g() { return f(); }", "#include <gone.h>\nint f() { return 0; }", "uses needs:gone.h"},
	} {
		loaded := treetest.Load(t, treetest.Files{"h.h": c.header, "a.cpp": include + c.user, "b.cu": include + c.other})
		promoted := Promoted(includes.Follow(loaded, nil))
		a := Analyse(includes.Follow(loaded, promoted), promoted)
		u := a.Units[0]
		var got []string
		for i, holds := range []bool{u.CUDA, u.Main, u.RDC, u.Uses.Items != nil, u.Implementers.Items != nil, u.Rival != nil} {
			if holds {
				got = append(got, []string{"cuda", "main", "rdc", "uses", "implementer", "rival"}[i])
			}
		}
		if b := a.Blockers(Expected)[u]; b != nil {
			got = append(got, "needs:"+b.Need)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOnlyWhatCanLeadOutOfAUnitIsTraced(t *testing.T) {
	g := includes.Follow(treetest.Load(t, treetest.Files{
		"check.h": "#define CHECK() cudaGetLastError()",
		"library.h": "#include \"check.h\"\ninline void launch() { k<<<1, 1>>>(); CHECK(); }\n" +
			"template <class T> void sort(T);\ntemplate <class T> void sort(T) {}",
		"helper.h": "inline void viaHelper() { hidden(); }", // its includer declares that
		"a.cu":     "void hidden();\n#include \"helper.h\"\n#include \"library.h\"\nint main() { viaHelper(); launch(); sort(1); }",
		"b.cu":     "void hidden() {}\nvoid sort(Mine) {}",
	}), nil)
	a := Analyse(g, nil)
	index := newTable(a).newNameIndex()
	for name, want := range map[string]bool{"viaHelper": true, "launch": false, "sort": false} {
		if got := index[scan.HashOf(name)] != nil; got != want {
			t.Errorf("%s is traced: %v", name, got)
		}
	}
	if !a.Units[0].Uses.Has(a.Units[1]) {
		t.Error("a.cu does not use b.cu")
	}
}
