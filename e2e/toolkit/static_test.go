package toolkit

import (
	"os"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// The large libraries are tested only if RULES_FATBIN_E2E_LARGE is set.
func TestStaticLibraries(t *testing.T) {
	toolkit, query := "static-small", "//static:all except attr(tags, large, //static:all)"
	if os.Getenv("RULES_FATBIN_E2E_LARGE") != "" {
		toolkit, query = "static-large", "//static:all"
	}
	bazel := installedBazel(t, harness.NVCC12, harness.Installed(t, toolkit), "--disk_cache=", "--keep_going",
		harness.Flag("runtime", "@cuda//:cuda_runtime_static"))
	labels := strings.Fields(bazel.Run(t, "query", query).Stdout)
	build := bazel.Build(t, labels...)
	for _, label := range labels {
		program := build.File(t, label)
		harness.ExpectText(t, harness.Exec(t, t.TempDir(), program), "returned")
		if needed := harness.Exec(t, "", "readelf", "--dynamic", program); strings.Contains(needed, "[libcu") || strings.Contains(needed, "[libn") {
			t.Errorf("%s needs a shared library of the toolkit:\n%s", label, needed)
		}
	}
}
