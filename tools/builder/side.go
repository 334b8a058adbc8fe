package main

import (
	"flag"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/nvcc"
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

// command returns a run over source of clang, or of nvcc's preprocessor.
func (s sideFlags) command(j *job, source string, more ...string) (action.Command, error) {
	stepFlags, err := facts.ReadFlags(*s.step)
	if err != nil {
		return action.Command{}, err
	}
	args := slices.Concat(s.headers.macros(), stepFlags, more, s.headers.inputArgs(j, source))
	if !s.compiler.selected() {
		return action.Command{Tool: *s.hostCompiler, Args: args, ResponseFile: true, Advise: nvcc.AdvisePreprocess}, nil
	}
	driver, err := s.compiler.driver(j)
	if err != nil {
		return action.Command{}, err
	}
	return driver.Command(args), nil
}
