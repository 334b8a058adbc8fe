package link

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// faults gives, for targets of //linking/faults, what the error of each must say.
type faults map[string][]string

var (
	hostLinkFaults = faults{
		"overlap":        {"//linking:base is in two device links", "cuda_device_link"},
		"overlap_shared": {"linking/base.cu of //linking:base", "cuda_device_link"},
		"overlap_sealed": {"//linking:base is in two device links", "cuda_device_link"},
		"unclosed":       {"the device link of //linking:open, which failed", "'Callback(int, float)' is undefined", "cuda_device_link"},
	}
	symbolFaults = faults{
		"undefined": {"'Callback(int, float)' is undefined, and needed by //linking:open."},
		"duplicate": {"'Scale(int)' is defined by //linking/faults:scale and //linking:base."},
	}
	otherFaults = faults{
		"no_rdc":            {"'Callback(int, float)'", "rdc = True"},
		"lacks_arch":        {"//linking/faults:only_90 is built for sm_90 and lacks sm_80"},
		"import_lacks_arch": {"//linking:prebuilt has no device code for sm_75", "libprebuilt.a(prebuilt.o)"},
		"damaged":           {"libtruncated.a: the archive is damaged: it is truncated"},
		"host_only":         {"libhost.a: it holds only host code", "cc_import"},
	}
)

// expectFaults builds all the targets at once, and looks for each one's text in the errors that name it.
func expectFaults(t *testing.T, bazel harness.Bazel, sets ...faults) {
	t.Helper()
	all := faults{}
	args := []string{"--keep_going"}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		args = append(args, "//linking/faults:"+name)
	}
	errors := strings.Split(bazel.BuildFails(t, args...), "\nERROR: ")
	for name, parts := range all {
		own := slices.DeleteFunc(slices.Clone(errors), func(text string) bool {
			return !slices.ContainsFunc([]string{")", ".cuda", ":"}, func(end string) bool { return strings.Contains(text, "//linking/faults:"+name+end) })
		})
		t.Run(name, func(t *testing.T) { harness.ExpectText(t, strings.Join(own, "\n"), parts...) })
	}
}

func TestLinkingFaults(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			expectFaults(t, linkingBazel(t, pair), hostLinkFaults, symbolFaults, otherFaults)
		})
	}
}
