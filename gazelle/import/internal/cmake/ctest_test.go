package cmake

import (
	"math/rand"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParseScript(t *testing.T) {
	got := parseScript("# add_test(no)\r\nif(A MATCHES \"^(x)$\")\n  add_test([=[a b]]c]=] \"/p q\" \"\" x\\ y)\nendif()")
	want := []call{{"if", []string{"A", "MATCHES", "^(x)$"}}, {"add_test", []string{"a b]]c", "/p q", "", "x y"}}, {name: "endif"}}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(call{})); diff != "" {
		t.Error(diff)
	}
}

func TestQuotedArgumentsComeBack(t *testing.T) {
	pieces := []string{`"`, `\`, "$", "(", ")", "#", "[[", "]]", " ", "\n", "n"}
	quote := strings.NewReplacer(`"`, `\"`, `\`, `\\`, "$", `\$`)
	random := rand.New(rand.NewSource(1))
	for range 2000 {
		text := ""
		for range random.Intn(8) {
			text += pieces[random.Intn(len(pieces))]
		}
		parseScript(text) // It must not panic.
		if got := parseScript(`f("` + quote.Replace(text) + `")`); len(got) != 1 || !cmp.Equal(got[0].args, []string{text}) {
			t.Fatalf("%q came back as %q", text, got)
		}
	}
}
