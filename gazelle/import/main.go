// The import writes BUILD files for a project that another build system builds. It runs once, or again after that build changed.
//
// Its stages are the packages under internal: cmake or database reads a project, update reads the repository,
// convert makes the rules, and update merges them with what is there.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/cmake"
	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/convert"
	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/database"
	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/update"
)

const usage = `usage: bazel run @rules_fatbin//gazelle:import -- [FLAGS] BUILD_DIR

Writes BUILD files for the project of a configured CMake build directory, or of a compile_commands.json.

  -targets=NAME,...    import these and what they need; * matches any text, and "all" is what the project builds by default
  -copy_generated      copy the files that the project generates into the tree
  -replace=NAME=LABEL  use LABEL in the place of the target or the library NAME; may be repeated
`

func main() {
	err := run(os.Args[1:], os.Getenv("BUILD_WORKSPACE_DIRECTORY"), os.Getenv("BUILD_WORKING_DIRECTORY"), os.Stdout)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Print(usage)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "import:", err)
		os.Exit(1)
	}
}

func parseArguments(args []string) (input string, options convert.Options, err error) {
	flags := flag.NewFlagSet("import", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	options.Replace = map[string]string{}
	flags.BoolVar(&options.CopyGenerated, "copy_generated", false, "")
	flags.Func("targets", "", func(value string) error {
		options.Targets = append(options.Targets, strings.Split(value, ",")...)
		return nil
	})
	flags.Func("replace", "", func(value string) error {
		name, text, _ := strings.Cut(value, "=")
		if l, err := label.Parse(text); err != nil || l.Relative || name == "" {
			return errors.New("write it as in gtest=@googletest//:gtest")
		}
		options.Replace[name] = text
		return nil
	})
	// Flags may also follow the input.
	var inputs []string
	for err = flags.Parse(args); err == nil && flags.NArg() > 0; err = flags.Parse(flags.Args()[1:]) {
		inputs = append(inputs, flags.Arg(0))
	}
	if err == nil && len(inputs) != 1 {
		err = errors.New("name one build directory or compile_commands.json")
	}
	if err != nil {
		return "", options, fmt.Errorf("%w\n\n%s", err, usage)
	}
	return inputs[0], options, nil
}

// run imports into the repository at root. Paths in args start at workingDir.
func run(args []string, root, workingDir string, out io.Writer) error {
	input, options, err := parseArguments(args)
	if err != nil {
		return err
	}
	if root == "" {
		return errors.New("BUILD_WORKSPACE_DIRECTORY is not set. Run this with bazel run, or set that to the repository's root")
	}
	root = filepath.Clean(root)
	workingDir = cmp.Or(workingDir, root)
	p, err := read(project.Absolute(workingDir, input), root, workingDir)
	if err != nil {
		return err
	}
	tree, err := update.Open(p)
	if err != nil {
		return err
	}
	result, err := convert.Convert(p, &tree.Repository, options)
	if err != nil {
		return err
	}
	if err := tree.Write(result); err != nil {
		return err
	}
	_, err = fmt.Fprint(out, &result.Summary)
	return err
}

func read(input, root, workingDir string) (*project.Project, error) {
	info, err := os.Stat(input)
	if err != nil {
		return nil, fmt.Errorf("%w. Name a CMake build directory, or a compile_commands.json", err)
	}
	if !info.IsDir() {
		return database.Read(input, root, workingDir)
	}
	// Meson's build directory has a database.
	_, noCache := os.Stat(filepath.Join(input, "CMakeCache.txt"))
	file := filepath.Join(input, "compile_commands.json")
	if _, noDatabase := os.Stat(file); noCache != nil && noDatabase == nil {
		return database.Read(file, root, workingDir)
	}
	return cmake.Read(input, root)
}
