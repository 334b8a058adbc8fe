// Package elfobj writes and edits relocatable ELF objects for 64-bit little-endian hosts.
package elfobj

import (
	"bufio"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
)

var le = binary.LittleEndian

const (
	fileHeaderSize    = 64
	sectionHeaderSize = 64
	symbolSize        = 24
	relocationSize    = 24

	x86Large = 0x10000000 // SHF_X86_64_LARGE
)

// Machine is a host architecture.
type Machine struct {
	elf     elf.Machine
	pointer uint32 // The relocation for a 64-bit address.
	// A linker drops control-flow protection from the whole program if one object does not claim it.
	// Data is trivially compatible.
	featureProperty uint32
	large           uint64 // The flag of a section that may lie more than 2 GB from the code, if there is one.
	// NvlinkName is the machine as nvlink's -cpu-arch spells it.
	NvlinkName string
}

// MachineFor returns the machine for a Bazel CPU name.
func MachineFor(cpu string) (Machine, error) {
	switch cpu {
	case "x86_64":
		return Machine{elf.EM_X86_64, uint32(elf.R_X86_64_64), 0xc0000002, x86Large, "X86_64"}, nil
	case "aarch64":
		return Machine{elf.EM_AARCH64, uint32(elf.R_AARCH64_ABS64), 0xc0000000, 0, "AARCH64"}, nil
	}
	return Machine{}, fmt.Errorf("CUDA does not run on the CPU %q", cpu)
}

// Blob is a section of data.
type Blob struct {
	Section string
	Size    int64
	Content io.Reader
	// Symbols are defined at its start, and hidden unless Exported is set.
	Symbols  []string
	Exported bool
	Writable bool
	// Large lets the linker put it out of the reach of 32-bit offsets, and needs a symbol. Unloaded keeps it out of memory.
	Large, Unloaded bool
}

// Data describes an object that holds no code.
type Data struct {
	Machine Machine
	Blobs   []Blob
	// Table, if set, is a hidden symbol for an array of the addresses of Needs, which are hidden too.
	// So the link fails unless the same binary defines them all.
	Table string
	Needs []string
	// Wants are undefined symbols that nothing refers to. They only make the linker load their library.
	Wants []string
}

type section struct {
	name    string
	header  elf.Section64
	content io.Reader
}

type dataWriter struct {
	sections []section
	symbols  []elf.Sym64
	strings  []byte
}

// Write writes the object, streaming the blobs.
func (d Data) Write(out io.Writer) error {
	w := &dataWriter{sections: make([]section, 1), symbols: make([]elf.Sym64, 1), strings: []byte{0}}
	for _, blob := range d.Blobs {
		header := elf.Section64{Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_ALLOC), Size: uint64(blob.Size), Addralign: 8}
		if blob.Writable {
			header.Flags |= uint64(elf.SHF_WRITE)
		}
		if blob.Large {
			header.Flags |= d.Machine.large
		}
		if blob.Unloaded {
			header.Flags = 0
		}
		w.sections = append(w.sections, section{blob.Section, header, blob.Content})
		visibility := elf.STV_HIDDEN
		if blob.Exported {
			visibility = elf.STV_DEFAULT
		}
		for _, name := range blob.Symbols {
			index := w.addSymbol(name, len(w.sections)-1, visibility)
			w.symbols[index].Info, w.symbols[index].Size = elf.ST_INFO(elf.STB_GLOBAL, elf.STT_OBJECT), header.Size
		}
		if blob.Large && d.Machine.large != 0 {
			w.addPageEnd(blob, header)
		}
	}
	for _, name := range d.Wants {
		w.addSymbol(name, 0, elf.STV_DEFAULT)
	}
	w.addSection(".note.GNU-stack", elf.Section64{Type: uint32(elf.SHT_PROGBITS), Addralign: 1}, []byte{})
	const propertyNote, bothFeatures = 5, 3
	w.addSection(".note.gnu.property", elf.Section64{Type: uint32(elf.SHT_NOTE), Flags: uint64(elf.SHF_ALLOC), Addralign: 8},
		[]uint32{4, 16, propertyNote, le.Uint32([]byte("GNU\x00")), d.Machine.featureProperty, 4, bothFeatures, 0})
	if d.Table != "" {
		w.addTable(d)
	}
	return w.finish(out, d.Machine)
}

// addPageEnd follows the last section with an empty one that ends on a page boundary.
//
// gold gives large sections a segment behind the writable one. If moving it would save a page, gold 2.40 does so, forgets
// its padding of the RELRO data, and with -z now stops with "internal error in set_offset". It saves no page on a segment
// that ends on a boundary, or that is aligned to more than a page.
func (w *dataWriter) addPageEnd(blob Blob, header elf.Section64) {
	const twoPages = 8192
	large := uint32(len(w.sections) - 1)
	header.Addralign = twoPages
	end := w.addSymbol(blob.Symbols[0]+"_end", w.addSection(blob.Section+".end", header, []byte{}), elf.STV_HIDDEN)
	// This writes nothing, and keeps the section from --gc-sections.
	w.addRelocations(large, []elf.Rela64{{Info: elf.R_INFO(end, uint32(elf.R_X86_64_NONE))}})
}

func (w *dataWriter) addRelocations(target uint32, relocations []elf.Rela64) {
	w.addSection(".rela"+w.sections[target].name, elf.Section64{
		Type: uint32(elf.SHT_RELA), Flags: uint64(elf.SHF_INFO_LINK), Info: target, Addralign: 8, Entsize: relocationSize,
	}, relocations)
}

func (w *dataWriter) addTable(d Data) {
	table := w.addSection(".data.rel.ro", elf.Section64{
		Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_ALLOC | elf.SHF_WRITE), Addralign: 8,
	}, make([]uint64, len(d.Needs)+1))
	w.addSymbol(d.Table, table, elf.STV_HIDDEN)
	relocations := make([]elf.Rela64, len(d.Needs))
	for i, name := range d.Needs {
		relocations[i] = elf.Rela64{Off: uint64(8 * i), Info: elf.R_INFO(w.addSymbol(name, 0, elf.STV_HIDDEN), d.Machine.pointer)}
	}
	w.addRelocations(uint32(table), relocations)
}

func (w *dataWriter) addString(text string) uint32 {
	offset := len(w.strings)
	w.strings = append(append(w.strings, text...), 0)
	return uint32(offset)
}

func (w *dataWriter) addSymbol(name string, sectionIndex int, visibility elf.SymVis) uint32 {
	w.symbols = append(w.symbols, elf.Sym64{
		Name: w.addString(name), Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_NOTYPE), Other: uint8(visibility), Shndx: uint16(sectionIndex),
	})
	return uint32(len(w.symbols) - 1)
}

func (w *dataWriter) addSection(name string, header elf.Section64, content any) int {
	data := encode(content)
	header.Size = uint64(len(data))
	w.sections = append(w.sections, section{name, header, bytes.NewReader(data)})
	return len(w.sections) - 1
}

func (w *dataWriter) finish(out io.Writer, machine Machine) error {
	strtab := len(w.sections) + 1
	w.addSection(".symtab", elf.Section64{Type: uint32(elf.SHT_SYMTAB), Link: uint32(strtab), Info: 1, Addralign: 8, Entsize: symbolSize}, w.symbols)
	for i := 1; i < strtab; i++ {
		w.sections[i].header.Name = w.addString(w.sections[i].name)
		if w.sections[i].header.Type == uint32(elf.SHT_RELA) {
			w.sections[i].header.Link = uint32(strtab - 1)
		}
	}
	name := w.addString(".strtab")
	w.addSection(".strtab", elf.Section64{Name: name, Type: uint32(elf.SHT_STRTAB), Addralign: 1}, w.strings)

	headers := make([]elf.Section64, len(w.sections))
	offset := uint64(fileHeaderSize)
	for i := 1; i < len(headers); i++ {
		headers[i] = w.sections[i].header
		headers[i].Off = offset
		offset += align(headers[i].Size)
	}
	buffered := bufio.NewWriter(out)
	_, _ = buffered.Write(encode(elf.Header64{ // Flush reports a failed write.
		Ident:   [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
		Type:    uint16(elf.ET_REL),
		Machine: uint16(machine.elf), Version: uint32(elf.EV_CURRENT), Shoff: offset, Ehsize: fileHeaderSize,
		Shentsize: sectionHeaderSize, Shnum: uint16(len(headers)), Shstrndx: uint16(strtab),
	}))
	for _, s := range w.sections[1:] {
		if _, err := io.CopyN(buffered, s.content, int64(s.header.Size)); err != nil {
			return fmt.Errorf("section %s: %w", s.name, err)
		}
		_, _ = buffered.Write(make([]byte, align(s.header.Size)-s.header.Size))
	}
	_, _ = buffered.Write(encode(headers))
	return buffered.Flush()
}

func align(size uint64) uint64 {
	return (size + 7) &^ 7
}

// encode is only given fixed-size values, for which encoding cannot fail.
func encode(value any) []byte {
	data, err := binary.Append(nil, le, value)
	if err != nil {
		panic(err)
	}
	return data
}
