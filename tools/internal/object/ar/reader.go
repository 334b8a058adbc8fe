// Package ar reads static libraries in the GNU and the BSD dialect, and writes them in GNU's.
package ar

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// What an archive starts with.
const (
	Magic     = "!<arch>\n"
	ThinMagic = "!<thin>\n"
)

const (
	headerSize = 60
	maxName    = 4096
)

// ErrNotArchive is the error for a file that does not start as an archive does.
var ErrNotArchive = errors.New("it is not an archive")

// Member is one file in an archive.
type Member struct {
	Name string
	Data *io.SectionReader
	// Symbols are the names that the archive's index lists for this member.
	Symbols []string
}

// Read lists the members of an archive, without reading their data.
func Read(file io.ReaderAt, size int64) ([]Member, error) {
	start := make([]byte, len(Magic))
	if _, err := file.ReadAt(start, 0); err != nil || string(start) != Magic {
		if string(start) == ThinMagic {
			return nil, errors.New("it is a thin archive, which only names its members; make it without ar's T modifier")
		}
		return nil, ErrNotArchive
	}
	var members []Member
	var longNames string
	var index map[int64][]string
	for offset := int64(len(Magic)); offset < size; {
		name, data, err := readHeader(file, offset, size)
		if err != nil {
			return nil, err
		}
		switch name {
		case "/":
			index, err = readIndex(data, 4)
		case "/SYM64/":
			index, err = readIndex(data, 8)
		case "//":
			var table []byte
			table, err = io.ReadAll(data)
			longNames = string(table)
		default:
			var member Member
			member, err = resolveName(name, data, longNames)
			member.Symbols = index[offset]
			members = append(members, member)
			delete(index, offset)
		}
		if err != nil {
			return nil, err
		}
		offset += headerSize + data.Size() + data.Size()%2
	}
	if len(index) > 0 {
		return nil, errors.New("it is truncated: its index names a member past the end")
	}
	return members, nil
}

func readHeader(file io.ReaderAt, offset, fileSize int64) (string, *io.SectionReader, error) {
	header := make([]byte, headerSize)
	if _, err := file.ReadAt(header, offset); err != nil {
		return "", nil, fmt.Errorf("it is truncated, in the member header at byte %d", offset)
	}
	size, err := strconv.ParseUint(strings.TrimSpace(string(header[48:58])), 10, 63)
	if err != nil || string(header[58:]) != "`\n" {
		return "", nil, fmt.Errorf("the member at byte %d has no valid header", offset)
	}
	if left := fileSize - offset - headerSize; int64(size) > left {
		return "", nil, fmt.Errorf("it is truncated: the member at byte %d needs %d bytes, and %d are left", offset, size, left)
	}
	return strings.TrimRight(string(header[:16]), " "), io.NewSectionReader(file, offset+headerSize, int64(size)), nil
}

// resolveName finds a name that is too long for the header: BSD puts it ahead of the data, GNU in a table.
func resolveName(field string, data *io.SectionReader, longNames string) (Member, error) {
	invalid := fmt.Errorf("the member %q has no valid name", field)
	if digits, isBSD := strings.CutPrefix(field, "#1/"); isBSD {
		length, err := strconv.ParseInt(digits, 10, 64)
		if err != nil || length < 0 || length > min(data.Size(), maxName) {
			return Member{}, invalid
		}
		name, err := io.ReadAll(io.NewSectionReader(data, 0, length))
		file, offset, size := data.Outer()
		return Member{Name: strings.TrimRight(string(name), "\x00"), Data: io.NewSectionReader(file, offset+length, size-length)}, err
	}
	if digits, isLong := strings.CutPrefix(field, "/"); isLong {
		start, err := strconv.Atoi(digits)
		if err != nil || start < 0 || start >= len(longNames) {
			return Member{}, invalid
		}
		field, _, _ = strings.Cut(longNames[start:min(len(longNames), start+maxName)], "\n")
	}
	return Member{Name: strings.TrimSuffix(field, "/"), Data: data}, nil
}

// readIndex returns the symbols by the offset of their member's header.
func readIndex(data io.Reader, width int) (map[int64][]string, error) {
	table, err := io.ReadAll(data)
	if err != nil {
		return nil, err
	}
	damaged := errors.New("its symbol index is damaged")
	word := func(i int) uint64 {
		if width == 4 {
			return uint64(binary.BigEndian.Uint32(table[4*i:]))
		}
		return binary.BigEndian.Uint64(table[8*i:])
	}
	if len(table) < width || word(0) >= uint64(len(table)/width) {
		return nil, damaged
	}
	count := int(word(0))
	names := string(table[(count+1)*width:])
	index := map[int64][]string{}
	for i := range count {
		name, rest, ok := strings.Cut(names, "\x00")
		if !ok {
			return nil, damaged
		}
		offset := int64(word(i + 1))
		index[offset], names = append(index[offset], name), rest
	}
	return index, nil
}
