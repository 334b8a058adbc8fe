package clang

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestWordFinderCountsAcrossWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		var text string
		for range 8 {
			text += []string{tailStream, tailStream[:9], tailStream[9:], " "}[random.IntN(4)]
		}
		finder := wordFinder{word: []byte(tailStream)}
		for rest := text; rest != ""; {
			length, _ := finder.Write([]byte(rest[:min(random.IntN(30), len(rest))]))
			rest = rest[length:]
		}
		if want := strings.Count(text, tailStream); finder.count != want {
			t.Fatalf("%q has it %d times, and not %d", text, want, finder.count)
		}
	}
}
