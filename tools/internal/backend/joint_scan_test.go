package backend_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// A jointCase is a source that may include extra.h.
type jointCase struct {
	name, source, define string
	// differs says that only one of the two archs reads extra.h. One scan cannot then serve both.
	differs bool
}

func includedIf(condition string) string {
	return "#if " + condition + "\n#include \"extra.h\"\n#endif\n"
}

const asksForBuiltin = "__has_builtin(__nvvm_redux_sync_add)"

// casesByPrefix has the cases for each text of a precompiled header. "" is the wrapper alone.
var casesByPrefix = map[string][]jointCase{
	"": {
		{name: "no directive", source: "__global__ void Kernel(float* p) { *p = tgammaf(*p); }\n"},
		{name: "common headers", source: "#include <cuda_runtime.h>\n#include <cstdio>\n#include <vector>\n#include \"extra.h\"\n"},
		{name: "device or host", source: includedIf("defined(__CUDA_ARCH__)")},
		{name: "the arch in skipped text", source: "#if 0\n" + includedIf("__CUDA_ARCH__ > 800") + "#endif\n"},
		{name: "_Pragma", source: "#define A 1\n_Pragma(\"push_macro(\\\"A\\\")\")\n#undef A\n_Pragma(\"pop_macro(\\\"A\\\")\")\n" + includedIf("A")},
		{name: "the counter in plain text", source: "int first = __COUNTER__;\n" + includedIf("__COUNTER__ == 1")},
		{name: "the arch", source: includedIf("__CUDA_ARCH__ > 800"), differs: true},
		{name: "the arch, pasted", source: "#define PASTE(a, b) a##b\n" + includedIf("PASTE(__CUDA_, ARCH__) > 800"), differs: true},
		{name: "the arch, from a flag", source: includedIf("IS_NEW"), define: "IS_NEW=(__CUDA_ARCH__ > 800)", differs: true},
		{name: "a macro of one arch", source: "#ifdef __CUDA_ARCH_FEAT_SM90_ALL\n#include \"extra.h\"\n#endif\n", differs: true},
		{name: "a macro of one arch, from a flag", source: includedIf("IS_NEW"), define: "IS_NEW=defined(__CUDA_ARCH_FEAT_SM90_ALL)", differs: true},
		{name: "a built-in function", source: includedIf(asksForBuiltin), differs: true},
		{name: "a built-in function, from a flag", source: includedIf("IS_NEW"), define: "IS_NEW=" + asksForBuiltin, differs: true},
	},
	"#define HAS_REDUX " + asksForBuiltin + "\n#define IS_HOPPER defined(__CUDA_ARCH_FEAT_SM90_ALL)\n" +
		"#if __CUDA_ARCH__ > 800\n#define WIDTH 2\n#else\n#define WIDTH 1\n#endif\n": {
		{name: "none of the prefix's macros", source: includedIf("defined(WIDTH)")},
		{name: "a value from the prefix", source: includedIf("WIDTH == 2"), differs: true},
		{name: "a built-in function, from the prefix", source: includedIf("HAS_REDUX"), differs: true},
		{name: "a macro of one arch, from the prefix", source: includedIf("IS_HOPPER"), differs: true},
	},
	"#if __CUDA_ARCH__ > 800\nconstexpr int kCount = __COUNTER__;\n#endif\n": {
		{name: "the counter", source: includedIf("__COUNTER__"), differs: true},
	},
	"#if __CUDA_ARCH__ > 800\n#include \"once.h\"\n#endif\n": {
		{name: "pragma once", source: "#define AFTER_THE_PREFIX\n#include \"once.h\"\n", differs: true},
	},
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func toolkitFlags(t *testing.T) []string {
	root := filepath.Dir(filepath.Dir(compilers(t, options.NVCC)[0].path))
	dirs, _ := filepath.Glob(filepath.Join(root, "targets/*/include"))
	dir := append(dirs, filepath.Join(root, "include"))[0]
	return []string{"-isystem", dir, "-isystem", filepath.Join(dir, "cccl")}
}

// precompiledSides returns the back end, and an old and a new arch with a precompiled header for each.
func precompiledSides(t *testing.T, c compiler, prefix string) (backend.Backend, []backend.Preprocessing) {
	t.Helper()
	lists := map[options.Origin][]string{}
	if prefix != "" {
		writeFile(t, "prefix.h", prefix)
		lists[options.Copts] = []string{"-include", "prefix.h"}
	}
	opened, request, err := c.open(t, lists, "compute_75:sm_75", "compute_90a:sm_90a")
	if err != nil {
		t.Fatal(err)
	}
	plan, err := opened.Plan(request)
	if err != nil {
		t.Fatal(err)
	}
	var sides []backend.Preprocessing
	for _, front := range request.FrontEnds {
		side := backend.Preprocessing{
			Reading:     backend.Reading{Step: plan[backend.Preprocess(front.Virtual)], Toolkit: toolkitFlags(t), Source: "a.cu"},
			Precompiled: backend.Precompiled{Header: front.Virtual + ".pch", Facts: front.Virtual + ".facts"},
			Output:      front.Virtual + ".pack",
		}
		if _, err := opened.(backend.Precompiler).Precompile(side.Reading, prefix == "", side.Precompiled); err != nil {
			t.Fatal(err)
		}
		sides = append(sides, side)
	}
	return opened, sides
}

func (c jointCase) check(t *testing.T, opened backend.Backend, sides []backend.Preprocessing) {
	writeFile(t, "a.cu", c.source)
	var readsExtra []bool
	for i := range sides {
		if c.define != "" {
			sides[i].Target = []string{"-D" + c.define}
		}
		// The oracle is clang's preprocessor on the whole text, for one arch.
		read, err := opened.Preprocess(backend.Preprocessing{Reading: sides[i].Reading, Output: sides[i].Output + ".plain"})
		if err != nil {
			t.Fatal(err)
		}
		readsExtra = append(readsExtra, slices.ContainsFunc(read, func(path string) bool { return filepath.Base(path) == "extra.h" }))
	}
	if differs := readsExtra[0] != readsExtra[1]; differs != c.differs {
		t.Fatalf("the archs read extra.h: %v, which is not what the case is about", readsExtra)
	}
	_, done, err := opened.(backend.JointPreprocessor).PreprocessJointly(sides)
	if err != nil || done == c.differs {
		t.Fatalf("one scan served both archs: %t, %v", done, err)
	}
	for _, side := range sides {
		if done && !bytes.Equal(readFile(t, side.Output), readFile(t, side.Output+".plain")) {
			t.Errorf("%s differs from the pack of a full scan", side.Output)
		}
	}
}

func TestOneScanServesSeveralArchsOnlyIfTheyReadAlike(t *testing.T) {
	for _, c := range compilers(t, options.Clang) {
		t.Run(c.String(), func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeFile(t, "extra.h", "int extra;\n")
			writeFile(t, "once.h", "#pragma once\n"+includedIf("defined(AFTER_THE_PREFIX)"))
			for prefix, cases := range casesByPrefix {
				opened, sides := precompiledSides(t, c, prefix)
				for _, each := range cases {
					t.Run(each.name, func(t *testing.T) { each.check(t, opened, slices.Clone(sides)) })
				}
			}
		})
	}
}
