package link

import (
	"regexp"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestWithCCRules(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			bazel := harness.Shared(t).Bazel(pair, harness.TwoArchs)
			build := bazel.Build(t, "//interop:all")
			for _, label := range []string{"//interop:binary", "//interop:cc_test"} {
				r := build.Record(t, label)
				if err := r.Check(harness.TwoArchsImages...); err != nil {
					t.Errorf("%s: %v", label, err)
				}
				harness.ExpectEqual(t, "launches of "+label, r.Launched(), []string{"_Z6kernelPi"})
			}

			// These run on the real runtime, and do not look at whether their launch found a GPU.
			result := bazel.Try(t, "test", "//interop:all")
			const testsFailed = 3
			harness.ExpectEqual(t, "exit status of bazel test", result.ExitCode, testsFailed)
			harness.ExpectText(t, result.Output, "got 124, want 7")
			for _, verdict := range []string{`:cc_test .*PASSED`, `:passing_test .*PASSED`, `:failing_test .*FAILED`} {
				if !regexp.MustCompile(verdict).MatchString(result.Output) {
					t.Errorf("nothing matches %q in:\n%s", verdict, result.Output)
				}
			}
		})
	}
}
