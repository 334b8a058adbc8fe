package link

import (
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/cuobjdump"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

var optimisedShape = shape{"//linking:optimised", []string{"SideKernel", "OpenKernel", "one6Parent"}, 1}

// sassOf gives the instructions of each sm_80 kernel of a program, by a part of the kernel's name.
func sassOf(t *testing.T, pair harness.Pair, program string) func(kernel string) string {
	t.Helper()
	listing, err := cuobjdump.SASS(pair.Toolkit(t), program)
	if err != nil {
		t.Fatal(err)
	}
	return func(kernel string) string {
		for name, instructions := range listing["sm_80"] {
			if strings.Contains(name, kernel) {
				return strings.Join(instructions, "\n")
			}
		}
		t.Fatalf("%s has no kernel %s", program, kernel)
		return ""
	}
}

func TestLinkTimeOptimisation(t *testing.T) {
	// Scale(1) in an instruction's encoding, once Scale from another library is inlined and folded.
	const folded = "000032df"
	for _, c := range []struct {
		name  string
		pair  harness.Pair
		flags []string
	}{
		{"nvcc", harness.NVCC13, []string{harness.Flag("lto", "True")}},
		{"clang", harness.Clang22CUDA13, []string{harness.Flag("archs", "lto_80")}},
		{"clang's new driver", harness.Clang22CUDA13, []string{harness.Flag("lto", "True"), harness.Flag("clang_offload_driver", "new")}},
	} {
		t.Run(c.name, func(t *testing.T) {
			bazel := linkingBazel(t, c.pair).With(c.flags...)
			build := bazel.Build(t, optimisedShape.label)
			optimisedShape.expect(t, build.Record(t, optimisedShape.label, launchOnly), "sm_80")
			sass := sassOf(t, c.pair, build.File(t, optimisedShape.label))
			harness.ExpectText(t, sass("SideKernel"), folded)
			harness.ExpectEqual(t, "SideKernel calls", strings.Contains(sass("SideKernel"), "CALL"), false)
			// Prebuilt code has no IR, so this call stays: the same search does find one.
			harness.ExpectText(t, sass("OpenKernel"), "CALL")
			harness.ExpectText(t, sass("Fast"), "FMUL.FTZ")
			harness.ExpectEqual(t, "Fast has the exact division's check", strings.Contains(sass("Fast"), "FCHK"), false)
			harness.ExpectText(t, sass("Exact"), "FCHK")
			if !strings.Contains(c.name, "new driver") {
				expectFaults(t, bazel, symbolFaults)
			}
		})
	}
}

func TestEachLinkTakesOnlyItsOwnArch(t *testing.T) {
	for _, lto := range []string{"False", "True"} {
		bazel := harness.Shared(t).Bazel(harness.NVCC13, harness.Flag("archs", "sm_80;sm_86;sm_90"), harness.Flag("lto", lto))
		links := bazel.Aquery(t, "mnemonic(CudaDeviceLink, //linking:graph.cuda)")
		harness.ExpectEqual(t, "links", len(links), 3)
		for _, link := range links {
			arch := link.Args[slices.IndexFunc(link.Args, func(arg string) bool { return strings.HasPrefix(arg, "--arch=sm_") })]
			code := slices.DeleteFunc(link.Inputs, func(input string) bool {
				return !strings.HasSuffix(input, ".cubin") && !strings.HasSuffix(input, ".ltoir")
			})
			harness.ExpectEqual(t, arch+": inputs", len(code), 6)
			for _, input := range code {
				harness.ExpectText(t, input, "_"+strings.TrimPrefix(arch, "--arch=sm_")+".")
			}
		}
	}
}
