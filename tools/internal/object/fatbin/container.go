package fatbin

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

const fatbinMagic = "\x50\xed\x55\xba"

type fatbinHeader struct {
	Magic       [4]byte
	Version     uint16
	HeaderSize  uint16
	EntriesSize uint64
}

type entryHeader struct {
	Kind             uint16
	_                uint16
	HeaderSize       uint32 // With the options and the name that follow this structure.
	PayloadSize      uint64 // With padding.
	CompressedSize   uint32
	_                uint32
	Minor, Major     uint16
	Arch             uint32
	_                [2]uint32
	Flags            uint64
	ObfuscationKey   uint64
	UncompressedSize uint64
}

const (
	flagLZ4            = 0x2000
	flagZstd           = 0x8000
	flagArchSpecific   = 0x100000
	flagFamilySpecific = 0x200000
)

var entryKinds = map[uint16]Kind{1: PTX, 2: SASS, 8: LTOIR}

var le = binary.LittleEndian

// decode fills a structure of fixed size from the bytes at offset.
func decode(data []byte, offset uint64, into any, what string) error {
	raw, err := span(data, offset, uint64(binary.Size(into)), what)
	if err != nil {
		return err
	}
	_, err = binary.Decode(raw, le, into)
	return err
}

func isFatbin(data []byte) bool { return bytes.HasPrefix(data, []byte(fatbinMagic)) }

// readFatbins reads fatbins that follow one another, as the linker leaves them, with zeros for alignment.
func (f *File) readFatbins(data []byte, at place) error {
	rest := data
	for {
		if rest = bytes.TrimLeft(rest, "\x00"); len(rest) == 0 {
			return nil
		}
		fatbin := Fatbin{
			Member:      at.member,
			Section:     at.section,
			Offset:      at.offset + uint64(len(data)-len(rest)),
			Relocatable: at.section == relocatableSection,
		}
		if err := fatbin.read(rest); err != nil {
			return fmt.Errorf("fatbin at byte %d: %w", fatbin.Offset, err)
		}
		f.Fatbins = append(f.Fatbins, fatbin)
		rest = rest[fatbin.Size:]
	}
}

func (f *Fatbin) read(data []byte) error {
	var header fatbinHeader
	if err := decode(data, 0, &header, "its header"); err != nil {
		return err
	}
	switch {
	case !isFatbin(data):
		return damaged("it starts with %x, not with %x", header.Magic, fatbinMagic)
	case header.Version != 1:
		return unsupported(fmt.Sprintf("its version is %d, and only 1 is known", header.Version))
	case int(header.HeaderSize) < binary.Size(header):
		return damaged("its header claims to be only %d bytes long", header.HeaderSize)
	}
	entries, err := span(data, uint64(header.HeaderSize), header.EntriesSize, "the list of images")
	if err != nil {
		return err
	}
	f.Size = uint64(header.HeaderSize) + header.EntriesSize
	for len(entries) > 0 {
		var image Image
		if entries, err = image.readEntry(entries); err != nil {
			return fmt.Errorf("image %d: %w", len(f.Images)+1, err)
		}
		f.Images = append(f.Images, image)
		f.Relocatable = f.Relocatable || image.relocatable
	}
	return nil
}

// readEntry reads the first of entries and returns the others.
func (i *Image) readEntry(entries []byte) (rest []byte, err error) {
	var header entryHeader
	if err := decode(entries, 0, &header, "its header"); err != nil {
		return nil, err
	}
	if int64(header.HeaderSize) < int64(binary.Size(header)) {
		return nil, damaged("its header claims to be only %d bytes long", header.HeaderSize)
	}
	payload, err := span(entries, uint64(header.HeaderSize), header.PayloadSize, "its payload")
	if err != nil {
		return nil, err
	}
	rest = entries[uint64(header.HeaderSize)+header.PayloadSize:]

	kind, known := entryKinds[header.Kind]
	if !known {
		kind = Unknown
	}
	*i = bareImage(kind, payload)
	i.Opaque = !known || kind == LTOIR || header.ObfuscationKey != 0
	if i.Compression = header.compression(); i.Compression != Uncompressed {
		i.Size = header.UncompressedSize
		if payload, err = span(payload, 0, uint64(header.CompressedSize), "its compressed payload"); err != nil {
			return nil, err
		}
	}
	if kind == PTX {
		i.PTXVersion = fmt.Sprintf("%d.%d", header.Major, header.Minor)
	}
	if err := i.readPayload(payload); err != nil {
		return nil, err
	}
	// The driver chooses by the entry's header, and a cubin does not record that it is for a family.
	i.Arch, err = header.arch()
	return rest, err
}

func (i *Image) readPayload(payload []byte) error {
	if i.Opaque {
		return checkExpansion(payload, i.Size)
	}
	contents, err := decompress(i.Compression, payload, i.Size)
	if err != nil {
		return err
	}
	if i.Kind == PTX {
		return i.readPTX(contents)
	}
	cubin, err := parseELF(contents)
	if err != nil {
		return err
	}
	return i.readCubin(cubin)
}

func (h entryHeader) compression() Compression {
	switch {
	case h.Flags&flagZstd != 0:
		return Zstd
	case h.Flags&flagLZ4 != 0:
		return LZ4
	}
	return Uncompressed
}

func (h entryHeader) arch() (Arch, error) {
	capability, err := checkCapability(h.Arch)
	switch {
	case h.Flags&flagArchSpecific != 0:
		return Arch{capability, "a"}, err
	case h.Flags&flagFamilySpecific != 0:
		return Arch{capability, "f"}, err
	}
	return Arch{Capability: capability}, err
}
