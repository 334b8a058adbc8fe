package clang

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/offload"
)

var registerCalls = []string{"__cudaRegisterFunction", "__cudaRegisterVar"}

var deviceName = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)

// ReadHostSide implements backend.Backend. clang writes one function that registers every name, and the
// strings that it refers to are those names.
func (d *Driver) ReadHostSide(files backend.HostFiles) (backend.HostSide, error) {
	var host backend.HostSide
	file, err := elf.Open(files.Object)
	if err != nil {
		return host, err
	}
	defer file.Close()
	object := &hostObject{File: file, contents: map[elf.SectionIndex][]byte{}}
	if object.symbols, err = file.Symbols(); err != nil {
		return host, err
	}
	registers := false
	for _, symbol := range object.symbols {
		registers = registers || slices.Contains(registerCalls, symbol.Name)
		// With optimisation the function is inlined into the constructor.
		if symbol.Name == "__cuda_register_globals" || symbol.Name == moduleConstructor {
			object.registrars = append(object.registrars, symbol)
		}
		if name, isEntry := strings.CutPrefix(symbol.Name, offload.EntryPrefix); isEntry {
			host.Registered = append(host.Registered, name)
		}
	}
	for _, section := range file.Sections {
		if registers && section.Type == elf.SHT_RELA {
			names, err := object.registeredIn(section)
			if err != nil {
				return host, fmt.Errorf("%s: %w", section.Name, err)
			}
			host.Registered = append(host.Registered, names...)
		}
	}
	if registers && len(host.Registered) == 0 {
		return host, errors.New("it registers names in a way that rules_fatbin does not know")
	}
	return host, nil
}

type hostObject struct {
	*elf.File
	symbols, registrars []elf.Symbol
	contents            map[elf.SectionIndex][]byte
}

// registeredIn returns the names if the relocations are those of the section that has the function.
func (o *hostObject) registeredIn(section *elf.Section) ([]string, error) {
	functions := slices.DeleteFunc(slices.Clone(o.registrars), func(s elf.Symbol) bool { return uint32(s.Section) != section.Info })
	if len(functions) == 0 {
		return nil, nil
	}
	relocations := make([]elf.Rela64, section.Size/uint64(binary.Size(elf.Rela64{})))
	if err := binary.Read(section.Open(), o.ByteOrder, relocations); err != nil {
		return nil, err
	}
	var names []string
	seen := map[string]bool{}
	for _, relocation := range relocations {
		if !slices.ContainsFunc(functions, func(f elf.Symbol) bool { return f.Value <= relocation.Off && relocation.Off < f.Value+f.Size }) {
			continue
		}
		text, err := o.stringAt(relocation)
		if err != nil {
			return nil, err
		}
		if !seen[text] && deviceName.MatchString(text) {
			names = append(names, text)
		}
		seen[text] = true
	}
	return names, nil
}

// stringAt returns the constant that a relocation refers to, or "" if it refers to something else.
func (o *hostObject) stringAt(relocation elf.Rela64) (string, error) {
	index := int(elf.R_SYM64(relocation.Info)) - 1 // debug/elf leaves out symbol 0.
	if index < 0 || index >= len(o.symbols) || int(o.symbols[index].Section) >= len(o.Sections) {
		return "", nil
	}
	symbol := o.symbols[index]
	section := o.Sections[symbol.Section]
	// The host's twin of a constant device variable is read-only too, and has a name.
	isString := section.Flags&elf.SHF_STRINGS != 0 || strings.Contains(section.Name, "rodata") && o.isUnnamed(symbol, relocation)
	if !isString {
		return "", nil
	}
	if o.contents[symbol.Section] == nil {
		content, err := section.Data()
		if err != nil {
			return "", err
		}
		o.contents[symbol.Section] = content
	}
	content, offset := o.contents[symbol.Section], o.target(symbol, relocation)
	if offset >= uint64(len(content)) {
		return "", errors.New("a relocation points outside its section")
	}
	text, _, _ := bytes.Cut(content[offset:], []byte{0})
	return string(text), nil
}

func (o *hostObject) target(symbol elf.Symbol, relocation elf.Rela64) uint64 {
	offset := symbol.Value + uint64(relocation.Addend)
	// x86-64 counts from the end of the instruction.
	if o.Machine == elf.EM_X86_64 && elf.R_X86_64(elf.R_TYPE64(relocation.Info)) == elf.R_X86_64_PC32 {
		offset += 4
	}
	return offset
}

// isUnnamed recognises a string that AddressSanitizer has padded, and so taken out of the sections for strings.
func (o *hostObject) isUnnamed(symbol elf.Symbol, relocation elf.Rela64) bool {
	offset := o.target(symbol, relocation)
	return !slices.ContainsFunc(o.symbols, func(s elf.Symbol) bool {
		generated := strings.Contains(s.Name, "__unnamed_") || strings.HasPrefix(s.Name, "___asan_gen_")
		return s.Section == symbol.Section && s.Value == offset && elf.ST_TYPE(s.Info) == elf.STT_OBJECT && !generated
	})
}
