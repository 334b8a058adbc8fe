package fatbin

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/ar"
)

const bitcodeMagic = "BC\xc0\xde"

func (f *File) readArchive(data []byte) error {
	members, err := ar.Read(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return damaged("%v", err)
	}
	for _, member := range members {
		_, offset, size := member.Data.Outer()
		if err := f.readMember(data[offset:offset+size], place{member: member.Name, offset: uint64(offset)}); err != nil {
			return err
		}
	}
	return nil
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
