package main

import (
	"flag"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
)

// sideFlags are for the checks that read a file as the host's compile, or one arch's, would.
type sideFlags struct {
	compiler                 clangFlags
	headers                  headerFlags
	name, step, hostCompiler *string
}

func declareSide(flags *flag.FlagSet) sideFlags {
	return sideFlags{
		compiler:     declareClang(flags),
		headers:      declareHeaders(flags),
		name:         flags.String("side", "", "host, or a virtual arch"),
		step:         flags.String("step", "", "the plan's flags"),
		hostCompiler: flags.String("host-compiler", "", "nvcc's preprocessor"),
	}
}

func (s sideFlags) isHost() bool { return *s.name == "host" }

func (s sideFlags) String() string {
	if s.isHost() {
		return "on the host side"
	}
	return "on the device side (" + *s.name + ")"
}

// args returns the arguments with which this side reads source.
func (s sideFlags) args(j *job, source string, more ...string) ([]string, error) {
	stepFlags, err := facts.ReadFlags(*s.step)
	return slices.Concat(s.headers.macros(), stepFlags, more, s.headers.inputArgs(j, source)), err
}

// withCommand gives use a run of clang, or of nvcc's preprocessor.
func (s sideFlags) withCommand(j *job, args []string, use func(action.Command) error) error {
	if !s.compiler.selected() {
		return withHostPreprocessor(*s.hostCompiler, args, use)
	}
	driver, err := s.compiler.driver(j)
	if err != nil {
		return err
	}
	return use(driver.Command(args))
}
