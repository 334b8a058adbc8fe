package devicelink

import (
	"strings"
	"testing"
)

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
