package devicelink

import (
	"debug/elf"
	"io"
	"os"
	"path/filepath"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/lazy"
)

type symbolState int

const (
	needed symbolState = iota + 1
	defined
)

// symbolTable holds an input's undefined symbols and strong definitions.
type symbolTable map[string]symbolState

// symbolTable returns nil if the input's symbols cannot be read. It runs only after a link has failed.
func (l *Link) symbolTable(index int) symbolTable {
	path, ptx := l.Inputs[index].Path, l.Action.Scratch("symbols.ptx")
	var err error
	switch filepath.Ext(path) {
	case ".cubin":
		return cubinSymbols(path)
	case ".bc":
		_, err = l.Action.Capture(l.Clang.LinkIR([]string{"-O0"}, l.Arch, []string{path}, ptx))
	case nvccIR:
		err = l.lowerAlone(index, ptx)
	default:
		return nil
	}
	if err != nil {
		return nil
	}
	return ptxSymbols(ptx)
}

// lowerAlone turns nvcc's IR, which is opaque, into PTX. Beside a cubin, even an empty one,
// nvlink cannot take the IR for the whole program and keeps all its symbols.
func (l *Link) lowerAlone(index int, output string) error {
	empty := l.Action.Scratch("empty")
	if err := os.WriteFile(empty+".ptx", []byte(".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry rules_fatbin_empty() { ret; }\n"), 0o666); err != nil {
		return err
	}
	if _, err := l.Action.Capture(action.Command{Tool: l.Ptxas, Args: []string{"-c", "-arch=" + arch.Real(l.Arch), empty + ".ptx", "-o", empty + ".cubin"}}); err != nil {
		return err
	}
	alone := *l
	alone.Options = []string{"--emit-ptx"}
	_, err := l.Action.Capture(alone.nvlink([]string{l.Action.Scratch(l.alias(index)), empty + ".cubin"}, output))
	return err
}

// standardCubin reads as if e_version were ELF's. CUDA 12 keeps its own version there, which debug/elf refuses.
type standardCubin struct{ file io.ReaderAt }

func (c standardCubin) ReadAt(data []byte, offset int64) (int, error) {
	const versionOffset = 20
	n, err := c.file.ReadAt(data, offset)
	for i, value := range [4]byte{byte(elf.EV_CURRENT)} {
		if at := versionOffset + int64(i) - offset; at >= 0 && at < int64(n) {
			data[at] = value
		}
	}
	return n, err
}

func cubinSymbols(path string) symbolTable {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	cubin, err := elf.NewFile(standardCubin{file})
	if err != nil {
		return nil
	}
	symbols, err := cubin.Symbols()
	if err != nil {
		return nil
	}
	table := symbolTable{}
	for _, symbol := range symbols {
		if symbol.Section == elf.SHN_UNDEF {
			table[symbol.Name] = needed
		} else if elf.ST_BIND(symbol.Info) == elf.STB_GLOBAL {
			table[symbol.Name] = defined
		}
	}
	return table
}

// ptxDeclaration matches a linkage, then directives, an optional return value, and the name.
var ptxDeclaration = lazy.Regexp(`^\.(extern|visible)(?:\s+(?:\.attribute\([^)]*\)|\.\w+|\d+|\([^)]*\)))+\s+([A-Za-z_$][\w$]*)`)

func ptxSymbols(path string) symbolTable {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	table := symbolTable{}
	err = action.ScanLines(file, func(line []byte) {
		if match := ptxDeclaration().FindSubmatch(line); match != nil {
			table[string(match[2])] = map[string]symbolState{"extern": needed, "visible": defined}[string(match[1])]
		}
	})
	if err != nil {
		return nil
	}
	return table
}
