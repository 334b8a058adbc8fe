package clang

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// PreprocessJointly scans a source once for several archs. In that scan it is an error to use a macro in which their
// preambles differ, so if it succeeds, the preprocessor would have gone the same way for each.
func (d *Driver) PreprocessJointly(sides []backend.Preprocessing) (read []string, done bool, err error) {
	var summaries []*facts.Summary
	var lists []string
	for _, side := range sides {
		made, err := readPrecompiled(side.Precompiled)
		if err != nil {
			return nil, false, err
		}
		summaries, lists = append(summaries, made.GetSummary()), listsAfter(made, side.Reading)
		if lists == nil || !slices.Equal(withoutArch(side.Flags()), withoutArch(sides[0].Flags())) || !sameButForMacros(made.GetSummary(), summaries[0]) {
			return nil, false, nil
		}
	}
	traps, ok := trapDifferences(summaries, sides[0].Flags())
	if !ok {
		return nil, false, nil
	}
	// A source that expands the arch list nearly always asks for the arch too, so there is no second try.
	own, ok := d.scanSource(summaries[0], traps, sides[0].Reading, lists[:1])
	if !ok || slices.ContainsFunc(own.read, mayNameArchBuiltin) {
		return nil, false, nil
	}
	for i, side := range sides {
		found := own.after(summaries[i])
		if err := packScan(side, found); err != nil {
			return nil, false, err
		}
		read = append(read, found.read...)
	}
	return read, true, nil
}

func withoutArch(flags []string) []string {
	return slices.DeleteFunc(flags, func(flag string) bool {
		return strings.HasPrefix(flag, "--offload-arch=") || strings.HasPrefix(flag, "--cuda-feature=+ptx")
	})
}

func sameButForMacros(a, b *facts.Summary) bool {
	return slices.Equal(a.GetOnce(), b.GetOnce()) && slices.Equal(a.GetMaybeOnce(), b.GetMaybeOnce()) && a.GetArchList() == b.GetArchList() &&
		bytes.Count(a.GetMacros(), []byte(advanceCounter)) == bytes.Count(b.GetMacros(), []byte(advanceCounter))
}

// archBuiltins start the names of all of clang's built-in functions for NVIDIA's GPUs.
// __has_builtin knows which arch has which, and no trap can catch that question.
var archBuiltins = []string{"__nvvm_", "__mma_", "__bmma_", "__dmma_", "__hmma_", "__imma_"}

func mentionsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func mayNameArchBuiltin(path string) bool {
	// The machine's headers decide nothing about a pack.
	if filepath.IsAbs(path) {
		return false
	}
	text, err := os.ReadFile(path)
	return err != nil || mentionsAny(string(text), archBuiltins)
}

// trapDifferences returns directives after which it is an error to expand a macro that the summaries do not all define alike,
// or even to name one that only some define. It returns false if a macro among the flags could get around that.
func trapDifferences(summaries []*facts.Summary, flags []string) ([]byte, bool) {
	trapped, definedBy, first := map[string]bool{}, map[string]int{}, map[string]string{}
	for _, summary := range summaries {
		for line := range bytes.Lines(summary.GetMacros()) {
			if !bytes.HasPrefix(line, []byte("#define ")) {
				continue
			}
			name := macroOf(bytes.TrimSuffix(line, []byte("\n")))
			if definedBy[name]++; definedBy[name] == 1 {
				first[name] = string(line)
			} else if first[name] != string(line) {
				trapped[name] = true
			}
		}
	}
	var partial []string
	for name, count := range definedBy {
		if count < len(summaries) {
			partial = append(partial, name)
		}
	}
	// Poison spares the macros that were defined before it.
	unsafe := slices.Concat(partial, archBuiltins)
	for name, definition := range first {
		if mentionsAny(definition, unsafe) {
			trapped[name] = true
		}
	}
	var traps bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(trapped)) {
		traps.Write(trap(name))
	}
	for _, name := range slices.Sorted(slices.Values(partial)) {
		fmt.Fprintln(&traps, "#pragma GCC poison", name)
	}
	return traps.Bytes(), !mentionsAny(strings.Join(options.Split(flags).Only(options.Macro).Values(), " "), unsafe)
}
