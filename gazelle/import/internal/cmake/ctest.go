package cmake

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// A call is a command of CMake's language, and its arguments.
type call struct {
	name string
	args []string
}

var (
	scriptToken = regexp.MustCompile(`(?s)#[^\n]*|\[=*\[|"(?:\\.|[^"\\])*"|[()]|(?:\\.|[^\s()"\\])+`)
	escape      = regexp.MustCompile(`\\[^;]`)
)

// parseScript reads a script that CMake wrote, which has no variables.
func parseScript(text string) (calls []call) {
	depth := 0
	for at := scriptToken.FindStringIndex(text); at != nil; at = scriptToken.FindStringIndex(text) {
		token := text[at[0]:at[1]]
		text = text[at[1]:]
		switch {
		case token[0] == '#':
			continue
		case token == "(":
			depth++
			continue
		case token == ")":
			depth = max(depth-1, 0)
			continue
		case strings.ReplaceAll(token, "=", "") == "[[":
			token, text, _ = strings.Cut(text, strings.ReplaceAll(token, "[", "]"))
		default:
			if token[0] == '"' {
				token = token[1 : len(token)-1]
			}
			token = escape.ReplaceAllStringFunc(token, func(pair string) string { return strings.NewReplacer("n", "\n", "t", "\t").Replace(pair[1:]) })
		}
		if depth == 0 {
			calls = append(calls, call{name: token})
		} else if len(calls) > 0 {
			calls[len(calls)-1].args = append(calls[len(calls)-1].args, token)
		}
	}
	return calls
}

// discovered matches the script by which gtest_discover_tests and its kin ask a program for its tests.
var discovered = regexp.MustCompile(`^(.+?)(\[\d+\]|[-_][0-9a-f]{7,})?_include(-\w+)?\.cmake$`)

// readTests reads the files that CMake writes for CTest. CTest itself names no program that is not built yet.
func (r *reader) readTests() error {
	var others graph.Set[string]
	found := map[string]int{}
	for _, dir := range r.reply.Directories {
		data, err := os.ReadFile(path.Join(project.Absolute(r.dir, dir.Build), "CTestTestfile.cmake"))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		for _, c := range parseScript(string(data)) {
			if len(c.args) == 0 {
				continue
			}
			i, known := found[c.args[0]]
			switch {
			case c.name == "add_test" && len(c.args) > 1 && !known:
				if program := r.programOf(c.args[1], dir.Build); program != nil {
					found[c.args[0]] = len(r.project.Tests)
					r.project.Tests = append(r.project.Tests, project.Test{Name: c.args[0], Program: program, Args: c.args[2:]})
				} else {
					others.Add(c.args[0])
				}
			case c.name == "set_tests_properties" && known && len(c.args) > 1:
				r.setProperties(&r.project.Tests[i], c.args[2:])
			case c.name == "include":
				if parts := discovered.FindStringSubmatch(path.Base(c.args[0])); parts != nil && r.targets[parts[1]] != nil {
					r.project.Tests = append(r.project.Tests, project.Test{Name: parts[1], Program: r.targets[parts[1]]})
				}
			}
		}
	}
	// A generator with several configurations lists a test once for each.
	if names := slices.DeleteFunc(others.Items, func(name string) bool { _, known := found[name]; return known }); len(names) > 0 {
		r.project.Skipped = append(r.project.Skipped, fmt.Sprintf("These tests do not run a program of the project, so they have no rule: %s.", strings.Join(names, ", ")))
	}
	return nil
}

func (r *reader) programOf(command, dir string) *project.Target {
	if t := r.madeBy[project.Absolute(project.Absolute(r.dir, dir), command)]; t != nil && t.Kind == project.Program {
		return t
	}
	return nil
}

func (r *reader) setProperties(test *project.Test, pairs []string) {
	for pair := range slices.Chunk(pairs, 2) {
		name, value := pair[0], pair[len(pair)-1]
		isOff := slices.Contains([]string{"", "0", "OFF", "FALSE", "NO"}, strings.ToUpper(value))
		switch name {
		case "LABELS":
			test.Labels = splitList(value)
		case "ENVIRONMENT":
			test.Env = splitList(value)
		case "WORKING_DIRECTORY":
			if dir := path.Clean(value); !r.project.IsGenerated(dir) {
				test.Obstacle = "CTest runs it in a directory of the sources. Name the files that it reads in data, by their paths from the root"
			}
		case "DISABLED", "WILL_FAIL", "PASS_REGULAR_EXPRESSION", "FAIL_REGULAR_EXPRESSION", "FIXTURES_REQUIRED":
			if !isOff {
				test.Obstacle = "it has CTest's property " + name + ", which Bazel's tests lack"
			}
		}
	}
}
