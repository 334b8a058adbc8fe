package nvcc

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
)

// hostCompiler names the steps that run the host compiler, whatever that is called.
const hostCompiler = "the host compiler"

// step is one command that nvcc would run.
type step struct {
	tool string
	args []string
}

var assignment = regexp.MustCompile(`^\w+=`)

// parseDryRun splits what `nvcc --dryrun` prints into steps and messages for the user.
// A step that has hostMarker among its arguments is the host compiler's.
func parseDryRun(output, hostMarker string) (steps []step, messages string, err error) {
	for line := range strings.Lines(output) {
		command, isStep := strings.CutPrefix(line, "#$ ")
		if !isStep {
			messages += restore(line)
			continue
		}
		if assignment.MatchString(command) {
			continue
		}
		parser := shellwords.NewParser()
		words, err := parser.Parse(command)
		if err != nil || parser.Position >= 0 || len(words) == 0 {
			return nil, "", fmt.Errorf("cannot read this step of nvcc's plan; if the odd text comes from copts, "+
				"move it to host_copts or defines:\n%s", restore(command))
		}
		for i, word := range words {
			words[i] = restore(word)
		}
		tool := path.Base(words[0])
		if slices.Contains(words, hostMarker) {
			tool = hostCompiler
		}
		steps = append(steps, step{tool, words[1:]})
	}
	return steps, messages, nil
}

func unknownStep(s step) error {
	return fmt.Errorf("nvcc plans a step that rules_fatbin does not know; remove the option in copts that asks for it, "+
		"or report it if the toolkit is new:\n%s %s", s.tool, strings.Join(s.args, " "))
}

// value returns the value of an option, given as "NAME VALUE" or "NAME=VALUE".
func (s step) value(name string) string {
	for i := range s.args {
		if value, used := valueOf(s.args[i:], name); used > 0 {
			return value
		}
	}
	return ""
}

// without returns the arguments less the named options, their values, and the plan's own files.
func (s step) without(names ...string) []string {
	var kept []string
	for args := s.args; len(args) > 0; {
		_, used := valueOf(args, names...)
		if used == 0 && !strings.HasPrefix(args[0], placeholder+".") {
			kept = append(kept, args[0])
		}
		args = args[min(max(used, 1), len(args)):]
	}
	return kept
}

// input returns the file of the plan that the step reads.
func (s step) input() string {
	for i, arg := range s.args {
		if strings.HasPrefix(arg, placeholder+".") && strings.HasSuffix(arg, ".ii") && (i == 0 || s.args[i-1] != "-o") {
			return arg
		}
	}
	return ""
}

// valueOf reads "NAME VALUE" or "NAME=VALUE" from the front of a step's args. It returns how many words that takes, or 0.
func valueOf(args []string, names ...string) (value string, used int) {
	for _, name := range names {
		if args[0] == name {
			if len(args) > 1 {
				value = args[1]
			}
			return value, 2
		}
		if value, ok := strings.CutPrefix(args[0], name+"="); ok {
			return value, 1
		}
	}
	return "", 0
}
