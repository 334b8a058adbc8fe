package devicelink

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/elfobj"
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
`), 0o666)
	if err != nil {
		t.Fatal(err)
	}
	want := symbolTable{"_Z6neededi": needed, "counter": needed, "table": defined, "_Z4voidv": defined, "Kernel": defined}
	if diff := cmp.Diff(want, ptxSymbols(path)); diff != "" {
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
		if diff := cmp.Diff(symbolTable{"table": defined, "counter": needed}, cubinSymbols(path)); diff != "" {
			t.Errorf("version %d: %s", version, diff)
		}
	}
}

func TestAdviseWholeProgram(t *testing.T) {
	for symbol, want := range map[string]string{
		"_ZN2ns6helperEi":          "'ns::helper(int)' is not defined",
		"__cudaCDP2LaunchDeviceV2": "as a launch from a kernel does",
	} {
		advice := AdviseWholeProgram("ptxas fatal   : Unresolved extern function '" + symbol + "'\n")
		if !strings.Contains(advice, want) || !strings.Contains(advice, "rdc = True") {
			t.Errorf("%s: %q", symbol, advice)
		}
	}
	if advice := AdviseWholeProgram("ptxas error   : Entry function uses too much shared data"); advice != "" {
		t.Errorf("unrelated advice: %q", advice)
	}
}
