// Package gpus tests how tests take turns on GPUs, over a stand-in for the driver.
package gpus

import (
	"os"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
