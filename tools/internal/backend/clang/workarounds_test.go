package clang

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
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

func TestAToolchainsLibraryGoesAfterTheWrappers(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, header := range []string{"llvm/include/c++/v1/cstdlib", "gnu/include/cstdlib", "target/bits/c++config.h", "own/c++/cstdlib", "c++/stdio.h"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(header), 0o777), os.WriteFile(header, nil, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	for flags, want := range map[string]string{
		"-isystem target -isystem gnu/include":                   "-stdlib++-isystem target -stdlib++-isystem gnu/include -isystem own/c++",
		"-isystem c++":                                           "-isystem c++ -isystem own/c++",
		"-nostdinc++ -cxx-isystem llvm/include/c++/v1":           "-stdlib++-isystem llvm/include/c++/v1 -isystem own/c++",
		"-isystem a -nostdinc -isystem gnu/include -isystem usr": "-isystem a -nostdinc -stdlib++-isystem gnu/include -stdlib++-isystem usr -isystem own/c++",
		"-nostdinc++ -isystem usr/include":                       "-nostdinc++ -isystem usr/include -isystem own/c++",
	} {
		parser := options.Parser{Compiler: options.Clang}
		parsed, err := parser.Parse(map[options.Origin][]string{options.Toolchain: strings.Fields(flags), options.Copts: {"-isystem", "own/c++"}})
		if got := strings.Join(afterCUDAWrappers(parsed).Words(), " "); err != nil || got != want {
			t.Errorf("%s became %s (%v), want %s", flags, got, err, want)
		}
	}
}
