package nvcc

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
)

func TestBodyFilterStopsAtWhatItDoesNotExpect(t *testing.T) {
	for directive, stops := range map[string]bool{"#else": true, "#elif 1": true, "#define A": true, `# 3 "a.cu"`: false, "#pragma unroll": false} {
		var bodies bodyFilter
		var kept string
		for _, line := range []string{"int a;", "#if 0", "{ device(); }", directive, "#endif", "int b;"} {
			kept += bodies.filter(line + "\n")
		}
		if (bodies.unexpected != "") != stops || kept != "int a;\n\n\n\n\nint b;\n" {
			t.Errorf("%s: kept %q, and found %q unexpected", directive, kept, bodies.unexpected)
		}
	}
}

func TestLineInformationIsFoundInTheObject(t *testing.T) {
	dir := t.TempDir()
	source, object := filepath.Join(dir, "a.c"), filepath.Join(dir, "a.o")
	if err := os.WriteFile(source, []byte("int f(int* p) { return *p + 1; }"), 0o666); err != nil {
		t.Fatal(err)
	}
	for flag, hasLines := range map[string]bool{"-O2": false, "-g1": true, "--coverage": true, "-fsanitize=undefined": true} {
		if output, err := exec.Command("gcc", flag, "-c", source, "-o", object).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		if err := elfobj.Edit(object, checkHasNoLines); (err != nil) != hasLines {
			t.Errorf("%s: got %v", flag, err)
		}
	}
}

func TestUsedVariables(t *testing.T) {
	const id = "_12ab_a_cu"
	random := rand.New(rand.NewPCG(7, 8))
	for range 300 {
		want, list := map[string]bool{}, ""
		for range 3 {
			var parts []string
			mangled := ""
			for range 1 + random.IntN(3) {
				part := []string{"a", "n2", "_Zx", "a_very_long_name1"}[random.IntN(4)]
				parts, mangled = append(parts, part), mangled+fmt.Sprint(len(part))+part
			}
			want[strings.Join(parts, "::")] = true
			list += "/* " + []string{"_Z", "_ZN", "__nv_static_10_" + id + "_*"}[random.IntN(3)] + mangled + "* */\n0x5f,0x0,\n"
		}
		want["plain"] = true
		text := "const unsigned char hostRefKernelArrayExternalLinkage[] = {\n/* _Z6kernel* */\n0x0,\n};\n" +
			"const unsigned char hostRefConstantArrayInternalLinkage[] = {\n" + list + "/* plain */\n0x0,\n};\n/* later */\n"
		if got := usedVariables([]byte(text), id); !maps.Equal(got, want) {
			t.Fatalf("got %v from\n%s", got, text)
		}
	}
}
