package reconcile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/group"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/resolve"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/treetest"
)

// describe says what becomes of a target.
func describe(t *testing.T, files treetest.Files, label string) string {
	groups := group.Make(symbols.Analyse(includes.Follow(treetest.Load(t, files), nil), nil))
	p := Make(groups, resolve.All(groups))
	target := p.byLabel[label]
	words := graph.Map(target.Deps, func(dep Dep) string { return dep.Label })
	if target.testonly {
		words = append(words, "testonly")
	}
	if p.Blockers(CC{})[target] != nil {
		words = append(words, "manual")
	}
	for _, unwritten := range target.Unwritten {
		words = append(words, "lacks:"+unwritten.What)
	}
	return strings.Join(words, " ")
}

func TestVisibilityAndTestonly(t *testing.T) {
	const groups = `package_group(name = "all", packages = ["//..."])
package_group(name = "others", packages = ["//...", "-//app/sub"])
package_group(name = "wider", packages = ["//x"], includes = [":all"])
`
	for _, c := range []struct{ defaults, attrs, ours, users string }{
		{"", `visibility = ["//visibility:public"]`, "//lib", "//lib"},
		{"", "", "//lib manual", "lacks:lib/x.h"},
		{`default_visibility = ["//app:__subpackages__"]`, "", "//lib", "//lib"},
		{`default_visibility = ["//visibility:public"]`, `visibility = ["//app:__pkg__"]`, "//lib manual", "lacks:lib/x.h"},
		{"", `visibility = [":all"]`, "//lib", "//lib"},
		{"", `visibility = [":others"]`, "//lib manual", "lacks:lib/x.h"},
		{"", `visibility = [":wider"]`, "//lib", "//lib"},
		{"", `visibility = [":all"], testonly = 1`, "//lib testonly", "lacks:lib/x.h"},
		{"default_testonly = True", `visibility = [":all"]`, "//lib testonly", "lacks:lib/x.h"},
	} {
		files := treetest.Files{
			"lib/BUILD": fmt.Sprintf("package(%s)\n%scc_library(name = \"lib\", hdrs = [\"x.h\"], %s)", c.defaults, groups, c.attrs),
			"lib/x.h":   "", "app/sub/a.cu": `#include "lib/x.h"`,
		}
		ours := describe(t, files, "//app/sub")
		files["app/sub/BUILD"] = `cuda_library(name = "sub", srcs = ["a.cu"])`
		if users := describe(t, files, "//app/sub"); ours != c.ours || users != c.users {
			t.Errorf("%+v: got %q and %q", c, ours, users)
		}
	}
}

func TestDeviceLinks(t *testing.T) {
	for name, c := range map[string]struct{ left, right, program, want string }{
		"one topmost library":      {`":base"`, `":left"`, `deps = [":left", ":right"]`, ""},
		"two that share nothing":   {`":base"`, "", `deps = [":left", ":right"]`, ""},
		"two that share a library": {`":base"`, `":base"`, `deps = [":left", ":right"]`, "//:m_device_link"},
		"the same beneath C++":     {`":base"`, `":base"`, `deps = [":plain"]`, "//:m_device_link"},
		"sealed by the user":       {`":base"`, `":base"`, `deps = [":left", ":sealed"]`, ""},
		"deps under a select":      {`":base"`, `":base"`, `deps = select({":x": [":plain"]})`, "lacks:a cuda_device_link over its deps"},
	} {
		build := fmt.Sprintf(`cuda_library(name = "base", rdc = True)
cuda_library(name = "left", rdc = True, deps = [%s])
cuda_library(name = "right", rdc = True, deps = [%s])
cc_library(name = "plain", deps = [":left", ":right"])
cuda_device_link(name = "sealed", deps = [":left", ":right"])
cc_binary(name = "m", %s)`, c.left, c.right, c.program)
		if got := describe(t, treetest.Files{"BUILD": build}, "//:m"); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
