package depfile

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string][]string{
		"":                                 nil,
		"out: a.cu b.h":                    {"a.cu", "b.h"},
		"out: \\\n a.cu \\\n  b.h\n":       {"a.cu", "b.h"},
		"out: my\\ file.h a\\#b.h $$x.h\n": {"my file.h", "a#b.h", "$x.h"},
		"out: c:d.h\n\nc:d.h:\n":           {"c:d.h"},
	} {
		if got := Parse(text); !slices.Equal(got, want) {
			t.Errorf("Parse(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestParseReadsWhatCompilersEscape(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("ab/. #$:,é")
	escape := strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$")
	for range 2000 {
		text := "out:"
		var want []string
		for range 1 + random.IntN(5) {
			var name []rune
			for range 1 + random.IntN(8) {
				name = append(name, alphabet[random.IntN(len(alphabet))])
			}
			want = append(want, string(name))
			text += []string{" ", " \\\n  "}[random.IntN(2)] + escape.Replace(string(name))
		}
		if got := Parse(text + "\n"); !slices.Equal(got, want) {
			t.Fatalf("Parse(%q) = %q, want %q", text, got, want)
		}
	}
}
