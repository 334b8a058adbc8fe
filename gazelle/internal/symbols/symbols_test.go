package symbols

import (
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/treetest"
)

func TestUnits(t *testing.T) {
	const (
		include = "#include \"h.h\"\n"
		classes = "struct A { __device__ int get(); };\nstruct B { __device__ int get(); };\n"
		getB    = "__device__ int B::get() { return 0; }"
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
