package main

import (
	"errors"
	"flag"
	"fmt"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
)

// preprocessVerb is the cut-off: while its outputs stay the same, nothing after it runs.
func preprocessVerb(flags *flag.FlagSet) func(*job) error {
	compiler, headers := declareClang(flags), declareHeaders(flags)
	source := flags.String("source", "", "the source")
	hostCompiler := flags.String("host-compiler", "", "nvcc's preprocessor")
	sides := list(flags, "side", "host, or a virtual arch")
	steps := list(flags, "step", "for each side, the plan's flags")
	texts := list(flags, "text", "for each side, where to write the text")
	macros := list(flags, "macros", "for each side, where to write the macros that clang's code generation must define")

	preprocess := func(j *job, side int) error {
		stepFlags, err := facts.ReadFlags((*steps)[side])
		if err != nil {
			return err
		}
		text := j.Output((*texts)[side])
		if compiler.selected() {
			return preprocessWithClang(j, compiler, stepFlags, headers, *source, text, j.Output((*macros)[side]))
		}
		args := slices.Concat(headers.macros(), stepFlags, headers.inputArgs(j, *source), []string{"-o", text})
		return withHostPreprocessor(*hostCompiler, args, j.Run)
	}

	return func(j *job) error {
		var earlier []string
		for i, side := range *sides {
			if i > 0 {
				text, err := takeDepfile(j)
				if err != nil {
					return err
				}
				earlier = append(earlier, text)
			}
			if err := preprocess(j, i); errors.Is(err, action.ErrReported) && len(*sides) > 1 {
				return fmt.Errorf("the errors above are from preprocessing %s for %s", *source, side)
			} else if err != nil {
				return err
			}
		}
		return headers.writeUnused(j, *source, earlier...)
	}
}

func preprocessWithClang(j *job, compiler clangFlags, stepFlags []string, headers headerFlags, source, text, macros string) error {
	driver, err := compiler.driver(j)
	if err != nil {
		return err
	}
	archList, err := driver.Preprocess(slices.Concat(headers.macros(), stepFlags), headers.inputArgs(j, source), text)
	if err != nil {
		return err
	}
	return facts.WriteFlags(macros, slices.Concat(archList, headers.macros()))
}
