package compile

import (
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestWhatTheHostSideRegistersIsVerified(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			w := harness.Shared(t)
			removeOutputs(t, w, "verified/_cuda/partly.cuda")
			output := w.Bazel(pair, oneArch).BuildFails(t, "--keep_going", "//verified:all")
			messageOf := func(name string) string {
				_, message, _ := strings.Cut(output, "\n//verified:"+name+": ")
				message, _, _ = strings.Cut(message, "\nERROR")
				message, _, _ = strings.Cut(message, "\nINFO")
				return message
			}
			for _, name := range []string{"nowhere", "nowhere_rdc", "nowhere_lto"} {
				harness.ExpectText(t, messageOf(name), "fail on a GPU", "verified/host_only.cu", "Fill<int>", "#ifndef __CUDA_ARCH__", "-cuda_verify")
			}
			harness.ExpectText(t, messageOf("variables"), "fail on a GPU", "'coeff", "'device::table'")
			harness.ExpectText(t, messageOf("variables_rdc"), "fail on a GPU", "'device::table'")
			lacking := []string{"'hopper::Kernel()', which is not in the device code for sm_80.", "'hopper::table', which is not in the device code for sm_80."}
			harness.ExpectText(t, messageOf("partly"), append(lacking, "note: ")...)
			harness.ExpectText(t, messageOf("strict_rdc"), append(lacking, "fail on a GPU")...)
			harness.ExpectText(t, output, "the device link of //verified:offers, which failed: verified/newer_only.cu")
			for _, name := range []string{"Fill<float>", "coeff<int>", "everywhere", "only_in_dead_code", "host::table"} {
				if strings.Contains(output, name) {
					t.Errorf("%s is reported, although nothing is wrong with it:\n%s", name, output)
				}
			}
			w.Bazel(pair, oneArch).Build(t, "//verified:partly", "//verified:unchecked", "//verified:offers")
		})
	}
}
