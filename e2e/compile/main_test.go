// Package compile tests the way from sources to objects: archs, options, attributes, errors, and what an edit rebuilds.
package compile

import (
	"os"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
