// Package toolkit tests installed and downloaded toolkits, and the builds that must not depend on the machine.
package toolkit

import (
	"os"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
