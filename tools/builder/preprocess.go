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
	selected, headers, precompiled := declareBackend(flags), declareHeaders(flags), map[string]backend.Precompiled{}
	pairs(flags, "pch-facts", "a side, a tab and what its precompiled header stands for", func(side, path string) {
		precompiled[side] = backend.Precompiled{Facts: path}
	})
	source := flags.String("source", "", "the source")
	names := list(flags, "side", "host, or a virtual arch")
	steps := list(flags, "step", "for each side, the plan's flags")
	outputs := list(flags, "preprocessed", "for each side, where to write the result")
	codegenHeaders := flags.String("codegen-headers", "", "a file that lists the headers that code generation has itself")

	return func(j *job) error {
		compiler, err := open[backend.Backend](j, selected)
		if err != nil {
			return err
		}
		codegenHas, err := readSet(*codegenHeaders)
		if err != nil {
			return err
		}
		var sides []backend.Preprocessing
		for i, name := range *names {
			reading, err := headers.reading(j, (*steps)[i], *source)
			if err != nil {
				return err
			}
			sides = append(sides, backend.Preprocessing{
				Reading: reading, Precompiled: precompiled[name], CodegenHeaders: codegenHas, Output: j.Output((*outputs)[i]),
			})
		}
		read, err := preprocessAll(j, compiler, sides, *names)
		if err != nil {
			return err
		}
		return headers.account(j, compiler, read, *source)
	}
}

func preprocessAll(j *job, compiler backend.Backend, sides []backend.Preprocessing, names []string) (read []string, err error) {
	done := false
	if joint, can := compiler.(backend.JointPreprocessor); can && len(sides) > 1 {
		if read, done, err = joint.PreprocessJointly(sides); err != nil {
			return nil, err
		}
	}
	// After a joint run, each side still needs its empty file of messages.
	for i, side := range sides {
		err := j.holdingMessages(i, func() error {
			if done {
				return nil
			}
			more, err := compiler.Preprocess(side)
			read = append(read, more...)
			return err
		})
		if errors.Is(err, action.ErrReported) && len(sides) > 1 {
			return nil, fmt.Errorf("the errors above are from preprocessing %s for %s", side.Source, names[i])
		} else if err != nil {
			return nil, err
		}
	}
	return read, nil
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
