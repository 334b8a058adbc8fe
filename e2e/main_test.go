// Package e2e tests the rules as a user meets them: with the real Bazel and the real compilers, on modules
// that depend on this checkout. Only the GPU is stood in for. Run the tests with `tools/dev test`.
package e2e

import (
	"os"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
