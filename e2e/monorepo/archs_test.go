package monorepo

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/cuobjdump"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestAnRDCLibraryForOneOfTheProgramsArchs(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			build := harness.Shared(t).Bazel(pair, bothArchs).Build(t, "//tuned:all", "--show_result=99")
			harness.ExpectText(t, build.Output, "//tuned:skipped was skipped")
			harness.ExpectEqual(t, "launches", build.Record(t, "//tuned:program").Launched(), []string{"_Z10Everywherev", "_Z6Hopperv"})
			listing, err := cuobjdump.SASS(pair.Toolkit(t), build.File(t, "//tuned:program"))
			if err != nil {
				t.Fatal(err)
			}
			var kernels []string
			for arch, byName := range listing {
				for name := range byName {
					kernels = append(kernels, strings.TrimSuffix(arch, "a")+" "+name)
				}
			}
			slices.Sort(kernels)
			harness.ExpectEqual(t, "kernels", slices.Compact(kernels), []string{"sm_80 _Z10Everywherev", "sm_90 _Z10Everywherev", "sm_90 _Z6Hopperv"})
		})
	}
}

var compatible = regexp.MustCompile(`(?m)^if_(\w+)$`)

func TestArchConditions(t *testing.T) {
	const nameIfCompatible = `--starlark:expr="" if "IncompatiblePlatformProvider" in providers(target) else target.label.name`
	for archs, want := range map[string][]string{
		"":            {"sm_75"},
		"8.0 9.0+PTX": {"sm_89_or_newer", "sm_90a"},
		"103-real":    {"sm_100f", "sm_89_or_newer"},
		"all":         {"sm_100f", "sm_75", "sm_89_or_newer", "sm_90a"},
	} {
		result := harness.Shared(t).Bazel(harness.NVCC13, harness.Flag("archs", archs)).Run(t, "cquery", "--output=starlark", nameIfCompatible,
			"set(//tuned:if_sm_75 //tuned:if_sm_89_or_newer //tuned:if_sm_90a //tuned:if_sm_100f)")
		var got []string
		for _, match := range compatible.FindAllStringSubmatch(result.Stdout, -1) {
			got = append(got, match[1])
		}
		slices.Sort(got)
		harness.ExpectEqual(t, "the conditions for "+archs, got, want)
	}
}
