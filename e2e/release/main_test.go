// Package release tests the project as a new user receives it: from git, as an archive, and through its examples.
package release

import (
	"os"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
