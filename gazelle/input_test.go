package gazelle_test

import (
	"os"
	"strings"
	"testing"
)

func TestRefusedFilesAreNamedAndBreakNothingElse(t *testing.T) {
	w := newWorkspace(t, files{
		"d/good.cu": kernel, "d/wide.cu": "\xff\xfei\x00n\x00t\x00", "d/wide.h": "\x00i\x00n\x00t", "d/user.cu": "#include \"wide.h\"\n" + program,
		"d/braces.cu": "void f() " + strings.Repeat("{", 1001), "d/ifs.cu": strings.Repeat("#if 1\n", 1001), "d/huge.cu": "", "d/a:b.cu": "",
		"d/deep_enough.cu": strings.Repeat("#if 1\n", 1000) + strings.Repeat("#endif\n", 1000),
	})
	w.check(os.Truncate(w.path("d/huge.cu"), 64<<20+1))
	w.check(os.Symlink("nowhere", w.path("d/broken.cu")))
	wantText(t, w.generate(),
		"d/wide.cu: refused: it is UTF-16", "d/wide.h: refused: it is UTF-16", "d/huge.cu: refused: it is larger than 64 MiB",
		"d/braces.cu: refused: it is nested more than 1,000 levels deep at line 1", "d/ifs.cu: refused: it is nested more than 1,000 levels deep at line 1001",
		"d/broken.cu: refused: it is a broken symbolic link", "d/a:b.cu: refused: a Bazel label")
	w.expect("//d srcs deep_enough.cu good.cu", "//d:user tags manual")
}

func TestALicenceNamedAfterItsSourceIsNotCompiled(t *testing.T) {
	w := newWorkspace(t, files{"d/k.cu": kernel, "d/LICENSE.k.cu": "Copyright (c) The Authors"})
	w.generate()
	w.expect("//d srcs k.cu")
}

func TestBuildFileWithCarriageReturnsAloneIsAnError(t *testing.T) {
	w := newWorkspace(t, files{"a/a.cc": program, "a/BUILD": "# Ours.\r# gazelle:cuda_scope cuda\r"})
	output, ok := w.try()
	if wantText(t, output, "a/BUILD: its lines end in a carriage return alone"); ok {
		t.Errorf("Gazelle succeeded:\n%s", w.dump())
	}
}

func TestBadDirectiveIsAnErrorAndNothingIsWritten(t *testing.T) {
	for directive, advice := range map[string]string{
		"cuda_group unit":                   "one of directory, pair, subtree",
		"cuda_rdc":                          "one of auto, true, false",
		"cuda_defines -DX":                  "without -D",
		"cuda_deps zlib":                    "is not a label",
		"cuda_deps //a, //b":                "separate them with spaces",
		"cuda_include_root absent":          "is not a directory of this repository",
		"cuda_include_root ../..":           "is not a directory of this repository",
		"cuda_system_headers <mpi.h>":       "without brackets",
		"cuda_define X":                     "there is no such directive; there are cuda_alwayslink, cuda_copts",
		"cuda_defines A=\"b":                "a quote is not closed",
		"cuda_visibility public":            "is not a label",
		"cuda_test_tags a, b":               "separate the tags with spaces",
		"cuda_alwayslink yes":               "one of auto, true, false, or patterns",
		"cuda_supported_archs sm_90a":       "write a pattern of files and then their archs",
		"cuda_supported_archs *.cu 90":      "write a pattern of files and then their archs",
		"cuda_compile_commands absent.json": "bazel run @rules_fatbin//gazelle:import -- BUILD_DIR",
		"cuda_copts -O3, -lineinfo":         `"-O3," ends with a comma`,
		"cuda_scope gpu":                    "one of all, cuda, listed",
		"cuda_unbuilt old":                  "is not a pattern of files",
	} {
		t.Run(directive, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, files{"a/a.cu": kernel, "z/BUILD": "# gazelle:" + directive})
			output, ok := w.try()
			if wantText(t, output, "z/BUILD: gazelle:"+directive+": ", advice); ok || len(w.buildFiles()) != 1 {
				t.Errorf("Gazelle succeeded (%t) or wrote a file:\n%s", ok, w.dump())
			}
		})
	}
}
