package inspect

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func TestFullName(t *testing.T) {
	for symbol, want := range map[string]string{
		"plain_c":            "plain_c",
		"_Z3addPfi":          "add(float*, int)",
		"_Z4tileILi256EEvPf": "tile<256>(float*)",
		"_Z99short":          "_Z99short",
		"__nv_static_25__d6569858_4_k_cu_09d379b9__Z4statPf": "stat(float*)",
		"__nv_static_99_short":                               "__nv_static_99_short",
		"_ZL4statPf__intern__5a3c09d379b9":                   "stat(float*)",
	} {
		if got := fullName(symbol); got != want {
			t.Errorf("%s: got %q, want %q", symbol, got, want)
		}
	}
}

func TestShortName(t *testing.T) {
	const symbol = "_ZN3lib2v26detail4sortINS1_6policyIiEEfEEvPT0_m"
	for width, want := range map[int]string{
		90: "lib::v2::detail::sort<lib::v2::detail::policy<int>, float>(float*, unsigned long)",
		60: "lib::v2::detail::sort<lib::v2::detail::policy<int>, float>",
		45: "lib::v2::detail::sort<policy<int>, float>",
		35: "lib::...::sort<policy<int>, float>",
		25: "lib::...::sort<policy...>",
	} {
		if got := shortName(kernelReport{Symbol: symbol, Name: fullName(symbol)}, width); got != want {
			t.Errorf("in %d columns: got %q, want %q", width, got, want)
		}
	}
}

func TestNameOfExponentialLengthIsCut(t *testing.T) {
	// Each parameter is a pair of the one before it.
	symbol := "_Z1k1pIiiE"
	for i := range 30 {
		previous := "S" + strings.ToUpper(strconv.FormatInt(int64(i), 36)) + "_"
		symbol += fmt.Sprintf("S_I%s%sE", previous, previous)
	}
	name := fullName(symbol)
	if !strings.HasPrefix(name, "k(p<int, int>, p<p<int, int>, p<int, int> >") || len(name) > 1<<maxNameLengthLog2 {
		t.Errorf("got %d bytes: %.80s", len(name), name)
	}
}
