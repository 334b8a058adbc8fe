package elfobj

import (
	"bytes"
	"debug/elf"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func sample(t *testing.T, cpu string) string {
	t.Helper()
	machine, err := MachineFor(cpu)
	if err != nil {
		t.Fatal(err)
	}
	var object bytes.Buffer
	err = Data{
		Machine: machine,
		Blobs:   []Blob{{Section: ".blob", Size: 5, Content: strings.NewReader("hello"), Symbols: []string{"a sentence, even"}}},
		Table:   "table", Needs: []string{"needed"}, Wants: []string{"wanted"},
	}.Write(&object)
	path := filepath.Join(t.TempDir(), "sample.o")
	if err != nil || os.WriteFile(path, object.Bytes(), 0o666) != nil {
		t.Fatal(err)
	}
	return path
}

// describe gives each symbol's section and visibility, and the target of the table's relocation.
func describe(t *testing.T, path string) (*elf.File, map[string]string) {
	t.Helper()
	object, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { object.Close() })
	symbols, err := object.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	found := map[string]string{}
	for _, symbol := range symbols {
		found[symbol.Name] = object.Sections[symbol.Section].Name + " " + elf.ST_VISIBILITY(symbol.Other).String()
	}
	found["relocation"] = symbols[elf.R_SYM64(le.Uint64(content(t, object, ".rela.data.rel.ro")[8:]))-1].Name
	return object, found
}

func content(t *testing.T, object *elf.File, section string) []byte {
	t.Helper()
	data, err := object.Section(section).Data()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestWrite(t *testing.T) {
	for cpu, machine := range map[string]elf.Machine{"x86_64": elf.EM_X86_64, "aarch64": elf.EM_AARCH64} {
		object, got := describe(t, sample(t, cpu))
		want := map[string]string{
			"a sentence, even": ".blob STV_HIDDEN", "table": ".data.rel.ro STV_HIDDEN",
			"needed": " STV_HIDDEN", "wanted": " STV_DEFAULT", "relocation": "needed",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		if blob := content(t, object, ".blob"); object.Machine != machine || string(blob) != "hello" {
			t.Errorf("%s: machine %s, blob %q", cpu, object.Machine, blob)
		}
		if stack := object.Section(".note.GNU-stack"); stack == nil || stack.Flags&elf.SHF_EXECINSTR != 0 {
			t.Error("the object would make the stack executable")
		}
	}
}

func TestWriteRefusesShortContent(t *testing.T) {
	if err := (Data{Blobs: []Blob{{Section: ".blob", Size: 9, Content: strings.NewReader("short")}}}).Write(&bytes.Buffer{}); err == nil {
		t.Error("a blob shorter than its size was accepted")
	}
}

func TestEdit(t *testing.T) {
	path := sample(t, "x86_64")
	err := Edit(path, func(e *Editor) error {
		blob := e.Section(".blob")
		e.ReplaceContent(blob, []byte("longer than before"))
		e.RenameSection(blob, ".renamed")
		if err := e.Retarget(blob, 1); err == nil {
			t.Error("a section of data was taken for relocations")
		}
		if err := e.Retarget(e.Section(".rela.data.rel.ro"), e.AddSymbol("added", 0, 0)); err != nil {
			return err
		}
		e.RenameSymbols(func(symbol elf.Symbol) string { return strings.Replace(symbol.Name, "wanted", "wanted_more", 1) })
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	object, got := describe(t, path)
	want := map[string]string{
		"a sentence, even": ".renamed STV_HIDDEN", "table": ".data.rel.ro STV_HIDDEN",
		"needed": " STV_HIDDEN", "wanted_more": " STV_DEFAULT", "added": " STV_HIDDEN", "relocation": "added",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if blob := content(t, object, ".renamed"); string(blob) != "longer than before" {
		t.Errorf("the section holds %q", blob)
	}
}
