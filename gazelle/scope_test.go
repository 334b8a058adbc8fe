package gazelle_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// changes runs Gazelle with this language alone, and returns the BUILD files that it wrote or changed.
func (w workspace) changes() (changed files, output string) {
	before := w.buildFiles()
	output, changed = w.generate("-lang=cuda"), w.buildFiles()
	maps.DeleteFunc(changed, func(name, content string) bool { old, ok := before[name]; return ok && old == content })
	return changed, output
}

func TestScopeCUDA(t *testing.T) {
	w := newWorkspace(t, files{
		"BUILD": "# gazelle:cuda_scope cuda\n# gazelle:cuda_host_copts -Wall", "driver/sensor.c": "#include <gone.h>",
		"k/k.cu": "#include \"k.h\"\n#include \"log/log.h\"\nvoid run() {}", "k/k.h": "void run();", "log/log.h": "", "log/dead.cc": "",
		"app/BUILD": `cc_binary(name = "m", srcs = ["m.cc"])`, "app/m.cc": "#include \"k/k.h\"\n#include \"log/log.h\"\nint main() { run(); }",
		"cpu/BUILD": `cc_library(name = "cpu", srcs = ["c.cc", "gone.cc"])`, "cpu/c.cc": `#include "log/log.h"`,
	})
	changed, output := w.changes()
	if w.expect("//k deps //log", "//log hdrs log.h", "//log srcs", "//app:m deps //k", "//app:m copts"); len(changed) != 3 || output != "" {
		t.Errorf("changed %q, and said %s", changed, output)
	}
}

func TestAFileInWhichNoRuleIsWrittenStaysAsItIs(t *testing.T) {
	const untidy = "# Copyright\n\ncc_library(srcs = ['a.cc'], name = 'a')\nload(':d.bzl', 'X')\n"
	w := newWorkspace(t, files{"BUILD": untidy, "a.cc": "", "d/BUILD": untidy, "d/a.cc": "", "d.bzl": "X = 1", "d/d.bzl": "X = 1"})
	if changed, output := w.changes(); len(changed) > 0 || output != "" {
		t.Errorf("changed %q, and said %s", changed, output)
	}
	// Another language has Gazelle format every file, but this one still adds no load.
	if w.generate(); strings.Contains(w.dump(), "rules_cc") {
		t.Error(w.dump())
	}
}

func TestALoadGoesBelowTheLicence(t *testing.T) {
	const licence = "# Copyright 2024 Example Ltd.\n# SPDX-License-Identifier: MIT\n"
	for _, rest := range []string{"\nexports_files([])", "exports_files([])", `load("@z//:z.bzl", "z")` + "\nz()", `load("@rules_fatbin//cuda:defs.bzl", "cuda_library")`, "\n# gazelle:map_kind cuda_library gpu //:gpu.bzl"} {
		w := newWorkspace(t, files{"BUILD": licence + rest, "k.cu": ""})
		w.generate()
		if content := w.read("BUILD"); !strings.HasPrefix(content, licence) || !strings.Contains(content, `"cuda_library")`) && !strings.Contains(content, `"gpu")`) {
			t.Error(content)
		}
		w.remove("k.cu")
		if w.generate(); strings.Contains(w.read("BUILD"), "cuda:defs.bzl") || !strings.HasPrefix(w.read("BUILD"), licence) {
			t.Error(w.read("BUILD"))
		}
	}
}

func TestKeepStaysWithItsRuleBelowALicence(t *testing.T) {
	w := newWorkspace(t, files{"BUILD": "# Copyright\n# keep\nexports_files([])", "k.cu": ""})
	w.generate()
	wantText(t, w.read("BUILD"), "# Copyright\n\nload(", "# keep\nexports_files")
}

func TestSubmodules(t *testing.T) {
	project := func(directive string) files {
		return files{
			"BUILD": directive, ".gitmodules": "[submodule \"rng\"]\r\n\tpath = deps/rng\r\n", "deps/rng/inc/r.h": "", "k/k.cu": "#include <r.h>",
			"deps/other/.git": "", "deps/other/BUILD": "", "deps/other/o.cu": "",
		}
	}
	runScenarios(t, map[string]scenario{
		"get no BUILD file": {files: project(""), want: []string{"//deps:rng hdrs rng/inc/r.h", "//deps:rng includes rng/inc", "//k deps //deps:rng", "//deps/other"}},
		"unless asked":      {files: project("# gazelle:cuda_submodules true"), want: []string{"//k deps //deps/rng/inc", "//deps/other srcs o.cu"}},
	})
}

// This is the form in which the import command leaves a project.
func TestScopeListed(t *testing.T) {
	w := newWorkspace(t, files{
		"BUILD": "# gazelle:cuda_scope listed\n# gazelle:cuda_unbuilt arm.cc", "flags.bzl": `MORE = []`,
		"src/BUILD": `load("//:flags.bzl", "MORE")
cuda_library(name = "gpu", srcs = ["k.cu"] + MORE, hdrs = ["k.h"])
cc_library(name = "plain", srcs = ["dot.cc"])
cc_library(name = "avx", srcs = ["dot.cc"])
cc_library(name = "one", srcs = ["parts/a.cc"])
cc_library(name = "two", srcs = ["parts/b.cc"])`,
		"src/k.cu": "#include <cufft.h>\n#include <gone.h>", "src/k.h": "", "src/dot.cc": "", "src/arm.cc": "", "src/parts/a.cc": "int f();\nint a() { f(); }",
		"src/parts/b.cc": "", "vulkan/v.cc": "",
	})
	if changed, output := w.changes(); len(changed) > 0 || output != "" {
		t.Errorf("changed %q, and said %s", changed, output)
	}
	before := w.statements()
	added := files{"src/new.cu": `#include "new.h"`, "src/new.h": "", "src/sum.cc": "", "src/parts/f.cc": "int f() { return 0; }", "src/parts/lost.cc": ""}
	w.write(added)
	wantText(t, w.generate(), "cannot tell which they belong to: src/parts/lost.cc.")
	w.expect("//src:gpu hdrs k.h new.h", "//src:plain srcs dot.cc sum.cc", "//src:avx srcs dot.cc sum.cc", "//src:one srcs parts/a.cc parts/f.cc", "//src:two srcs parts/b.cc")
	wantText(t, w.read("src/BUILD"), "\"new.cu\",  # generated\n    ] + MORE")
	for name := range added {
		w.remove(name)
	}
	w.generate()
	if diff := cmp.Diff(before, w.statements()); diff != "" {
		t.Errorf("(-before +after):\n%s", diff)
	}
}

func TestAChangeOutsideTheRunIsReported(t *testing.T) {
	w := newWorkspace(t, files{"util/m.cuh": "__device__ int f();", "util/m.cu": "#include \"m.cuh\"\n__device__ int f() { return 0; }", "ops/k.cu": "", "far/k.cu": ""})
	w.generate("util", "ops")
	w.write(files{"ops/k.cu": "#include \"util/m.cuh\"\n#include \"fresh/f.h\"\n__global__ void k() { f(); }", "fresh/f.h": ""})
	wantText(t, w.generate("ops"), "gazelle: //util, //fresh must change too")
	w.expect("//util rdc", "//fresh")
	w.generate("util", "fresh")
	if output := w.generate("ops"); output != "" {
		t.Error(output)
	}
}
