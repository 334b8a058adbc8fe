package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestImportAgain(t *testing.T) {
	r := newRepo(t, "-- a/a.cu --\n-- a/old.cu --\n-- c/c.cu --\n-- gone/g.cc --\n-- edited/e.cc --\n")
	r.database(`
nvcc -DA -DB -DOLD -lineinfo --use_fast_math -Xcompiler=-Wall -c /src/a/a.cu
nvcc -DA -DB -DOLD -lineinfo --use_fast_math -Xcompiler=-Wall -c /src/a/old.cu
nvcc -DA -DB -c /src/c/c.cu
c++ -DG -c /src/gone/g.cc
c++ -DE -c /src/edited/e.cc`)
	r.imports()
	r.edit("imported.bzl", `"A",`, "\"A\",\n\"MINE\",  # why")
	r.edit("a/BUILD.bazel", `"-lineinfo",`, `"-G",`)
	r.edit("a/BUILD.bazel", `"a.cu",`, "\"a.cu\",\n\"joined.cu\",  # generated\n\"mine.cu\",  # generated")
	r.edit("a/BUILD.bazel", `host_copts = ["-Wall"],`, `tags = ["mine"],`)
	r.edit("c/BUILD.bazel", "cuda_library(", "# My comment.\ncuda_library(")
	r.edit("c/BUILD.bazel", `srcs = ["c.cu"],`, `srcs = ["c.cu"], rdc = False,`)
	r.edit("edited/BUILD.bazel", `["E"]`, `["E", "F"]`)
	r.write("a/joined.cu", "")
	r.database(`
nvcc -DA -DB -DNEW -lineinfo --fmad=false -Xcompiler=-Wall,-Wextra -c /src/a/a.cu
nvcc -DA -DB -DNEW -lineinfo --fmad=false -Xcompiler=-Wall,-Wextra -c /src/a/joined.cu
nvcc -DA -DB -DNEW -rdc=true -c /src/c/c.cu`)
	r.expect("the summary", r.imports(), ":c's rdc would now be True. It stays as you edited it", ":edited is no longer imported")
	r.expectAll(map[string][]string{
		"imported.bzl":     {`PROJ_DEFINES = ["A", "MINE", # why "B", "NEW"]`},
		"//a:a":            {`srcs = ["a.cu", "joined.cu", "mine.cu", # generated ]`, `copts = ["--fmad=false", "-G"]`, `host_copts = ["-Wextra"]`, `tags = ["mine"]`, "!OLD"},
		"c/BUILD.bazel":    {"# My comment. cuda_library(", "rdc = False"},
		"//edited:edited":  {`["E", "F"]`},
		"gone/BUILD.bazel": nil,
	})
}

func TestImportAgainWithoutTheLock(t *testing.T) {
	r := newRepo(t, "-- a/a.cu --\n")
	r.database("nvcc -DA -c /src/a/a.cu")
	r.imports()
	r.edit("a/BUILD.bazel", `["A"]`, `["A", "MINE"]`)
	r.must(os.Remove(filepath.Join(r.root, "imported.lock")))
	r.database("nvcc -DA -DB -c /src/a/a.cu")
	r.imports()
	r.expectAll(map[string][]string{"//a:a": {`["A", "B", "MINE"]`}, "//a:a_2": nil})
}

func TestWritingTheGenerator(t *testing.T) {
	const command = `cmd = "echo '//_generated:generate: TODO: write this generator' >&2; exit 1"`
	for name, fillIn := range map[string]func(repo){
		"its command": func(r repo) { r.edit("_generated/BUILD.bazel", command, `cmd = "touch $(OUTS)"`) },
		"another kind of rule": func(r repo) {
			r.write("_generated/BUILD.bazel", `cuda_instances(name = "generate", template = "k.cu.in")`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, "-- k/a.cu --\n")
			r.database("nvcc -DA -c /src/k/a.cu\nnvcc -DA -c /src/b/one.cu\nnvcc -DA -c /src/b/two.cu")
			r.imports()
			r.expectAll(map[string][]string{"//k:k": {`"//_generated:generate"`, `["A"]`, "manual"}, "//_generated:generate": {`outs = ["one.cu", "two.cu"]`, "manual"}})
			fillIn(r)
			r.expect("the summary", r.imports(), "!Left to do")
			r.expectAll(map[string][]string{"//k:k": {"//_generated:", "!manual"}, "_generated/BUILD.bazel": {"!TODO", "!manual", "!generate_2"}})
		})
	}
}

func TestEditedCopiesStay(t *testing.T) {
	r := newRepo(t, "-- a.cc --\n-- b/CMakeCache.txt --\n-- b/one.cc --\nold\n-- b/two.cc --\nold\n")
	r.database("c++ -c /src/a.cc\nc++ -c /src/b/one.cc\nc++ -c /src/b/two.cc")
	r.imports("-copy_generated")
	r.write("_generated/one.cc", "mine")
	r.write("b/one.cc", "new")
	r.write("b/two.cc", "new")
	r.expect("the summary", r.imports(), "!Left to do")
	r.expect("the summary", r.imports("-copy_generated"), "_generated/one.cc stays as you edited it")
	r.expectAll(map[string][]string{"_generated/one.cc": {"mine"}, "_generated/two.cc": {"new"}})
}

func TestUpgradeFromTheDirective(t *testing.T) {
	generated, err := os.ReadFile("testdata/generated_from_database.txt")
	if err != nil {
		t.Fatal(err)
	}
	r := newRepo(t, string(generated))
	r.edit("src/BUILD.bazel", `"-Iinclude",  # generated`, "\"-Iinclude\",  # generated\n\"-lineinfo\",")
	r.edit("src/BUILD.bazel", `":src_cc",`, `":src_cc", "@zlib",`)
	r.edit("app/BUILD.bazel", `srcs = ["main.cpp"],`, `srcs = ["main.cpp"], data = ["input.txt"], linkstatic = False,`)
	r.write("mine/BUILD.bazel", `cc_test(name = "mine", deps = ["//src", "//include/solver"])`)
	r.expect("the summary", r.imports(), "The imported rules replace 4 that Gazelle generated")
	r.expectAll(map[string][]string{
		"BUILD.bazel":                       {"# Copyright The Authors.", "!cuda_compile_commands", "cuda_scope listed"},
		"//src:solver":                      {`copts = ["--use_fast_math", "-lineinfo"]`, `"@zlib"`, `linkopts = ["-lz"]`, "WIDTH=4", "!# generated", "!-Iinclude"},
		"//src:src":                         {`alias(name = "src", actual = "//src:solver"`},
		"//app:solve":                       {`data = ["input.txt"]`, "linkstatic = False", `"//src:solver"`},
		"//include/solver:solver":           {`hdrs = ["api.h"]`},
		"//src:src_cc":                      nil,
		"//app:main":                        nil,
		"include/solver/detail/BUILD.bazel": nil,
	})
}
