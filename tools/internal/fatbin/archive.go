package fatbin

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

const (
	archiveMagic     = "!<arch>\n"
	thinArchiveMagic = "!<thin>\n"
	bitcodeMagic     = "BC\xc0\xde"

	maxMemberName = 4096
)

type memberHeader struct {
	Name [16]byte
	_    [32]byte // Time, owner and mode.
	Size [10]byte
	End  [2]byte
}

// readArchive reads an ar archive in the GNU or the BSD dialect.
func (f *File) readArchive(data []byte) error {
	var longNames []byte
	for offset := uint64(len(archiveMagic)); offset < uint64(len(data)); offset += offset % 2 {
		var header memberHeader
		what := fmt.Sprintf("the archive member at byte %d", offset)
		if err := decode(data, offset, &header, what); err != nil {
			return err
		}
		size, err := strconv.ParseUint(strings.TrimSpace(string(header.Size[:])), 10, 64)
		if err != nil || string(header.End[:]) != "`\n" {
			return damaged("%s has no valid header", what)
		}
		offset += uint64(binary.Size(header))
		body, err := span(data, offset, size, what)
		if err != nil {
			return err
		}
		offset += size

		switch name := strings.TrimRight(string(header.Name[:]), " "); name {
		case "/":
			err = checkSymbolIndex(body, len(data))
		case "//":
			longNames = body
		case "/SYM64/":
		default:
			if name, body, err = resolveName(name, body, longNames); err == nil {
				err = f.readMember(body, place{member: name, offset: offset - uint64(len(body))})
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// An archive that was cut between two members looks whole, but its index still points at the lost ones.
func checkSymbolIndex(index []byte, archiveSize int) error {
	if len(index) < 4 {
		return nil
	}
	offsets, err := span(index, 4, 4*uint64(binary.BigEndian.Uint32(index)), "the archive's index")
	for ; len(offsets) > 0; offsets = offsets[4:] {
		if offset := binary.BigEndian.Uint32(offsets); int64(offset) >= int64(archiveSize) {
			return damaged("the archive's index names a member at byte %d, past the end", offset)
		}
	}
	return err
}

// resolveName finds a name that is too long for the header: BSD puts it ahead of the body, GNU in a table.
func resolveName(field string, body, longNames []byte) (name string, contents []byte, err error) {
	if digits, ok := strings.CutPrefix(field, "#1/"); ok {
		length, err := strconv.Atoi(digits)
		if err != nil || length < 0 || length > min(len(body), maxMemberName) {
			return "", nil, damaged("the archive member %q has no valid name", field)
		}
		return string(bytes.TrimRight(body[:length], "\x00")), body[length:], nil
	}
	if digits, ok := strings.CutPrefix(field, "/"); ok {
		start, err := strconv.Atoi(digits)
		if err != nil || start < 0 || start >= len(longNames) {
			return "", nil, damaged("the archive member %q has no valid name", field)
		}
		line, _, _ := bytes.Cut(longNames[start:min(len(longNames), start+maxMemberName)], []byte("\n"))
		field = string(line)
	}
	return strings.TrimSuffix(field, "/"), body, nil
}

func (f *File) readMember(body []byte, at place) (err error) {
	switch {
	case isELF(body):
		var object *elfFile
		if object, err = parseELF(body); err == nil {
			err = f.readELF(object, at)
		}
	case isFatbin(body):
		err = f.readFatbins(body, at)
	case bytes.HasPrefix(body, []byte(bitcodeMagic)):
		f.noteUnread(at, "is LLVM bitcode; inspect the linked program")
	case !strings.HasPrefix(at.member, "__.SYMDEF"): // BSD's index.
		f.noteUnread(at, "is not an ELF object")
	}
	if err != nil {
		return fmt.Errorf("member %q: %w", at.member, err)
	}
	return nil
}
