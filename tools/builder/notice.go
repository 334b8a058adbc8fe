package main

import (
	"flag"
	"fmt"
	"os"
)

// noticeVerb prints a text, or what clang has to say, once for the whole build.
func noticeVerb(flags *flag.FlagSet) func(*job) error {
	selected := declareBackend(flags)
	text := flags.String("text", "", "the notice, unless it is clang's")

	return func(j *job) error {
		notice := *text + "\n"
		if *text == "" {
			compiler, err := selected.clang(j)
			if err != nil {
				return err
			}
			notice = compiler.Notice()
		}
		fmt.Fprint(j.Stderr, notice)
		return os.WriteFile(j.Output(j.output), []byte(notice), 0o666)
	}
}
