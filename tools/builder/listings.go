package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/ianlancetaylor/demangle"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
)

// disassembleVerb writes a cubin's machine code as text, with source lines if it has any.
func disassembleVerb(flags *flag.FlagSet) func(*job) error {
	nvdisasm := flags.String("nvdisasm", "", "the disassembler")
	cubin := flags.String("cubin", "", "the input")

	return func(j *job) error {
		if *nvdisasm == "" {
			return errors.New("the output group sass needs nvdisasm, which this toolkit lacks. `bazel build @cuda//:nvdisasm` says how to get it")
		}
		return action.WriteFile(j.Output(j.output), func(out io.Writer) error {
			if isEmpty(*cubin) {
				return nil
			}
			return j.Run(action.Command{Tool: *nvdisasm, Args: []string{"--print-code", "--print-line-info", *cubin}, Stdout: out})
		})
	}
}

// resourcesVerb writes a table with a row for each kernel of each cubin.
func resourcesVerb(flags *flag.FlagSet) func(*job) error {
	cubins := list(flags, "cubin", "an input, which is named after its arch")

	return func(j *job) error {
		return action.WriteFile(j.Output(j.output), func(out io.Writer) error {
			table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "ARCH\tREGISTERS\tSPILL STORES\tSPILL LOADS\tSHARED\tSTACK\tCODE\tKERNEL")
			for _, path := range slices.DeleteFunc(*cubins, isEmpty) {
				data, err := os.ReadFile(path)
				if err != nil {
					return err
				}
				file, err := fatbin.Parse(data)
				if err != nil {
					return fmt.Errorf("%s: %w", path, err)
				}
				for _, k := range file.Fatbins[0].Images[0].Kernels {
					fmt.Fprint(table, strings.TrimSuffix(filepath.Base(path), ".cubin"), "\t")
					for _, figure := range []*uint64{k.Registers, k.SpillStoreBytes, k.SpillLoadBytes, k.SharedBytes, k.StackBytes, k.CodeBytes} {
						fmt.Fprint(table, figureText(figure), "\t")
					}
					fmt.Fprintln(table, demangle.Filter(k.Symbol))
				}
			}
			return table.Flush()
		})
	}
}

func figureText(figure *uint64) string {
	if figure == nil {
		return "-"
	}
	return strconv.FormatUint(*figure, 10)
}
