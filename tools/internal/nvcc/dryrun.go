package nvcc

import (
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/lazy"
)

// hostCompiler names the steps that run the host compiler, whatever that is called.
const hostCompiler = "the host compiler"

// escapeMark starts the hexadecimal form of a byte. Only letters, so that nvcc and its shell pass it on.
const escapeMark = "RulesFatbinByte"

var escapedByte = lazy.Regexp(escapeMark + `[0-9a-f]{2}`)

// protect hides from nvcc the bytes that it, or its shell, would interpret, other than those in meant.
// nvcc quotes nothing that it passes on. parseDryRun puts the bytes back.
func protect(text, meant string) string {
	var protected strings.Builder
	for i, c := range []byte(text) {
		special := c <= ' ' || c > '~' || strings.IndexByte("!\"#$&'()*,;<>?[\\]`{|}~", c) >= 0
		if (special && strings.IndexByte(meant, c) < 0) || strings.HasPrefix(text[i:], escapeMark) {
			fmt.Fprintf(&protected, "%s%02x", escapeMark, c)
		} else {
			protected.WriteByte(c)
		}
	}
	return protected.String()
}

func restore(text string) string {
	return escapedByte().ReplaceAllStringFunc(text, func(escaped string) string {
		c, _ := hex.DecodeString(escaped[len(escapeMark):]) // The pattern admits only digits.
		return string(c)
	})
}

// step is one command that nvcc would run.
type step struct {
	tool string
	args []string
}

var assignment = lazy.Regexp(`^\w+=`)

// parseDryRun splits what `nvcc --dryrun` prints into steps and messages for the user.
// A step that has hostMarker among its arguments is the host compiler's.
func parseDryRun(output, hostMarker string) (steps []step, messages string, err error) {
	for line := range strings.Lines(output) {
		command, isStep := strings.CutPrefix(line, "#$ ")
		if !isStep {
			messages += restore(line)
			continue
		}
		if assignment().MatchString(command) {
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
