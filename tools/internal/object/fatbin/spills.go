package fatbin

import (
	"debug/elf"
	"hash/crc32"
)

// ptxas annotates each instruction that spills or refills a register, in the kernel's own .nv.info section.
const (
	infoAnnotations = 0x55
	annotationSpill = 1
	annotationSize  = 8
)

// From sm_70 on an instruction has 16 bytes. It starts with its opcode, and bits 73 to 75 give the width of a transfer.
const firstDecoded Capability = 70

const (
	instructionSize = 16
	opcodeMask      = 0xfff
	storeLocal      = 0x387
	loadLocal       = 0x983
)

var transferBytes = [8]uint64{1, 1, 2, 2, 4, 8, 16}

// readCode sets a kernel's size and spills. It leaves the spills unknown if it meets anything that it cannot decode.
func (f *elfFile) readCode(kernel *Kernel, symbol elf.Sym64, info *elf.Section64, arch Arch) error {
	if info == nil || int(symbol.Shndx) >= len(f.sections) {
		return nil
	}
	code, err := f.contents(f.sections[symbol.Shndx], "a kernel's code")
	if err != nil {
		return err
	}
	size, known := uint64(len(code)), true
	spilled := map[uint16]uint64{}
	err = f.eachAttributeOf(*info, "a kernel's attributes", func(id byte, value []byte) {
		for ; id == infoAnnotations && known && len(value) > 0; value = value[annotationSize:] {
			if known = len(value) >= annotationSize && le.Uint32(value) == annotationSpill && arch.Capability >= firstDecoded; !known {
				return
			}
			instruction, err := span(code, uint64(le.Uint32(value[4:])), instructionSize, "a spill")
			if known = err == nil; known {
				opcode, width := le.Uint16(instruction)&opcodeMask, transferBytes[instruction[9]>>1&7]
				spilled[opcode] += width
				known = width > 0 && (opcode == storeLocal || opcode == loadLocal)
			}
		}
	})
	kernel.CodeBytes, kernel.CodeChecksum = &size, crc32.Checksum(code, castagnoli)
	if stores, loads := spilled[storeLocal], spilled[loadLocal]; known {
		kernel.SpillStoreBytes, kernel.SpillLoadBytes = &stores, &loads
	}
	return err
}
