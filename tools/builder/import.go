package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/prebuilt"
)

// importVerb checks a prebuilt archive or object and lists its device modules.
func importVerb(flags *flag.FlagSet) func(*job) error {
	input := flags.String("input", "", "the archive or object")

	return func(j *job) error {
		file, err := os.Open(*input)
		if err != nil {
			return err
		}
		defer file.Close()
		objects, err := prebuilt.Read(file)
		if err != nil {
			return fmt.Errorf("cannot import %s: %w", *input, err)
		}
		var contents facts.Prebuilt
		for _, object := range objects {
			_, offset, size := object.Data.Outer()
			contents.Modules = append(contents.Modules, &facts.Prebuilt_Module{Member: object.Member, Offset: offset, Size: size})
		}
		return facts.Write(j.Output(j.output), &contents)
	}
}
