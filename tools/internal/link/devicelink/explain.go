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

// allocation matches operator new and operator delete, with and without brackets.
var allocation = regexp.MustCompile(`^_Z(nw|na|dl|da)`)

const includeNew = "clang defines it for device code in <new>, so add #include <new> to the source that uses new or delete."

func adviseUndefined(symbol string) string {
	if allocation.MatchString(symbol) {
		return includeNew
	}
	if strings.HasPrefix(symbol, "_ZL") || strings.Contains(symbol, "_GLOBAL__N_") {
		return "If it is a variable that host code uses too, this is a fault of clang's: " +
			"move a host use of it above the first kernel that uses it, or give it external linkage."
	}
	return "Add the library that defines it to deps, and give that library rdc = True."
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

// isRuntimeFunction reports whether an undefined symbol looks like one of cudadevrt's.
func isRuntimeFunction(symbol string) bool {
	return strings.HasPrefix(strings.TrimLeft(symbol, "_"), "cuda")
}

var unresolvedCall = regexp.MustCompile(`Unresolved extern function '([^']+)'`)

// AdviseWholeProgram explains ptxas's refusal of a call that only a device link could resolve.
func AdviseWholeProgram(messages string) string {
	match := unresolvedCall.FindStringSubmatch(messages)
	switch {
	case match == nil:
		return ""
	case allocation.MatchString(match[1]):
		return fmt.Sprintf("the device function '%s' is undefined. %s", demangle.Filter(match[1]), includeNew)
	case isRuntimeFunction(match[1]):
		return fmt.Sprintf("device code calls the CUDA runtime ('%s'), as a launch from a kernel does. Set rdc = True on this target.", match[1])
	}
	return fmt.Sprintf("the device function '%s' is not defined in the source that calls it. To call device code across sources, "+
		"set rdc = True on this target and on the one that defines it.", demangle.Filter(match[1]))
}
