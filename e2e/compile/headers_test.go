package compile

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestHeaderChecks(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			bazel := harness.Shared(t).Bazel(pair)
			output, spawns := bazel.BuildFailsLogged(t, "--keep_going", "//headers:all")

			var failed []string
			for _, spawn := range spawns {
				if spawn.ExitCode != 0 {
					failed = append(failed, spawn.Label+" "+spawn.Mnemonic)
				}
			}
			slices.Sort(failed)
			harness.ExpectEqual(t, "failed actions", failed, []string{
				"//headers:broken CudaParseHeader", "//headers:broken CudaParseHeader",
				"//headers:skips_a_layer CudaLayering", "//headers:skips_a_layer CudaLayering",
			})
			harness.ExpectText(t, output,
				"missing_on_device", "//headers:broken: headers/broken_on_device.cuh does not compile alone on the device side (compute_75)",
				"missing_on_host", "//headers:broken: headers/broken_on_host.cuh does not compile alone on the host side",
				"//headers:skips_a_layer: layering_check fails on the device side (compute_75):\n  headers/skips_a_layer.h:6 includes ",
				`far.h, which no direct dependency offers. Add "//headers:far" to deps.`,
				"//headers:skips_a_layer: layering_check fails on the host side:\n"+
					`  headers/skips_a_layer.cu:4 includes headers/far/private.h, which is private to "//headers:far".`)
			if strings.Contains(output, "Unused") {
				t.Errorf("a header was warned about what only its users would call:\n%s", output)
			}
			expectChecksHoldNothingUp(t, bazel.Aquery(t, "//headers:all"))
		})
	}
}

func expectChecksHoldNothingUp(t *testing.T, actions []harness.Action) {
	t.Helper()
	checks := map[string]int{}
	for _, action := range actions {
		if action.Mnemonic == "CudaParseHeader" || action.Mnemonic == "CudaLayering" || action.Label == "//headers:unchecked" && strings.HasPrefix(action.Mnemonic, "Cuda") {
			checks[action.Label+" "+action.Mnemonic]++
		}
		for _, input := range action.Inputs {
			if extension := path.Ext(input); extension == ".parsed" || extension == ".layering" {
				t.Errorf("%s of %s waits for %s", action.Mnemonic, action.Label, input)
			}
		}
	}
	want := map[string]int{
		"//headers:broken CudaParseHeader":          4,
		"//headers:follows_the_advice CudaLayering": 2,
		"//headers:skips_a_layer CudaLayering":      2,
		"//headers:sound CudaLayering":              2,
		"//headers:sound CudaParseHeader":           2,
	}
	harness.ExpectEqual(t, "checks", checks, want)
}
