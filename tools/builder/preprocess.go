package main

import (
	"errors"
	"flag"
	"fmt"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
)

// preprocessVerb is the cut-off: while its outputs stay the same, nothing after it runs.
func preprocessVerb(flags *flag.FlagSet) func(*job) error {
	selected, headers, precompiled := declareBackend(flags), declareHeaders(flags), declarePrecompiled(flags)
	source := flags.String("source", "", "the source")
	sides := list(flags, "side", "host, or a virtual arch")
	steps := list(flags, "step", "for each side, the plan's flags")
	outputs := list(flags, "preprocessed", "for each side, where to write the result")

	return func(j *job) error {
		compiler, err := open[backend.Backend](j, selected)
		if err != nil {
			return err
		}
		var read []string
		for i, side := range *sides {
			reading, err := headers.reading(j, (*steps)[i], *source)
			if err != nil {
				return err
			}
			err = j.holdingMessages(i, func() error {
				more, err := compiler.Preprocess(reading, *precompiled, j.Output((*outputs)[i]))
				read = append(read, more...)
				return err
			})
			if errors.Is(err, action.ErrReported) && len(*sides) > 1 {
				return fmt.Errorf("the errors above are from preprocessing %s for %s", *source, side)
			} else if err != nil {
				return err
			}
		}
		return headers.account(j, compiler, read, *source)
	}
}
