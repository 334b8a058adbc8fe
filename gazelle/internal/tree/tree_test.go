package tree_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/treetest"
)

func describe(f *tree.File) string {
	words := []string{"in //" + f.Dir.Package.Path}
	for _, pin := range f.Pins {
		words = append(words, "pinned by "+pin.Rule.Name)
	}
	if f.Tracked != nil {
		words = append(words, "tracked by "+f.Tracked.Name)
	}
	if f.Macros != nil {
		words = append(words, fmt.Sprint(f.Macros))
	}
	if f.Template != nil {
		words = append(words, "from "+f.Template.Path)
	}
	if f.Withheld != "" {
		words = append(words, "which "+f.Withheld)
	}
	return strings.Join(words, ", ")
}

func TestWhatABuildFileSaysOfAFile(t *testing.T) {
	marked := func(kind, name, rest string) string {
		return kind + "(\nname = \"" + name + "\",  # generated\n" + rest + ")\n"
	}
	const srcs, macros = `srcs = ["sub/k.cu"]`, `load(":m.bzl", "drop", "make")` + "\n"
	for build, want := range map[string]string{
		"": "in //d/sub",
		`cuda_library(name = "d", ` + srcs + `, visibility = ["//visibility:public"])`:          "in //d, pinned by d",
		marked("cuda_library", "d", srcs):                                                       "in //d/sub, tracked by d",
		marked("cuda_library", "moved", srcs):                                                   "in //d/sub, tracked by moved",
		marked("cuda_library", "d", "") + marked("cuda_library", "copy", srcs):                  "in //d, pinned by copy",
		marked("cuda_library", "d", `srcs = glob(["**/*.cu"])`):                                 "in //d, pinned by d",
		"# keep\n" + marked("cuda_library", "d", srcs):                                          "in //d, pinned by d",
		marked("cuda_binary", "k", srcs+`, copts = ["-DA=1",`+"\n"+`"-DB",  # generated`+"\n]"): "in //d/sub, tracked by k, [A=1]",
		macros + `make(name = "m")`:                                                             "in //d, pinned by m_gpu",
		macros + `drop(name = "m", ` + srcs + ")":                                               "in //d, which a call of drop in //d may own",
		macros + `make(name = 1)`:                                                               "in //d, which the call of make in //d may own",
		`load("@x//:x.bzl", "SRCS")` + "\n" + `cuda_library(name = "d", srcs = SRCS)`:           "in //d, which the call of cuda_library in //d may own",
		`filegroup(name = "f", ` + srcs + ")":                                                   "in //d",
		"# gazelle:cuda_unbuilt sub/**  # for Windows":                                          "in //d/sub, which cuda_unbuilt names",
		"# gazelle:cuda_scope listed":                                                           "in //d/sub, which no rule lists",
		"# gazelle:cuda_group subtree":                                                          "in //d",
	} {
		loaded := treetest.Load(t, treetest.Files{
			"d/BUILD": build, "d/sub/k.cu": "",
			"d/m.bzl": "def drop(**kwargs):\n  pass\ndef make(name):\n  cuda_library(name = name + \"_gpu\", srcs = native.glob([\"**/*.cu\"]))",
		})
		if got := describe(loaded.File("d/sub/k.cu")); got != want {
			t.Errorf("%s\ngot %q, want %q", build, got, want)
		}
	}
}

func TestGeneratedFiles(t *testing.T) {
	for build, want := range map[string]string{
		`genrule(name = "g", srcs = ["t.cu.in"], outs = ["k.cu"])`:            "in //, from t.cu.in",
		`cuda_instances(name = "k.cu", template = "t.cu.in")`:                 "in //, from t.cu.in",
		`[genrule(name = "g", outs = [n + ".cu"]) for n in ["k"]]`:            "in //, which a macro generates",
		`load(":m.bzl", "make")` + "\n" + `make(name = "g", outs = ["k.cu"])`: "in //, which a macro generates",
	} {
		loaded := treetest.Load(t, treetest.Files{"BUILD": build, "t.cu.in": "", "m.bzl": "def make(**kwargs):\n  native.genrule(**kwargs)"})
		if got := describe(loaded.File("k.cu")); got != want {
			t.Errorf("%s\ngot %q, want %q", build, got, want)
		}
	}
}
