// Package importing tests what a project needs to leave CMake: the import, and cuda_instances for its generators.
package importing

import (
	"os"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

var oneArch = harness.Flag("archs", "sm_80")
