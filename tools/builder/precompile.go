package main

import (
	"flag"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/includes"
)

// precompileVerb precompiles what one side forces into every source.
func precompileVerb(flags *flag.FlagSet) func(*job) error {
	selected, headers, out := declareBackend(flags), declareHeaders(flags), declarePrecompiled(flags)
	step := flags.String("step", "", "the plan's flags")
	pic := flags.Bool("pic", false, "it is for position-independent code")
	shared := flags.Bool("shared", false, "it is for all targets")

	return func(j *job) error {
		compiler, err := selected.clang(j)
		if err != nil {
			return err
		}
		reading, err := headers.reading(j, *step, "")
		if err != nil {
			return err
		}
		read, err := compiler.Precompile(withPIC(reading, *pic), *shared, backend.Precompiled{Header: j.Output(out.Header), Facts: j.Output(out.Facts)})
		if err != nil {
			return err
		}
		// After a failure nothing is known. The sources read the same files, and report any that is not declared.
		if len(read) == 0 {
			return headers.writeUnused(j, nil)
		}
		return headers.writeUnused(j, includes.Unused(*headers.headers, append(read, *headers.alwaysUsed...)))
	}
}
