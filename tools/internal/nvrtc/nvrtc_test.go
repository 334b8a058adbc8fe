package nvrtc

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func write(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(path.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// A model is a preprocessor for files that all have #pragma once, and whose first line is their own path.
type model struct {
	// open returns the path under which it finds a name, and its text, or "".
	open  func(includer, quoted string) (string, string)
	seen  map[string]bool
	order []string
	trace string
}

func (m *model) read(file, text, indent string) {
	lines := strings.Split(text, "\n")
	m.order = append(m.order, lines[0])
	for _, line := range lines[1:] {
		found, content := m.open(file, strings.TrimPrefix(line, "#include "))
		if found == "" {
			continue
		}
		m.trace += indent + found + "\n"
		if !m.seen[path.Clean(found)] {
			m.seen[path.Clean(found)] = true
			m.read(found, content, indent+" ")
		}
	}
}

func TestMemoryReadsWhatDiskReads(t *testing.T) {
	dirs, random := []string{".", "a", "a/b", "c"}, rand.New(rand.NewPCG(1, 2))
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	for range 200 {
		files := map[string]string{}
		onDisk := func(includer, quoted string) (string, string) {
			searched := dirs
			if quoted[0] == '"' {
				searched = slices.Concat([]string{path.Dir(includer)}, dirs)
			}
			for _, dir := range searched {
				if found := dir + "/" + strings.Trim(quoted, `"<>`); files[path.Clean(found)] != "" {
					return found, files[path.Clean(found)]
				}
			}
			return "", ""
		}
		names := []string{"c/main.cu"}
		for range 10 {
			names = append(names, path.Join(pick(dirs...), pick("x.h", "y.h", "z.h")))
		}
		for _, name := range names {
			files[name] = name
		}
		for _, name := range slices.Repeat(names, 4) {
			quoted := fmt.Sprintf(pick(`"%s"`, "<%s>"), pick("", "", "a/", "b/", "../", "../c/")+pick("x.h", "y.h", "z.h"))
			if found, _ := onDisk(name, quoted); found != "" {
				files[name] += "\n#include " + quoted
			}
		}
		write(t, files)
		disk := model{open: onDisk, seen: map[string]bool{}, trace: "__nv_builtin.h\n"}
		disk.read(names[0], files[names[0]], "")

		inclusions, _ := ParseTrace(disk.trace, names[0])
		program, err := Collect(names[0], names[0], dirs, nil, inclusions)
		if err != nil {
			t.Fatalf("%v: %q", err, files)
		}
		memory := model{seen: map[string]bool{}, open: func(_, quoted string) (string, string) {
			at := slices.IndexFunc(program.Headers, func(f File) bool { return f.Name == strings.Trim(quoted, `"<>`) })
			if at < 0 {
				t.Fatalf("%s is not embedded: %q", quoted, files)
			}
			return fmt.Sprint(at), string(program.Headers[at].Text)
		}}
		memory.read(names[0], string(program.Source.Text), "")
		if diff := cmp.Diff(disk.order, memory.order); diff != "" || len(program.Headers) != len(disk.order)-1 {
			t.Fatalf("%d headers for %q (-disk +memory):\n%s", len(program.Headers), files, diff)
		}
	}
}

// A remote worker links all inputs that have the same content to one file.
func TestLinkedFiles(t *testing.T) {
	for text, want := range map[string]int{"#pragma once\n": 1, "#include \"beside.h\"\n": 2} {
		write(t, map[string]string{"main.cu": "#include <a.h>\n#include <b.h>\n", "a.h": text})
		if err := os.Link("a.h", "b.h"); err != nil {
			t.Fatal(err)
		}
		program, err := Collect("main.cu", "main.cu", []string{"."}, nil, []Inclusion{{"main.cu", "./a.h"}, {"main.cu", "./b.h"}})
		if err != nil || len(program.Headers) != want {
			t.Errorf("%q: got %q and the error %v, want %d headers", text, program.Headers, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	write(t, map[string]string{"x.h": "", "a/x.h": "", "a/main.cu": "#include <x.h>\n#include NAME\n", "a/other.cu": "#include NAME\n", "wide.cu": "#\x00"})
	for source, want := range map[string]string{"a/other.cu": `another header is called "x.h" too`, "a/main.cu": `another header is called "x.h" too`, "wide.cu": "NUL"} {
		_, err := Collect(source, source, []string{"."}, nil, []Inclusion{{source, "./x.h"}, {source, "a/x.h"}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got the error %v, want %q", source, err, want)
		}
	}
}
