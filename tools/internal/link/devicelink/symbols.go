package devicelink

import (
	"os"
	"path/filepath"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/symbols"
)

// symbolTable returns nil if the input's symbols cannot be read. It runs only after a link has failed.
func (l *Link) symbolTable(index int) symbols.Table {
	path, readable := l.Action.Scratch(l.alias(index)), l.Action.Scratch("symbols.ptx")
	var err error
	switch kind := filepath.Ext(path); {
	case kind == ".cubin":
		readable = path
	case kind == ".bc":
		_, err = l.Action.Capture(l.LinkIR([]string{"-O0"}, l.Arch, []string{path}, readable))
	case filepath.Ext(l.Inputs[index].Path) == nvccIR:
		err = l.lowerAlone(index, readable)
	default:
		return nil
	}
	if err != nil {
		return nil
	}
	table, _ := symbols.Read(readable)
	return table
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
