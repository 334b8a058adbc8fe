package main

import (
	"errors"
	"flag"
	"io/fs"
	"os"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// hostVerb compiles the host side of a source to an object.
func hostVerb(flags *flag.FlagSet) func(*job) error {
	selected, source, headers, precompiled := declareBackend(flags), declareUnit(flags), declareHeaders(flags), declarePrecompiled(flags)
	step := flags.String("step", "", "the plan's flags")
	pic := flags.Bool("pic", false, "write position-independent code")
	stub := flags.String("stub", "", "the launch stub that a translated source includes")
	notes := flags.String("gcno", "", "where the compiler writes coverage notes, if its flags ask for them")

	return func(j *job) error {
		compiler, err := selected.open(j)
		if err != nil {
			return err
		}
		reading, err := headers.reading(j, *step, *source.path)
		if err != nil {
			return err
		}
		// Instrumented code names its counters' file after the object, so that cannot be written under another name.
		output := j.output
		if *notes == "" {
			output = j.Output(j.output)
		}
		read, err := compiler.CompileHost(backend.HostCompile{
			Reading: withPIC(reading, *pic), Unit: source.unit(j), Precompiled: *precompiled, Stub: *stub, Output: output,
		})
		if err != nil {
			return err
		}
		if _, err := os.Stat(*notes); *notes != "" && errors.Is(err, fs.ErrNotExist) {
			// As Bazel does, for a toolchain whose coverage is in LLVM's format.
			if err := os.WriteFile(*notes, nil, 0o666); err != nil {
				return err
			}
		}
		return headers.account(j, compiler, read, *source.path)
	}
}

// withPIC puts -fPIC where cc_library has it.
func withPIC(reading backend.Reading, pic bool) backend.Reading {
	if pic {
		reading.Target = append(options.Split("-fPIC"), reading.Target...)
	}
	return reading
}
