package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/layering"
)

// layeringVerb refuses an include of a header that no direct dependency offers.
func layeringVerb(flags *flag.FlagSet) func(*job) error {
	selected, headers, source := declareBackend(flags), declareHeaders(flags), declareUnit(flags)
	side := flags.String("side", "", "host, or a virtual arch")
	step := flags.String("step", "", "the plan's flags")
	own := list(flags, "own", "a header of the target")
	allowed := list(flags, "allowed", "a header of a direct dependency or of the toolkit")
	public := list(flags, "public", "a label, a tab and one of its public headers")
	private := list(flags, "private", "a label, a tab and one of its private headers")

	return func(j *job) error {
		layers := layering.New(*headers.headers, append(*own, *source.path), *allowed)
		if err := errors.Join(addOwners(*public, layers.AddPublic), addOwners(*private, layers.AddPrivate)); err != nil {
			return err
		}
		compiler, err := selected.open(j)
		if err != nil {
			return err
		}
		reading, err := headers.reading(j, *step, *source.path)
		if err != nil {
			return err
		}
		// Not with -o: a compiler that fails removes its output.
		text, err := os.Create(j.Scratch("text"))
		if err != nil {
			return err
		}
		defer text.Close()
		var messages string
		read, failure := compiler.WithPreprocessor(reading, []string{"-E", "-dI", "-w"}, func(command action.Command) (err error) {
			command.Stdout = text
			messages, err = j.Capture(command)
			return err
		})
		size, err := text.Seek(0, io.SeekEnd)
		if err != nil {
			return err
		}
		// Errors in the text are for the compile, or parse_headers, to report. What came before them is still checked.
		if failure != nil && (!errors.Is(failure, action.ErrReported) || size == 0) {
			fmt.Fprint(j.Stderr, messages)
			return failure
		}
		found, err := layering.Includes(io.NewSectionReader(text, 0, size), layering.SearchPathOf(reading.Options()))
		if err != nil {
			return err
		}
		if faults := layers.Check(found); len(faults) > 0 {
			return fmt.Errorf("layering_check fails %s:\n  %s", sideName(*side), strings.Join(faults, "\n  "))
		}
		if failure == nil {
			err = headers.account(j, compiler, read, *source.path)
		} else {
			err = headers.writeUnused(j, nil)
		}
		return errors.Join(err, j.Empty(j.output))
	}
}

func addOwners(values []string, add func(label, header string)) error {
	for _, value := range values {
		parts, err := fields(value, 2)
		if err != nil {
			return err
		}
		add(parts[0], parts[1])
	}
	return nil
}
