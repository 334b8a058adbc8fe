package fatbin

import (
	"bytes"
	"debug/elf"
	"fmt"
)

const sectionHeaderSize = 64

// An elfFile is the section table of a host file or a cubin. elf.NewFile does not serve: it refuses the
// version field of CUDA 12's cubins, and it is documented as unfit for files that lie.
type elfFile struct {
	elf.Header64
	data         []byte
	sections     []elf.Section64
	sectionNames *stringTable
	// Sections that overlap could make the work quadratic, so no more is handed out than the file can hold.
	allowance uint64
}

func isELF(data []byte) bool { return bytes.HasPrefix(data, []byte(elf.ELFMAG)) }

func parseELF(data []byte) (*elfFile, error) {
	// One string table may serve both sections and symbols, and so be read twice.
	file := &elfFile{data: data, allowance: 2 * uint64(len(data))}
	if err := decode(data, 0, &file.Header64, "the ELF header"); err != nil {
		return nil, err
	}
	switch {
	case !isELF(data):
		return nil, damaged("the ELF header is missing")
	case elf.Class(file.Ident[elf.EI_CLASS]) != elf.ELFCLASS64 || elf.Data(file.Ident[elf.EI_DATA]) != elf.ELFDATA2LSB:
		return nil, unsupported("only 64-bit little-endian ELF is read")
	case file.Shoff == 0:
		return nil, unsupported("its section table was removed; inspect a copy from before that")
	case file.Shentsize != sectionHeaderSize:
		return nil, damaged("a section header claims to be %d bytes long", file.Shentsize)
	}
	if file.Phnum > 0 {
		if _, err := span(data, file.Phoff, uint64(file.Phnum)*uint64(file.Phentsize), "the segment table"); err != nil {
			return nil, err
		}
	}
	if err := file.readSectionTable(); err != nil {
		return nil, err
	}
	return file, nil
}

func (f *elfFile) readSectionTable() error {
	// The first header holds the numbers that are too large for the file's header.
	var first elf.Section64
	if err := decode(f.data, f.Shoff, &first, "the section table"); err != nil {
		return err
	}
	count, namesIndex := uint64(f.Shnum), uint32(f.Shstrndx)
	if count == 0 {
		count = first.Size
	}
	if namesIndex == uint32(elf.SHN_XINDEX) {
		namesIndex = first.Link
	}
	if room := (uint64(len(f.data)) - f.Shoff) / sectionHeaderSize; count > room {
		return damaged("the section table claims %d sections, but has room for %d", count, room)
	}
	f.sections = make([]elf.Section64, count)
	if err := decode(f.data, f.Shoff, f.sections, "the section table"); err != nil {
		return err
	}
	var err error
	f.sectionNames, err = f.stringTable(namesIndex)
	return err
}

func (f *elfFile) contents(section elf.Section64, what string) ([]byte, error) {
	data, err := span(f.data, section.Off, section.Size, what)
	if err != nil {
		return nil, err
	}
	if section.Size > f.allowance {
		return nil, damaged("%s overlaps other sections", what)
	}
	f.allowance -= section.Size
	return data, nil
}

func (f *elfFile) hasPrefix(section elf.Section64, prefix string) bool {
	names := f.sectionNames.data
	return uint64(section.Name) < uint64(len(names)) && bytes.HasPrefix(names[section.Name:], []byte(prefix))
}

func (f *elfFile) isNamed(section elf.Section64, name string) bool {
	return f.hasPrefix(section, name+"\x00")
}

// find returns the first section of that name.
func (f *elfFile) find(name string) (elf.Section64, bool) {
	for _, section := range f.sections {
		if f.isNamed(section, name) {
			return section, true
		}
	}
	return elf.Section64{}, false
}

func (f *elfFile) stringTable(index uint32) (*stringTable, error) {
	if uint64(index) >= uint64(len(f.sections)) || elf.SectionType(f.sections[index].Type) != elf.SHT_STRTAB {
		return nil, damaged("section %d should be a string table", index)
	}
	data, err := f.contents(f.sections[index], fmt.Sprintf("string table %d", index))
	return &stringTable{data: data, allowance: 4 * len(data)}, err
}

type stringTable struct {
	data []byte
	// Names may share their ends, but a file whose names all do would take quadratic memory.
	allowance int
}

func (t *stringTable) at(offset uint32) (string, error) {
	name, _, terminated := bytes.Cut(t.data[min(uint64(offset), uint64(len(t.data))):], []byte{0})
	if !terminated {
		return "", damaged("the name at %d runs past its string table", offset)
	}
	if t.allowance -= len(name); t.allowance < 0 {
		return "", damaged("the names in a string table overlap")
	}
	return string(name), nil
}
