package clang

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestFileHasAgreesWithARegexpAcrossWindows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	path := filepath.Join(t.TempDir(), "text")
	words, oracle := []string{"begin", "left", "right"}, regexp.MustCompile(`begin.*(left|right)`)
	outcomes := map[bool]int{}
	for range 200 {
		var text, outline string
		for range 3 {
			word := words[random.IntN(len(words))]
			text += strings.Repeat(" ", random.IntN(2)*(searchWindow-random.IntN(8))) + word
			outline += word
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		got, err := fileHas(path, words[:1], words[1:])
		if want := oracle.MatchString(outline); got != want || err != nil {
			t.Fatalf("%s in %d bytes: got %v (%v), want %v", outline, len(text), got, err, want)
		}
		outcomes[got]++
	}
	if outcomes[true] == 0 || outcomes[false] == 0 {
		t.Errorf("the outcomes are one-sided: %v", outcomes)
	}
}
