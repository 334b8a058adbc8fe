package fatbintest

import (
	"debug/elf"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// A Kernel is a __global__ function and what it uses.
type Kernel struct {
	Symbol                   string
	Registers, Shared, Stack uint32
}

// Code is the device code of one image.
type Code struct {
	Arch        string // sm_90a for a cubin, compute_90 for PTX, lto_90 for LTO IR.
	Kernels     []Kernel
	Variable    bool
	Relocatable bool
	CUDA12      bool   // Selects that toolkit's cubin header.
	Compression string // In a fatbin: lz4, zstd or empty.
}

func (c Code) parseArch() (prefix string, number uint32, suffix string) {
	prefix, rest, _ := strings.Cut(c.Arch, "_")
	digits := strings.TrimRight(rest, "af")
	return prefix, uint32(must(strconv.Atoi(digits))), rest[len(digits):]
}

// Bytes returns the code as a file of its own.
func (c Code) Bytes() []byte {
	switch prefix, _, _ := c.parseArch(); prefix {
	case "sm":
		return c.cubin()
	case "compute":
		return c.ptx()
	}
	return []byte(strings.Repeat("stands for LTO IR", 8))
}

func (c Code) ptx() []byte {
	_, number, suffix := c.parseArch()
	text := fmt.Appendf(nil, "// .entry comment\n.version 9.0\n.target sm_%d%s\n.address_size 64\n", number, suffix)
	text = append(text, ".extern .global .u32 elsewhere;\n.visible .func helper()\n{\nret;\n}\n"...)
	if c.Variable {
		text = append(text, ".global .align 4 .b8 table[2] = {1, 2};\n"...)
	}
	for _, kernel := range c.Kernels {
		text = fmt.Appendf(text, ".visible .entry %s(\n.param .u64 p\n)\n{\nld.global.u32 %%r1, [p];\nret;\n}\n", kernel.Symbol)
	}
	return text
}

func (c Code) cubin() []byte {
	const textSection, globalSection, namesSection, isKernel = 1, 2, 3, 0x10
	names := []byte("\x00helper\x00table\x00")
	function := elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC)
	symbols := []elf.Sym64{{}, {Name: 1, Info: function, Shndx: textSection}, {Name: 1, Info: function, Other: isKernel}}
	if c.Variable {
		symbols = append(symbols, elf.Sym64{Name: 8, Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_OBJECT), Shndx: globalSection})
	}
	info := []byte{3, 0x5f, 0, 0} // A record without a length.
	var shared []Section
	for _, kernel := range c.Kernels {
		index := uint32(len(symbols))
		symbols = append(symbols, elf.Sym64{Name: uint32(len(names)), Info: function, Other: isKernel, Shndx: textSection})
		names = append(names, kernel.Symbol+"\x00"...)
		info = append(info, pack([]byte{4, 0x2f, 8, 0}, index, kernel.Registers, []byte{4, 0x12, 8, 0}, index, kernel.Stack)...)
		if kernel.Shared > 0 {
			shared = append(shared, Section{Name: ".nv.shared." + kernel.Symbol, Type: elf.SHT_NOBITS, Size: uint64(kernel.Shared)})
		}
	}
	header, compat := c.cubinHeader()
	return writeELF(header, append([]Section{
		{Name: ".text.all", Data: make([]byte, 128)},
		{Name: ".nv.global", Type: elf.SHT_NOBITS},
		{Name: ".strtab", Type: elf.SHT_STRTAB, Data: names},
		{Name: ".symtab", Type: elf.SHT_SYMTAB, Data: pack(symbols), Link: namesSection},
		{Name: ".nv.info", Type: elf.SHT_LOPROC, Data: info},
		{Name: ".nv.compat", Type: elf.SHT_LOPROC + 0x86, Data: compat},
	}, shared...))
}

func (c Code) cubinHeader() (header elf.Header64, compat []byte) {
	_, number, suffix := c.parseArch()
	var archOnly uint32
	if suffix == "a" {
		archOnly = 1
	}
	header = elf.Header64{Type: uint16(elf.ET_EXEC), Machine: uint16(elf.EM_CUDA), Version: 1, Flags: 0x6000002 | number<<8}
	header.Ident[elf.EI_ABIVERSION] = 8
	switch {
	case !c.CUDA12:
		compat = []byte{2, 9, byte(archOnly), 0}
	case number >= 100:
		header.Flags |= archOnly << 3
	default:
		header.Ident[elf.EI_ABIVERSION], header.Version, header.Flags = 7, 0x81, number<<16|0x500|archOnly<<11|number
	}
	if c.Relocatable {
		header.Type = uint16(elf.ET_REL)
	}
	return header, compat
}

var zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
	return must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false)))
})

// Offsets in a fatbin of the fields of its header and of its first entry.
const (
	OffsetHeaderSize       = 6
	OffsetEntriesSize      = 8
	OffsetKind             = 16
	OffsetEntryHeaderSize  = 16 + 4
	OffsetPayloadSize      = 16 + 8
	OffsetCompressedSize   = 16 + 16
	OffsetArch             = 16 + 28
	OffsetUncompressedSize = 16 + 56
	OffsetPayload          = 16 + 72
)

// Fatbin returns a fatbin with an entry for each image.
func Fatbin(images ...Code) []byte {
	var entries []byte
	for _, image := range images {
		entries = append(entries, image.entry(image.Bytes())...)
	}
	return wrapEntries(entries)
}

// FatbinOf returns a fatbin whose one entry is described by image, but holds contents.
func FatbinOf(image Code, contents []byte) []byte { return wrapEntries(image.entry(contents)) }

func wrapEntries(entries []byte) []byte {
	return pack(uint32(0xba55ed50), uint16(1), uint16(16), uint64(len(entries)), entries)
}

func (c Code) entry(contents []byte) []byte {
	prefix, number, suffix := c.parseArch()
	kind := map[string]uint16{"compute": 1, "sm": 2, "lto": 8}[prefix]
	flags := 0x11 | map[string]uint64{"a": 0x100000, "f": 0x200000}[suffix]
	payload := contents
	switch c.Compression {
	case "lz4":
		payload = make([]byte, lz4.CompressBlockBound(len(contents)))
		payload, flags = payload[:must(lz4.CompressBlock(contents, payload, nil))], flags|0x2000
	case "zstd":
		payload, flags = zstdEncoder().EncodeAll(contents, nil), flags|0x8000
	}
	var compressedSize, uncompressedSize int
	if c.Compression != "" {
		compressedSize, uncompressedSize = len(payload), len(contents)
	}
	payload = pad(payload, 8)
	return pack(kind, uint16(0x101), uint32(72), uint64(len(payload)), uint32(compressedSize), uint32(0), uint16(0), uint16(9),
		number, uint64(0), flags, uint64(0), uint64(uncompressedSize), [8]byte{}, payload)
}
