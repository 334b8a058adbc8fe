// Package complete finds outputs that were cut short. On a full disk ptxas exits with 0 and leaves part of a
// cubin, which Bazel would cache for everyone.
package complete

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"path/filepath"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
)

var errShort = errors.New("it is incomplete")

var checks = map[string]func(*io.SectionReader) error{".cubin": checkELF, ".o": checkELF, ".fatbin": checkFatbin, ".ptx": checkPTX}

// Check returns an error if the file at path is shorter than its own content says. It knows a format by the suffix.
func Check(path string) error {
	check := checks[filepath.Ext(path)]
	if check == nil {
		return nil
	}
	file, size, err := action.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return check(io.NewSectionReader(file, 0, size))
}

func readAt(file *io.SectionReader, offset uint64, value any) error {
	if binary.Read(io.NewSectionReader(file, int64(offset), int64(binary.Size(value))), binary.LittleEndian, value) != nil {
		return errShort
	}
	return nil
}

func checkELF(file *io.SectionReader) error {
	var header elf.Header64
	if err := readAt(file, 0, &header); err != nil {
		return err
	}
	size := uint64(file.Size())
	if string(header.Ident[:4]) != elf.ELFMAG || header.Phoff+uint64(header.Phnum)*uint64(header.Phentsize) > size {
		return errShort
	}
	// With very many sections, the first one holds their number.
	var first elf.Section64
	if err := readAt(file, header.Shoff, &first); err != nil {
		return err
	}
	count := max(uint64(header.Shnum), first.Size)
	if count > size/uint64(binary.Size(first)) {
		return errShort
	}
	sections := make([]elf.Section64, count)
	if err := readAt(file, header.Shoff, sections); err != nil {
		return err
	}
	for _, section := range sections {
		// NVIDIA's own types of section may take no room in the file.
		if kind := elf.SectionType(section.Type); kind != elf.SHT_NOBITS && kind != elf.SHT_NULL && kind < elf.SHT_LOOS && section.Off+section.Size > size {
			return errShort
		}
	}
	return nil
}

func checkFatbin(file *io.SectionReader) error {
	var header struct {
		Magic         uint32
		Version, Size uint16
		EntriesSize   uint64
	}
	if err := readAt(file, 0, &header); err != nil {
		return err
	}
	if uint64(header.Size)+header.EntriesSize > uint64(file.Size()) {
		return errShort
	}
	return nil
}

// checkPTX wants a header, and an end that is outside every function. ptxas finds what else is missing.
func checkPTX(file *io.SectionReader) error {
	var last [1]byte
	if err := readAt(file, uint64(max(file.Size()-1, 0)), &last); err != nil {
		return err
	}
	hasHeader, inside := false, false
	err := action.ScanLines(file, func(line []byte) {
		hasHeader = hasHeader || bytes.HasPrefix(line, []byte(".address_size"))
		// Only a function's own braces stand alone at the start of a line.
		inside = string(line) == "{" || inside && string(line) != "}"
	})
	if err == nil && (!hasHeader || inside || last[0] != '\n') {
		return errShort
	}
	return err
}
