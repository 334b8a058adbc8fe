package main

import (
	"flag"
	"fmt"
	"os"
)

// versionsVerb gives the one notice about a toolkit that is newer than clang knows.
func versionsVerb(flags *flag.FlagSet) func(*job) error {
	compiler := declareClang(flags)

	return func(j *job) error {
		driver, err := compiler.driver(j)
		if err != nil {
			return err
		}
		notice := driver.VersionNotice(*compiler.toolkitVersion)
		fmt.Fprint(j.Stderr, notice)
		return os.WriteFile(j.Output(j.output), []byte(notice), 0o666)
	}
}
