// Package link tests the device link, and CUDA libraries among the C++ rules.
package link

import (
	"os"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
