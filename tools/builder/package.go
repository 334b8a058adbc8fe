package main

import (
	"flag"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/ship"
)

// packageVerb fills the directory of a cuda_package.
func packageVerb(flags *flag.FlagSet) func(*job) error {
	var p ship.Package
	last := func() *ship.Target { return &p.Targets[len(p.Targets)-1] }
	pairs(flags, "target", "a label, a tab and its program or library", func(label, path string) {
		p.Targets = append(p.Targets, ship.Target{Label: label, Path: path, Runfiles: map[string]string{}})
	})
	pairs(flags, "runfile", "for the last target, a place among its runfiles, a tab and a file", func(place, path string) {
		last().Runfiles[place] = path
	})
	flags.Func("repo-mapping", "the last target's mapping of repositories", func(path string) error {
		last().RepoMapping = path
		return nil
	})
	flags.BoolVar(&p.WithNVIDIA, "nvidia", false, "include NVIDIA's libraries")
	provided := list(flags, "provided", "a pattern for libraries that the destination has")

	return func(j *job) error {
		p.Provided = *provided
		return p.Write(j.output)
	}
}
