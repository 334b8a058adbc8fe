package inspect

import (
	"bytes"
	"debug/elf"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
	ft "github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin/fatbintest"
)

func described(t *testing.T, name string, data []byte) *Report {
	t.Helper()
	report, err := Describe(name, data)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func expectWords(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(got), " "), part) {
			t.Errorf("no %q in:\n%s", part, got)
		}
	}
}

// source returns a fatbin with one kernel, and adds its name to origins.
func source(t *testing.T, origins *ft.Section, target, path, kernel string, archs ...string) []byte {
	t.Helper()
	data := ft.Fatbin(convert(archs, func(arch string) ft.Code { return ft.Code{Arch: arch, Kernels: []ft.Kernel{{Symbol: kernel}}} })...)
	record, err := fatbin.Origin{Target: target, Source: path}.Record(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	origins.Name, origins.Data = fatbin.OriginSection, append(origins.Data, record+"\x00\x00"...)
	return data
}

// mixedProgram has two sources with the same bytes, one for Hopper alone, and a vendor's.
func mixedProgram(t *testing.T) *Report {
	var origins ft.Section
	hopper := source(t, &origins, "//a:hopper", "a/h.cu", "h", "sm_90a")
	first := source(t, &origins, "//a:one", "a/k.cu", "k", "sm_80", "sm_90", "compute_90")
	second := source(t, &origins, "//a:two", "a/k.cu", "k", "sm_80", "sm_90", "compute_90")
	vendor := ft.Fatbin(ft.Code{Arch: "sm_80", Variable: true}, ft.Code{Arch: "sm_90", Variable: true}, ft.Code{Arch: "compute_90", Variable: true})
	return described(t, "app", ft.Host(elf.ET_EXEC, ft.Loadable(first, ft.Fatbin(), vendor, second, hopper), origins))
}

func TestFatbinsAreNamed(t *testing.T) {
	var out strings.Builder
	report := mixedProgram(t)
	report.WriteTables(&out, false)
	expectWords(t, out.String(), "Fatbin 4, from a/h.cu of //a:hopper, has nothing for 8.0")
	names := convert(report.Sources(), func(s SourceSize) string { return s.Name })
	expectWords(t, strings.Join(names, "; "), "a/k.cu of //a:one; a/k.cu of //a:two;", "; a/h.cu of //a:hopper", foreign)
}

func TestKernelsAreRankedAndCopiesFound(t *testing.T) {
	in := func(target, arch, name string, size uint64, checksum uint32) fatbinReport {
		kernel := kernelReport{Name: name, CodeBytes: &size, CodeChecksum: checksum}
		return fatbinReport{Target: target, Source: "s.cu", Images: []imageReport{{Kind: "sass", Arch: arch, Kernels: []kernelReport{kernel}}}}
	}
	linkInput := in("//:e", "sm_80", "big", 900, 3)
	linkInput.Relocatable = true
	var out strings.Builder
	(&Report{Fatbins: []fatbinReport{
		in("//:a", "sm_80", "fill", 128, 1), in("//:b", "sm_80", "fill", 128, 1), in("//:c", "sm_80", "fill", 128, 1), in("//:c", "sm_90", "fill", 128, 1),
		in("//:a", "sm_80", "namesake", 128, 1), in("//:b", "sm_80", "namesake", 128, 2),
		in("//:d", "sm_80", "big", 900, 3), linkInput,
	}}).writeSizes(&out, false)
	expectWords(t, out.String()+"END", "CODE KERNEL 900 B big 512 B fill 256 B namesake",
		"wastes 256 B WASTED COPIES KERNEL 256 B 3 fill in s.cu of //:a in s.cu of //:b in s.cu of //:c END")
}
