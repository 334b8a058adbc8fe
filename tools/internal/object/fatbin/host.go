package fatbin

import (
	"debug/elf"
	"fmt"
)

const (
	loadableSection    = ".nv_fatbin"
	relocatableSection = "__nv_relfatbin"
	wrapperSection     = ".nvFatBinSegment"
	offloadingSection  = ".llvm.offloading"

	// The magic number and the version that start the wrapper of a device link's fatbin.
	deviceLinkWrapper = 2<<32 | 0x466243b1
)

func (f *elfFile) hostFormat() Format {
	_, hasLoader := f.find(".interp")
	switch {
	case elf.Type(f.Type) == elf.ET_REL:
		return FormatObject
	case elf.Type(f.Type) == elf.ET_DYN && !hasLoader:
		return FormatSharedLibrary
	}
	return FormatProgram
}

func (f *File) readELF(object *elfFile, at place) error {
	if object.isCubin() {
		image := bareImage(SASS, object.data)
		if err := image.readCubin(object); err != nil {
			return err
		}
		f.addBare(image, at)
		return nil
	}
	first := len(f.Fatbins)
	for _, section := range object.sections {
		for _, name := range []string{loadableSection, relocatableSection, wrapperSection} {
			if !object.isNamed(section, name) {
				continue
			}
			if err := f.readSection(object, section, place{at.member, name, at.offset + section.Off}); err != nil {
				return fmt.Errorf("section %s: %w", name, err)
			}
		}
	}
	if _, found := object.find(offloadingSection); found && elf.Type(object.Type) == elf.ET_REL {
		f.noteUnread(at, "keeps device code for clang's linker wrapper in "+offloadingSection+"; inspect the linked program")
	}
	return object.readOrigins(f.Fatbins[first:], at.offset)
}

func (f *File) readSection(object *elfFile, section elf.Section64, at place) error {
	if elf.SectionType(section.Type) == elf.SHT_NOBITS {
		return unsupported("its contents were left out, as in a file of debug information; inspect the program itself")
	}
	data, err := object.contents(section, "it")
	if err != nil {
		return err
	}
	if at.section != wrapperSection {
		return f.readFatbins(data, at)
	}
	for ; len(data) >= 8; data = data[8:] {
		f.DeviceLinked = f.DeviceLinked || le.Uint64(data) == deviceLinkWrapper
	}
	return nil
}

func (f *File) noteUnread(at place, predicate string) {
	subject := "the file"
	if at.member != "" {
		subject = "member " + at.member
	}
	f.Unread = append(f.Unread, subject+" "+predicate)
}
