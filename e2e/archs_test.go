package e2e

import (
	"maps"
	"slices"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// expectImages builds programs of one source, and wants exactly the given images, sorted, in each.
func expectImages(t *testing.T, bazel harness.Bazel, want map[string][]string) {
	t.Helper()
	build := bazel.Build(t, slices.Sorted(maps.Keys(want))...)
	for label, images := range want {
		r := build.Record(t, label)
		if err := r.Check(images...); err != nil {
			t.Fatalf("%s: %v", label, err)
		}
		expectEqual(t, "images of "+label, r.Modules[0].ImageNames(), images)
	}
}

func TestArchs(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			want := map[string][]string{
				"//archs:from_flags": {"compute_75", "sm_75"}, // The default.
				"//archs:specific":   {"compute_90a", "sm_90a"},
				"//archs:ptx_only":   {"compute_80"},
				"//archs:shared_ptx": {"sm_80", "sm_86"},
				"//archs:ptx_moved":  {"compute_80", "sm_80", "sm_90"},
			}
			if pair.Compiler == "nvcc" { // clang 22 has no family archs.
				want["//archs:family"] = []string{"compute_100f", "sm_100f"}
			}
			expectImages(t, harness.Shared(t).Bazel(pair), want)
		})
	}
}

func TestIncludePTXFlag(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			bazel := harness.Shared(t).Bazel(pair, twoArchs, harness.Flag("include_ptx", "all"), harness.Flag("include_ptx", "no-sm_90"))
			expectImages(t, bazel, map[string][]string{"//archs:from_flags": {"compute_80", "sm_80", "sm_90"}})
		})
	}
}
