package clang

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
)

func TestPassedDirectories(t *testing.T) {
	got := passedDirectories(strings.Fields("a/b.h p/include/../src/c.h ./q/r/s/../../d.h x/../y/../e.h /usr/lib/../f.h g../h.h"))
	if want := strings.Fields("p/include q/r q/r/s x y"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCodeGenerationMustReadWhatTheScanRead(t *testing.T) {
	site := filepath.Join(t.TempDir(), "site.h")
	write := func(text string) {
		if err := os.WriteFile(site, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("#define TILE 1111")
	pack := &facts.Pack{Read: []string{"a.cu", "./p/../b.h", site}}
	var err error
	if pack.Machine, err = facts.DigestMachineHeaders(pack.GetRead()); err != nil {
		t.Fatal(err)
	}
	expect := func(want string, read ...string) {
		t.Helper()
		if err := checkRead("a.cu", pack, read); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("after reading %q: got %v, want %q", read, err, want)
		}
	}
	expect("", site, "b.h", "a.cu")
	expect("only the scan read b.h", site, "a.cu")
	expect("only code generation read /usr/include/new.h", site, "b.h", "a.cu", "/usr/include/new.h")
	write("#define TILE 2222")
	expect("site.h is not what it was", site, "b.h", "a.cu")
}
