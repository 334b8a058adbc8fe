package backend_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// varying matches what depends on the machine's gcc and CPU, or on the toolkit's patch release.
var varying = regexp.MustCompile(`(--gnu_version=|_VER_BUILD__=)\d+| --unsigned_chars`)

func spell(plan backend.Plan) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(plan)) {
		words := plan[name].GetFlags()
		if late := plan[name].GetLateFlags(); late != nil {
			words = slices.Concat(words, []string{"<target>"}, late)
		}
		fmt.Fprintf(&text, "%s: %s\n", name, strings.Join(words, " "))
	}
	return varying.ReplaceAllString(text.String(), "$1")
}

var goldenOptions = map[options.Origin][]string{
	options.Toolchain:     {"-U_FORTIFY_SOURCE", "-Wall", "-std=c++17", "-O2"},
	options.HostCopts:     {"-ffast-math", "-DFROM_HOST=1"},
	options.Copts:         {"-lineinfo", "-maxrregcount=64", "-Xfatbin=-compress-all", "-Iinclude", "-Xcompiler=-fno-rtti"},
	options.PtxasOpts:     {"-v"},
	options.ToolchainLast: {"-no-canonical-prefixes"},
}

func goldenPlans(t *testing.T, c compiler) (text string) {
	t.Helper()
	for i, frontEnds := range [][]string{{"compute_80:sm_80,sm_86", "compute_90a:sm_90a,compute_90a"}, {"compute_80:compute_80"}} {
		opened, request, err := c.open(t, goldenOptions, frontEnds...)
		if err != nil {
			t.Fatal(err)
		}
		request.Relocatable = i == 1
		plan, err := opened.Plan(request)
		if err != nil {
			t.Fatal(err)
		}
		text += fmt.Sprintf("# %s, rdc = %t\n%s", strings.Join(frontEnds, ";"), request.Relocatable, spell(plan))
		if request.Relocatable {
			link, bundle, err := opened.PlanLink(request, false)
			if err != nil {
				t.Fatal(err)
			}
			text += fmt.Sprintf("link: %s\nlink.bundle: %s\n", strings.Join(link.GetNvlinkFlags(), " "), strings.Join(bundle, " "))
		}
	}
	return text
}

func TestGoldenPlans(t *testing.T) {
	for _, c := range slices.Concat(compilers(t, options.NVCC), compilers(t, options.Clang)) {
		t.Run(c.String(), func(t *testing.T) {
			got, path := goldenPlans(t, c), filepath.Join("testdata", c.String()+".plan")
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Skipf("this version has no golden file: %v", err)
			}
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("the plan changed (-want +got). If that is right, run go test with -update:\n%s", diff)
			}
		})
	}
}
