package harness

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// ExpectEqual reports how got differs from want, and lets the test go on.
func ExpectEqual[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// ExpectText reports each part that the text lacks.
func ExpectText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// ExpectImages builds programs of one source, and wants exactly the given images, sorted, in each.
func ExpectImages(t testing.TB, bazel Bazel, want map[string][]string) {
	t.Helper()
	build := bazel.Build(t, slices.Sorted(maps.Keys(want))...)
	for label, images := range want {
		r := build.Record(t, label)
		if err := r.Check(images...); err != nil {
			t.Fatalf("%s: %v", label, err)
		}
		ExpectEqual(t, "images of "+label, r.Modules[0].ImageNames(), images)
	}
}
