//go:build overlay

package testbinary

// The program imports these. go mod tidy cannot see an overlay, and would drop their modules.
import (
	_ "github.com/bazelbuild/bazel-gazelle/language/go"
	_ "github.com/pmezard/go-difflib/difflib"
)
