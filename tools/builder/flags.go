package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/clang"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/depfile"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/unit"
)

// list declares a flag that may be repeated.
func list(flags *flag.FlagSet, name, usage string) *[]string {
	var values []string
	flags.Func(name, usage, func(value string) error {
		values = append(values, value)
		return nil
	})
	return &values
}

// fields splits a value whose parts are separated by tabs, which no label or path holds.
func fields(value string, count int) ([]string, error) {
	parts := strings.Split(value, "\t")
	if len(parts) != count {
		return nil, fmt.Errorf("%q does not have %d parts", value, count)
	}
	return parts, nil
}

// optionalOutput is Output for a flag that may be empty.
func (j *job) optionalOutput(path string) string {
	if path == "" {
		return ""
	}
	return j.Output(path)
}

// clangFlags select clang. Without them a verb works for nvcc.
type clangFlags struct {
	path, toolkitVersion, libdevice *string
}

func declareClang(flags *flag.FlagSet) clangFlags {
	return clangFlags{
		path:           flags.String("clang", "", "the CUDA compiler, if it is clang"),
		toolkitVersion: flags.String("toolkit-version", "", "the toolkit's version"),
		libdevice:      flags.String("libdevice", "", "the toolkit's libdevice.10.bc"),
	}
}

func (c clangFlags) selected() bool { return *c.path != "" }

func (c clangFlags) driver(j *job) (*clang.Driver, error) {
	return clang.NewDriver(j.Action, *c.path, *c.toolkitVersion, *c.libdevice)
}

// unitFlags name one source.
type unitFlags struct {
	path, name *string
}

func declareUnit(flags *flag.FlagSet) unitFlags {
	return unitFlags{
		path: flags.String("source", "", "the source's path"),
		name: flags.String("source-name", "", "its path without the configuration's directory"),
	}
}

func (u unitFlags) unit(j *job) unit.Unit {
	return unit.Unit{Label: j.label, Source: *u.name}
}

// headerFlags are for the verbs that read a source and its headers.
type headerFlags struct {
	defines, quoteDirs, dirs, systemDirs, headers *[]string
	unusedList                                    *string
}

func declareHeaders(flags *flag.FlagSet) headerFlags {
	return headerFlags{
		defines:    list(flags, "define", "a macro"),
		quoteDirs:  list(flags, "iquote", "a directory for quoted includes"),
		dirs:       list(flags, "include-dir", "an include directory"),
		systemDirs: list(flags, "isystem", "a system include directory"),
		headers:    list(flags, "header", "a declared header"),
		unusedList: flags.String("unused-list", "", "where to list the declared headers that were not read"),
	}
}

func (h headerFlags) macros() []string {
	var flags []string
	for _, define := range *h.defines {
		flags = append(flags, "-D"+define)
	}
	return flags
}

// inputArgs make a compiler read the source and record which headers it opens.
func (h headerFlags) inputArgs(j *job, source string) []string {
	files := append([]string{j.output}, *h.headers...)
	return slices.Concat(
		includes.Flags("-iquote", *h.quoteDirs, files),
		includes.Flags("-I", *h.dirs, files),
		includes.Flags("-isystem", *h.systemDirs, files),
		[]string{"-MD", "-MT", "output", "-MF", j.Scratch("deps.d"), source})
}

// takeDepfile returns the list of what the last compiler that had inputArgs opened. It removes the file,
// because ext4 flushes one that the next run overwrites.
func takeDepfile(j *job) (string, error) {
	text, err := action.ReadString(j.Scratch("deps.d"))
	if err != nil {
		return "", err
	}
	return text, os.Remove(j.Scratch("deps.d"))
}

// writeUnused tells Bazel which headers may change without running this action again. An action that
// runs the compiler several times gives the depfiles of the earlier runs.
func (h headerFlags) writeUnused(j *job, source string, earlier ...string) error {
	last, err := takeDepfile(j)
	if err != nil {
		return err
	}
	read := []string{source}
	// Most archs read the same files.
	for _, text := range slices.Compact(append(earlier, last)) {
		read = append(read, depfile.Parse(text)...)
	}
	return os.WriteFile(j.Output(*h.unusedList), []byte(strings.Join(includes.Unused(*h.headers, read), "\n")), 0o666)
}
