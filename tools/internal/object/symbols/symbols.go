// Package symbols reads the symbols of one image of device code.
package symbols

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
)

// State is what an image has of a symbol.
type State int

// The states. A symbol that the image does not mention has the zero State.
const (
	Needed State = iota + 1
	// Local definitions are for this image alone.
	Local
	Weak
	// Strong definitions may be in only one input of a link.
	Strong
)

// Table holds the state of each symbol by its mangled name.
type Table map[string]State

// Defines reports whether the image has a definition of any kind.
func (t Table) Defines(name string) bool { return t[name] > Needed }

// Read reads a file whose name ends in .cubin or .ptx.
func Read(path string) (Table, error) {
	read := map[string]func(*os.File) (Table, error){".cubin": readCubin, ".ptx": readPTX}[filepath.Ext(path)]
	if read == nil {
		return nil, fmt.Errorf("%s is neither a cubin nor PTX", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	table, err := read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return table, nil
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

func readCubin(file *os.File) (Table, error) {
	cubin, err := elf.NewFile(standardCubin{file})
	if err != nil {
		return nil, err
	}
	symbols, err := cubin.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, err
	}
	table := Table{}
	for _, symbol := range symbols {
		switch {
		case symbol.Section == elf.SHN_UNDEF:
			table[symbol.Name] = max(table[symbol.Name], Needed)
		case elf.ST_BIND(symbol.Info) == elf.STB_GLOBAL:
			table[symbol.Name] = Strong
		case elf.ST_BIND(symbol.Info) == elf.STB_WEAK:
			table[symbol.Name] = max(table[symbol.Name], Weak)
		default:
			table[symbol.Name] = max(table[symbol.Name], Local)
		}
	}
	return table, nil
}

// ptxDeclaration matches any linkage, the kind of thing, more directives, an optional return value, and the name.
var ptxDeclaration = regexp.MustCompile(`^(?:\.(extern|visible|weak|common)\s+)?\.(?:entry|func|global|const)\b` +
	`(?:\s*(?:\.attribute\([^)]*\)|\.\w+\b|\d+\b|\([^)]*\)))*\s*([A-Za-z_$][\w$]*)`)

func readPTX(file *os.File) (Table, error) {
	table := Table{}
	return table, action.ScanLines(file, func(line []byte) {
		if !bytes.HasPrefix(line, []byte(".")) {
			return
		}
		if match := ptxDeclaration.FindSubmatch(line); match != nil {
			state := map[string]State{"extern": Needed, "": Local, "weak": Weak, "common": Weak, "visible": Strong}[string(match[1])]
			table[string(match[2])] = max(table[string(match[2])], state)
		}
	})
}
