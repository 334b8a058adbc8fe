package main

import (
	"flag"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/glue"
)

// entriesVerb writes the registration code that clang's new offload driver leaves out of a relocatable object.
func entriesVerb(flags *flag.FlagSet) func(*job) error {
	source := declareUnit(flags)
	return func(j *job) error {
		return glue.WriteEntriesSource(j.Output(j.output), source.unit(j))
	}
}
