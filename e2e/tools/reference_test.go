package tools

import (
	"path/filepath"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestReferenceIsCurrent(t *testing.T) {
	fresh := filepath.Join(t.TempDir(), "reference.md")
	harness.Exec(t, harness.Checkout(), "go", "run", "./tools/docgen", "-output", fresh)
	harness.ExpectEqual(t, "docs/reference.md, which `tools/dev generate` rewrites", harness.ReadFile(t, harness.Checkout(), "docs/reference.md"), harness.ReadFile(t, fresh))
}
