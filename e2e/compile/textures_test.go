package compile

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// The toolkit's texture functions reach clang's own through a macro, which a precompiled header must keep.
func TestTexturesAreTheSameAsThePlainDrivers(t *testing.T) {
	for _, pair := range []harness.Pair{harness.Clang19CUDA12, harness.Clang22CUDA13} {
		t.Run(pair.String(), func(t *testing.T) {
			reference := filepath.Join(t.TempDir(), "named.o")
			pair.Driver(t, "testdata", "-O3", "--offload-arch=sm_80", "-c", "textures/named.cu", "-o", reference)
			want := disassemble(t, pair, reference)["sm_80"]
			if !slices.ContainsFunc(want["_Z5FetchyPf"], func(line string) bool { return strings.Contains(line, "TEX") }) {
				t.Fatalf("the reference fetches no texture: %v", want)
			}
			build := harness.Shared(t).Bazel(pair, harness.TwoArchs).Build(t, "//textures:all")
			for _, label := range []string{"//textures:named", "//textures:pasted"} {
				harness.ExpectEqual(t, label, disassemble(t, pair, build.File(t, label))["sm_80"], want)
			}
		})
	}
}
