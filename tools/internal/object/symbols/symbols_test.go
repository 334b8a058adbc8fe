package symbols

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
)

func TestPTXSymbols(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.ptx")
	err := os.WriteFile(path, []byte(`
.extern .func  (.param .b32 func_retval0) _Z6neededi
(
	.param .b32 _Z6neededi_param_0
);
.extern .global .align 4 .u32 counter;
.visible .global .attribute(.managed) .align 4 .b8 table[16];
.visible .func _Z4voidv()
.visible .entry Kernel(
.weak .func _Z6inlinev()
.func local()
.entry quiet()
.const .align 4 .b8 array[8] = {1, 2};
.extern .shared .align 4 .b8 dynamic[];
.maxntid 128, 1, 1
	.shared .b8 inner[4];
`), 0o666)
	if err != nil {
		t.Fatal(err)
	}
	want := Table{"_Z6neededi": Needed, "counter": Needed, "table": Strong, "_Z4voidv": Strong, "Kernel": Strong,
		"_Z6inlinev": Weak, "local": Local, "quiet": Local, "array": Local}
	if diff := cmp.Diff(want, mustRead(t, path)); diff != "" {
		t.Error(diff)
	}
}

// CUDA 12.9 writes 129 as a cubin's ELF version.
func TestCubinSymbolsWhateverTheVersion(t *testing.T) {
	machine, err := elfobj.MachineFor("x86_64")
	table := elfobj.Blob{Section: ".data", Content: strings.NewReader(""), Symbols: []string{"table"}, Exported: true}
	var cubin bytes.Buffer
	if err := errors.Join(err, elfobj.Data{Machine: machine, Blobs: []elfobj.Blob{table}, Wants: []string{"counter"}}.Write(&cubin)); err != nil {
		t.Fatal(err)
	}
	for _, version := range []byte{1, 129} {
		path := filepath.Join(t.TempDir(), "a.cubin")
		cubin.Bytes()[20] = version
		if err := os.WriteFile(path, cubin.Bytes(), 0o666); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(Table{"table": Strong, "counter": Needed}, mustRead(t, path)); diff != "" {
			t.Errorf("version %d: %s", version, diff)
		}
	}
}

func mustRead(t *testing.T, path string) Table {
	t.Helper()
	table, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return table
}
