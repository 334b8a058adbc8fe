package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/group"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/reconcile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/resolve"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/treetest"
)

func TestOneMessageForEachCause(t *testing.T) {
	many, views := treetest.Files{"d/good.cu": ""}, treetest.Files{"d/h.h": "#if N\n#endif"}
	for i := range includes.MaxViews + 1 {
		many[fmt.Sprintf("d/k%d.cu", i)] = fmt.Sprintf("#include <mpi/%d.h>", i)
		views[fmt.Sprintf("d/k%d.cu", i)] = fmt.Sprintf("#define N %d\n#include \"h.h\"", i)
	}
	cycles := treetest.Files{}
	for i := range 6 {
		cycles[fmt.Sprintf("d/a%d.c", i)] = fmt.Sprintf("#include <ev.h>\nint b%d();\nint a%[1]d() { b%[1]d(); }", i)
		cycles[fmt.Sprintf("d/b%d.c", i)] = fmt.Sprintf("#include <ev.h>\nint a%d();\nint b%[1]d() { a%[1]d(); }", i)
	}
	for name, c := range map[string]struct {
		files treetest.Files
		want  []string
	}{
		"nothing is wrong":            {treetest.Files{"d/k.cu": ""}, nil},
		"many headers of one library": {many, []string{"That leaves 65 targets tagged manual: //d:k0, //d:k1,"}},
		"the labels after a merge": {
			treetest.Files{"d/a.c": "#include <ev.h>\nint b();\nint a() { b(); }", "d/b.c": "#include <ev.h>\nint a();\nint b() { a(); }"},
			[]string{"d/a.c, d/b.c include or call each other", "That leaves 1 target tagged manual: //d:a.", `"# gazelle:exclude d"`}},
		"no exclusion of what others need": {
			treetest.Files{"d/a.c": "#include <ev.h>", "d/d.h": "", "e/e.c": `#include "d/d.h"`}, []string{"tagged manual: //d:a."}},
		"headers that one root would settle": {
			treetest.Files{"d/a.c": "#include <a.h>", "d/z.c": "#include <z.h>", "d/ok.c": "", "x/a.h": "", "x/z.h": "", "x/sub/z.h": "", "y/a.h": "", "y/z.h": ""},
			[]string{`settles z.h. That leaves 2 targets tagged manual: //d:a, //d:z. Choose with a directive such as "# gazelle:cuda_include_root //x"`}},
		"headers that share a prefix": {
			treetest.Files{"d/a.c": "#include <vtkA.h>", "d/b.c": "#include <vtkB.h>", "d/c.c": "#include <vtkC.h>", "d/ok.c": ""},
			[]string{`3 targets tagged manual: //d:a, //d:b, //d:c. Name its library with "# gazelle:resolve_regexp cuda ^vtk[A-Z][^/]*$ LABEL"`}},
		"a prefix that the repository has too": {
			treetest.Files{"d/a.c": "#include <myA.h>", "d/b.c": "#include <myB.h>", "d/c.c": "#include <myC.h>", "d/ok.c": `#include "myD.h"`, "d/myD.h": ""},
			[]string{`^myA\.h$`, `^myB\.h$`, `^myC\.h$`}},
		"many merges": {cycles, []string{"each other", "each other", "each other", "each other", "merged for the same reason: //d:a4, //d:a5", "manual", "exclude"}},
		"one exclusion for a directory and those in it": {
			treetest.Files{"d/a.c": "#include <ev.h>", "d/sub/b.c": "#include <ev.h>"},
			[]string{"That leaves 2 targets", `file: "# gazelle:exclude d"` + "\n"}},
		"a macro past its budget": {
			treetest.Files{"d/BUILD": `load(":m.bzl", "m")` + "\nm()\nm()", "d/m.bzl": "def m():\n  [0] * 1000000000"},
			[]string{"d/BUILD:2: Gazelle cannot tell which files the call of m takes"}},
		"a header past its limit": {views, []string{"more than 64 sets of macros"}},
		"a frozen rule": {
			treetest.Files{"d/BUILD": `cuda_library(name = "d", srcs = glob(["*.cu"]))`, "d/k.cu": "#include <cufft.h>\n__global__ void k() { k<<<1, 1>>>(); }"},
			[]string{"//d seems to need @cuda//:cufft, rdc = True, but Gazelle cannot edit it"}},
	} {
		groups := group.Make(symbols.Analyse(includes.Follow(treetest.Load(t, c.files), nil), nil))
		w := reconcile.NewWriter(reconcile.Make(groups, resolve.All(groups)))
		w.Updated[w.Dir("d")], w.Updated[w.Dir("d/sub")] = true, true
		got := Messages(Run{Writer: w, Index: reconcile.CC{}, Blockers: w.Blockers(reconcile.CC{})})
		for i, message := range got {
			if i < len(c.want) && (!strings.Contains(message+"\n", c.want[i]) || len(message) > 600) {
				t.Errorf("%s: got %q, want %q in at most 600 bytes", name, message, c.want[i])
			}
		}
		if len(got) != len(c.want) {
			t.Errorf("%s: got %q, want %d messages", name, got, len(c.want))
		}
	}
}
