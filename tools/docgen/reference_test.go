package main

import (
	"strings"
	"testing"
	"testing/fstest"
)

func describe(definitions string) (string, error) {
	return reference(fstest.MapFS{
		"p/defs.bzl":     {Data: []byte("load(\"//p/q:impl.bzl\", _thing = \"thing\")\nthing = _thing\n")},
		"p/q/impl.bzl":   {Data: []byte("load(\":shared.bzl\", \"SHARED\")\n" + definitions)},
		"p/q/shared.bzl": {Data: []byte("def _list(doc):\n    return attr.label_list(doc = doc)\nSHARED = {\"a\": _list(\"Shared.\"), \"b\": _list(\"Old.\")}\n")},
	}, "p/defs.bzl")
}

func TestDescribes(t *testing.T) {
	for definitions, want := range map[string]string{
		`thing = rule(doc = "A " + "rule.", attrs = SHARED | {"_c": attr.label(), "b": attr.string(doc = "x | y", default = "z", mandatory = True)})`: "" +
			"A rule.\n\n| Attribute | Type | Meaning |\n|---|---|---|\n| `a` | label list | Shared. |\n| `b` | string | x \\| y Required. Default: `\"z\"`. |\n",
		"def thing(a, b = 1):\n    \"\"\"A macro.\n\n    Args:\n      a: One\n        more.\n      b: Two.\n\n    Returns:\n      Three.\n    \"\"\"\n": "" +
			"A macro.\n\n    thing(a, b = 1)\n\n| Parameter | Meaning |\n|---|---|\n| `a` | One more. |\n| `b` | Two. |\n\nReturns: Three.\n",
	} {
		got, err := describe(definitions)
		if want = heading + "\n## `@rules_fatbin//p:defs.bzl`\n\n### thing\n\n" + want; err != nil || got != want {
			t.Errorf("got %v and:\n%s\nwant:\n%s", err, got, want)
		}
	}
}

func TestRefusesWhatItWouldLeaveOut(t *testing.T) {
	for definitions, want := range map[string]string{
		`thing = rule(attrs = SHARED)`:                                    "thing is public and has no documentation",
		`thing = rule(doc = "A.", attrs = {"a": attr.bool()})`:            "a is public and has no documentation",
		`thing = rule(doc = "A.", attrs = {n: attr.bool() for n in "a"})`: "p/q/impl.bzl:2: cannot read",
		`thing = rule(doc = "{}".format(1))`:                              "as a string",
		`thing = rule(`:                                                   "syntax error",
	} {
		if _, err := describe(definitions); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", definitions, err, want)
		}
	}
}
