package main

import (
	"flag"
	"fmt"
	"io"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/ar"
)

// archiveVerb merges static libraries into one. The toolchain's archiver would nest them.
func archiveVerb(flags *flag.FlagSet) func(*job) error {
	inputs := list(flags, "input", "a static library")

	return func(j *job) error {
		var members []ar.Member
		for _, path := range *inputs {
			file, size, err := action.Open(path)
			if err != nil {
				return err
			}
			defer file.Close()
			more, err := ar.Read(file, size)
			if err != nil {
				return fmt.Errorf("cannot merge %s: %w", path, err)
			}
			members = append(members, more...)
		}
		return action.WriteFile(j.Output(j.output), func(w io.Writer) error { return ar.Write(w, members) })
	}
}
