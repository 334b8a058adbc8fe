package compile

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/cuobjdump"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func dumpDeviceCode(t *testing.T, pair harness.Pair, args ...string) string {
	t.Helper()
	bin := filepath.Join(pair.Toolkit(t), "bin")
	// It finds nvdisasm on PATH.
	return harness.Exec(t, "", "env", append([]string{"PATH=" + bin, filepath.Join(bin, "cuobjdump")}, args...)...)
}

// checkOptionEffects wants each effect with its option, and not without it.
func checkOptionEffects(t *testing.T, pair harness.Pair, build *harness.Build) {
	describe := func(label string) string {
		library := build.File(t, label)
		return dumpDeviceCode(t, pair, "-ptx", "-sass", "-res-usage", library) + harness.Exec(t, "", "nm", "-u", library)
	}
	effects := map[string]string{
		"--use_fast_math":  `div\.approx\.ftz\.f32`,
		"-maxrregcount":    `Function crowd:\s+REG:24 `,
		"-Xptxas":          `(?s)Function : divide[^:]*LDG\.E\.STRONG\.GPU`,
		"-Xcompiler":       `__cyg_profile_func_enter`,
		"-Xfatbin":         `Fatbin elf code:\n(.+\n)*compressed\n`,
		"-lineinfo":        `\.loc\s`,
		"--default-stream": `cudaMemcpy_ptds`,
	}
	if pair.Compiler == "clang" {
		effects["-fcuda-short-ptr"] = `st\.shared\.\w+\s+\[%r\d`
	}
	plain, tuned := describe("//options:plain"), describe("//options:tuned")
	for option, effect := range effects {
		pattern := regexp.MustCompile(effect)
		if with, without := pattern.MatchString(tuned), pattern.MatchString(plain); !with || without {
			t.Errorf("%s: %s is found with it: %t, and without it: %t", option, effect, with, without)
		}
	}
	harness.ExpectEqual(t, "images with --cuda-include-ptx", imagesInOutput(t, pair, build, "//options:tuned"), []string{
		"compute_80: crowd divide share", "sm_80: crowd divide share",
	})
	harness.ExpectEqual(t, "images with --no-cuda-include-ptx and --entry", imagesInOutput(t, pair, build, "//options:narrowed"), []string{"sm_80: divide share"})
}

// imagesInOutput lists each image with the names in it that are not mangled.
func imagesInOutput(t *testing.T, pair harness.Pair, build *harness.Build, label string) []string {
	t.Helper()
	images, err := cuobjdump.Images(pair.Toolkit(t), build.File(t, label))
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, image := range images {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(image.Defined)), func(name string) bool { return strings.ContainsAny(name, "_.I") })
		lines = append(lines, image.String()+": "+strings.Join(names, " "))
	}
	slices.Sort(lines)
	return lines
}

func checkModules(t *testing.T, pair harness.Pair, build *harness.Build) {
	harness.ExpectEqual(t, "the fatbin", imagesInOutput(t, pair, build, "//modules:fatbin"), []string{"compute_80: increment", "sm_80: increment", "sm_86: increment"})

	ptx := harness.ReadFile(t, build.File(t, "//modules:ptx"))
	harness.ExpectText(t, ptx, ".target sm_80, debug", ".entry increment")

	dump := build.File(t, "//modules:dump")
	if embedded := harness.Exec(t, "", dump); embedded != harness.ReadFile(t, build.File(t, "//modules:fatbin"))+ptx {
		t.Errorf("the embedded arrays differ from the files: %q", embedded)
	}

	asData := dump + ".runfiles/_main/modules/named.bin"
	harness.ExpectText(t, harness.ReadFile(t, asData)[:4], "\x7fELF")
	harness.ExpectText(t, dumpDeviceCode(t, pair, "-sass", asData), "code for sm_80", "Function : increment")

	if pair.Compiler == "nvcc" {
		dir := t.TempDir()
		pair.Driver(t, dir, "-optix-ir", "-arch=compute_80", "-o", "plain.optixir", filepath.Join(harness.Checkout(), "e2e/compile/testdata/modules/kernel.cu"))
		// The rest is encoded, and holds the source's path.
		const header = 16
		harness.ExpectEqual(t, "the start of the OptiX IR", harness.ReadFile(t, build.File(t, "//modules:optix"))[:header], harness.ReadFile(t, dir, "plain.optixir")[:header])
	}
}
