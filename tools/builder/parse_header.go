package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
)

// parseHeaderVerb compiles a source that only includes one header, as far as it takes to find its errors.
func parseHeaderVerb(flags *flag.FlagSet) func(*job) error {
	selected, headers, header := declareBackend(flags), declareHeaders(flags), declareUnit(flags)
	side := flags.String("side", "", "host, or a virtual arch")
	step := flags.String("step", "", "the plan's flags for the step that reads sources")
	nextStep := flags.String("next-step", "", "the plan's flags for the step after it")

	return func(j *job) error {
		compiler, err := selected.open(j)
		if err != nil {
			return err
		}
		// Given the header itself, compilers warn of #pragma once and of all that it does not use.
		source := j.Scratch("alone.cu")
		reading, readErr := headers.reading(j, *step, source)
		next, nextErr := facts.ReadStep(*nextStep)
		if err := errors.Join(readErr, nextErr, os.WriteFile(source, nil, 0o666)); err != nil {
			return err
		}
		read, err := compiler.ParseHeader(reading, backend.HeaderCheck{Header: *header.path, Unit: header.unit(j), IsHost: *side == "host", Next: next})
		if errors.Is(err, action.ErrReported) {
			return fmt.Errorf("%s does not compile alone %s. Fix the error above, or add the #include that it lacks. "+
				"If it is not meant to stand alone, move it to textual_hdrs", *header.name, sideName(*side))
		} else if err != nil {
			return err
		}
		return errors.Join(headers.account(j, compiler, read, *header.path, source), j.Empty(j.output))
	}
}
