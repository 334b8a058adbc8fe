// Package last is the stand-in for gazelle_cc in the place behind the CUDA language. FAKE_CC=last turns it on.
package last

import (
	"github.com/bazelbuild/bazel-gazelle/language"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/fakecc"
)

// NewLanguage returns the stand-in.
func NewLanguage() language.Language { return fakecc.When("last") }
