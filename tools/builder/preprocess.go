package main

import (
	"flag"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
)

// preprocessVerb is the cut-off: while its output stays the same, nothing after it runs.
func preprocessVerb(flags *flag.FlagSet) func(*job) error {
	compiler, headers := declareClang(flags), declareHeaders(flags)
	source := flags.String("source", "", "the source")
	step := flags.String("step", "", "the plan's flags")
	hostCompiler := flags.String("host-compiler", "", "nvcc's preprocessor")
	macrosOutput := flags.String("macros", "", "where to write the macros that clang's code generation must define")

	return func(j *job) error {
		stepFlags, err := facts.ReadFlags(*step)
		if err != nil {
			return err
		}
		if compiler.selected() {
			err = preprocessWithClang(j, compiler, stepFlags, headers, *source, *macrosOutput)
		} else {
			err = preprocessWithHost(j, *hostCompiler, stepFlags, headers, *source)
		}
		if err != nil {
			return err
		}
		return headers.writeUnused(j, *source)
	}
}

func preprocessWithHost(j *job, hostCompiler string, stepFlags []string, headers headerFlags, source string) error {
	args := slices.Concat(headers.macros(), stepFlags, headers.inputArgs(j, source), []string{"-o", j.Output(j.output)})
	return withHostPreprocessor(hostCompiler, args, j.Run)
}

func preprocessWithClang(j *job, compiler clangFlags, stepFlags []string, headers headerFlags, source, macrosOutput string) error {
	driver, err := compiler.driver(j)
	if err != nil {
		return err
	}
	archList, err := driver.Preprocess(slices.Concat(headers.macros(), stepFlags), headers.inputArgs(j, source), j.Output(j.output))
	if err != nil {
		return err
	}
	return facts.WriteFlags(j.Output(macrosOutput), slices.Concat(archList, headers.macros()))
}
