package main

import (
	"errors"
	"strings"
	"testing"
)

// reportOf has a kernel for each name, with its registers and its spills. Negative spills are unknown.
func reportOf(kernels map[string][2]int) *report {
	image := imageReport{Kind: "sass", Arch: "sm_90"}
	for name, values := range kernels {
		registers, spills := uint64(values[0]), uint64(values[1])
		kernel := kernelReport{Symbol: name, Name: name, Registers: &registers}
		if values[1] >= 0 {
			kernel.SpillStoreBytes, kernel.SpillLoadBytes = &spills, &spills
		}
		image.Kernels = append(image.Kernels, kernel)
	}
	return &report{Fatbins: []fatbinReport{{Images: []imageReport{image}}}}
}

func TestCompare(t *testing.T) {
	older := reportOf(map[string][2]int{"same": {8, 0}, "tuned": {64, 0}, "dropped": {9, 0}})
	newer := reportOf(map[string][2]int{"same": {8, 0}, "tuned": {32, 12}, "added": {10, 0}})
	var out strings.Builder
	if err := compare(&out, older, newer, []string{"registers", "size"}); err != nil {
		t.Errorf("fewer registers gave %v", err)
	}
	want := "to : 3 of 4 kernels differ, counting each arch ARCH REGISTERS SPILLS SHARED STACK SIZE KERNEL " +
		"sm_90 10 0 - - - added [new] sm_90 9 0 - - - dropped [gone] sm_90 64 -> 32 0 -> 24 - - - tuned"
	if got := strings.Join(strings.Fields(out.String()), " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if err := compare(&out, older, newer, []string{"spills"}); !errors.Is(err, errGrew) || !strings.HasSuffix(err.Error(), "1 in spills") {
		t.Errorf("more spills gave %v", err)
	}
}

func TestCompareDoesNotPassWhatItCannotJudge(t *testing.T) {
	stored, current := reportOf(map[string][2]int{"k": {8, -1}}), reportOf(map[string][2]int{"k": {8, 4}})
	for want, err := range map[string]error{
		"save it again":    compare(&strings.Builder{}, stored, current, []string{"spills"}),
		"nothing to judge": compare(&strings.Builder{}, &report{}, &report{}, []string{"spills"}),
	} {
		if err == nil || errors.Is(err, errGrew) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if err := compare(&strings.Builder{}, stored, current, []string{"registers"}); err != nil {
		t.Error(err)
	}
}
