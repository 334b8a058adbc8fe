package nvrtc

import (
	"regexp"
	"strings"
)

// TraceOptions make NVRTC only preprocess, and print each #include that it meets. They go to its front end, since NVRTC has
// no option of its own for that. The compilation then counts as failed, so only the log tells whether it did.
var TraceOptions = []string{"-Xcudafe=--trace_includes", "-Xcudafe=--preprocess"}

var failure = regexp.MustCompile(`(?m)^nvrtc: error|^\d+ .*errors? detected in the compilation`)

// TraceFailed reads the log of a run with TraceOptions.
func TraceFailed(log []byte) bool { return failure.Match(log) }

// An Inclusion is one #include that NVRTC carried out. Each path is a directory that it searched, followed by the name as written.
type Inclusion struct{ Includer, File string }

// builtIn starts the names of NVRTC's own files.
const builtIn = "__nv_"

// ParseTrace reads what a run with TraceOptions printed: a path on each line, with a space for each level of nesting.
// It returns false if that is no trace, which always starts with NVRTC's built-in header.
func ParseTrace(trace, source string) ([]Inclusion, bool) {
	var inclusions []Inclusion
	stack := []string{source}
	for line := range strings.Lines(trace) {
		file := strings.TrimLeft(line, " ")
		depth := min(len(line)-len(file), len(stack)-1)
		file = strings.TrimSuffix(file, "\n")
		stack = append(stack[:depth+1], file)
		if !strings.HasPrefix(file, builtIn) {
			inclusions = append(inclusions, Inclusion{stack[depth], file})
		}
	}
	return inclusions, strings.HasPrefix(trace, builtIn)
}
