package main

import (
	"flag"
	"os"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
)

// codegenVerb compiles a preprocessed source for one virtual arch, to PTX, to IR, or to both.
func codegenVerb(flags *flag.FlagSet) func(*job) error {
	selected, source, precompiled := declareBackend(flags), declareUnit(flags), declarePrecompiled(flags)
	stepPath := flags.String("step", "", "the plan's flags")
	preprocessed := flags.String("preprocessed", "", "what the preprocess verb wrote")
	ptx := flags.String("ptx", "", "where to write PTX")
	ir := flags.String("ir", "", "where to write IR for link-time optimisation")
	stub := flags.String("stub", "", "where to write the launch stub")
	stubKey := flags.String("stub-key", "", "where to write what stands for it where line numbers do not matter")

	return func(j *job) error {
		compiler, err := selected.open(j)
		if err != nil {
			return err
		}
		step, err := facts.ReadStep(*stepPath)
		if err != nil {
			return err
		}
		out := backend.Device{
			Preprocessed: backend.Preprocessed{Step: step, Unit: source.unit(j), Source: *source.path, Path: *preprocessed},
			Precompiled:  *precompiled,
			PTX:          j.optionalOutput(*ptx), IR: j.optionalOutput(*ir), Stub: j.optionalOutput(*stub), StubKey: j.optionalOutput(*stubKey),
		}
		err = compiler.GenerateDevice(out)
		if err == nil && strings.HasSuffix(*ptx, ".ptx") && strings.Contains(*source.path, `"`) {
			return replaceQuotesInFileNames(j, out.PTX)
		}
		return err
	}
}

// replaceQuotesInFileNames makes line information readable for ptxas, which has no escape for a double quote.
func replaceQuotesInFileNames(j *job, ptx string) error {
	original := j.Scratch("quoted.ptx")
	if err := os.Rename(ptx, original); err != nil {
		return err
	}
	return action.RewriteLines(original, ptx, func(line string) string {
		if !strings.HasPrefix(strings.TrimSpace(line), ".file") {
			return line
		}
		return strings.ReplaceAll(line, `\"`, "'")
	})
}
