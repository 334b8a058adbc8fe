package fatbin_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
	ft "github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin/fatbintest"
)

// patch returns a copy of data with value at offset.
func patch(data []byte, offset int, value any) []byte {
	patched := bytes.Clone(data)
	if _, err := binary.Encode(patched[offset:], binary.LittleEndian, value); err != nil {
		panic(err)
	}
	return patched
}

func sectionHeader(file []byte, index int) int {
	return int(binary.LittleEndian.Uint64(file[40:])) + 64*index
}

// parseThriftily fails the test if Parse allocates much more than the file's size.
func parseThriftily(t *testing.T, data []byte) (*fatbin.File, error) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	file, err := fatbin.Parse(data)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 1<<20+32*uint64(len(data)) {
		t.Errorf("allocated %d bytes for a file of %d", allocated, len(data))
	}
	return file, err
}

func TestRefusals(t *testing.T) {
	const huge = uint64(1) << 62
	plain := bundle("sm_90")
	lz4 := ft.Fatbin(ft.Code{Arch: "sm_90", Kernels: oneKernel, Compression: "lz4"})
	zstd := ft.Fatbin(ft.Code{Arch: "sm_90", Kernels: oneKernel, Compression: "zstd"})
	object := ft.Host(elf.ET_REL, ft.Loadable(plain))
	cubin := ft.Code{Arch: "sm_90", Kernels: oneKernel}.Bytes()
	ptx := ft.Code{Arch: "compute_90", Kernels: oneKernel}.Bytes()
	archive := ft.Archive(ft.Member{Name: "a.o", Data: object})
	member := len(archive) - len(object) - 60

	// The frame's own size field is made four bytes wide, and agrees with the entry's.
	zstdFrameLies := patch(patch(zstd, ft.OffsetPayload+4, []byte{0xa0, 0, 0, 0, 0x01}), ft.OffsetUncompressedSize, uint64(1<<24))

	sameSection := ft.Host(elf.ET_REL, append([]ft.Section{ft.Loadable(slices.Repeat([][]byte{plain}, 50)...)}, make([]ft.Section, 500)...)...)
	for i := 2; i <= 500; i++ {
		copy(sameSection[sectionHeader(sameSection, i):][:64], sameSection[sectionHeader(sameSection, 1):])
	}
	kernels := append([]ft.Kernel{{Symbol: strings.Repeat("x", 100_000)}}, slices.Repeat([]ft.Kernel{{Symbol: "k"}}, 1000)...)
	sameName := ft.Code{Arch: "sm_90", Kernels: kernels}.Bytes()
	symbols := sameName[binary.LittleEndian.Uint64(sameName[sectionHeader(sameName, 4)+24:]):]
	for i := range kernels {
		copy(symbols[24*(3+i):][:4], symbols[24*3:])
	}

	type refusal struct {
		data    []byte
		message string
	}
	for want, tests := range map[error]map[string]refusal{
		fatbin.ErrDamaged: {
			"empty":               {nil, "empty"},
			"fatbin header size":  {patch(plain, ft.OffsetHeaderSize, uint16(0)), "only 0 bytes"},
			"entries size":        {patch(plain, ft.OffsetEntriesSize, huge), "the list of images needs"},
			"entries size wraps":  {patch(plain, ft.OffsetEntriesSize, uint64(math.MaxUint64-15)), "the list of images needs"},
			"entry header size":   {patch(plain, ft.OffsetEntryHeaderSize, uint32(0)), "image 1: truncated or damaged: its header claims"},
			"payload size":        {patch(plain, ft.OffsetPayloadSize, huge), "its payload needs"},
			"arch":                {patch(plain, ft.OffsetArch, uint32(1<<31)), "not an architecture"},
			"compressed size":     {patch(lz4, ft.OffsetCompressedSize, uint32(1<<31)), "its compressed payload needs"},
			"no compressed size":  {patch(lz4, ft.OffsetCompressedSize, uint32(0)), "cannot hold"},
			"LZ4 size huge":       {patch(lz4, ft.OffsetUncompressedSize, uint64(1<<29)), "cannot hold"},
			"LZ4 size high":       {patch(lz4, ft.OffsetUncompressedSize, uint64(5000)), "header claims 5000"},
			"LZ4 size low":        {patch(lz4, ft.OffsetUncompressedSize, uint64(100)), "does not give the 100 bytes"},
			"zstd size huge":      {patch(zstd, ft.OffsetUncompressedSize, uint64(1<<22)), "cannot hold"},
			"zstd size high":      {patch(zstd, ft.OffsetUncompressedSize, uint64(5000)), "header claims 5000"},
			"zstd size low":       {patch(zstd, ft.OffsetUncompressedSize, uint64(100)), "does not give the 100 bytes"},
			"zstd frame size too": {zstdFrameLies, "cannot hold"},
			"LTO IR size":         {patch(ft.Fatbin(ft.Code{Arch: "lto_90", Compression: "zstd"}), ft.OffsetUncompressedSize, huge), "cannot hold"},
			"after the fatbin":    {append(bytes.Clone(plain), "sixteen odd bytes"...), "it starts with"},
			"cubin is not ELF":    {patch(plain, ft.OffsetPayload, uint32(1)), "ELF header is missing"},
			"cubin is for x86":    {ft.FatbinOf(ft.Code{Arch: "sm_90"}, object), "should be a cubin"},
			"PTX is not PTX":      {ft.FatbinOf(ft.Code{Arch: "compute_90"}, cubin), "does not start with .version"},
			"PTX cut":             {ptx[:len(ptx)-4], "inside a block"},
			"PTX target":          {[]byte(".version 9.0\n.target x"), "names no architecture"},
			"section table":       {patch(object, 40, huge), "the section table needs"},
			"section count":       {patch(patch(object, 60, uint16(0)), sectionHeader(object, 0)+32, huge), "has room for 3"},
			"section names":       {patch(object, 62, uint16(9)), "should be a string table"},
			"section size":        {patch(object, sectionHeader(object, 1)+32, huge), "section .nv_fatbin"},
			"segment table":       {patch(cubin, 54, [2]uint16{56, 1000}), "the segment table needs"},
			"symbol table size":   {patch(cubin, sectionHeader(cubin, 4)+32, uint64(25)), "whole number"},
			"attribute size":      {patch(cubin, bytes.Index(cubin, []byte{4, 0x2f})+2, uint16(999)), "a record of .nv.info"},
			"sections overlap":    {sameSection, "overlaps"},
			"names overlap":       {sameName, "overlap"},
			"member size":         {patch(archive, member+48, []byte("9999999999")), "needs 9999999999 bytes"},
			"member size text":    {patch(archive, member+48, []byte("-1 ")), "no valid header"},
			"member name":         {patch(archive, member, []byte("/999")), "no valid name"},
			"member lost":         {archive[:member], "past the end"},
			"member damaged":      {ft.Archive(ft.Member{Name: "a.o", Data: object[:100]}), `member "a.o"`},
		},
		fatbin.ErrUnsupported: {
			"text":           {[]byte("#!/bin/sh\n"), "not an ELF program"},
			"thin archive":   {[]byte("!<thin>\n"), "thin archive"},
			"32 bits":        {patch(object, elf.EI_CLASS, byte(1)), "64-bit"},
			"no sections":    {patch(object, 40, uint64(0)), "section table was removed"},
			"debug file":     {ft.Host(elf.ET_EXEC, ft.Section{Name: ".nv_fatbin", Type: elf.SHT_NOBITS, Size: 99}), "debug information"},
			"fatbin version": {patch(plain, 4, uint16(2)), "version is 2"},
		},
	} {
		for name, test := range tests {
			t.Run(name, func(t *testing.T) {
				if _, err := parseThriftily(t, test.data); !errors.Is(err, want) || !strings.Contains(err.Error(), test.message) {
					t.Errorf("got %v, want %q with %q", err, want, test.message)
				}
			})
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for seed := range uint64(12) {
		data, _ := randomFile(rand.New(rand.NewPCG(seed, 0)))
		for length := range data {
			if _, err := fatbin.Parse(data[:length]); err == nil && string(data[:length]) != "!<arch>\n" {
				t.Fatalf("seed %d: the first %d of %d bytes were accepted", seed, length, len(data))
			}
		}
	}
}

// checkOutcome holds what must be true whatever the input.
func checkOutcome(t *testing.T, data []byte, file *fatbin.File, err error) {
	t.Helper()
	if err != nil {
		if !errors.Is(err, fatbin.ErrDamaged) && !errors.Is(err, fatbin.ErrUnsupported) {
			t.Errorf("the error has no cause: %v", err)
		}
		return
	}
	for _, f := range file.Fatbins {
		var stored uint64
		for _, image := range f.Images {
			stored += image.StoredSize
			if arch, ok := fatbin.ParseArch(image.ArchName()); !ok || arch != image.Arch {
				t.Errorf("%s is not the name of %+v", image.ArchName(), image.Arch)
			}
		}
		if stored > f.Size || f.Offset+f.Size > uint64(len(data)) {
			t.Errorf("%d bytes of images in a fatbin of %d at %d, in a file of %d", stored, f.Size, f.Offset, len(data))
		}
	}
	for _, gpu := range file.GPUs() {
		if verdict := file.RunsOn(gpu); len(verdict.Lacking) > 0 && verdict.Support != fatbin.NoSupport {
			t.Errorf("on %v: %+v", gpu, verdict)
		}
	}
}

func TestRandomDamage(t *testing.T) {
	refused := 0
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		whole, _ := randomFile(random)
		for range 40 {
			lie := pick(random, 0, math.MaxUint32, math.MaxInt32, 1<<28, random.Uint32())
			data := patch(whole, random.IntN(len(whole)-3)&^1, lie)
			file, err := parseThriftily(t, data)
			if checkOutcome(t, data, file, err); t.Failed() {
				t.Fatalf("seed %d", seed)
			}
			if err != nil {
				refused++
			}
		}
	}
	if refused < 400 {
		t.Errorf("only %d of 4000 changes hit anything that is read", refused)
	}
}

func FuzzParse(f *testing.F) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		data, _ := randomFile(random)
		f.Add(data)
		f.Add(randomCode(random).Bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := fatbin.Parse(data)
		checkOutcome(t, data, file, err)
	})
}
