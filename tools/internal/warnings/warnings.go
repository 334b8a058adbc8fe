// Package warnings merges what the compiles of one source printed, so that a warning that several archs give appears once.
package warnings

import (
	"regexp"
	"slices"
	"strings"
)

// Output is what one step printed for one side, which is an arch or "host".
type Output struct{ Step, Side, Text string }

var (
	// A message starts with its heading, or with the lines that say how its file or function was reached.
	heading = regexp.MustCompile(`^\S.*(warning|remark|error|info)( #\S+)? *:|^(warning|Remark):`)
	leadIn  = regexp.MustCompile(`^(In file included from |\S+: In )`)
	// clang ends with a count, which is true only of that side.
	count = regexp.MustCompile(`^\d+ warnings? generated`)
	// What differs when ptxas says the same of two archs.
	archOrPTXLine = regexp.MustCompile(`(sm|compute)_\d+[af]?|, line \d+;`)
)

// split returns the messages in text, and clang's count. Text of an unknown form stays with the message before it.
func split(text string) (messages []string, trailer string) {
	headed := true
	for line := range strings.Lines(text) {
		isHeading := heading.MatchString(line)
		switch {
		case count.MatchString(line):
			trailer += line
			continue
		case len(messages) == 0 || headed && (isHeading || leadIn.MatchString(line)):
			messages, headed = append(messages, ""), false
		}
		messages[len(messages)-1] += line
		headed = headed || isHeading
	}
	return messages, trailer
}

// identity is the same for two messages that say the same thing.
func identity(o Output, message string) string {
	switch {
	case strings.HasPrefix(message, "ptxas info"):
		return o.Side + message // These are figures for that arch.
	case strings.HasPrefix(message, "ptxas"):
		return archOrPTXLine.ReplaceAllString(message, "")
	}
	return strings.TrimSpace(message)
}

// Merge returns each message once, in order. One that only some archs give is preceded by their names.
func Merge(outputs []Output) string {
	archs, givenBy := map[string]int{}, map[string][]string{}
	for _, o := range outputs {
		messages, _ := split(o.Text)
		if o.Side == "host" {
			continue
		}
		archs[o.Step]++
		for _, message := range messages {
			if key := o.Step + identity(o, message); !slices.Contains(givenBy[key], o.Side) {
				givenBy[key] = append(givenBy[key], o.Side)
			}
		}
	}
	var merged strings.Builder
	firstIn := map[string]int{}
	for i, o := range outputs {
		messages, trailer := split(o.Text)
		before, named := merged.Len(), ""
		for _, message := range messages {
			key := identity(o, message)
			if first, seen := firstIn[key]; seen && first != i {
				continue
			}
			firstIn[key] = i
			sides := givenBy[o.Step+key]
			if list := strings.Join(sides, ", "); o.Side != "host" && list != named && (len(sides) < archs[o.Step] || named != "") {
				named = list
				merged.WriteString("For " + list + ":\n")
			}
			merged.WriteString(message)
		}
		if merged.Len() > before {
			merged.WriteString(trailer)
		}
	}
	return merged.String()
}
