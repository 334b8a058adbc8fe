package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestReferenceIsCurrent(t *testing.T) {
	fresh := filepath.Join(t.TempDir(), "reference.md")
	harness.Exec(t, harness.Checkout(), "go", "run", "./tools/docgen", "-output", fresh)
	expectEqual(t, "docs/reference.md, which `tools/dev generate` rewrites", readOutput(t, harness.Checkout(), "docs/reference.md"), readOutput(t, fresh))
}

func readOutput(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
