package main

import (
	"flag"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
)

// translateVerb turns the preprocessed host side of a source into plain C++.
func translateVerb(flags *flag.FlagSet) func(*job) error {
	selected, source := declareBackend(flags), declareUnit(flags)
	stepPath := flags.String("step", "", "the plan's flags")
	preprocessed := flags.String("preprocessed", "", "what the preprocess verb wrote")
	key := flags.String("key", "", "where to write what stands for the C++ where line numbers do not matter")

	return func(j *job) error {
		step, err := facts.ReadStep(*stepPath)
		if err != nil {
			return err
		}
		in := backend.Preprocessed{Step: step, Unit: source.unit(j), Source: *source.path, Path: *preprocessed}
		return selected.nvcc(j).TranslateHost(in, j.Output(j.output), j.Output(*key))
	}
}
