package main

import (
	"encoding/json"
	"flag"
	"os"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/instances"
)

// instancesVerb writes the sources of a cuda_instances.
func instancesVerb(flags *flag.FlagSet) func(*job) error {
	templateFile := flags.String("template", "", "the template")
	requestFile := flags.String("request", "", "the rows of each source, as JSON")
	sources := list(flags, "source", "where to write the next source")

	return func(j *job) error {
		var request struct {
			// Path is the template's, from the root of its repository.
			Path    string
			GroupBy []string
			Sources [][]instances.Row
		}
		data, err := os.ReadFile(*requestFile)
		if err != nil {
			return err
		}
		if err := json.Unmarshal(data, &request); err != nil {
			return err
		}
		text, err := os.ReadFile(*templateFile)
		if err != nil {
			return err
		}
		template, err := instances.Parse(request.Path, string(text))
		if err != nil {
			return err
		}
		if err := template.Check(request.Sources[0][0], request.GroupBy); err != nil {
			return err
		}
		for i, rows := range request.Sources {
			if err := os.WriteFile(j.Output((*sources)[i]), []byte(template.Source(rows)), 0o666); err != nil {
				return err
			}
		}
		return nil
	}
}
