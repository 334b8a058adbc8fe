package backend_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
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
		step, words := plan[name], plan[name].GetFlags()
		if words == nil {
			words = backend.Reading{Step: step, Target: options.Split("<target>")}.Options().Words()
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
			text += fmt.Sprintf("link: %s\nlink.bundle: %s\n", strings.Join(link.GetNvlinkFlags(), " "), strings.Join(bundle.GetFlags(), " "))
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
				t.Fatalf("this version has no golden file. Read the plan that go test -update writes, and add it: %v", err)
			}
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("the plan changed (-want +got). If that is right, run go test with -update:\n%s", diff)
			}
		})
	}
}

// The plan asks clang only about flags that it has no answer for. clang itself judges what is left.
func TestClangGetsOnlyTheToolchainFlagsThatItKnows(t *testing.T) {
	bazels := []string{
		"-U_FORTIFY_SOURCE", "-fstack-protector", "-Wall", "-Wunused-but-set-parameter", "-Wno-free-nonheap-object", "-fno-omit-frame-pointer",
		"-g0", "-O2", "-DNDEBUG", "-ffunction-sections", "-fdata-sections", "-fPIC", "-std=c++17", "-fno-canonical-system-headers",
	}
	for _, c := range compilers(t, options.Clang) {
		for _, more := range [][]string{nil, {"-fconserve-stack", "-fwrapv"}} {
			given := slices.Concat(bazels, more)
			opened, request, err := c.open(t, map[options.Origin][]string{options.Toolchain: given}, "compute_80:sm_80")
			if err != nil {
				t.Fatal(err)
			}
			plan, err := opened.Plan(request)
			if err != nil {
				t.Fatal(err)
			}
			kept := backend.Reading{Step: plan[backend.Host]}.Options().Words()
			for _, word := range given {
				known := exec.Command(c.path, "-###", word, "-x", "c++", "-c", os.DevNull).Run() == nil
				if slices.Contains(kept, word) != known {
					t.Errorf("%s knows %s: %t, and the plan says otherwise", c, word, known)
				}
			}
		}
	}
}

// No released clang lacks the old offload driver, so a script takes it from this one, and gives it the option that replaces it.
func TestClangWithoutTheOldOffloadDriver(t *testing.T) {
	for _, c := range compilers(t, options.Clang) {
		script := "#!/bin/sh\nfor word; do shift; case $word in\n--no-offload-new-driver) ;;\n" +
			"--cuda-emit-nvcc-abi) set -- \"$@\" --no-offload-new-driver ;;\n*) set -- \"$@\" \"$word\" ;;\nesac; done\n" +
			"exec '" + c.path + "' --offload-new-driver \"$@\"\n"
		c.path = filepath.Join(t.TempDir(), "clang++")
		if err := os.WriteFile(c.path, []byte(script), 0o777); err != nil {
			t.Fatal(err)
		}
		opened, request, err := c.open(t, nil, "compute_80:sm_80")
		if err != nil {
			t.Fatal(err)
		}
		request.Relocatable = true
		plan, err := opened.Plan(request)
		if text := spell(plan); err != nil || !strings.Contains(text, "--cuda-emit-nvcc-abi") || strings.Contains(text, "offload-new-driver") {
			t.Errorf("%s: %v\n%s", c, err, text)
		}
	}
}
