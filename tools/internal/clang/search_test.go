package clang

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func fileOf(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "text")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFileHasFindsAWordAcrossWindows(t *testing.T) {
	const word = "needle"
	for _, edge := range []int{searchWindow, 2 * searchWindow} {
		for at := edge - 3*len(word); at <= edge; at++ {
			for written, want := range map[string]bool{word: true, word + " after": true, word[1:]: false} {
				if got, err := fileHas(fileOf(t, strings.Repeat(" ", at)+written), word); got != want || err != nil {
					t.Fatalf("%q at %d: got %v (%v), want %v", written, at, got, err, want)
				}
			}
		}
	}
}

func TestNamesTexturesSearchesTheSourcesOwnEnd(t *testing.T) {
	const forced = "T tex2D();\n# 1 \"<built-in>\" 2\n"
	library := strings.Repeat(" ", searchedForTextures)
	for name, c := range map[string]struct {
		text string
		want bool
	}{
		"empty":                      {"", false},
		"only in the forced headers": {forced + "int x;", false},
		"another shape":              {forced + "Grid2D g; Cubemap c;", false},
		"in a small source":          {forced + "surf3Dread();", true},
		"after a library":            {forced + library + "tex1Dfetch();", true},
		"before a library":           {forced + "tex1Dfetch();" + library, false},
	} {
		if got, err := namesTextures(fileOf(t, c.text)); got != c.want || err != nil {
			t.Errorf("%s: got %v (%v), want %v", name, got, err, c.want)
		}
	}
}
