package main

import (
	"strings"
	"testing"
	"testing/fstest"
)

func describe(definitions string) (string, error) {
	return reference(fstest.MapFS{
		"p/defs.bzl":     {Data: []byte("\"The file.\"\nload(\"//p/q:impl.bzl\", _thing = \"thing\")\nthing = _thing\n")},
		"p/q/impl.bzl":   {Data: []byte("load(\":shared.bzl\", \"SHARED\")\n" + definitions)},
		"p/q/shared.bzl": {Data: []byte("def _list(doc):\n    return attr.label_list(doc = doc)\nSHARED = {\"a\": _list(\"Shared.\"), \"b\": _list(\"Old.\")}\n")},
	}, "p/defs.bzl")
}

const macro = `
_inner = rule(attrs = SHARED)
def _both(outer, kwargs):
    _inner(**{key: value for key, value in kwargs.items() if key in list({"b": 1}) + ["tags"]})
    outer(**kwargs)
def thing(**kwargs):
    "A."
    _both(cc_test, kwargs)
`

func TestDescribes(t *testing.T) {
	for definitions, want := range map[string]string{
		`thing = rule(doc = "A " + "rule.", attrs = SHARED | {"_c": attr.label(), "b": attr.string(doc = "x | y", default = "z", mandatory = True)})`: "" +
			"A rule.\n\n| Attribute | Type | Meaning |\n|---|---|---|\n| `a` | label list | Shared. |\n| `b` | string | x \\| y Required. Default: `\"z\"`. |\n",
		"def thing(a, b = 1):\n    \"\"\"A macro.\n\n    Args:\n      a: One\n        more.\n      b: Two.\n\n    Returns:\n      Three.\n    \"\"\"\n": "" +
			"A macro.\n\n    thing(a, b = 1)\n\n| Parameter | Meaning |\n|---|---|\n| `a` | One more. |\n| `b` | Two. |\n\nReturns: Three.\n",
		`thing = rule(doc = "A.", attrs = SHARED | {n: attr.bool(doc = "Ignored.") for n in ["c"] + ["b"]})`: "" +
			"A.\n\n| Attribute | Type | Meaning |\n|---|---|---|\n| `a` | label list | Shared. |\n\nThese attributes are accepted and have no effect: `b`, `c`.\n",
		`thing, _new = provider("A.", fields = {"f": "F."}, init = _init)`: "A.\n\n| Field | Meaning |\n|---|---|\n| `f` | F. |\n",
		"def _f(a):\n    \"F.\"\n    return a\nthing = struct(f = _f)":     "The file.\n\n### thing.f\n\nF.\n\n    thing.f(a)\n",
		macro: "A.\n\n    thing(**kwargs)\n\n| Attribute | Type | Meaning |\n|---|---|---|\n| `b` | label list | Old. |\n\n" +
			"All other attributes are those of [`cc_test`](https://bazel.build/reference/be/c-cpp#cc_test), such as " + ccRules["cc_test"] + ".\n",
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
