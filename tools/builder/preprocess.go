package main

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/nvcc"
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
	if len(strings.Join(args, " ")) > longGCCCommand {
		// Not in the scratch directory, whose name may hold a comma.
		temp, err := os.MkdirTemp("", "preprocess")
		if err != nil {
			return err
		}
		defer os.RemoveAll(temp)
		direct, others := includes.PreprocessorFlags(args)
		file := filepath.Join(temp, "flags")
		if err := action.WriteResponseFile(file, direct); err != nil {
			return err
		}
		args = append(others, "-Wp,@"+file)
	}
	return j.Run(action.Command{Tool: hostCompiler, Args: args, ResponseFile: true, Advise: nvcc.AdvisePreprocess})
}

// gcc copies its flags, even those of a response file, into one environment string, which Linux limits to
// 128 KiB. With quotes they may double in size. A file that only its preprocessor reads has no limit.
const longGCCCommand = 60_000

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
