package inspect

import (
	"debug/elf"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
	ft "github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin/fatbintest"
)

func TestLimits(t *testing.T) {
	mixed, hostOnly := mixedProgram(t), described(t, "host", ft.Host(elf.ET_EXEC))
	spilling := func(spills int) *Report {
		report := reportOf(map[string][2]int{"k": {8, spills}})
		report.parsed = &fatbin.File{}
		return report
	}
	// The link for sm_80 left out the library that has only sm_90a.
	var origins ft.Section
	inputs := ft.Relocatable(source(t, &origins, "//a:hopper", "a/h.cu", "h", "sm_90a"), source(t, &origins, "//a:one", "a/k.cu", "k", "sm_80", "sm_90"))
	linked := described(t, "linked", ft.Host(elf.ET_EXEC, inputs, origins, ft.Wrapper(2), ft.Loadable(ft.Fatbin(
		ft.Code{Arch: "sm_80", Kernels: []ft.Kernel{{Symbol: "k"}}}, ft.Code{Arch: "sm_90", Kernels: []ft.Kernel{{Symbol: "h"}, {Symbol: "k"}}},
	))))
	hopper := []string{"//a:hopper"}
	for _, c := range []struct {
		report *Report
		limits Limits
		want   string
	}{
		{mixed, Limits{RunsNativelyOn: []string{"9.0"}, MaxDeviceCode: "1.5 MiB"}, ""},
		{mixed, Limits{RunsNativelyOn: []string{"8.6"}}, "no code for it in a/h.cu of //a:hopper"},
		{mixed, Limits{RunsNativelyOn: []string{"8.6"}, RunsOn: []string{"12.0"}, OptionalTargets: hopper}, ""},
		{mixed, Limits{RunsNativelyOn: []string{"12.0"}, OptionalTargets: hopper}, "only by JIT. Add sm_120"},
		{mixed, Limits{RunsOn: []string{"7.5"}}, "runs_on has 7.5, and the file has no code for it"},
		{linked, Limits{RunsNativelyOn: []string{"9.0"}}, ""},
		{linked, Limits{RunsNativelyOn: []string{"8.0"}}, "no code for it in a/h.cu of //a:hopper"},
		{linked, Limits{RunsNativelyOn: []string{"8.0"}, OptionalTargets: hopper}, ""},
		{mixed, Limits{MaxDeviceCode: "1kB"}, "max_device_code is 1kB, and the file has"},
		{hostOnly, Limits{RunsOn: []string{"9.0"}}, "has no kernels"},
		{hostOnly, Limits{ForbidSpills: true}, "no kernel as machine code"},
		{spilling(0), Limits{ForbidSpills: true}, ""},
		{spilling(4), Limits{ForbidSpills: true}, "k spills 8 bytes for sm_90"},
		{spilling(-1), Limits{ForbidSpills: true}, "cannot be read"},
		{mixed, Limits{RunsOn: []string{"sm_90"}}, `error: runs_on has "sm_90", which is not a compute capability`},
		{mixed, Limits{MaxDeviceCode: "-1"}, `error: max_device_code is "-1"`},
	} {
		broken, err := c.report.Check(c.limits)
		got := strings.Join(broken, " ")
		if err != nil {
			got = "error: " + err.Error()
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s, %+v: got %q, want %q", c.report.name, c.limits, got, c.want)
		}
	}
}
