package main

import (
	"flag"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/glue"
)

// entriesVerb writes the registration code that clang's new offload driver leaves out of a relocatable object.
func entriesVerb(flags *flag.FlagSet) func(*job) error {
	source := declareUnit(flags)
	none := flags.Bool("none", false, "the source is PTX, so it has only a fatbin to register")
	return func(j *job) error {
		if *none {
			return glue.WriteNoEntriesSource(j.Output(j.output), source.unit(j))
		}
		return glue.WriteEntriesSource(j.Output(j.output), source.unit(j))
	}
}
