package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/glue"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/prebuilt"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/unit"
)

// importVerb checks a prebuilt archive or object and lists its device modules.
func importVerb(flags *flag.FlagSet) func(*job) error {
	input := flags.String("input", "", "the archive or object")
	name := flags.String("source-name", "", "its path without the configuration's directory")
	entries := flags.String("entries", "", "where to write C that registers the objects of clang's new offload driver")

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
		registrar, symbols := unit.Unit{Label: j.label, Source: *name}, map[string]bool{}
		offloaded := false
		for _, object := range objects {
			_, offset, size := object.Data.Outer()
			module := &facts.Prebuilt_Module{Member: object.Member, Offset: offset, Size: size}
			for _, image := range object.Images {
				offloaded, module.OffloadId = true, registrar.ID()
				module.Images = append(module.Images, &facts.Prebuilt_Image{Arch: image.Arch, IsBitcode: image.IsBitcode, Offset: offset + image.Offset, Size: image.Size})
			}
			for _, symbol := range object.Entries {
				symbols[symbol] = object.OldEntries
			}
			contents.Modules = append(contents.Modules, module)
		}
		if offloaded {
			err = glue.WriteImportedEntriesSource(j.Output(*entries), registrar, symbols)
		} else {
			err = j.Empty(*entries)
		}
		if err != nil {
			return err
		}
		return facts.Write(j.Output(j.output), &contents)
	}
}
