package elfobj

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

// Editor changes an object in place. A section that grows moves to the end of the file, so no
// index, and no offset of another section, ever changes.
type Editor struct {
	file    *os.File
	elf     *elf.File
	header  elf.Header64
	headers []elf.Section64
	symtab  int
	symbols []elf.Sym64
	// original has the symbols that the object came with, less symbol 0.
	original []elf.Symbol
	// wideSections has the section of each symbol, and wideTable is where that list is stored, if the object has it.
	wideSections []uint32
	wideTable    int
	// What Close adds to a section, by the section's index.
	appended map[int][]byte
}

// Edit runs change on the object at path and saves the result.
func Edit(path string, change func(*Editor) error) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	e := &Editor{file: file, appended: map[int][]byte{}}
	if err := e.load(); err != nil {
		return err
	}
	if err := change(e); err != nil {
		return err
	}
	if err := e.save(); err != nil {
		return err
	}
	return file.Close()
}

func (e *Editor) load() error {
	var err error
	if e.elf, err = elf.NewFile(e.file); err != nil {
		return err
	}
	if e.elf.Class != elf.ELFCLASS64 || e.elf.Data != elf.ELFDATA2LSB || e.elf.Type != elf.ET_REL {
		return errors.New("not a 64-bit little-endian relocatable object")
	}
	if e.symtab = slices.IndexFunc(e.elf.Sections, func(s *elf.Section) bool { return s.Type == elf.SHT_SYMTAB }); e.symtab < 0 {
		return elf.ErrNoSymbols
	}
	if err := e.readAt(0, &e.header); err != nil {
		return err
	}
	e.headers = make([]elf.Section64, len(e.elf.Sections))
	if err := e.readAt(e.header.Shoff, e.headers); err != nil {
		return err
	}
	if e.original, err = e.elf.Symbols(); err != nil {
		return err
	}
	e.symbols = make([]elf.Sym64, e.headers[e.symtab].Size/symbolSize)
	return errors.Join(e.readAt(e.headers[e.symtab].Off, e.symbols), e.loadWideSections())
}

func (e *Editor) readAt(offset uint64, value any) error {
	return binary.Read(io.NewSectionReader(e.file, int64(offset), int64(binary.Size(value))), le, value)
}

// Section returns the index of the named section, or 0.
func (e *Editor) Section(name string) int {
	return max(0, slices.IndexFunc(e.elf.Sections, func(s *elf.Section) bool { return s.Name == name }))
}

// Names returns the names of all sections, and of the symbols that the object needs from others.
func (e *Editor) Names() []string {
	var names []string
	for _, section := range e.elf.Sections {
		names = append(names, section.Name)
	}
	for _, symbol := range e.original {
		if symbol.Section == elf.SHN_UNDEF {
			names = append(names, symbol.Name)
		}
	}
	return names
}

// Has reports whether the name of any symbol starts with prefix.
func (e *Editor) Has(prefix string) bool {
	return slices.ContainsFunc(e.original, func(s elf.Symbol) bool { return strings.HasPrefix(s.Name, prefix) })
}

// Needs is Has for undefined symbols.
func (e *Editor) Needs(prefix string) bool {
	return slices.ContainsFunc(e.original, func(s elf.Symbol) bool { return s.Section == elf.SHN_UNDEF && strings.HasPrefix(s.Name, prefix) })
}

// Size returns the size of a section.
func (e *Editor) Size(section int) uint64 {
	return e.headers[section].Size
}

func (e *Editor) addString(table int, text string) uint32 {
	offset := e.headers[table].Size + uint64(len(e.appended[table]))
	e.appended[table] = append(append(e.appended[table], text...), 0)
	return uint32(offset)
}

// AddSymbol adds a hidden global symbol and returns its index. In section 0 it is undefined.
func (e *Editor) AddSymbol(name string, section int, offset uint64) uint32 {
	return e.addSymbol(elf.Sym64{
		Name: e.addString(int(e.headers[e.symtab].Link), name), Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_NOTYPE),
		Other: uint8(elf.STV_HIDDEN), Value: offset,
	}, section)
}

func (e *Editor) addSymbol(symbol elf.Sym64, section int) uint32 {
	symbol.Shndx = uint16(section)
	if e.wideTable >= 0 {
		index := 0
		if section >= int(elf.SHN_LORESERVE) {
			symbol.Shndx, index = uint16(elf.SHN_XINDEX), section
		}
		e.appended[e.wideTable] = le.AppendUint32(e.appended[e.wideTable], uint32(index))
	}
	e.symbols = append(e.symbols, symbol)
	return uint32(len(e.symbols) - 1)
}

// RenameSymbols gives each of the object's original symbols the name that rename returns.
func (e *Editor) RenameSymbols(rename func(elf.Symbol) string) {
	for i, symbol := range e.original {
		if name := rename(symbol); name != symbol.Name {
			e.symbols[i+1].Name = e.addString(int(e.headers[e.symtab].Link), name) // debug/elf leaves out symbol 0.
		}
	}
}

// RenameSection renames a section.
func (e *Editor) RenameSection(section int, name string) {
	table := int(e.header.Shstrndx)
	if table == int(elf.SHN_XINDEX) {
		table = int(e.headers[0].Link)
	}
	e.headers[section].Name = e.addString(table, name)
}

// MarkLarge does for the sections with these names what Blob.Large does.
func (e *Editor) MarkLarge(names ...string) {
	for i, section := range e.elf.Sections {
		if e.elf.Machine == elf.EM_X86_64 && slices.Contains(names, section.Name) {
			e.headers[i].Flags |= x86Large
		}
	}
}

// ReplaceContent replaces all that a section holds.
func (e *Editor) ReplaceContent(section int, content []byte) {
	e.headers[section].Size = 0
	e.appended[section] = content
}

// Retarget points the only relocation of a relocation section at a symbol.
func (e *Editor) Retarget(section int, symbol uint32) error {
	if header := e.headers[section]; header.Type != uint32(elf.SHT_RELA) || header.Size != relocationSize {
		return fmt.Errorf("%s does not hold exactly one relocation", e.elf.Sections[section].Name)
	}
	var relocation elf.Rela64
	if err := e.readAt(e.headers[section].Off, &relocation); err != nil {
		return err
	}
	relocation.Info, relocation.Addend = elf.R_INFO(symbol, elf.R_TYPE64(relocation.Info)), 0
	_, err := e.file.WriteAt(encode(relocation), int64(e.headers[section].Off))
	return err
}

func (e *Editor) save() error {
	e.ReplaceContent(e.symtab, encode(e.symbols))
	size, err := e.file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	end := uint64(size)
	for _, section := range slices.Sorted(maps.Keys(e.appended)) {
		header := &e.headers[section]
		content := io.MultiReader(io.NewSectionReader(e.file, int64(header.Off), int64(header.Size)), bytes.NewReader(e.appended[section]))
		header.Off = align(end)
		written, err := io.Copy(io.NewOffsetWriter(e.file, int64(header.Off)), content)
		if err != nil {
			return err
		}
		header.Size = uint64(written)
		end = header.Off + header.Size
	}
	if count := len(e.headers); count > len(e.elf.Sections) {
		e.header.Shoff, e.header.Shnum = align(end), uint16(count)
		if count >= int(elf.SHN_LORESERVE) {
			e.header.Shnum, e.headers[0].Size = 0, uint64(count)
		}
	}
	_, headerErr := e.file.WriteAt(encode(e.header), 0)
	_, err = e.file.WriteAt(encode(e.headers), int64(e.header.Shoff))
	return errors.Join(headerErr, err)
}
