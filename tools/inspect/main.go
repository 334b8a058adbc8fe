// Inspect lists the device code in a file, and the GPUs that can run it. docs/inspect.md is its manual.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/inspect"
)

const usage = `usage: inspect [--full | --json] FILE
       inspect [--fail-on=LIST] OLD NEW

Lists the device code in a program, library, object, archive, fatbin, cubin or
PTX file, and the GPUs that can run it. FILE may also be a report saved from --json.
With two files, it lists the kernels whose figures differ.

  --full     list every fatbin, every kernel for each architecture under its whole name, and the whole rankings
  --json     print a report for programs to read
  --fail-on  exit with 3 if a kernel grew in any of these: registers,spills,shared,stack,size
             or, with total, if the bytes of device code did`

var errUsage = errors.New(usage)

func main() {
	err := run(os.Args[1:], os.Stdout)
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "inspect:", err)
	if errors.Is(err, errUsage) {
		os.Exit(2)
	}
	if errors.Is(err, inspect.ErrGrew) {
		os.Exit(3)
	}
	os.Exit(1)
}

func run(args []string, stdout io.Writer) error {
	options, err := parseArgs(args)
	if errors.Is(err, flag.ErrHelp) {
		_, err = fmt.Fprintln(stdout, usage)
		return err
	}
	if err != nil {
		return fmt.Errorf("%w\n\n%w", err, errUsage)
	}
	report, err := load(options.paths[0])
	if err != nil {
		return err
	}
	out := bufio.NewWriter(stdout)
	switch {
	case len(options.paths) == 2:
		newer, err := load(options.paths[1])
		if err != nil {
			return err
		}
		return errors.Join(inspect.Compare(out, report, newer, options.failOn), out.Flush())
	case options.json:
		if err := report.WriteJSON(out); err != nil {
			return err
		}
	default:
		report.WriteTables(out, options.full)
	}
	return out.Flush()
}

type options struct {
	paths, failOn []string
	json, full    bool
}

func parseArgs(args []string) (options, error) {
	var parsed options
	flags := flag.NewFlagSet("inspect", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&parsed.json, "json", false, "")
	flags.BoolVar(&parsed.full, "full", false, "")
	flags.Func("fail-on", "", func(list string) error {
		for name := range strings.SplitSeq(list, ",") {
			if !slices.Contains(inspect.Measures(), name) {
				return fmt.Errorf("%q is not one of %s", name, strings.Join(inspect.Measures(), ", "))
			}
			parsed.failOn = append(parsed.failOn, name)
		}
		return nil
	})
	// Package flag stops at the first file, and people put flags after it too.
	var paths []string
	for {
		if err := flags.Parse(args); err != nil {
			return parsed, err
		}
		if flags.NArg() == 0 {
			break
		}
		paths, args = append(paths, flags.Arg(0)), flags.Args()[1:]
	}
	switch {
	case len(paths) != 1 && len(paths) != 2:
		return parsed, fmt.Errorf("name one file, or two to compare, not %d", len(paths))
	case len(paths) == 1 && parsed.failOn != nil:
		return parsed, errors.New("--fail-on needs two files to compare")
	case len(paths) == 2 && (parsed.json || parsed.full):
		return parsed, errors.New("--json and --full describe one file")
	}
	parsed.paths = paths
	return parsed, nil
}

func load(path string) (*inspect.Report, error) {
	resolved := path
	// `bazel run` starts the program in its runfiles. filepath.Join would misread ".." after a symlink.
	if dir := os.Getenv("BUILD_WORKING_DIRECTORY"); dir != "" && !filepath.IsAbs(path) {
		resolved = dir + string(filepath.Separator) + path
	}
	return inspect.LoadAs(resolved, path)
}
