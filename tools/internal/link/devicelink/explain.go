package devicelink

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/symbols"
)

// How nvlink, the ptxas inside it, and LLVM's linker report the two faults.
var (
	undefinedSymbol = regexp.MustCompile(`Undefined reference to '([^']+)'|Unresolved extern (?:function|variable) '([^']+)'`)
	duplicateSymbol = regexp.MustCompile(`Multiple definition of '([^']+)'|Linking globals named '([^']+)'`)
)

// explain returns one sentence or more for each fault in the messages of a failed link.
func (l *Link) explain(messages string) []string {
	undefined, duplicate := symbolsIn(messages, undefinedSymbol), symbolsIn(messages, duplicateSymbol)
	if len(undefined)+len(duplicate) == 0 {
		return []string{strings.TrimSpace(messages)}
	}
	tables := make([]symbols.Table, len(l.Inputs))
	for i := range l.Inputs {
		tables[i] = l.symbolTable(i)
	}
	// The tools name one file at most, and with link-time optimisation none.
	owners := func(symbol string, state symbols.State) string {
		var labels []string
		for i, input := range l.Inputs {
			if tables[i][symbol] == state || tables[i] == nil && mentions(messages, symbol, input.name()) {
				labels = append(labels, input.Label)
			}
		}
		slices.Sort(labels)
		if labels = slices.Compact(labels); len(labels) == 0 {
			return "a file named in device_linkopts"
		} else if len(labels) == 1 && state == symbols.Strong {
			return labels[0] + " more than once, or also by a prebuilt library"
		}
		return strings.Join(labels, " and ")
	}

	var problems []string
	for _, symbol := range duplicate {
		problems = append(problems, fmt.Sprintf("the device symbol '%s' is defined by %s. Keep one definition, or make it inline or static.",
			demangle.Filter(symbol), owners(symbol, symbols.Strong)))
	}
	for _, symbol := range undefined {
		problems = append(problems, fmt.Sprintf("the device symbol '%s' is undefined, and needed by %s. %s",
			demangle.Filter(symbol), owners(symbol, symbols.Needed), adviseUndefined(symbol)))
	}
	return problems
}

func symbolsIn(messages string, pattern *regexp.Regexp) []string {
	var names []string
	for _, match := range pattern.FindAllStringSubmatch(messages, -1) {
		if name := match[1] + match[2]; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// mentions reports whether one line of messages names both the symbol and the file.
func mentions(messages, symbol, path string) bool {
	for line := range strings.Lines(messages) {
		if strings.Contains(line, "'"+symbol+"'") && strings.Contains(line, "'"+path) {
			return true
		}
	}
	return false
}
