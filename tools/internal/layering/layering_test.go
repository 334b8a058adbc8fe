package layering

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

func write(t *testing.T, name, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

// writeGraph writes headers that include one another, and returns the directives that the first one reaches.
func writeGraph(t *testing.T, random *rand.Rand) []Include {
	const count = 6
	dirs := []string{"quote dir", "plain", "system"}
	pathOf := func(i int) string { return fmt.Sprintf("%s/h%d.h", dirs[i%len(dirs)], i) }
	edges := map[string][]Include{}
	for i := range count {
		lines := [][]string{{"#pragma once", ""}, {fmt.Sprint("#ifndef G", i), fmt.Sprint("#define G", i)}}[i%2]
		for range random.IntN(5) {
			to := 1 + random.IntN(count-1)
			name := fmt.Sprintf(`"h%d.h"`, to)
			if to%len(dirs) != 0 && random.IntN(2) == 0 {
				name = fmt.Sprintf("<h%d.h>", to)
			}
			lines = append(lines, make([]string, random.IntN(12))...)
			lines = append(lines, [][]string{
				{"#include " + name},
				{"int x;", "  #  include " + name + " // why"},
				{"#undef NAME", "#define NAME " + name, "#include NAME"},
				{"#if 0", `#include "inactive.h"`, "#endif", "#include " + name},
				{fmt.Sprintf(`#line %d "made_up.y"`, len(lines)+2), "#include " + name},
			}[random.IntN(5)]...)
			edges[pathOf(i)] = append(edges[pathOf(i)], Include{pathOf(i), len(lines), pathOf(to)})
		}
		write(t, pathOf(i), strings.Join(append(lines, []string{"", "#endif\n"}[i%2]), "\n")+fmt.Sprintln("// h", i))
	}
	var reached []Include
	var visit func(file string)
	visit = func(file string) {
		includes := edges[file]
		delete(edges, file)
		for _, include := range includes {
			reached = append(reached, include)
			visit(include.Header)
		}
	}
	visit(pathOf(0))
	return reached
}

func TestIncludesAgreeWithTheSources(t *testing.T) {
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(1, 2))
	args := []string{"-E", "-dI", "-w", "-nostdinc", "-x", "c++", "-iquote", "quote dir", "-Iplain", "-isystem", "system", "quote dir/h0.h"}
	for round := range 40 {
		want := writeGraph(t, random)
		text, err := exec.Command("g++", args...).Output()
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, includesOf(t, string(text), SearchPathOf(options.Split(args...)))); diff != "" {
			t.Fatalf("round %d (-want +got):\n%s\n%s", round, diff, text)
		}
	}
}

func includesOf(t *testing.T, text string, search SearchPath) []Include {
	t.Helper()
	found, err := Includes(strings.NewReader(text), search)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestAnyTextGivesWholeIncludes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"# 1 ", `"a.h"`, `""`, `"\`, " 1", " 2", "\n", "\n", "#include ", "<b>", "# 99999999999999999999 ", "# 1 \"a.h\" 1\n", "#include <b>\n"}
	found := 0
	for range 3000 {
		var text string
		for range random.IntN(20) {
			text += pieces[random.IntN(len(pieces))]
		}
		for _, include := range includesOf(t, text, SearchPath{}) {
			if found++; include.From == "" || include.Header == "" {
				t.Fatalf("%q gives %+v", text, include)
			}
		}
	}
	if found == 0 {
		t.Error("no text had an include")
	}
}

func TestCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "lib/far.h", "")
	resolved, err := filepath.Abs("lib/far.h")
	if err != nil {
		t.Fatal(err)
	}
	layers := New([]string{"lib/far.h", "lib/inner.h", "orphan.h", "out/tree"}, []string{"a.cu", "a.cuh"}, []string{"near.h"})
	layers.AddPublic("//near", "near.h")
	layers.AddPublic("//lib:z", "lib/far.h")
	layers.AddPublic("//lib:far", "lib/far.h")
	layers.AddPrivate("//lib:far", "lib/inner.h")
	layers.AddPublic("//gen:tree", "out/tree")
	for include, want := range map[Include]string{
		{"a.cu", 1, "a.cuh"}:                "",
		{"a.cu", 1, "near.h"}:               "",
		{"a.cu", 1, "/usr/include/stdio.h"}: "",
		{"near.h", 1, "lib/far.h"}:          "",
		{"a.cuh", 7, "lib/far.h"}:           `a.cuh:7 includes lib/far.h, which no direct dependency offers. Add "//lib:far" or "//lib:z" to deps.`,
		{"a.cu", 1, resolved}:               `Add "//lib:far" or`,
		{"a.cu", 1, "out/tree/sub/x.h"}:     `Add "//gen:tree" to deps`,
		{"a.cu", 1, "lib/inner.h"}:          `private to "//lib:far"`,
		{"a.cu", 1, "orphan.h"}:             "Add the library that has it",
	} {
		faults := layers.Check([]Include{include, include})
		if len(faults) != min(len(want), 1) || !strings.Contains(strings.Join(faults, ""), want) {
			t.Errorf("%+v gives %q, want %q", include, faults, want)
		}
	}
}
