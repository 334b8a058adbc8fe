package calls

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// read returns a line for each call, with its kind, name, srcs and outs. "?" stands for Unknown.
func read(t *testing.T, build, bzl string) (lines []string, failure *Failure) {
	reader := &Reader{Root: t.TempDir(), RepoName: "own"}
	if err := os.WriteFile(filepath.Join(reader.Root, "m.bzl"), []byte(bzl), 0o666); err != nil {
		t.Fatal(err)
	}
	made, failure := reader.Read(Package{
		Path: "p", Content: []byte(`load("@own//:m.bzl", "m")` + "\n" + build),
		Glob:   func(include, _ []string) []string { return []string{strings.Replace(include[0], "*", "found", 1)} },
		IsRule: func(name string) bool { return name == "cc_library" },
	})
	for _, c := range made {
		line := fmt.Sprint(c.Kind, c.Attrs["name"], c.Attrs["srcs"], c.Attrs["outs"])
		lines = append(lines, strings.ReplaceAll(line, Unknown, "?"))
	}
	return lines, failure
}

func TestCalls(t *testing.T) {
	const other = `load("@other//:o.bzl", "if_cuda", "more", "ON", gpu = "gpu_library")` + "\n"
	for name, c := range map[string]struct{ build, bzl, want string }{
		"every arm of a select": {`r(name = "a", srcs = ["x"] + select({":c": ["y"], ":d": ["z"]}))`, "", "r[a] [x y z] []"},
		"a comprehension":       {`[r(name = f[:-3], srcs = [f]) for f in glob(["*.cu"])]`, "", "r[found] [found.cu] []"},
		"a variable that grows": {"S = [\"x\"]\nS += [\"y\"]\nr(name = \"a\", srcs = S)", "", "r[a] [x y] []"},
		"only the branch that is taken": {`m("a")`,
			"def m(n):\n  for p in [(n + \"_h\", n + \".h\")]:\n    if p[0] != n:\n      native.genrule(name = p[0], outs = [p[1]])\n    else:\n      fail()",
			"genrule[a_h] [] [a.h]"},
		"a rule's own outputs": {`m("a")`, "_gen = rule(None, attrs = {\"header\": attr.output()})\ndef m(n):\n  _gen(name = n, header = n + \".h\")", "_gen[a] [] [a.h]"},
		"labels and the package": {`m("a")`,
			"def m(n):\n  r(name = native.package_name(), srcs = [Label(\":x\"), str(Label(\"//q:y\"))])", "r[p] [//q:y //:x] []"},
		"another repository's macro":       {other + `gpu(name = "a", srcs = if_cuda(["x"], ["y"]))`, "", "gpu_library[a] [x y] []"},
		"what only that repository knows":  {other + `r(name = "a" + ON, srcs = ["x"] + more())`, "", "r[a?] [? x] []"},
		"both answers to a vague question": {`m("a")`, other + "def m(n):\n  r(name = n, srcs = [\"x\" if ON else \"y\"])", "r[a] [x y] []"},
		"a wrapper under a rule's name":    {`load("//:m.bzl", "cc_library")` + "\n" + `cc_library(name = "a")`, "def cc_library(name):\n  fail()", "cc_library[a] [] []"},
	} {
		lines, failure := read(t, c.build, c.bzl)
		if diff := cmp.Diff([]string{c.want}, lines); diff != "" || failure != nil {
			t.Errorf("%s: %v (-want +got):\n%s", name, failure, diff)
		}
	}
}

func TestAFailureNamesTheMacroAndHidesNoLaterRule(t *testing.T) {
	const budget = ""
	for body, want := range map[string]string{
		`fail("no chip")`:                       "no chip",
		`x = (`:                                 "//:m.bzl:",
		"for i in range(1000000000):\n    pass": budget,
		"x = [1]\n  for i in range(60):\n    x += x":                   budget,
		"x = [1]\n  for i in range(60):\n    x.extend(x)":              budget,
		"x = \"a\"\n  for i in range(60):\n    x = x + x":              budget,
		"x = [0] * 1000000000":                                         budget,
		"x = list(range(1000000000))":                                  budget,
		"x = []\n  x.append(x)\n  r(name = name, srcs = x)\n  x.pop()": budget,
	} {
		lines, failure := read(t, "m(name = \"a\")\nr(name = \"b\", srcs = [\"x\"])", "def m(name):\n  "+body)
		if failure == nil || failure.Line != 2 || failure.Macro != "the call of m" ||
			errors.Is(failure.Err, ErrBudget) != (want == budget) || !strings.Contains(failure.Err.Error(), want) || lines[len(lines)-1] != "r[b] [x] []" {
			t.Errorf("%s: got %q and %+v", body, lines, failure)
		}
	}
}
