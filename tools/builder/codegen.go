package main

import (
	"flag"
	"os"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
)

// declareDevice declares what a run of code generation reads. The function that it returns leaves the outputs to its caller.
func declareDevice(flags *flag.FlagSet) func(*job) (backend.Backend, backend.Device, error) {
	selected, source, precompiled := declareBackend(flags), declareUnit(flags), declarePrecompiled(flags)
	stepPath := flags.String("step", "", "the plan's flags")
	preprocessed := flags.String("preprocessed", "", "what the preprocess verb wrote")

	return func(j *job) (backend.Backend, backend.Device, error) {
		compiler, err := selected.open(j)
		if err != nil {
			return nil, backend.Device{}, err
		}
		step, err := facts.ReadStep(*stepPath)
		return compiler, backend.Device{
			Preprocessed: backend.Preprocessed{Step: step, Unit: source.unit(j), Source: *source.path, Path: *preprocessed},
			Precompiled:  *precompiled,
		}, err
	}
}

// codegenVerb compiles a preprocessed source for one virtual arch, to PTX, to IR, or to both.
func codegenVerb(flags *flag.FlagSet) func(*job) error {
	open := declareDevice(flags)
	ptx := flags.String("ptx", "", "where to write PTX")
	ir := flags.String("ir", "", "where to write IR for link-time optimisation")
	stub := flags.String("stub", "", "where to write the launch stub")
	stubKey := flags.String("stub-key", "", "where to write what stands for it where line numbers do not matter")

	return func(j *job) error {
		compiler, out, err := open(j)
		if err != nil {
			return err
		}
		out.PTX, out.IR, out.Stub, out.StubKey = j.optionalOutput(*ptx), j.optionalOutput(*ir), j.optionalOutput(*stub), j.optionalOutput(*stubKey)
		err = compiler.GenerateDevice(out)
		if err == nil && strings.HasSuffix(*ptx, ".ptx") && strings.Contains(out.Source, `"`) {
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
