package fatbin_test

import (
	"debug/elf"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
	ft "github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin/fatbintest"
)

func gpusWith(file *fatbin.File, support fatbin.Support) string {
	var names []string
	for _, gpu := range file.GPUs() {
		if file.RunsOn(gpu).Support == support {
			names = append(names, gpu.String())
		}
	}
	if len(file.GPUs()) > 0 && file.RunsOn(fatbin.LaterGPU).Support == support {
		names = append(names, "later")
	}
	return strings.Join(names, " ")
}

func TestRunsOn(t *testing.T) {
	const afterHopper = "10.0 10.3 10.7 11.0 12.0 12.1 later"
	program := func(sections ...ft.Section) []byte { return ft.Host(elf.ET_EXEC, sections...) }
	linked, deviceLink := ft.Loadable(bundle("sm_90")), ft.Wrapper(2)
	other := ft.Fatbin(ft.Code{Arch: "sm_90", Kernels: []ft.Kernel{{Symbol: "other"}}})
	for name, test := range map[string]struct {
		data             []byte
		native, jit, lto string
		needsLink        bool
	}{
		"SASS runs on later minor versions": {data: bundle("sm_80"), native: "8.0 8.6 8.9"},
		"but not on earlier ones":           {data: bundle("sm_86", "sm_75"), native: "7.5 8.6 8.9"},
		"Tegra's SASS runs on it alone":     {data: bundle("sm_87", "sm_101"), native: "8.7 10.1"},
		"SASS wins over PTX":                {data: bundle("compute_89", "sm_90"), native: "9.0", jit: "8.9 " + afterHopper},
		"PTX runs on Tegra":                 {data: bundle("compute_86"), jit: "8.6 8.7 8.9 9.0 " + afterHopper},
		"a":                                 {data: bundle("sm_100a", "compute_90a", "compute_120a"), native: "10.0", jit: "9.0 12.0"},
		"f":                                 {data: bundle("sm_103f", "compute_100f", "compute_120f"), native: "10.3 10.7", jit: "10.0 12.0 12.1"},
		"f without Thor":                    {data: bundle("sm_100f", "compute_101f"), native: "10.0 10.3 10.7", jit: "10.1"},
		"an arch that is not in the table":  {data: bundle("sm_130"), native: "13.0"},
		"LTO IR":                            {data: bundle("lto_90", "sm_90"), native: "9.0", lto: afterHopper},

		"the worst fatbin decides": {
			data:   program(ft.Loadable(bundle("sm_80", "sm_90", "compute_90"), bundle("sm_86", "compute_90a"))),
			native: "8.6 8.9", jit: "9.0",
		},
		"an empty device link does not": {
			data:   program(ft.Loadable(ft.Fatbin(ft.Code{Arch: "sm_90"}), ft.Fatbin(), bundle("sm_90", "compute_90")), deviceLink),
			native: "9.0", jit: afterHopper,
		},
		"a fatbin of variables does": {
			data:   program(ft.Loadable(ft.Fatbin(ft.Code{Arch: "sm_90", Variable: true}), bundle("sm_90", "compute_90"))),
			native: "9.0",
		},
		"nothing to load": {data: ft.Fatbin(ft.Code{Arch: "sm_90"})},

		"RDC object": {
			data: ft.Host(elf.ET_REL, ft.Relocatable(bundle("sm_90")), ft.Wrapper(1)), native: "9.0", needsLink: true,
		},
		"the driver links again from PTX": {
			data:   program(linked, ft.Relocatable(bundle("sm_90", "compute_90"), ft.Fatbin()), deviceLink),
			native: "9.0", jit: afterHopper,
		},
		"unless one input has none": {
			data:   program(linked, ft.Relocatable(bundle("compute_90"), ft.Fatbin(ft.Code{Arch: "sm_90"})), deviceLink),
			native: "9.0",
		},
		"which helps no other fatbin": {
			data: program(ft.Loadable(bundle("sm_90"), other), ft.Relocatable(bundle("compute_90")), deviceLink), native: "9.0",
		},
		"inputs without images": {data: program(linked, ft.Relocatable(ft.Fatbin()), deviceLink), native: "9.0"},
		"inputs of an LTO link": {data: ft.Host(elf.ET_DYN, linked, ft.Relocatable(bundle("lto_90")), deviceLink), native: "9.0"},
	} {
		t.Run(name, func(t *testing.T) {
			file := parse(t, test.data)
			got := []string{gpusWith(file, fatbin.Native), gpusWith(file, fatbin.ByJIT), gpusWith(file, fatbin.ByLTOLink)}
			if want := []string{test.native, test.jit, test.lto}; !slices.Equal(got, want) {
				t.Errorf("native, JIT and LTO: got %q, want %q", got, want)
			}
			if file.NeedsDeviceLink() != test.needsLink {
				t.Errorf("NeedsDeviceLink: got %v", !test.needsLink)
			}
		})
	}
}

func TestVerdictNamesOnlyTheOddFatbin(t *testing.T) {
	file := parse(t, ft.Host(elf.ET_EXEC, ft.Loadable(bundle("sm_80", "sm_90"), bundle("sm_80"))))
	for gpu, want := range map[fatbin.Capability][]int{75: nil, 80: nil, 90: {1}} {
		if got := file.RunsOn(gpu).Lacking; !slices.Equal(got, want) {
			t.Errorf("on %v: got %v, want %v", gpu, got, want)
		}
	}
}
