package convert

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSubstitutionsFor(t *testing.T) {
	for _, c := range []struct {
		template, output string
		want             []string
	}{
		{"a @X@ ${Y}\n@X@\n", "a 1 ${Y}\n1", []string{"@X@", "1"}},
		{"#cmakedefine A\r\n#cmakedefine AB @V@\r\n", "/* #undef A */\n#define AB 2", []string{"#cmakedefine A\r\n", "/* #undef A */\r\n", "#cmakedefine AB @V@\r\n", "#define AB 2\r\n"}},
		// The shortest value for A is wrong, as the second line shows.
		{"@A@.@B@\nx @A@", "1.2.3\nx 1.2", []string{"@A@.@B@\n", "1.2.3\n", "x @A@", "x 1.2"}},
		{"a @X@\n", "b 1", nil},
		{"a @X@\n", "a 1\nmore", nil},
		{"a @X@\nmore\n", "a 1", nil},
	} {
		got, found := substitutionsFor(c.template, c.output)
		if found != (c.want != nil) || !cmp.Equal(got, c.want) {
			t.Errorf("%q to %q: got %q, want %q", c.template, c.output, got, c.want)
		}
	}
}
