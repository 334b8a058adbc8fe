// Package prebuilt finds the relocatable device code in archives and objects made by `nvcc -dc`.
package prebuilt

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/unit"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/ar"
)

// Object is a host object that waits for a device link.
type Object struct {
	ID string
	// Member is its name in the archive, or "" for a bare object.
	Member string
	Data   *io.SectionReader
}

// contents is what the objects of one file add up to.
type contents struct {
	waiting                []Object
	linked                 map[string]bool
	wholeProgram, hasEntry bool
}

// Read returns the objects in file that wait for a device link. If there are none, the error says why.
func Read(file *os.File) ([]Object, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	members, err := ar.Read(file, info.Size())
	if errors.Is(err, ar.ErrNotArchive) {
		members = []ar.Member{{Data: io.NewSectionReader(file, 0, info.Size())}}
	} else if err != nil {
		return nil, fmt.Errorf("the archive is damaged: %w", err)
	}
	found := contents{linked: map[string]bool{}}
	for _, member := range members {
		if err := found.add(member); err != nil && member.Name == "" {
			return nil, fmt.Errorf("it is neither an archive nor a whole ELF object (%w)", err)
		} else if err != nil {
			return nil, fmt.Errorf("its member %s is damaged, or is not an ELF object (%w)", member.Name, err)
		}
	}
	return found.verdict()
}

func (c *contents) add(member ar.Member) error {
	object, err := elf.NewFile(member.Data)
	if err != nil {
		return err
	}
	if object.Type != elf.ET_REL {
		return fmt.Errorf("its type is %s", object.Type)
	}
	symbols, err := object.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return err
	}
	for _, symbol := range symbols {
		id, registers := strings.CutPrefix(symbol.Name, unit.RegisterPrefix)
		if registers && symbol.Section == elf.SHN_UNDEF {
			c.waiting = append(c.waiting, Object{ID: id, Member: member.Name, Data: member.Data})
		} else if registers {
			c.linked[id] = true
		}
	}
	c.wholeProgram = c.wholeProgram || object.Section(".nv_fatbin") != nil
	c.hasEntry = c.hasEntry || object.Section(".llvm.offloading") != nil
	return nil
}

func (c *contents) verdict() ([]Object, error) {
	const instead = "; it needs no device link, so use cc_import"
	for _, object := range c.waiting {
		if c.linked[object.ID] {
			return nil, errors.New("its device code is linked already" + instead)
		}
	}
	switch {
	case len(c.waiting) > 0:
		return c.waiting, nil
	case c.hasEntry:
		return nil, errors.New("clang's new offload driver made it, and nvlink cannot read that; compile it with --no-offload-new-driver or with nvcc -dc")
	case c.wholeProgram:
		return nil, errors.New("its device code is not relocatable" + instead + ", or compile it with nvcc -dc")
	}
	return nil, errors.New("it holds only host code" + instead + ", or compile it with nvcc -dc")
}
