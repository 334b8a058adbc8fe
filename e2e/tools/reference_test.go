package tools

import (
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestReferenceIsCurrent(t *testing.T) {
	fresh := t.TempDir()
	harness.Exec(t, harness.Checkout(), "go", "run", "./tools/docgen", "-output", fresh)
	for _, page := range []string{"reference.md", "nvcc-options.md"} {
		harness.ExpectEqual(t, page+", which `tools/dev generate` rewrites", harness.ReadFile(t, harness.Checkout(), "docs", page), harness.ReadFile(t, fresh, page))
	}
}
