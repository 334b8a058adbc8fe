// Package monorepo tests what large projects need: kernels for some archs, looking at one kernel, and choosing a runtime.
package monorepo

import (
	"os"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

var bothArchs = harness.Flag("archs", "sm_80;sm_90")
