package includes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/treetest"
)

func describe(i Include) string {
	switch {
	case i.Label.Name != "":
		return i.Label.String()
	case i.Searched:
		return i.File.Path + " under " + i.Root
	case i.File != nil:
		return i.File.Path
	case i.System:
		return "system"
	}
	return graph.If(i.Candidates == nil, "missing", "ambiguous") + graph.If(i.Liveness == Maybe, " maybe", "")
}

func TestWhereIncludesLead(t *testing.T) {
	for source, want := range map[string]string{
		`#include "near.h"`:                                          "app/near.h",
		`#include "lib/top.h"`:                                       "lib/top.h",
		`#include <api.h>`:                                           "include/api.h under include",
		`#include <twice.h>`:                                         "ambiguous",
		`#include <vector>`:                                          "system",
		`#include <cufft.h>`:                                         "system",
		`#include <zlib.h>`:                                          "@z//:lib",
		`#include <nowhere.h>`:                                       "missing",
		"#ifdef _WIN32\n#include <windows.h>\n#endif":                "",
		"#if CUDA_VERSION < 9000\n#include <old.h>\n#endif":          "missing maybe",
		"#define DIR lib\n#define H <DIR/top.h>\n#include H":         "lib/top.h under ",
		"#define near far\n#define H \"near.h\"\n#include H":         "app/near.h",
		"#define H <H/H.h>\n#include H":                              "missing",
		"#define H <linux/fs.h>\n#include H":                         "system",
		"#if FROM_RULE == 2\n#include \"near.h\"\n#endif":            "app/near.h",
		"#include \"lib/top.h\"\n#ifdef TOP\n#include <x.h>\n#endif": "lib/top.h, missing",
	} {
		g := Follow(treetest.Load(t, treetest.Files{
			"app/BUILD": "# gazelle:resolve cuda zlib.h @z//:lib\n" + `cuda_library(name = "a", srcs = ["a.cu"], local_defines = ["FROM_RULE=2"])`,
			"app/a.cu":  source, "app/near.h": "", "lib/top.h": "#define TOP", "include/api.h": "", "x/twice.h": "", "y/twice.h": "",
		}), nil)
		if got := strings.Join(graph.Map(g.Sources[0].Includes, describe), ", "); got != want {
			t.Errorf("%s\ngot %q, want %q", source, got, want)
		}
	}
}

func TestAGuardedHeaderIsReadOnce(t *testing.T) {
	const body = "#ifndef N\n#define N 1\n#else\n#include <given.h>\n#endif\n"
	for header, want := range map[string]int{"#pragma once\n" + body: 1, "#ifndef H\n#define H\n" + body + "#endif": 1, body: 2} {
		for _, source := range []string{"#include \"h.h\"\n#include \"through.h\"", "#include \"through.h\"\n#include \"h.h\""} {
			files := treetest.Files{"h.h": header, "through.h": `#include "h.h"`, "a.cu": source + "\n#if N\n#endif"}
			if g := Follow(treetest.Load(t, files), nil); len(g.Views[g.File("h.h")]) != want {
				t.Errorf("%s\nhas %d views, want %d", header, len(g.Views[g.File("h.h")]), want)
			}
			// The same value from elsewhere is no sign that the header has been read.
			files["b.cu"] = "#define N 1\n" + source
			if g := Follow(treetest.Load(t, files), nil); len(g.Views[g.File("h.h")]) != 2 {
				t.Errorf("%s\nhas no view for a source that defines N", header)
			}
		}
	}
}

func TestADefinitionStaysCertainIfItMayBeMadeAgain(t *testing.T) {
	g := Follow(treetest.Load(t, treetest.Files{
		"h.h":  "#pragma once\n#define DEBUG 0",
		"a.cu": "#include \"h.h\"\n#if CUDA_VERSION > 1\n#include \"h.h\"\n#endif\n#if DEBUG\n#include <trace.h>\n#endif",
	}), nil)
	if got := strings.Join(graph.Map(g.Sources[0].Includes, describe), ", "); got != "h.h, h.h" {
		t.Error(got)
	}
}

func TestAHeaderHasAViewForEachSetOfMacrosUpToALimit(t *testing.T) {
	for sets, want := range map[int]int{1: 1, 3: 3, MaxViews: MaxViews, MaxViews + 1: MaxViews} {
		files := treetest.Files{"h.h": "#if N > 5\n#endif"}
		for i := range 2 * sets {
			files[fmt.Sprint(i, ".cu")] = fmt.Sprintf("#define N %d\n#include \"h.h\"", i%sets)
		}
		g := Follow(treetest.Load(t, files), nil)
		if header := g.File("h.h"); len(g.Views[header]) != want || g.Approximated.Has(header) != (sets > MaxViews) {
			t.Errorf("%d sets give %d views, and these are approximated: %v", sets, len(g.Views[header]), g.Approximated.Items)
		}
	}
}
