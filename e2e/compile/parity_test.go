package compile

import (
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// TestParity checks what cc_library and rules_cuda lead a user to expect. Its parts share one build.
func TestParity(t *testing.T) {
	w := harness.Shared(t)
	writeVersionedLibrary(t, w)
	writeAwkwardText(t, w)
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			bazel := w.Bazel(pair, harness.Flag("archs", "sm_80"))
			targets := []string{"//attributes:all", "//attributes:through_versioned", "//awkward:all", "//options:all", "//modules:all"}
			if pair.Compiler == "nvcc" {
				targets = append(targets, "//modules:optix")
			}
			build := bazel.Build(t, append(targets, "--keep_going")...)
			t.Run("attributes", func(t *testing.T) { checkAttributes(t, bazel, build) })
			t.Run("text", func(t *testing.T) { checkAwkwardText(t, build) })
			t.Run("options", func(t *testing.T) { checkOptionEffects(t, pair, build) })
			t.Run("modules", func(t *testing.T) { checkModules(t, pair, build) })
			t.Run("refusals", func(t *testing.T) { checkAttributeRefusals(t, bazel) })
		})
	}
	t.Run("macros", func(t *testing.T) {
		const query = `attr(testonly, 1, attr(tags, marked, attr(visibility, "//refused", //attributes:all)))`
		found := strings.Fields(w.Bazel(harness.NVCC13).Run(t, "query", query).Stdout)
		harness.ExpectEqual(t, "targets with testonly, tags and visibility", slices.Sorted(slices.Values(found)),
			[]string{"//attributes:libplugin.so", "//attributes:libplugin.so.cuda", "//attributes:test", "//attributes:test.cuda"})
	})
}

func writeVersionedLibrary(t *testing.T, w *harness.Workspace) {
	w.Write(t, "attributes/lib/entry.c", "int entry(void) { return 42; }\n")
	dir := w.Path("attributes/lib")
	harness.Exec(t, dir, "gcc", "-shared", "-fPIC", "-Wl,-soname,libversioned.so.1", "-o", "libversioned.so.1", "entry.c")
	harness.Exec(t, dir, "ln", "-sf", "libversioned.so.1", "libversioned.so")
}

func checkAttributes(t *testing.T, bazel harness.Bazel, build *harness.Build) {
	harness.ExpectText(t, bazel.Run(t, "test", "--test_output=all", "//attributes:test").Output, "42, argument, value, repository '', read at run time")
	harness.ExpectText(t, harness.Exec(t, "", "readelf", "-d", build.File(t, "//attributes:test")), "$ORIGIN/plain:$ORIGIN/escaped")
	harness.ExpectText(t, harness.Exec(t, "", "nm", "-D", "--defined-only", build.File(t, "//attributes:libplugin.so")), " T entry", " T _Z6launchv")
	harness.Exec(t, "", build.File(t, "//attributes:through_versioned"))

	harness.ExpectText(t, harness.Exec(t, "", "nm", "-u", build.File(t, "//attributes:through_shared")), "_Z6launchv")
	recording := build.Record(t, "//attributes:through_shared")
	harness.ExpectText(t, strings.Join(recording.Launched(), " "), "_Z5apply", "_Z16generated_kernelv")
	if err := recording.Check(); err != nil {
		t.Error(err)
	}

	harness.ExpectEqual(t, "CudaArchsInfo", harness.ReadFile(t, build.File(t, "//attributes:archs")),
		`[{"stage1_arch":"80","stage2_archs":[{"arch":"80","gpu":true,"lto":false,"virtual":false}]}]`)
}

func checkAttributeRefusals(t *testing.T, bazel harness.Bazel) {
	refusals := map[string]string{
		"//refused:gencode":      "copts has -gencode, which the rules do not accept. Use the archs attribute",
		"//refused:offload_arch": "cxxopts has --offload-arch=sm_80, which the rules do not accept. Use the archs attribute",
		"//refused:rdc":          "copts has -rdc=true, which the rules do not accept. Use the rdc attribute",
		"//refused:nvlink":       "copts has -Xnvlink, which the rules do not accept. Use device_linkopts",
		"//refused:ptxas_arch":   "ptxasopts has --gpu-name=sm_80, which the rules do not accept. Use the archs attribute",
		"//refused:quote":        `in copts, "-DA='b" has a quote that is not closed`,
		"//refused:variable":     "in defines, $(B) is not a Make variable. If it is text, write $$(B)",
		"//refused:empty":        "defines has an empty item",
		"//refused:outside":      `includes has "../..", which is outside the repository`,
		"//refused:directory":    "srcs has the generated directory attributes/directory, but",
		"//refused:suffix":       "srcs has refused/notes.txt, whose suffix is unknown. If it is included, move it to textual_hdrs",
		"//refused:no_value":     "the last option in copts, -Xptxas, needs a value",
		"//refused:no_source":    "srcs must have one CUDA source",
		"//refused:two_cubins":   "a cubin is for one real arch, and there are sm_80 sm_90. Set archs",
		"//refused:symbol":       `embed is "a-b", which is not a C identifier`,
	}
	if bazel.Pair.Compiler == "clang" {
		refusals["//modules:optix"] = "only nvcc writes OptiX IR"
	}
	args := []string{"--keep_going"}
	if bazel.Pair.Compiler == "nvcc" {
		args = append(args, "//refused:lambda")
	}
	for label := range refusals {
		args = append(args, label)
	}
	output := bazel.BuildFails(t, args...)
	for label, message := range refusals {
		if !strings.Contains(output, label+": "+message) {
			t.Errorf("%s did not fail with %q", label, message)
		}
	}
	if bazel.Pair.Compiler == "nvcc" {
		harness.ExpectText(t, output, "requires --extended-lambda")
	}
	if t.Failed() {
		t.Log(output)
	}
}
