package fatbin

import (
	"debug/elf"
	"math"
	"slices"
	"strings"
)

const (
	symbolIsKernel    = 0x10 // In st_other.
	symbolTypeCUDAVar = 13   // Stands for STT_OBJECT in relocatable cubins.

	infoMinStackSize  = 0x12 // In .nv.info.
	infoRegisterCount = 0x2f
	compatArchOnly    = 0x09 // In .nv.compat.

	sharedPrefix     = ".nv.shared."
	kernelInfoPrefix = ".nv.info."
)

func (f *elfFile) isCubin() bool { return elf.Machine(f.Machine) == elf.EM_CUDA }

func (i *Image) readCubin(cubin *elfFile) (err error) {
	if !cubin.isCubin() {
		return damaged("it should be a cubin, but its machine is %v", elf.Machine(cubin.Machine))
	}
	i.relocatable = elf.Type(cubin.Type) == elf.ET_REL
	if i.Arch, err = cubin.cubinArch(); err != nil {
		return err
	}
	symbols, names, err := cubin.symbols()
	if err != nil {
		return err
	}
	resources, err := cubin.resources()
	if err != nil {
		return err
	}
	for index, symbol := range symbols {
		if elf.SectionIndex(symbol.Shndx) == elf.SHN_UNDEF {
			continue
		}
		i.HasVariables = i.HasVariables || cubin.isVariable(symbol)
		if elf.ST_TYPE(symbol.Info) != elf.STT_FUNC || symbol.Other&symbolIsKernel == 0 {
			continue
		}
		name, err := names.at(symbol.Name)
		if err != nil {
			return err
		}
		kernel := Kernel{Symbol: name, Registers: resources.registers[uint32(index)]}
		if !i.relocatable {
			shared := resources.shared[name]
			kernel.SharedBytes, kernel.StackBytes = &shared, resources.stack[uint32(index)]
		}
		if err := cubin.readCode(&kernel, symbol, resources.annotated[name], i.Arch); err != nil {
			return err
		}
		i.Kernels = append(i.Kernels, kernel)
	}
	i.sortKernels()
	return nil
}

func (i *Image) sortKernels() {
	slices.SortStableFunc(i.Kernels, func(a, b Kernel) int { return strings.Compare(a.Symbol, b.Symbol) })
}

// The flags were rearranged in ABI 8: for sm_100 and later under CUDA 12, and for everything under CUDA 13.
func (f *elfFile) cubinArch() (Arch, error) {
	number, archOnly := f.Flags&0xff, f.Flags&0x800 != 0
	if f.Ident[elf.EI_ABIVERSION] >= 8 {
		number, archOnly = f.Flags>>8&0xff, f.Flags&0x8 != 0
	}
	err := f.eachAttribute(".nv.compat", func(id byte, value []byte) {
		archOnly = archOnly || id == compatArchOnly && len(value) > 0 && value[0] != 0
	})
	if err != nil {
		return Arch{}, err
	}
	capability, err := checkCapability(number)
	if archOnly {
		return Arch{capability, "a"}, err
	}
	return Arch{Capability: capability}, err
}

func (f *elfFile) symbols() ([]elf.Sym64, *stringTable, error) {
	section, found := f.find(".symtab")
	if !found {
		return nil, nil, damaged("the cubin has no symbol table")
	}
	data, err := f.contents(section, "the symbol table")
	if err != nil {
		return nil, nil, err
	}
	if len(data)%elf.Sym64Size != 0 {
		return nil, nil, damaged("the symbol table's %d bytes are not a whole number of symbols", len(data))
	}
	symbols := make([]elf.Sym64, len(data)/elf.Sym64Size)
	if err := decode(data, 0, symbols, "the symbol table"); err != nil {
		return nil, nil, err
	}
	names, err := f.stringTable(section.Link)
	return symbols, names, err
}

// isVariable says whether the symbol is a __device__, __managed__ or __constant__ variable.
func (f *elfFile) isVariable(symbol elf.Sym64) bool {
	kind := elf.ST_TYPE(symbol.Info)
	if kind != elf.STT_OBJECT && kind != symbolTypeCUDAVar || int(symbol.Shndx) >= len(f.sections) {
		return false
	}
	section := f.sections[symbol.Shndx]
	return f.hasPrefix(section, ".nv.global") || f.hasPrefix(section, ".nv.constant")
}

type resources struct {
	registers, stack map[uint32]*uint64 // By symbol index.
	shared           map[string]uint64  // By symbol.
	annotated        map[string]*elf.Section64
}

func (f *elfFile) resources() (resources, error) {
	found := resources{map[uint32]*uint64{}, map[uint32]*uint64{}, map[string]uint64{}, map[string]*elf.Section64{}}
	for _, section := range f.sections {
		if f.hasPrefix(section, sharedPrefix) {
			name, err := f.sectionNames.at(section.Name)
			if err != nil {
				return found, err
			}
			found.shared[name[len(sharedPrefix):]] = section.Size
		} else if f.hasPrefix(section, kernelInfoPrefix) {
			name, err := f.sectionNames.at(section.Name)
			if err != nil {
				return found, err
			}
			found.annotated[name[len(kernelInfoPrefix):]] = &section
		}
	}
	return found, f.eachAttribute(".nv.info", func(id byte, value []byte) {
		if len(value) != 8 {
			return
		}
		switch symbol, amount := le.Uint32(value), uint64(le.Uint32(value[4:])); {
		case id == infoRegisterCount:
			found.registers[symbol] = &amount
		case id == infoMinStackSize && amount != math.MaxUint32: // That value marks recursion.
			found.stack[symbol] = &amount
		}
	})
}

// eachAttribute visits the records of a section, if it exists. A record is a form, an id, and two bytes
// that are either the value or the length of the value that follows.
func (f *elfFile) eachAttribute(name string, visit func(id byte, value []byte)) error {
	section, found := f.find(name)
	if !found {
		return nil
	}
	return f.eachAttributeOf(section, name, visit)
}

func (f *elfFile) eachAttributeOf(section elf.Section64, name string, visit func(id byte, value []byte)) error {
	const headSize, formSized = 4, 4
	data, err := f.contents(section, "section "+name)
	if err != nil {
		return err
	}
	what := "a record of " + name
	for len(data) > 0 {
		head, err := span(data, 0, headSize, what)
		if err != nil {
			return err
		}
		value := head[2:]
		data = data[headSize:]
		if head[0] == formSized {
			if value, err = span(data, 0, uint64(le.Uint16(value)), what); err != nil {
				return err
			}
			data = data[len(value):]
		}
		visit(head[1], value)
	}
	return nil
}
