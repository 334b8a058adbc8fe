package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// headerFlags are for the verbs that read a source and its headers.
type headerFlags struct {
	defines, quoteDirs, dirs, systemDirs, toolkitDirs *[]string
	headers, alwaysUsed, compilerDirs                 *[]string
	machineHeaders, unusedList                        *string
}

func declareHeaders(flags *flag.FlagSet) headerFlags {
	return headerFlags{
		defines:        list(flags, "define", "a macro"),
		quoteDirs:      list(flags, "iquote", "a directory for quoted includes"),
		dirs:           list(flags, "include-dir", "an include directory"),
		systemDirs:     list(flags, "isystem", "a system include directory"),
		toolkitDirs:    list(flags, "toolkit-dir", "an include directory of the toolkit"),
		headers:        list(flags, "header", "a declared header"),
		alwaysUsed:     list(flags, "always-used", "a declared file or directory that may matter although no compiler lists it"),
		compilerDirs:   list(flags, "compiler-dir", "a file of the C++ toolchain, or a directory of those"),
		machineHeaders: flags.String("machine-headers", "", "where to write the digests of the headers that have an absolute path"),
		unusedList:     flags.String("unused-list", "", "where to list the declared headers that were not read"),
	}
}

// reading returns how the step in the file at stepPath sees source.
func (h headerFlags) reading(j *job, stepPath, source string) (backend.Reading, error) {
	step, err := facts.ReadStep(stepPath)
	files := slices.Concat([]string{j.output}, *h.headers, *h.alwaysUsed)
	search := func(name string, dirs *[]string) options.List {
		return options.ForPreprocessor(name, includes.Resolve(*dirs, files)...)
	}
	return backend.Reading{
		Step: step, Source: source, Toolkit: search("-isystem", h.toolkitDirs),
		Target: slices.Concat(options.ForPreprocessor("-D", *h.defines...), search("-iquote", h.quoteDirs), search("-I", h.dirs), search("-isystem", h.systemDirs)),
	}, err
}

// account refuses a file that was read and not declared, and tells Bazel which headers may change
// without running this action again. sources are the other files that the action may read.
func (h headerFlags) account(j *job, compiler backend.Backend, read []string, sources ...string) error {
	declared := slices.Concat(sources, *h.headers, *h.alwaysUsed)
	directories := slices.Concat(includes.Resolve(*h.toolkitDirs, declared), *h.compilerDirs, compiler.OwnDirectories(read))
	undeclared := compiler.WithoutOwnHeaders(slices.DeleteFunc(includes.Undeclared(read, declared, directories), func(file string) bool {
		// toolchain/host.bzl leaves out those of the C++ toolchain's directories that are in the output base.
		return filepath.IsAbs(file) && strings.Contains(file, "/external/")
	}))
	if len(undeclared) > 0 {
		return fmt.Errorf("undeclared inclusion(s): %s includes files that this target does not declare, so an edit to them would rebuild nothing:\n  %s\n"+
			"Add each to srcs or hdrs, or add the library that has it to deps", sources[0], strings.Join(undeclared, "\n  "))
	}
	if *h.machineHeaders != "" {
		machine, err := facts.DigestMachineHeaders(read)
		if err := errors.Join(err, facts.Write(j.Output(*h.machineHeaders), machine)); err != nil {
			return err
		}
	}
	return h.writeUnused(j, includes.Unused(*h.headers, slices.Concat(read, *h.alwaysUsed)))
}

func (h headerFlags) writeUnused(j *job, unused []string) error {
	return os.WriteFile(j.Output(*h.unusedList), []byte(strings.Join(unused, "\n")), 0o666)
}
