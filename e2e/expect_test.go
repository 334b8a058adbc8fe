package e2e

import (
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func expectEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	harness.ExpectEqual(t, what, got, want)
}

var expectText = harness.ExpectText
