package main

import (
	"debug/elf"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	ft "github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin/fatbintest"
)

// storedReport is what version 1 first wrote for storedArchive. It stands for the reports that people
// have kept, so it must never be edited or written again.
func storedReport(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/report_v1.json")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// storedArchive brings out every field of version 1. The stored report has its sizes, so its bytes must stay.
func storedArchive() []byte {
	kernels := []ft.Kernel{{Symbol: "_Z4tileILi256EEvPf", Registers: 12, Shared: 2048, Stack: 160}}
	return ft.Archive(
		ft.Member{Name: "tile.o", Data: ft.Host(elf.ET_REL, ft.Loadable(ft.Fatbin(
			ft.Code{Arch: "sm_80", Kernels: kernels}, ft.Code{Arch: "sm_90a", Kernels: kernels}, ft.Code{Arch: "compute_100", Kernels: kernels},
		)))},
		ft.Member{Name: "rdc.o", Data: ft.Host(elf.ET_REL, ft.Relocatable(ft.Fatbin(
			ft.Code{Arch: "sm_90", Relocatable: true}, ft.Code{Arch: "compute_100f"}, ft.Code{Arch: "lto_120"},
		)))},
		ft.Member{Name: "bitcode.o", Data: []byte("BC\xc0\xde")},
	)
}

// lostFrom returns the path of something that old has and current lacks or has changed, or "".
func lostFrom(old, current any) string {
	switch old := old.(type) {
	case map[string]any:
		fields, _ := current.(map[string]any)
		for key := range old {
			field, present := fields[key]
			if !present {
				return "." + key
			}
			if path := lostFrom(old[key], field); path != "" {
				return "." + key + path
			}
		}
	case []any:
		// Later releases know more GPUs, so a list may grow anywhere.
		items, isList := current.([]any)
		if !isList {
			return " is no list"
		}
		for i := range old {
			for len(items) > 0 && lostFrom(old[i], items[0]) != "" {
				items = items[1:]
			}
			if len(items) == 0 {
				return fmt.Sprintf("[%d]", i)
			}
			items = items[1:]
		}
	default:
		if old != current {
			return fmt.Sprintf(" is %v, not %v", current, old)
		}
	}
	return ""
}

func TestVersion1IsStillReadAndWritten(t *testing.T) {
	var old any
	if err := json.Unmarshal(storedReport(t), &old); err != nil {
		t.Fatal(err)
	}
	for name, input := range map[string][]byte{"reopened": storedReport(t), "fresh": storedArchive()} {
		var current any
		if err := json.Unmarshal([]byte(mustInspect(t, input, "--json")), &current); err != nil {
			t.Fatal(err)
		}
		if path := lostFrom(old, current); path != "" {
			t.Errorf("a %s report differs from the stored one at %s", name, path)
		}
	}
}

func TestSavedReportGivesTheSameTables(t *testing.T) {
	for _, data := range [][]byte{sampleProgram(), storedArchive(), ft.Host(elf.ET_EXEC)} {
		saved := []byte(mustInspect(t, data, "--json"))
		for _, flags := range [][]string{nil, {"--full"}, {"--json"}} {
			if diff := cmp.Diff(mustInspect(t, data, flags...), mustInspect(t, saved, flags...)); diff != "" {
				t.Errorf("with %q (-file +report):\n%s", flags, diff)
			}
		}
	}
}

func TestAdditionsOfLaterReleasesAreTolerated(t *testing.T) {
	later := strings.NewReplacer(`"opaque"`, `"new": {}, "opaque"`, `"lto_link"`, `"emulated"`, `"lto_ir"`, `"tile_ir"`)
	out := mustInspect(t, []byte(later.Replace(string(storedReport(t)))))
	if !strings.Contains(out, "emulated") || !strings.Contains(out, "tile_ir") {
		t.Errorf("the new values are missing from:\n%s", out)
	}
}

func TestPlaceholdersAreNotCountedAsDeviceCode(t *testing.T) {
	out := mustInspect(t, append(ft.Fatbin(), ft.Fatbin(ft.Code{Arch: "sm_90"})...))
	if !strings.Contains(out, "of device code in 1 fatbin\n") {
		t.Errorf("the heading should count one fatbin:\n%s", out)
	}
}

func TestEmptyListsAreNotNull(t *testing.T) {
	for _, data := range [][]byte{ft.Host(elf.ET_EXEC), ft.Fatbin(), ft.Fatbin(ft.Code{Arch: "sm_90"})} {
		if out := mustInspect(t, data, "--json"); strings.Contains(out, "null") {
			t.Errorf("null in:\n%s", out)
		}
	}
}
