package inspect

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	ft "github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin/fatbintest"
)

// reportOf has a kernel for each name, with its registers and its spills. Negative spills are unknown.
func reportOf(kernels map[string][2]int) *Report {
	image := imageReport{Kind: "sass", Arch: "sm_90"}
	for name, values := range kernels {
		registers, spills := uint64(values[0]), uint64(values[1])
		kernel := kernelReport{Symbol: name, Name: name, Registers: &registers}
		if values[1] >= 0 {
			kernel.SpillStoreBytes, kernel.SpillLoadBytes = &spills, &spills
		}
		image.Kernels = append(image.Kernels, kernel)
	}
	return &Report{Fatbins: []fatbinReport{{Images: []imageReport{image}}}}
}

func TestCompare(t *testing.T) {
	older := reportOf(map[string][2]int{"same": {8, 0}, "tuned": {64, 0}, "dropped": {9, 0}})
	newer := reportOf(map[string][2]int{"same": {8, 0}, "tuned": {32, 12}, "added": {10, 0}})
	var out strings.Builder
	if err := Compare(&out, older, newer, []string{"registers", "size"}); err != nil {
		t.Errorf("fewer registers gave %v", err)
	}
	want := "to : 3 of 4 kernels differ, counting each arch ARCH REGISTERS SPILLS SHARED STACK SIZE KERNEL " +
		"sm_90 10 0 - - - added [new] sm_90 9 0 - - - dropped [gone] sm_90 64 -> 32 0 -> 24 - - - tuned"
	if got := strings.Join(strings.Fields(out.String()), " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if err := Compare(&out, older, newer, []string{"spills"}); !errors.Is(err, ErrGrew) || !strings.HasSuffix(err.Error(), "1 kernel in spills") {
		t.Errorf("more spills gave %v", err)
	}
}

func TestCompareDoesNotPassWhatItCannotJudge(t *testing.T) {
	stored, current := reportOf(map[string][2]int{"k": {8, -1}}), reportOf(map[string][2]int{"k": {8, 4}})
	for want, err := range map[string]error{
		"save it again":    Compare(&strings.Builder{}, stored, current, []string{"spills"}),
		"nothing to judge": Compare(&strings.Builder{}, &Report{}, &Report{}, []string{"spills"}),
	} {
		if err == nil || errors.Is(err, ErrGrew) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if err := Compare(&strings.Builder{}, stored, current, []string{"registers"}); err != nil {
		t.Error(err)
	}
}

func TestStaticKernelsMatchBetweenCompilers(t *testing.T) {
	built := func(name, symbol string) *Report {
		report := described(t, name, ft.Code{Arch: "sm_80", Kernels: []ft.Kernel{{Symbol: symbol, Registers: 8}}}.Bytes())
		var stored bytes.Buffer
		if err := report.WriteJSON(&stored); err != nil {
			t.Fatal(err)
		}
		return described(t, name+".json", stored.Bytes())
	}
	for nvcc, clang := range map[string]string{
		"_Z1kILi1EEvPf": "_ZL1kILi1EEvPf",
		"__nv_static_25__d6569858_4_k_cu_09d379b9__Z4statPf": "_ZL4statPf__intern__5a3c09d379b9",
		"_ZN21_GLOBAL__N__12ab_k_cu1kEv":                     "_ZN12_GLOBAL__N_11kEv",
	} {
		var out strings.Builder
		if err := Compare(&out, built("nvcc", nvcc), built("clang", clang), nil); err != nil {
			t.Fatal(err)
		}
		if want := "nvcc.json to clang.json: 0 of 1 kernel differ"; !strings.HasPrefix(out.String(), want) {
			t.Errorf("%s: got %s, want %s", nvcc, &out, want)
		}
	}
}
