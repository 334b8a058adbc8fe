package main

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

const variantFiles = `
-- lib/dot.h --
-- lib/dot.cpp --
#include "dot.h"
-- lib/dot_arm.cpp --
#include "dot.h"
-- app/main.cpp --
#include "dot.h"
int main() {}
`

const variantCommands = `
c++ -o CMakeFiles/plain.dir/dot.o -c /src/lib/dot.cpp
c++ -march=armv8-a+sve -o CMakeFiles/arm.dir/dot.o -c /src/lib/dot.cpp
c++ -march=armv8-a+sve -o CMakeFiles/arm.dir/dot_arm.o -c /src/lib/dot_arm.cpp
c++ -I/src/lib -o CMakeFiles/app.dir/main.o -c /src/app/main.cpp`

var databaseCases = map[string]struct {
	files, commands, flags string
	want                   map[string][]string
	summary                []string
}{
	"variants stay apart": {
		files: variantFiles, commands: variantCommands, summary: []string{"Not chosen: arm", "No imported target compiles dot_arm.cpp"},
		want: map[string][]string{"//app:app": {`deps = ["//lib:plain"]`}, "//lib:arm": nil, "lib/BUILD.bazel": {"# gazelle:cuda_unbuilt ./dot_arm.cpp"}},
	},
	"a variant is chosen": {
		files: variantFiles, commands: variantCommands, flags: "-targets=arm,a?p",
		want: map[string][]string{"//app:app": {`deps = ["//lib:arm"]`}, "//lib:plain": nil, "//lib:arm": {"-march=armv8-a+sve"}},
	},
	"a target is replaced": {
		files: variantFiles, commands: variantCommands, flags: "-replace=plain=@dot//:fast",
		want: map[string][]string{"//app:app": {`"@dot//:fast"`}, "//lib:plain": nil},
	},
	"the user's generators count, however they are declared": {
		files: `
-- k/gen.bzl --
def gen(name):
    native.genrule(name = name, outs = [name + ".cu"])
-- k/BUILD.bazel --
load(":gen.bzl", "gen")
gen(name = "by_macro")
[genrule(name = "gen_" + t, outs = ["of_%s.cu" % t]) for t in ["int"]]
genrule(name = "config", outs = ["gen/proj/config.h"])
-- k/config.h.in --
#include <cublas_v2.h>
-- k/run.h --
-- k/pick.cu --
#include <proj/config.h>
`,
		commands: `
nvcc -DWIDTH=4 -rdc=true -I/src/k -I/src/b/inc -c /src/k/pick.cu
nvcc -DWIDTH=4 -rdc=true -I/src/k -I/src/b/inc -c /src/b/by_macro.cu
nvcc -DWIDTH=4 -rdc=true -I/src/k -I/src/b/inc -c /src/b/of_int.cu`,
		summary: []string{"!Left to do"},
		want: map[string][]string{
			"//k:k":                  {`":by_macro.cu", ":of_int.cu"`, "WIDTH=4", "rdc = True", `includes = [".", "gen"]`, `":headers"`, "@cuda//:cublas", "!manual"},
			"_generated/BUILD.bazel": nil,
		},
	},
	"the project's own header wins over NVIDIA's": {
		files: "-- lib/nccl.h.in --\n-- lib/init.cc --\n#include \"nccl.h\"\n", commands: "c++ -I/src/b/include -c /src/lib/init.cc",
		summary: []string{"Write the generator //_generated:generate_include, for nccl.h"},
		want:    map[string][]string{"//lib:lib": {"!@cuda", `# It needs //_generated:generate_include, which has no command yet. "manual"`}},
	},
	"a template becomes a rule, and other files are copied": {
		files: `
-- b/CMakeCache.txt --
-- b/v.h --
#define V "1.2" // /src
-- b/table.cc --
int table;
-- v.h.in --
#define V "@MAJOR@.${MINOR}" // /src
-- a.cc --
#include "v.h"
`,
		commands: "c++ -I. -c /src/a.cc\nc++ -I. -c /src/b/table.cc", flags: "-copy_generated",
		want: map[string][]string{
			"//_generated:v_h": {`{"@MAJOR@": "1", "${MINOR}": "2"}`}, "_generated/table.cc": {"int table;"}, "//:lib": {`"//_generated:table.cc"`}, ".bazelignore": {"b"},
		},
	},
	"headers stay with their owner, and out of submodules": {
		files: `
-- .gitmodules --
	path = deps/rng
-- deps/rng/include/rng.h --
#include <mine/base.h>
-- include/mine/base.h --
-- include/mine/unused.cuh --
-- src/a.cu --
#include <rng.h>
#include "part.cu"
-- src/part.cu --
`,
		commands: "nvcc -I/src/include -isystem /src/deps/rng/include -c /src/src/a.cu",
		want: map[string][]string{
			"//include:headers": {`["mine/**/*.cuh", "mine/**/*.h"]`}, "//deps:headers": {`["rng/**/*.h"]`}, "//src:headers": {`textual_hdrs = ["part.cu"]`},
			"//src:src": {`"../include"`, `"//include:headers"`}, "deps/rng/include/BUILD.bazel": nil,
		},
	},
	"only a header that is surely included is missed": {
		files:    "-- a/a.cc --\n#ifdef ON\n#include <absent.h>\n#endif\n-- c/c.cc --\n#ifdef OFF\n#include <absent.h>\n#include <nccl.h>\n#endif\n",
		commands: "c++ -DON -c /src/a/a.cc\nc++ -c /src/c/c.cc", summary: []string{"//a:a: it includes absent.h"},
		want: map[string][]string{"//a:a": {"manual"}, "//c:c": {"!manual", "!nccl"}},
	},
	"archs": {
		files: "-- k/any.cu --\n-- k/hopper.cu --\n-- new/fp8.cu --\n",
		commands: `
nvcc -gencode arch=compute_80,code=sm_80 -gencode arch=compute_89,code=sm_89 -gencode arch=compute_90,code=sm_90 -c /src/k/any.cu
nvcc -gencode arch=compute_90a,code=sm_90a -c /src/k/hopper.cu
nvcc -gencode arch=compute_89,code=sm_89 -gencode arch=compute_90,code=sm_90 -c /src/new/fp8.cu`,
		summary: []string{"archs='sm_80;sm_89;sm_90'"},
		want:    map[string][]string{"//k:k": {"any.cu", "!supported_archs"}, "//k:k_sm_90a": {`supported_archs = ["sm_90a"]`}, "//new:new": {`["sm_89+"]`}},
	},
	"files that macros name are data": {
		files: "-- t/in put.txt --\n-- t/cases/a --\n-- t/test_full.cc --\nint main() {}\n-- t/test_part.cc --\nint main() {}\n",
		commands: `
c++ -DMODEL=\"/src/models/big.bin\" -c /src/t/test_full.cc
c++ '-DINPUT="/src/t/in put.txt"' -DDIR=\"/src/t/cases/\" '-DCOST=$5' -c /src/t/test_part.cc`,
		want: map[string][]string{
			"//t:test_full": {"cc_test", `MODEL=\\\"models/big.bin\\\"`, "It reads models/big.bin, which is not there."},
			"//t:test_part": {`data = ["in put.txt", ":cases_files"]`, `DIR=\\\"t/cases/\\\"`, "COST=$$5", "!manual"},
		},
	},
	"flags stand once": {
		files: "-- a/a.cu --\n-- c/c.cu --\n",
		commands: `
ccache nvcc -O3 -DNDEBUG -DA -DB --use_fast_math -lineinfo -Xcudafe=--diag_suppress=177 -Xcompiler=-march=native -c /src/a/a.cu
nvcc -O3 -DNDEBUG -DB -DC -DA --use_fast_math -lineinfo -DDIR=\"/opt/x\" -c /src/c/c.cu`,
		summary: []string{"may not suit another:\n  -march=native\n  /opt/x\n", "-c opt"},
		want: map[string][]string{
			"imported.bzl": {`PROJ_CUDA_COPTS = ["--use_fast_math", "-lineinfo"] PROJ_DEFINES = ["A", "B"]`, "!NDEBUG"},
			"//a:a":        {`copts = PROJ_CUDA_COPTS + select({"@rules_fatbin//cuda:compiler_is_nvcc": ["-Xcudafe=--diag_suppress=177"]`, "!NDEBUG"},
			"//c:c":        {`local_defines = PROJ_DEFINES + ["C"`},
		},
	},
	"sources that register themselves reach the one program": {
		files: "-- src/run.cc --\nint main() {}\n-- src/checks/add.cc --\n", commands: "c++ -c /src/src/run.cc\nc++ -c /src/src/checks/add.cc",
		want: map[string][]string{"//src:run": {`deps = ["//src/checks"]`}, "//src/checks:checks": {"alwayslink = True"}},
	},
	"the user's rules keep their files": {
		files: `
-- BUILD.bazel --
cc_library(name = "mine", srcs = ["src/a.cc"], hdrs = glob(["include/**"]))
[genrule(name = t + "_gen", outs = [t[:-3]]) for t in glob(["*.in"])]
-- table.cc.in --
-- include/a.h --
-- src/a.cc --
#include <a.h>
`,
		commands: "c++ -I/src/include -c /src/src/a.cc\nc++ -I/src/include -c /src/b/table.cc", summary: []string{"such as src/a.cc", "!Left to do"},
		want: map[string][]string{"//:src": {`srcs = ["src/a.cc", ":table.cc"]`}, "src/BUILD.bazel": nil, "include/BUILD.bazel": nil},
	},
	"two headers of one name keep their order": {
		files: "-- z/conf.h --\n1\n-- a/conf.h --\n2\n-- src/s.cc --\n#include <conf.h>\n", commands: "c++ -I/src/z -I/src/a -c /src/src/s.cc",
		want: map[string][]string{"//src:src_cc": {`include_flags(["z", "a"])`, "!includes ="}},
	},
	"Meson's names, and the module's own": {
		files:    "-- MODULE.bazel --\nbazel_dep(name = \"rules_fatbin\", repo_name = \"rf\")\r\nbazel_dep(name = \"rules_cc\")\r\n-- a.cu --\n#include <cufft.h>\n-- BUILD.bazel --\n# Licence.\n\nfilegroup(name = \"fft\")\n",
		commands: "nvcc -o libfft.so.1.p/a.cu.o -c /src/a.cu", summary: []string{"fft is called //:fft_2"},
		want: map[string][]string{
			"BUILD.bazel":  {`# Licence. load("@rf//cuda:defs.bzl", "cuda_library") # gazelle:cuda_scope listed filegroup(name = "fft") cuda_library(`},
			"MODULE.bazel": {`bazel_dep(name = "rules_cc") use_repo(use_extension("@rf//cuda:extensions.bzl", "toolchain"), "cuda")`},
		},
	},
}

func TestDatabases(t *testing.T) {
	for name, c := range databaseCases {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, c.files)
			r.database(c.commands)
			r.expect("the summary", r.imports(strings.Fields(c.flags)...), c.summary...)
			r.expectAll(c.want)
		})
	}
}

// allocatedFor stands in for time, which a busy machine would blur.
func allocatedFor(t *testing.T, libraries int) float64 {
	r := newRepo(t, "-- include/common.h --\n")
	var commands strings.Builder
	for i := range libraries {
		r.write(fmt.Sprintf("l%d/api.h", i), "#include <common.h>\n")
		for _, name := range []string{"api", "more", "main"} {
			r.write(fmt.Sprintf("l%d/%s.cc", i, name), "#include \"api.h\"\nint "+name+"() {}\n")
			fmt.Fprintf(&commands, "c++ -Wall -Wextra -I/src/include -DN=%d -c /src/l%[1]d/%s.cc\n", i, name)
		}
	}
	r.database(commands.String())
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := r.try("cc.json")
	r.must(err)
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestWorkIsLinear(t *testing.T) {
	if ratio := allocatedFor(t, 300) / allocatedFor(t, 30); ratio > 12 {
		t.Errorf("ten times the sources took %.1f times the memory", ratio)
	}
}
