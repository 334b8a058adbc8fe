package gazelle_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/testbinary"
)

// gazelleBinary has Go's language, the stand-in for gazelle_cc, and this one.
var gazelleBinary string

func TestMain(m *testing.M) {
	status, err := runWithBinary(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func runWithBinary(m *testing.M) (int, error) {
	if built := os.Getenv("GAZELLE_BINARY"); built != "" {
		// Bazel gives a path from the root of the runfiles.
		if gazelleBinary = built; !filepath.IsAbs(built) {
			gazelleBinary = filepath.Join(os.Getenv("TEST_SRCDIR"), built)
		}
		return m.Run(), nil
	}
	dir, err := os.MkdirTemp("", "gazelle")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	if gazelleBinary, err = testbinary.Build(dir, ""); err != nil {
		return 0, err
	}
	return m.Run(), nil
}
