// Package fatbintest writes small files of the formats that package fatbin reads, so that tests need no
// toolkit. It shares no code or constant with the reader.
package fatbintest

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
)

// A Section is one section of an ELF file.
type Section struct {
	Name string
	Type elf.SectionType // PROGBITS if unset.
	Data []byte
	Size uint64 // For NOBITS.
	Link uint32
}

// Host returns an x86-64 ELF file with those sections.
func Host(kind elf.Type, sections ...Section) []byte {
	return writeELF(elf.Header64{Type: uint16(kind), Machine: uint16(elf.EM_X86_64), Version: 1}, sections)
}

// Loadable returns the section in which compilers put finished fatbins.
func Loadable(fatbins ...[]byte) Section {
	return Section{Name: ".nv_fatbin", Data: bytes.Join(fatbins, make([]byte, 8))}
}

// Relocatable returns the section in which compilers put the inputs of a device link.
func Relocatable(fatbins ...[]byte) Section {
	return Section{Name: "__nv_relfatbin", Data: bytes.Join(fatbins, nil)}
}

// Wrapper returns the section that registers a fatbin: with version 1 a source's, with 2 a device link's.
func Wrapper(version uint32) Section {
	return Section{Name: ".nvFatBinSegment", Data: pack(uint32(0x466243b1), version, [2]uint64{})}
}

// The sections get the indexes from 1 up, and the section table ends the file.
func writeELF(header elf.Header64, sections []Section) []byte {
	sections = append(sections[:len(sections):len(sections)], Section{Name: ".shstrtab", Type: elf.SHT_STRTAB})
	names := []byte{0}
	headers := make([]elf.Section64, 1+len(sections))
	for i, section := range sections {
		headers[i+1].Name = uint32(len(names))
		names = append(names, section.Name+"\x00"...)
	}
	sections[len(sections)-1].Data = names

	file := make([]byte, binary.Size(header))
	for i, section := range sections {
		h := &headers[i+1]
		h.Type, h.Link = uint32(max(section.Type, elf.SHT_PROGBITS)), section.Link
		h.Off, h.Size = uint64(len(file)), section.Size+uint64(len(section.Data))
		file = pad(append(file, section.Data...), 8)
	}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	header.Ehsize, header.Shoff, header.Shentsize = 64, uint64(len(file)), 64
	header.Shnum, header.Shstrndx = uint16(len(headers)), uint16(len(sections))
	if len(headers) >= int(elf.SHN_LORESERVE) {
		header.Shnum, header.Shstrndx = 0, uint16(elf.SHN_XINDEX)
		headers[0].Size, headers[0].Link = uint64(len(headers)), uint32(len(sections))
	}
	copy(file, pack(header))
	return append(file, pack(headers)...)
}

// A Member is a file in an archive.
type Member struct {
	Name string
	Data []byte
}

// Archive returns a GNU archive whose index names a symbol in each member.
func Archive(members ...Member) []byte {
	var longNames, body []byte
	var offsets []int
	for _, member := range members {
		name := member.Name + "/"
		if len(name) > 16 {
			name = fmt.Sprintf("/%d", len(longNames))
			longNames = append(longNames, member.Name+"/\n"...)
		}
		offsets = append(offsets, len(body))
		body = append(body, ArchiveMember(name, member.Data)...)
	}
	head := func(size int) []byte {
		index := binary.BigEndian.AppendUint32(nil, uint32(len(members)))
		for _, offset := range offsets {
			index = binary.BigEndian.AppendUint32(index, uint32(size+offset))
		}
		index = append(index, bytes.Repeat([]byte("f\x00"), len(members))...)
		return bytes.Join([][]byte{[]byte("!<arch>\n"), ArchiveMember("/", index), ArchiveMember("//", longNames)}, nil)
	}
	return append(head(len(head(0))), body...)
}

// ArchiveMember returns a member's header and body, with the name field as given.
func ArchiveMember(nameField string, data []byte) []byte {
	member := append(fmt.Appendf(nil, "%-48s%-10d`\n", nameField, len(data)), data...)
	return append(member, "\n"[:len(data)%2]...)
}

func pack(values ...any) (packed []byte) {
	for _, value := range values {
		packed = must(binary.Append(packed, binary.LittleEndian, value))
	}
	return packed
}

func pad(data []byte, alignment int) []byte {
	return append(data, make([]byte, -len(data)&(alignment-1))...)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
