package clang

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// scanPreambleAlone returns the scan and the text of a source that has nothing but the value of __COUNTER__.
func (d *Driver) scanPreambleAlone(flags []string, archList string) (scan, []byte, error) {
	source := d.Action.Scratch("counter.cu")
	if err := os.WriteFile(source, []byte("__COUNTER__\n"), 0o666); err != nil {
		return scan{}, nil, err
	}
	var text bytes.Buffer
	found, err := d.scan(flags, archList, source, &text)
	// Its name would make the text differ between actions.
	return found, bytes.ReplaceAll(text.Bytes(), []byte(source), nil), err
}

// summarise records what a preamble leaves behind. `clang -E` cannot use a precompiled header, so without this
// every source would preprocess the preamble again, which takes as long as compiling a small source after it.
// text is the preprocessed preamble. The result is nil if the preamble leaves something that cannot be recorded.
func (d *Driver) summarise(flags []string, found scan, text []byte, shared bool) (*facts.Summary, error) {
	text = bytes.TrimSpace(text)
	counter, err := strconv.Atoi(string(text[bytes.LastIndexByte(text, '\n')+1:]))
	if err != nil {
		return nil, nil //nolint:nilerr // An option has changed the form of the text, so every source gets a full scan.
	}
	macros, err := d.finalMacros(flags, found.undefined, counter)
	if errors.Is(err, action.ErrReported) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	summary := &facts.Summary{
		Preamble: found.preamble, Read: found.read, PathFlags: pathFlags(flags).Words(), Macros: macros,
		ArchList: found.archList, NamesTailStream: found.namesTailStream,
	}
	words, names := map[string]bool{}, map[string]bool{}
	for _, path := range found.read {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		switch {
		case !mentionsOnce(content):
		case startsWithOnce(content):
			summary.Once = append(summary.Once, path)
		default:
			summary.MaybeOnce = append(summary.MaybeOnce, path)
		}
		if shared {
			addWords(words, content)
			addIncludeNames(names, path, content)
		}
	}
	if shared {
		addWords(words, text) // It has the words that macros paste together.
		summary.Words = " " + strings.Join(slices.Sorted(maps.Keys(words)), " ") + " "
		summary.IncludeNames = slices.Sorted(maps.Keys(names))
	}
	return summary, nil
}

const advanceCounter = "#if __COUNTER__\n#endif\n"

// finalMacros returns directives that turn the predefined macros into those at the end of the preamble.
func (d *Driver) finalMacros(flags, undefined []string, counter int) ([]byte, error) {
	var defined, directives bytes.Buffer
	command := d.command(flags, []string{"-w", "-E", "-dM", os.DevNull})
	command.Stdout = &defined
	_, err := d.Action.Capture(command)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(undefined))) {
		fmt.Fprintln(&directives, "#undef", name)
	}
	directives.Write(defined.Bytes())
	directives.WriteString(strings.Repeat(advanceCounter, counter))
	return directives.Bytes(), err
}

func pathFlags(flags []string) options.List {
	return options.Split(flags).Only(options.Search, options.Forced)
}

var (
	// Only comments, blank space and a byte order mark come before the pragma.
	leadingOnce = regexp.MustCompile(`\A\x{FEFF}?(?:\s|//[^\n\\]*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*#[ \t]*pragma[ \t]+once\s`)
	// This also finds _Pragma("once"), and a macro that is named for it.
	anyOnce = regexp.MustCompile(`pragma[\W_]*once`)
)

func startsWithOnce(content []byte) bool { return leadingOnce.Match(content) }

func mentionsOnce(content []byte) bool { return anyOnce.Match(bytes.ToLower(content)) }

func isWordCharacter(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func addWords(words map[string]bool, text []byte) {
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return !isWordCharacter(r) }) {
		if !words[string(word)] {
			words[string(word)] = true
		}
	}
}

var includeName = regexp.MustCompile(`[<"]([\w./+-]+)[>"]`)

// addIncludeNames adds every name by which the file at path may have been found, and every one that its text may look for.
func addIncludeNames(names map[string]bool, path string, text []byte) {
	for rest, more := strings.TrimPrefix(path, "/"), true; more; _, rest, more = strings.Cut(rest, "/") {
		names[rest] = true
	}
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, []byte("include")) || bytes.Contains(line, []byte("INCLUDE")) {
			for _, match := range includeName.FindAllSubmatch(line, -1) {
				names[string(match[1])] = true
			}
		}
	}
}

// sharesPreamble reports whether a compile with flags would start just as the precompiled header did, given that
// it has the header's own macros and language options. It runs no preprocessor, and so says no whenever in doubt.
func sharesPreamble(made *facts.Precompiled, flags []string) bool {
	summary := made.GetSummary()
	if summary == nil {
		return false
	}
	theirMacros := lastMacros(options.Split(made.GetFlags()))
	for name := range lastMacros(options.Split(flags)) {
		// The tripwire has shown that the preamble does not expand the arch list.
		if theirMacros[name] == "" && name != archListValue && mayReadMacro(summary, name) {
			return false
		}
	}
	theirs := options.Split(summary.GetPathFlags())
	for _, o := range pathFlags(flags) {
		if len(theirs) > 0 && slices.Equal(theirs[0].Words, o.Words) {
			theirs = theirs[1:]
		} else if o.Route == options.Forced || maySupplyHeader(summary, o.Value) {
			return false
		}
	}
	return len(theirs) == 0
}

func mayReadMacro(summary *facts.Summary, name string) bool {
	// System headers paste reserved names together inside #if, where no text shows them.
	isPlain := !strings.HasPrefix(name, "_") && !strings.ContainsFunc(name, func(r rune) bool { return !isWordCharacter(r) })
	return !isPlain || summary.GetWords() == "" || strings.Contains(summary.GetWords(), " "+name+" ")
}

func maySupplyHeader(summary *facts.Summary, dir string) bool {
	names := summary.GetIncludeNames()
	// These two prefixes stand for the sysroot, and -I- is no directory.
	if len(names) == 0 || strings.HasPrefix(dir, "=") || strings.HasPrefix(dir, "$SYSROOT") || dir == "-" {
		return true
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return !errors.Is(err, os.ErrNotExist)
	}
	present := map[string]bool{".": true, "..": true}
	for _, entry := range entries {
		present[entry.Name()] = true
	}
	return slices.ContainsFunc(names, func(name string) bool {
		if first, _, _ := strings.Cut(name, "/"); !present[first] {
			return false
		}
		// A path from the execution root names the very file that the preamble read.
		info, err := os.Stat(dir + "/" + name)
		return err == nil && !info.IsDir() && (dir != "." || !slices.Contains(summary.GetRead(), name))
	})
}
