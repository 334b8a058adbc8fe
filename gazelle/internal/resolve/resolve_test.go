package resolve

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/group"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/treetest"
)

// Each line has a package, the targets of the toolkit that it names, its roots and its search path. Deps come first.
func TestWanted(t *testing.T) {
	for name, c := range map[string]struct {
		files treetest.Files
		want  []string
	}{
		"a header's library exposes its root": {
			treetest.Files{"a/a.cu": "#include <x/x.h>", "inc/x/x.h": ""}, []string{"inc/x [] [inc] []", "a [] [] []"}},
		"the user's library cannot": {
			treetest.Files{"a/a.cu": "#include <x.h>", "inc/x.h": "", "inc/BUILD": `cc_library(name = "x", hdrs = ["x.h"])`},
			[]string{"inc [] [] []", "a [] [] [-Iinc]"}},
		"a generated source does not lie beside its headers": {
			treetest.Files{"a/BUILD": `genrule(name = "g", srcs = ["k.in"], outs = ["k.cu"])`, "a/k.in": `#include "k.h"`, "a/k.h": ""},
			[]string{"a [] [a] []"}},
		"a library names what all its dependents need": {
			treetest.Files{"h/h.cuh": "#include <cufft.h>", "a/a.cu": `#include "h/h.cuh"`}, []string{"h [cufft] [] []", "a [] [] []"}},
		"and leaves the rest to those that do": {
			treetest.Files{"h/h.cuh": "#include <cufft.h>", "h/o.cuh": "", "a/a.cu": `#include "h/h.cuh"`, "b/b.cu": `#include "h/o.cuh"`},
			[]string{"h [] [] []", "a [cufft] [] []", "b [] [] []"}},
		"the driver's header alone links nothing": {treetest.Files{"a/a.c": "#include <cuda.h>"}, []string{"a [no_cuda_runtime] [] []"}},
	} {
		var got []string
		for _, w := range All(group.Make(symbols.Analyse(includes.Follow(treetest.Load(t, c.files), nil), nil))) {
			got = append(got, fmt.Sprint(w.Dir.Path, " ", w.Toolkit.Targets(w.IsCUDA()), w.Roots, w.SearchPath))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
