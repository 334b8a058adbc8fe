package supplied

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
)

// files reads words such as "compute_80=f,g": PTX for that arch, which defines f and g. With sm_ it is a cubin.
func files(words string) []File {
	var all []File
	for _, word := range strings.Fields(words) {
		name, defines, _ := strings.Cut(word, "=")
		file := File{Name: word, Defines: strings.Split(defines, ",")}
		file.Arch, _ = fatbin.ParseArch(name)
		file.Kind = map[bool]fatbin.Kind{true: fatbin.SASS, false: fatbin.PTX}[strings.HasPrefix(name, "sm_")]
		all = append(all, file)
	}
	return all
}

func TestChoice(t *testing.T) {
	for _, c := range []struct {
		library            bool
		files, archs, want string
	}{
		{false, "compute_80", "sm_75 sm_80 sm_120 compute_75 compute_90", "; compute_80; compute_80; ; compute_80"},
		{false, "compute_75 compute_90a compute_80", "sm_75 sm_86 sm_90 sm_100", "compute_75; compute_80; compute_90a; compute_80"},
		{false, "compute_80 compute_90a", "compute_90 compute_90a", "compute_80; compute_90a"},
		{false, "compute_90a", "compute_90", "compute_90a"},
		{false, "compute_100f compute_100a", "sm_100 sm_103 sm_101 sm_120 compute_100f", "compute_100a; compute_100f; ; ; compute_100f"},
		{false, "compute_80 sm_80 compute_89", "sm_80 sm_86 sm_89 sm_90 compute_80", "sm_80; sm_80; compute_89; compute_89; compute_80"},
		{false, "sm_86 sm_90a", "sm_80 sm_89 sm_90 sm_100", "; sm_86; sm_90a; "},
		{false, "compute_90a", "sm_80 sm_100", "compute_90a is for sm_90a, which suits none of the archs sm_80 sm_100"},
		{false, "sm_80", "compute_80", "suits none"},
		{false, "compute_80=f compute_90=g", "sm_90", "compute_80=f and compute_90=g define no name in common"},
		{false, "compute_80=f compute_80=f,g", "sm_90", "define the same names for sm_80"},
		{true, "compute_80=f compute_80=g compute_90=f", "sm_80 sm_90", "compute_80=f compute_80=g; compute_90=f compute_80=g"},
		{true, "compute_75=f compute_90=g compute_80=f,g", "sm_90", "compute_90=g"},
		{true, "compute_90a", "sm_90 compute_90a", "compute_90a; compute_90a"},
		{true, "compute_90a", "sm_90 compute_90", "does not suit compute_90."},
		{true, "compute_80=f compute_90=g", "sm_80 sm_90", "compute_90=g is for sm_90, which does not suit sm_80"},
	} {
		archs := strings.Fields(c.archs)
		chosen, err := ForModule(files(c.files), archs, false)
		if c.library {
			chosen, err = ForLibrary(files(c.files), archs)
		}
		var parts []string
		for _, built := range archs {
			var names []string
			for _, file := range chosen[built] {
				names = append(names, file.Name)
			}
			parts = append(parts, strings.Join(names, " "))
		}
		isFailure := strings.ContainsAny(c.want, " ") && !strings.Contains(c.want, ";")
		if got := strings.Join(parts, "; "); isFailure != (err != nil) || err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s for %s: got %q and the error %v, want %q", c.files, c.archs, got, err, c.want)
		}
	}
}

func TestRead(t *testing.T) {
	const ptx = "// From a generator.\r\n.version 8.0\r\n.target sm_90a, debug\r\n.visible .func f() {}\r\n.func g() {}\r\n"
	for _, c := range []struct{ name, content, want string }{
		{"a.ptx", ptx, "sm_90a f"},
		{"a.ptx", "\ufeff" + ptx, "byte order mark"},
		{"a.ptx", "", "a.ptx is not PTX"},
		{"a.ptx", ptx + "{", "ends inside a block"},
		{"a.cubin", ptx, "a.cubin is not a cubin: its format is ptx"},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(path, []byte(c.content), 0o666); err != nil {
			t.Fatal(err)
		}
		file, err := Read(c.name, path)
		if got := file.Target() + " " + strings.Join(file.Defines, " "); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %q and the error %v, want %q", c.content, got, err, c.want)
		}
	}
}
