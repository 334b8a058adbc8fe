package elfobj

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"
)

// Symbol is one of the symbols that an object came with. Its Section is right even where the object has very many.
type Symbol struct {
	elf.Symbol
	index int
}

// Functions returns the functions that the object defines, and for whose name wanted is true.
func (e *Editor) Functions(wanted func(name string) bool) []Symbol {
	var functions []Symbol
	for i, symbol := range e.original {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && symbol.Section != elf.SHN_UNDEF && wanted(symbol.Name) {
			functions = append(functions, e.symbol(i+1)) // debug/elf leaves out symbol 0.
		}
	}
	return functions
}

func (e *Editor) symbol(index int) Symbol {
	symbol := Symbol{e.original[index-1], index}
	if symbol.Section == elf.SHN_XINDEX {
		symbol.Section = elf.SectionIndex(e.wideSections[index])
	}
	return symbol
}

func (e *Editor) relocations(section int) ([]elf.Rela64, error) {
	relocations := make([]elf.Rela64, e.headers[section].Size/relocationSize)
	return relocations, e.readAt(e.headers[section].Off, relocations)
}

// FunctionsNamedBy returns the object's own functions to which the code of user refers by name.
func (e *Editor) FunctionsNamedBy(user Symbol) ([]Symbol, error) {
	section := slices.IndexFunc(e.headers, func(h elf.Section64) bool { return h.Type == uint32(elf.SHT_RELA) && h.Info == uint32(user.Section) })
	if section < 0 {
		return nil, nil
	}
	relocations, err := e.relocations(section)
	var functions []Symbol
	seen := map[int]bool{0: true}
	for _, relocation := range relocations {
		index := int(elf.R_SYM64(relocation.Info))
		if relocation.Off < user.Value || relocation.Off >= user.Value+user.Size || seen[index] {
			continue
		}
		seen[index] = true
		if named := e.symbol(index); elf.ST_TYPE(named.Info) == elf.STT_FUNC && named.Section != elf.SHN_UNDEF {
			functions = append(functions, named)
		}
	}
	return functions, err
}

// Privatize renames and hides a symbol, together with the object's uses of it and any section group that it names.
// A new symbol at the same place keeps the old name for other objects.
func (e *Editor) Privatize(symbol Symbol, name string) {
	private := &e.symbols[symbol.index]
	public := *private
	private.Name, private.Other = e.addString(int(e.headers[e.symtab].Link), name), private.Other&^3|uint8(elf.STV_HIDDEN)
	e.addSymbol(public, int(symbol.Section))
}

// Distinguish puts mark behind a function that has a section to itself, so that no linker folds it with one that has the same code.
func (e *Editor) Distinguish(function Symbol, mark []byte) {
	if section := int(function.Section); function.Size == e.headers[section].Size {
		e.appended[section] = mark
	}
}

// RunEarlier gives a constructor of the default priority the one just ahead of that.
func (e *Editor) RunEarlier(constructor Symbol) error {
	for section, header := range e.headers {
		if e.elf.Sections[section].Name != ".rela.init_array" || header.Size == 0 {
			continue
		}
		relocations, err := e.relocations(section)
		if err != nil {
			return err
		}
		last, array := relocations[len(relocations)-1], &e.headers[header.Info]
		target := e.symbol(int(elf.R_SYM64(last.Info)))
		if target.Section != constructor.Section || target.Value+uint64(last.Addend) != constructor.Value || last.Off != array.Size-8 {
			continue
		}
		array.Size, e.headers[section].Size, last.Off = last.Off, header.Size-relocationSize, 0
		header.Info = uint32(e.addSection(earlyConstructors, *array, make([]byte, 8)))
		e.addSection(".rela"+earlyConstructors, header, encode(last))
		return nil
	}
	return fmt.Errorf("%s is not the last entry of an .init_array section", constructor.Name)
}

// EarlyPriority is that of a constructor that runs before those that have none.
const EarlyPriority = "65534"

const earlyConstructors = ".init_array." + EarlyPriority

func (e *Editor) addSection(name string, like elf.Section64, content []byte) int {
	e.headers = append(e.headers, like)
	section := len(e.headers) - 1
	e.RenameSection(section, name)
	e.ReplaceContent(section, content)
	return section
}

// loadWideSections reads the second table in which an object with very many sections says where each symbol is.
func (e *Editor) loadWideSections() error {
	e.wideTable = slices.IndexFunc(e.headers, func(h elf.Section64) bool { return h.Type == uint32(elf.SHT_SYMTAB_SHNDX) })
	if e.wideTable < 0 {
		return nil
	}
	e.wideSections = make([]uint32, len(e.symbols))
	return binary.Read(e.elf.Sections[e.wideTable].Open(), le, e.wideSections)
}
