package devicelink

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPTXSymbols(t *testing.T) {
	got := ptxSymbols([]byte(`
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
`))
	want := symbolTable{"_Z6neededi": needed, "counter": needed, "table": defined, "_Z4voidv": defined, "Kernel": defined}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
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
