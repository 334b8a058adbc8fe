package devicelink

import (
	"strings"
	"testing"
)

func adviseOn(symbol string) string {
	return AdviseWholeProgram("ptxas fatal   : Unresolved extern function '" + symbol + "'\n")
}

func TestRDCIsAdvisedWhereATargetCouldDefineIt(t *testing.T) {
	for symbol, want := range map[string]string{
		"_ZN2ns6helperEi":          "'ns::helper(int)' is not defined",
		"_Z5abortv":                "If it is a host function",
		"_ZN6Stream4readEv":        "If another source defines it as __device__",
		"cudamath_step":            "If another source defines it as __device__",
		"_helper":                  "If another source defines it as __device__",
		"__cudaCDP2LaunchDeviceV2": "as a launch from a kernel does",
	} {
		if advice := adviseOn(symbol); !strings.Contains(advice, want) || !strings.Contains(advice, "rdc = True") {
			t.Errorf("%s: %q", symbol, advice)
		}
	}
	if advice := AdviseWholeProgram("ptxas error   : Entry function uses too much shared data"); advice != "" {
		t.Errorf("unrelated advice: %q", advice)
	}
}

func TestRDCIsNotAdvisedWhereNoTargetCouldDefineIt(t *testing.T) {
	for _, symbol := range []string{
		"abort", "strlen", "fprintf", "sinl", "powf", "pthread_mutex_lock", "__cxa_pure_virtual", "__muldc3",
		"__stack_chk_fail", "_Unwind_Resume", "_Znwm", "_ZSt20__throw_length_errorPKc", "_ZNSt6chrono3_V212system_clock3nowEv",
		"_ZNKSt9exception4whatEv", "_ZNSsC1Ev", "_ZN9__gnu_cxx27__verbose_terminate_handlerEv", "_ZTVN10__cxxabiv117__class_type_infoE",
	} {
		for _, advice := range []string{adviseOn(symbol), adviseUndefined(symbol)} {
			if advice == "" || strings.Contains(advice, "rdc") || strings.Contains(advice, "deps") {
				t.Errorf("%s: %q", symbol, advice)
			}
		}
	}
	if advice := adviseUndefined("cudaDeviceSynchronize"); !strings.Contains(advice, "only for host code") {
		t.Errorf("cudaDeviceSynchronize: %q", advice)
	}
}
