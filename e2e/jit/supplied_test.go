package jit

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/cuobjdump"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestSuppliedCode(t *testing.T) {
	w := withExamples(t, "generated_ptx")
	for _, pair := range pairs {
		t.Run(pair.String(), func(t *testing.T) {
			build := w.Bazel(pair, harness.TwoArchs).Build(t, "//supplied:all", "//generated_ptx:add_up", "//generated_ptx:generate_sm_80", "--output_groups=+resources")
			for label, want := range map[string][]string{
				"//generated_ptx:add_up": {"compute_80", "sm_80", "sm_90"},
				"//supplied:hopper":      {"compute_90a", "sm_90a"},
				"//supplied:mixed":       {"compute_75", "sm_75", "sm_80", "sm_90a"},
			} {
				images, err := cuobjdump.Images(pair.Toolkit(t), build.File(t, label))
				if err != nil {
					t.Fatal(err)
				}
				harness.ExpectEqual(t, label, slices.Sorted(slices.Values(cuobjdump.Names(images))), want)
			}

			dir := t.TempDir()
			pairs[0].Driver(t, dir, "-fatbin", "-gencode=arch=compute_80,code=[sm_80,sm_90]", build.File(t, "//generated_ptx:generate_sm_80"), "-o", "plain.fatbin")
			harness.ExpectEqual(t, "machine code", sass(t, build.File(t, "//generated_ptx:add_up")), sass(t, filepath.Join(dir, "plain.fatbin")))

			// The driver links the PTX of every module that registers: here the kernel's, and one for each version of the function.
			for _, label := range []string{"//supplied:program", "//supplied:plain_program", "//supplied:lto_program"} {
				recording := build.Record(t, label)
				if err := recording.Check(); err != nil {
					t.Errorf("%s: %v", label, err)
				}
				var defined []string
				for _, part := range recording.Modules[0].Prelinked {
					for _, image := range part {
						if image.Kind == cuobjdump.PTX {
							defined = slices.AppendSeq(defined, maps.Keys(image.Defined))
						}
					}
				}
				slices.Sort(defined)
				harness.ExpectEqual(t, "PTX of "+label, defined, []string{"Kernel", "Value"})
			}
			linked := sass(t, build.File(t, "//supplied:program"))
			harness.ExpectText(t, linked["sm_80"]["Value"][0], "0x00000075")
			harness.ExpectText(t, linked["sm_90"]["Value"][0], "0x00000090")
		})
	}
}

func TestRefusedCode(t *testing.T) {
	harness.ExpectText(t, harness.Shared(t).Bazel(pairs[1], harness.TwoArchs).BuildFails(t, "--keep_going", "//supplied/refused:all"),
		"//supplied/refused:too_new: ", "refused/too_new.ptx is PTX 99.0, and this toolkit reads only up to 9.0",
		"//supplied/refused:no_arch: supplied/kernel_120.ptx is for sm_120, which suits none of the archs sm_80 sm_90 compute_90",
		"//supplied/refused:some_archs: supplied/value_90.ptx is for sm_90, which does not suit sm_80",
		"//supplied/refused:not_rdc: srcs has supplied/value_75.ptx, which only a device link",
		"//supplied/refused:cubin_library: srcs has supplied/ampere.cubin, but a library takes no cubin",
		"//supplied/refused:with_source: srcs must have one CUDA source and its headers, or else PTX",
		"//supplied/refused:ir_of_ptx: kind is \"ltoir\", which cannot be made from supplied/kernel_75.ptx",
		"//supplied/refused:lto_fatbin: archs asks for IR")
}
