package clang

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
)

func TestPragmaOnce(t *testing.T) {
	for text, want := range map[string][2]bool{
		"#pragma once\n": {true, true},
		"\uFEFF// a\r\n/* b **/\r\n #  pragma  once\r\n": {true, true},
		"#ifdef _MSC_VER\n#pragma once\n#endif\n":        {false, true},
		"/* a */ int x; /* b */\n#pragma once\n":         {false, true},
		"// a \\\n#pragma once\n":                        {false, true},
		"/*\n#pragma once\n*/":                           {false, true},
		`_Pragma("once")`:                                {false, true},
		"MY_PRAGMA_ONCE\n":                               {false, true},
		"#pragma unroll\ncall_once();\n":                 {false, false},
	} {
		if got := [2]bool{startsWithOnce([]byte(text)), mentionsOnce([]byte(text))}; got != want {
			t.Errorf("%q: starts with it, mentions it: %v, want %v", text, got, want)
		}
	}
}

func createFiles(t *testing.T, paths ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, path := range paths {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSharesPreamble(t *testing.T) {
	createFiles(t, "toolkit/cuda.h", "plain/mine.h", "plain/sys/mine.h", "hides/sys/types.h", "offers/optional.h")
	names := map[string]bool{}
	addIncludeNames(names, "/usr/include/sys/types.h", []byte("#if __has_include(<optional.h>)\n"))
	addIncludeNames(names, "toolkit/cuda.h", nil)
	summary := &facts.Summary{Read: []string{"toolkit/cuda.h"}, PathFlags: []string{"-isystem", "toolkit"}, Words: " NDEBUG STREAM "}
	for name := range names {
		summary.IncludeNames = append(summary.IncludeNames, name)
	}
	made := &facts.Precompiled{Flags: []string{"-DNDEBUG"}, Summary: summary}
	base := []string{"-DNDEBUG", "-isystem", "toolkit"}

	for _, c := range []struct {
		more []string
		want bool
	}{
		{nil, true},
		{[]string{"-DMINE=1", "-UOTHER", "-iquote", ".", "-Iplain", "-Imissing"}, true},
		{archListFlags("800"), true},
		{[]string{"-DSTREAM"}, false},
		{[]string{"-USTREAM"}, false},
		{[]string{"-D_RESERVED"}, false},
		{[]string{"-Ihides"}, false},
		{[]string{"-idirafter", "offers"}, false},
		{[]string{"-Itoolkit"}, false},
		{[]string{"-I=/usr"}, false},
		{[]string{"-include", "plain/mine.h"}, false},
	} {
		if got := sharesPreamble(made, slices.Concat(c.more, base)); got != c.want {
			t.Errorf("with %q: %v, want %v", c.more, got, c.want)
		}
	}
	if sharesPreamble(made, base[:1]) || sharesPreamble(&facts.Precompiled{}, nil) {
		t.Error("it is shared without the header's directory, or without a summary")
	}
	summary.Words, summary.IncludeNames = "", nil
	if !sharesPreamble(made, base) || sharesPreamble(made, append(base, "-DMINE")) || sharesPreamble(made, append(base, "-Iplain")) {
		t.Error("a target's own header must be shared by just its own flags")
	}
}

func TestMayHaveReadTwice(t *testing.T) {
	createFiles(t, "once.h", "unusual.h", "other.h")
	if err := os.Symlink("once.h", "alias.h"); err != nil {
		t.Fatal(err)
	}
	summary := &facts.Summary{Once: []string{"./once.h"}, MaybeOnce: []string{"unusual.h"}}
	for path, want := range map[string]bool{"once.h": false, "other.h": false, "alias.h": true, "unusual.h": true} {
		if got := mayHaveReadTwice(summary, []string{path}); got != want {
			t.Errorf("after reading %s: %v, want %v", path, got, want)
		}
	}
}
