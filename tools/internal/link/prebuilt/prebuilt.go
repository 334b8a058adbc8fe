// Package prebuilt finds the relocatable device code in archives and objects that nvcc or clang made.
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
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/offload"
)

// Object is a host object that waits for a device link.
type Object struct {
	ID string
	// Member is its name in the archive, or "" for a bare object.
	Member string
	Data   *io.SectionReader
	// An object of clang's new offload driver has no ID. It has Images, whose offsets count from the start of
	// Data, and the symbols of its Entries, which have clang 19's layout if OldEntries is set.
	Images     []offload.Image
	Entries    []string
	OldEntries bool
}

// contents is what the objects of one file add up to.
type contents struct {
	waiting      []Object
	linked       map[string]bool
	wholeProgram bool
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
			return nil, fmt.Errorf("it is neither an archive nor an ELF object that can be linked (%w)", err)
		} else if err != nil {
			return nil, fmt.Errorf("its member %s is damaged, or is not an ELF object that can be linked (%w)", member.Name, err)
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
	if section := object.Section(offload.Section); section != nil {
		return c.addOffloaded(member, object, section, symbols)
	}
	return nil
}

// entrySizes has the size of an entry in each section that holds them.
var entrySizes = map[string]uint64{"cuda_offloading_entries": 32, "llvm_offload_entries": 56}

func (c *contents) addOffloaded(member ar.Member, object *elf.File, section *elf.Section, symbols []elf.Symbol) error {
	images, err := offload.Read(io.NewSectionReader(member.Data, int64(section.Offset), int64(section.Size)))
	if err != nil {
		return err
	} else if len(images) == 0 {
		return errors.New("it has no relocatable code for NVIDIA's GPUs")
	}
	found := Object{Member: member.Name, Data: member.Data, Images: images}
	for i := range images {
		images[i].Offset += int64(section.Offset)
	}
	for _, symbol := range symbols {
		if !strings.HasPrefix(symbol.Name, offload.EntryPrefix) {
			continue
		}
		if int(symbol.Section) >= len(object.Sections) || symbol.Size != entrySizes[object.Sections[symbol.Section].Name] {
			return errors.New("its offload entries have a layout that rules_fatbin does not know; compile it with --no-offload-new-driver")
		}
		found.Entries, found.OldEntries = append(found.Entries, symbol.Name), symbol.Size == entrySizes["cuda_offloading_entries"]
	}
	c.waiting = append(c.waiting, found)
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
	case c.wholeProgram:
		return nil, errors.New("its device code is not relocatable" + instead + ", or compile it with nvcc -dc")
	}
	return nil, errors.New("it holds only host code" + instead + ", or compile it with nvcc -dc")
}
