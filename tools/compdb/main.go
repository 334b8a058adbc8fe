// Compdb writes a compile_commands.json from which clangd understands CUDA sources. docs/editors.md is its manual.
//
// It learns of the targets from an aspect. Where there is no toolkit Bazel cannot analyse them, and it reads
// their attributes from `bazel query` instead. Either way it runs no compiler.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const usage = `usage: bazel run @rules_fatbin//tools/compdb -- [OPTIONS] [TARGETS] [-- BUILD_FLAGS]

Adds the CUDA files of TARGETS (default //...) and their dependencies to compile_commands.json.

  --view=VIEW    host (the default), device for each target's oldest arch, or an arch such as sm_90
  --output=FILE  the file to write or merge with, relative to the workspace
  --no-toolkit   do not try the toolkit; use the built-in declarations
  --bazel=PATH   the Bazel to run (default: bazel)`

var errUsage = errors.New(usage)

// rulesRepository is this module's canonical name, which the build fills in. Users may know it by another.
var rulesRepository = "@rules_fatbin"

func main() {
	err := run(os.Args[1:], os.Stderr)
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "compdb:", err)
	if errors.Is(err, errUsage) {
		os.Exit(2)
	}
	os.Exit(1)
}

type arguments struct {
	view, output, bazel  string
	noToolkit            bool
	patterns, buildFlags []string
}

var views = regexp.MustCompile(`^(host|device|sm_[1-9]\d{1,2}[af]?)$`)

func parseArgs(args []string) (arguments, error) {
	var parsed arguments
	if at := slices.Index(args, "--"); at >= 0 {
		args, parsed.buildFlags = args[:at], args[at+1:]
	}
	flags := flag.NewFlagSet("compdb", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&parsed.view, "view", "host", "")
	flags.StringVar(&parsed.output, "output", "compile_commands.json", "")
	flags.StringVar(&parsed.bazel, "bazel", "bazel", "")
	flags.BoolVar(&parsed.noToolkit, "no-toolkit", false, "")
	// Options and targets may come in any order.
	for len(args) > 0 {
		if !strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], "-//") {
			parsed.patterns, args = append(parsed.patterns, args[0]), args[1:]
			continue
		}
		end := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-//") })
		if end < 0 {
			end = len(args)
		}
		if err := flags.Parse(args[:end]); err != nil {
			return parsed, fmt.Errorf("%w; flags for Bazel go after a second --", err)
		}
		if flags.NArg() == end {
			return parsed, fmt.Errorf("%q is neither an option nor a target", args[0])
		}
		args = args[end-flags.NArg():]
	}
	if !views.MatchString(parsed.view) {
		return parsed, fmt.Errorf("--view is %q; give host, device or an arch such as sm_90", parsed.view)
	}
	if len(parsed.patterns) == 0 || strings.HasPrefix(parsed.patterns[0], "-") {
		parsed.patterns = append([]string{"//..."}, parsed.patterns...)
	}
	return parsed, nil
}

func run(args []string, stderr io.Writer) error {
	asked, err := parseArgs(args)
	if errors.Is(err, flag.ErrHelp) {
		_, err = fmt.Fprintln(stderr, usage)
		return err
	} else if err != nil {
		return fmt.Errorf("%w\n\n%w", err, errUsage)
	}
	workspace := os.Getenv("BUILD_WORKSPACE_DIRECTORY")
	if workspace == "" {
		return errors.New("no workspace is known; start this with `bazel run @rules_fatbin//tools/compdb`")
	}
	output := within(workspace, asked.output)
	// First, so that a file that cannot be merged with costs no build.
	if _, err := readDatabase(output); err != nil {
		return err
	}
	client := bazel{program: asked.bazel, dir: cmp.Or(os.Getenv("BUILD_WORKING_DIRECTORY"), workspace), stderr: stderr}
	found, err := findTargets(client, asked, workspace)
	if err != nil {
		return err
	}
	entries, err := found.entries(asked.view)
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		return fmt.Errorf("found no CUDA file in %s, so %s is unchanged", strings.Join(asked.patterns, " "), asked.output)
	}
	kept, err := mergeInto(output, entries)
	if err != nil {
		return err
	}
	fmt.Fprintf(stderr, "compdb: wrote %d entries to %s and kept %d others\n", len(entries), output, kept)
	if found.incomplete {
		return errors.New("files of the targets that Bazel failed on, above, may lack entries or generated headers")
	}
	return nil
}

func findTargets(client bazel, asked arguments, workspace string) (*project, error) {
	if !asked.noToolkit {
		found, err := analyse(client, asked.patterns, asked.buildFlags, workspace)
		if err != nil || found.toolkit() != nil {
			return found, err
		}
		fmt.Fprintln(client.stderr, "compdb: Bazel could analyse no CUDA target, so the entries will use built-in declarations "+
			"in place of a toolkit's headers. --no-toolkit skips this attempt.")
	}
	return query(client, asked.patterns, workspace)
}

// within resolves a path that may be relative to dir.
func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
