package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
)

// preprocessVerb is the cut-off: while its outputs stay the same, nothing after it runs.
func preprocessVerb(flags *flag.FlagSet) func(*job) error {
	selected, headers := declareBackend(flags), declareHeaders(flags)
	source := flags.String("source", "", "the source")
	names := list(flags, "side", "host, or a virtual arch")
	steps := list(flags, "step", "for each side, the plan's flags")
	outputs := list(flags, "preprocessed", "for each side, where to write the result")
	codegenHeaders := flags.String("codegen-headers", "", "a file that lists the headers that code generation has itself")

	return func(j *job) error {
		compiler, err := selected.open(j)
		if err != nil {
			return err
		}
		codegenHas, err := readSet(*codegenHeaders)
		if err != nil {
			return err
		}
		var read []string
		for i, name := range *names {
			reading, err := headers.reading(j, (*steps)[i], *source)
			if err != nil {
				return err
			}
			err = j.holdingMessages(i, func() error {
				more, err := compiler.Preprocess(backend.Preprocessing{Reading: reading, CodegenHeaders: codegenHas, Output: j.Output((*outputs)[i])})
				read = append(read, more...)
				return err
			})
			if errors.Is(err, action.ErrReported) && len(*names) > 1 {
				return fmt.Errorf("the errors above are from preprocessing %s for %s", *source, name)
			} else if err != nil {
				return err
			}
		}
		return headers.account(j, compiler, read, *source)
	}
}

// readSet returns the lines of a file, or nothing if path is empty.
func readSet(path string) (map[string]bool, error) {
	if path == "" {
		return nil, nil
	}
	text, err := os.ReadFile(path)
	lines := strings.Split(string(text), "\n")
	set := make(map[string]bool, len(lines))
	for _, line := range lines {
		set[line] = true
	}
	return set, err
}
