package compile

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// generatedCode returns a digest of each file that a compiler wrote for the package, and of each pack.
func generatedCode(t *testing.T, dir string) map[string]string {
	t.Helper()
	digests := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if slices.Contains([]string{".ptx", ".cubin", ".bc", ".o", ".pack"}, filepath.Ext(path)) {
			digests[strings.TrimPrefix(path, dir)] = fmt.Sprintf("%x", sha256.Sum256([]byte(harness.ReadFile(t, path))))
		}
		return err
	})
	if err != nil || len(digests) == 0 {
		t.Fatalf("no outputs in %s: %v", dir, err)
	}
	return digests
}

var usesPrecompiled = regexp.MustCompile(`-include-pch \S+/_cuda/(\w+)/pch/.* -o \S+/precompiled/_cuda/(\w+)/`)

func TestPrecompiledHeadersChangeNoOutput(t *testing.T) {
	for _, c := range []struct {
		pair  harness.Pair
		mode  string
		flags []string
		// sides is how many of a source's two compiles can use a header. One that writes debug information cannot.
		sides int
	}{
		{harness.Clang22CUDA13, "fastbuild", nil, 2},
		{harness.Clang22CUDA13, "fastbuild", []string{harness.Flag("copts", "-lineinfo")}, 2},
		{harness.Clang22CUDA13, "dbg", []string{"--features=cuda_device_debug"}, 0},
		{harness.Clang19CUDA12, "fastbuild", []string{harness.Flag("copts", "-lineinfo")}, 2},
		{harness.Clang19CUDA12, "dbg", nil, 1},
	} {
		t.Run(c.pair.String()+"/"+c.mode, func(t *testing.T) {
			w := harness.Shared(t)
			bazel := w.Bazel(c.pair, append(c.flags, "--compilation_mode="+c.mode, "--features=cuda_verbose", "--remote_download_outputs=all")...)
			build := func(flags ...string) (map[string]string, map[string]int) {
				removeOutputs(t, w, "precompiled")
				uses, output := map[string]int{}, bazel.Build(t, append(flags, "//precompiled:all")...).Output
				// The target's file would then hold only the wrapper, and still count below.
				if strings.Contains(output, "is included and not precompiled") {
					t.Errorf("the target's header was given up:\n%s", output)
				}
				for _, match := range usesPrecompiled.FindAllStringSubmatch(output, -1) {
					uses[match[2]+" uses "+match[1]]++
				}
				return generatedCode(t, w.ExecPath("bazel-out/k8-"+c.mode+"/bin/precompiled")), uses
			}
			want, uses := build("--features=-cuda_precompiled_headers")
			harness.ExpectEqual(t, "compiles with a header, with the feature off", uses, map[string]int{})
			got, uses := build()
			for use, sources := range map[string]int{"shared uses shared": 1, "shared_lto uses shared": 1, "shared_rdc uses shared": 1} {
				harness.ExpectEqual(t, use, uses[use], sources*c.sides)
			}
			harness.ExpectEqual(t, "device sides with the target's header", uses["own uses own"], 2*min(c.sides, 1))
			harness.ExpectEqual(t, "host sides with only the wrapper", uses["own uses shared"], 2*max(c.sides-1, 0))
			harness.ExpectEqual(t, "compiles whose macro changes the wrapper", uses["changes_the_wrapper uses shared"], 0)
			harness.ExpectEqual(t, "compiles whose directory changes the wrapper", uses["hides_a_header uses shared"], 0)
			harness.ExpectEqual(t, "outputs", got, want)
		})
	}
}

func TestPrecompiledHeaderIsAForcedIncludeUnderNVCC(t *testing.T) {
	build := harness.Shared(t).Bazel(harness.NVCC13, oneArch).Build(t, "//precompiled:own")
	harness.ExpectText(t, harness.Exec(t, "", "nm", build.File(t, "//precompiled:own")), "LaunchFirst", "LaunchSecond")
}
