// Package tools tests the commands: compdb, inspect, report, docgen and the script of the GPU bundle.
package tools

import (
	"os"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
