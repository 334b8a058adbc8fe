package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
)

// noticeVerb prints a text, or what the back end has to say, once for the whole build.
func noticeVerb(flags *flag.FlagSet) func(*job) error {
	selected := declareBackend(flags)
	text := flags.String("text", "", "the notice, unless it is the back end's")

	return func(j *job) error {
		notice := *text + "\n"
		if *text == "" {
			compiler, err := open[backend.Noticer](j, selected)
			if err != nil {
				return err
			}
			notice = compiler.Notice()
		}
		fmt.Fprint(j.Stderr, notice)
		return os.WriteFile(j.Output(j.output), []byte(notice), 0o666)
	}
}
