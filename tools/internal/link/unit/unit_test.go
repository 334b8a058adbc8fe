package unit

import (
	"regexp"
	"testing"
)

func TestIDsAreDistinctIdentifiers(t *testing.T) {
	seen := map[string]Unit{}
	for _, u := range []Unit{
		{"//a:x", "a/k.cu"}, {"//a:y", "a/k.cu"}, {"//a:x", "a/b/k.cu"}, {"//a:x", "a/k-cu"}, {"//a:xa", "/k.cu"}, {"@r//a:x", "a/é, $(k).cu"},
	} {
		id := u.ID()
		if other, taken := seen[id]; taken {
			t.Errorf("%v and %v share the id %s", u, other, id)
		}
		if seen[id] = u; !regexp.MustCompile(`^_\w+$`).MatchString(id) {
			t.Errorf("%q is not a C identifier", id)
		}
	}
}
