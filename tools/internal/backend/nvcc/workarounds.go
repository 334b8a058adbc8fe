package nvcc

// This file has what works around faults and limits of nvcc and its tools. Each holds for CUDA 12.9 and 13.0
// unless it says otherwise.

import (
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// escapeMark starts the hexadecimal form of a byte. Only letters, so that nvcc and its shell pass it on.
const escapeMark = "RulesFatbinByte"

var escapedByte = regexp.MustCompile(escapeMark + `[0-9a-f]{2}`)

// protect hides from nvcc the bytes that it, or its shell, would interpret, other than those in meant.
// nvcc splits values at commas, and quotes nothing that it passes on. restore puts the bytes back.
func protect(text, meant string) string {
	var protected strings.Builder
	for i, c := range []byte(text) {
		special := c <= ' ' || c > '~' || strings.IndexByte("!\"#$&'()*,;<>?[\\]`{|}~", c) >= 0
		if (special && strings.IndexByte(meant, c) < 0) || strings.HasPrefix(text[i:], escapeMark) {
			fmt.Fprintf(&protected, "%s%02x", escapeMark, c)
		} else {
			protected.WriteByte(c)
		}
	}
	return protected.String()
}

func restore(text string) string {
	return escapedByte.ReplaceAllStringFunc(text, func(escaped string) string {
		c, _ := hex.DecodeString(escaped[len(escapeMark):]) // The pattern admits only digits.
		return string(c)
	})
}

// dryRunEnv is the environment of `nvcc --dryrun`. nvcc names its temporary files by process id, which sandboxes
// repeat, so it gets a directory of its own. With -dlto it crashes unless NVVMIR_LIBRARY_DIR looks like a
// toolkit's, although it reads nothing there.
func dryRunEnv(temp string) []string {
	return []string{"TMPDIR=" + temp, "NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS=", "NVVMIR_LIBRARY_DIR=/nvvm/libdevice"}
}

var standardAliases = map[string]string{"98": "03", "0x": "11", "1y": "14", "1z": "17", "2a": "20", "2b": "23", "2c": "26"}

var standardFlag = regexp.MustCompile(`^--?std=(?:c|gnu)\+\+(\w+)$`)

// hostStandard returns the host compiler's last -std as nvcc spells it, or "".
// nvcc does not look for it, and would parse the host's headers by the wrong standard.
func hostStandard(hostFlags []string) string {
	for _, flag := range slices.Backward(hostFlags) {
		if match := standardFlag.FindStringSubmatch(flag); match != nil {
			if year, isAlias := standardAliases[match[1]]; isAlias {
				return "c++" + year
			}
			return "c++" + match[1]
		}
	}
	return ""
}

// addPTXChecks has ptxas parse the PTX that no cubin is made from. nvcc does that itself only from 13.3:
// https://github.com/mozilla/sccache/issues/2862
func addPTXChecks(steps backend.Plan, request backend.Request) {
	for _, front := range request.FrontEnds {
		if name := backend.Assemble(front.Virtual); steps[name] == nil {
			steps[name] = request.AssembleStep([]string{"-arch=" + front.Virtual, "-m64"})
			if request.Relocatable {
				steps[name].Flags = append(steps[name].Flags, "--compile-only")
			}
		}
	}
}

// frontEndArgs gives cicc or cudafe++ our module id. nvcc's own depends on the directory and on a process id,
// and it can differ between host and device, which then name one kernel differently.
func (c *Compiler) frontEndArgs(in backend.Preprocessed, more ...string) ([]string, error) {
	idFile := c.Action.Scratch("module_id")
	return slices.Concat(in.Step.GetFlags(), []string{
		"--orig_src_file_name", in.Source, "--orig_src_path_name", in.Source, "--module_id_file_name", idFile,
	}, more, []string{in.Path}), os.WriteFile(idFile, []byte(in.Unit.ID()), 0o666)
}

// generatedCodeFlags silence warnings about the text that cudafe++ and cicc write, whatever the source is like:
// its line markers are a GNU extension, and it has casts in C's style and a 0 for a null pointer.
var generatedCodeFlags = []string{"-Wno-pedantic", "-Wno-old-style-cast", "-Wno-zero-as-null-pointer-constant"}

// gcc copies its flags, even those of a response file, into one environment string, which Linux limits to
// 128 KiB. With quotes they may double in size. A file that only its preprocessor reads has no limit.
const longGCCCommand = 60_000

// withHostCompiler gives use the command that runs the host compiler with the options, however many they are, and then args.
func (c *Compiler) withHostCompiler(all options.List, args []string, use func(action.Command) error) error {
	flags := all.Words()
	if len(strings.Join(flags, " ")) > longGCCCommand {
		temp, err := action.PlainTemp()
		if err != nil {
			return err
		}
		defer os.RemoveAll(temp)
		file := filepath.Join(temp, "flags")
		if err := action.WriteResponseFile(file, all.Only(options.Macro, options.Search).Words()); err != nil {
			return err
		}
		others := all.Where(func(o options.Option) bool { return o.Route != options.Macro && o.Route != options.Search })
		flags = append(others.Words(), "-Wp,@"+file)
	}
	return use(action.Command{Tool: c.Tools["cc"], Args: append(flags, args...), ResponseFile: true})
}
