package clang

import (
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
)

const deviceTriple = "nvptx64-nvidia-cuda"

// LinkIR returns the command that merges and optimises bitcode into one PTX file. clang alone can do it, so no other LLVM tool has to be installed.
func (d *Driver) LinkIR(flags []string, archName string, bitcode []string, output string) action.Command {
	args := slices.Concat([]string{"--target=" + deviceTriple, "-march=" + arch.Real(archName), "-Qunused-arguments"},
		d.ptxFlags(archName), flags, []string{"-S", "-o", output, "-x", "ir", bitcode[0]})
	for _, path := range bitcode[1:] {
		args = append(args, "-Xclang", "-mlink-bitcode-file", "-Xclang", path)
	}
	return d.command(args)
}
