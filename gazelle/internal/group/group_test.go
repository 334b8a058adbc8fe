package group

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/treetest"
)

func TestGroups(t *testing.T) {
	for name, c := range map[string]struct {
		files treetest.Files
		want  []string
	}{
		"a library for each language, and a program for each main": {
			treetest.Files{"d/a.cu": "", "d/b.cu": "", "d/c.cc": "", "d/m.cc": "int main() {}"},
			[]string{"cc_binary d:m [d/m.cc]", "cc_library d:d [d/c.cc]", "cuda_library d:d [d/a.cu d/b.cu]"}},
		"what the user pins": {
			treetest.Files{"d/BUILD": `cuda_library(name = "x", srcs = ["a.cu"])`, "d/a.cu": "", "d/b.cu": ""},
			[]string{"cuda_library d: [d/a.cu]", "cuda_library d:d [d/b.cu]"}},
		"a source that cannot be built stands apart": {
			treetest.Files{"d/a.cu": "", "d/b.cu": "#include <gone.h>"},
			[]string{"cuda_library d:b [d/b.cu]", "cuda_library d:d [d/a.cu]"}},
		"a cycle is merged": {
			treetest.Files{"a/a.cuh": `#include "b/b.cuh"`, "b/b.cuh": `#include "a/a.cuh"`},
			[]string{"cuda_library a:a [a/a.cuh b/b.cuh]", "cuda_library b:b []", "filegroup b:b_hdrs [b/b.cuh]"}},
		"the scope cuda takes only the C++ that CUDA needs": {
			treetest.Files{
				"BUILD": "# gazelle:cuda_scope cuda", "k/k.cu": `#include "u/log.h"`, "u/log.h": "void log();", "u/log.cc": "#include \"log.h\"\nvoid log() {}",
				"u/dead.cc": "", "u/dead.h": "", "u/tool.cc": "int main() {}",
			},
			[]string{"cc_library u:u [u/log.h u/log.cc]", "cuda_library k:k [k/k.cu]"}},
		"a submodule gives only what is needed, to the package above": {
			treetest.Files{"k/k.cu": `#include "deps/rng/r.h"`, "deps/rng/.git": "", "deps/rng/r.h": "", "deps/rng/test/t.cu": "int main() {}"},
			[]string{"cc_library deps:rng [deps/rng/r.h]", "cuda_library k:k [k/k.cu]"}},
	} {
		var got []string
		for _, g := range Make(symbols.Analyse(includes.Follow(treetest.Load(t, c.files), nil), nil)).Groups {
			got = append(got, fmt.Sprintf("%s %s:%s %s", g.Kind, g.Dir.Path, g.Stem, graph.Map(g.Files(), func(f *tree.File) string { return f.Path })))
		}
		if diff := cmp.Diff(c.want, slices.Sorted(slices.Values(got))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
