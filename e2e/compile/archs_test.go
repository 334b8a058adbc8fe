package compile

import (
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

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
			harness.ExpectImages(t, harness.Shared(t).Bazel(pair), want)
		})
	}
}

func TestIncludePTXFlag(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			bazel := harness.Shared(t).Bazel(pair, harness.TwoArchs, harness.Flag("include_ptx", "all"), harness.Flag("include_ptx", "no-sm_90"))
			harness.ExpectImages(t, bazel, map[string][]string{"//archs:from_flags": {"compute_80", "sm_80", "sm_90"}})
		})
	}
}
