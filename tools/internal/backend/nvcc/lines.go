package nvcc

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"hash"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// A lineKey is a digest of C++ text that leaves out its line numbers, unless the text can ask for them.
type lineKey struct {
	exact, unnumbered digest
	asksForLines      bool
}

func newLineKey() *lineKey { return &lineKey{exact: newDigest(), unnumbered: newDigest()} }

// A digest is buffered because the text has very many short lines.
type digest struct {
	hash   hash.Hash
	buffer *bufio.Writer
}

func newDigest() digest {
	h := sha256.New()
	return digest{h, bufio.NewWriter(h)}
}

func (d digest) add(text string) { _, _ = d.buffer.WriteString(text) } // A hash cannot fail.

func (d digest) sum() []byte {
	_ = d.buffer.Flush()
	return d.hash.Sum(nil)
}

// The preprocessor has expanded __LINE__, but the compiler evaluates these.
var lineBuiltins = []string{"__builtin_LINE", "__builtin_COLUMN", "__builtin_source_location"}

// add takes one line, which blank ones may precede, and returns it.
func (k *lineKey) add(text string) string {
	k.exact.add(text)
	line := strings.TrimLeft(text, "\n")
	if rest, isMarker := cutLineNumber(line); isMarker {
		k.unnumbered.add("#")
		line = rest
	}
	k.unnumbered.add(line)
	k.asksForLines = k.asksForLines || slices.ContainsFunc(lineBuiltins, func(name string) bool { return strings.Contains(line, name) })
	return text
}

func (k *lineKey) sum() []byte {
	if k.asksForLines {
		return k.exact.sum()
	}
	return k.unnumbered.sum()
}

func (k *lineKey) write(path string) error { return os.WriteFile(path, k.sum(), 0o666) }

// cutLineNumber returns what follows the number in a marker such as `# 12 "a.cu" 3`.
func cutLineNumber(line string) (rest string, isMarker bool) {
	numbered, isDirective := strings.CutPrefix(line, "# ")
	rest = strings.TrimLeft(numbered, "0123456789")
	return rest, isDirective && len(rest) < len(numbered)
}

// recordsLines matches the sections and symbols that hold line numbers: those of debug information, coverage and sanitizers.
var recordsLines = regexp.MustCompile(`^(\.z?debug_(line|info)|\.stab|\.gnu\.(debug)?lto_|__gcov|__(a|hwa|t|ub)san_)`)

// checkHasNoLines holds an object to what ignoresLines promised, since a wrapper or a specs file can add options of its own.
func checkHasNoLines(object *elfobj.Editor) error {
	names := object.Names()
	if at := slices.IndexFunc(names, recordsLines.MatchString); at >= 0 {
		return fmt.Errorf("the host compiler put line information into the object (%s), although no option asks for that. "+
			"An edit that moves lines would leave it out of date. Move the option that does this from the compiler's wrapper or specs to --copt", names[at])
	}
	return nil
}

// withoutLines matches the options of gcc's with which no line number gets into an object.
var withoutLines = regexp.MustCompile(`^(-O.*|-g0|-c|-x|-pipe|-f(no-)?(PIC|pic|PIE|pie|stack-protector.*|stack-clash-protection|cf-protection.*|` +
	`omit-frame-pointer|function-sections|data-sections|visibility.*|canonical-system-headers|lto|fast-math|math-errno|` +
	`common|plt|inline.*|unroll-loops|semantic-interposition|(asynchronous-)?unwind-tables|threadsafe-statics|random-seed=.*))$`)

// ignoresLines reports whether gcc writes the same object whatever the line markers say. Debug information,
// coverage and sanitizers record lines, and so may any option that is not known here.
func ignoresLines(all options.List) bool {
	return !all.Any(func(o options.Option) bool {
		return o.Route == options.Host && o.Trait != options.Diagnostic && !withoutLines.MatchString(o.Words[0])
	})
}
