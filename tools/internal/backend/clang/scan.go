package clang

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
)

// A scan is what one run of the preprocessor shows of a source.
type scan struct {
	read     []string
	preamble *facts.Preamble
	// archList is "" if the source does not expand the list.
	archList        string
	namesTailStream bool
	// untidyPaths has the headers of the preamble that were read by a relative path with "." or "..".
	untidyPaths []string
	// undefined has the macros that the preamble undefines.
	undefined []string
}

// Warnings would come twice: the compile preprocesses the source again.
var scanFlags = []string{"-w", "-E", "-dD"}

// Even after a fatal error, clang would preprocess to the end.
const firstError = " error: "

// scan preprocesses with the tripwire, and if that fails, with the true list. It prints nothing,
// and copies the preprocessed text to text.
func (d *Driver) scan(flags []string, archList, source string, text io.Writer) (scan, error) {
	var reader *preambleReader
	var tail *wordFinder
	read, list, err := d.tryArchLists(slices.Concat(flags, scanFlags, backend.DepfileFlags(d.Action)), []string{"", archList}, source, func() io.Writer {
		reader, tail = newPreambleReader(), &wordFinder{word: []byte(tailStream)}
		return io.MultiWriter(reader, tail, text)
	})
	if err != nil {
		return scan{}, err
	}
	return scan{read, reader.preamble(), list, tail.count > 1, reader.untidyPaths, reader.undefined}, nil
}

// tryArchLists preprocesses with each list in turn until one gives no error, and returns the files read and that list.
// The flags must ask for a dependency file. Each run writes its text to a new output.
func (d *Driver) tryArchLists(flags, lists []string, source string, newOutput func() io.Writer) (read []string, list string, err error) {
	// The true list is never wrong, and a source that expands it for one arch will for the next.
	if d.expandsArchList {
		lists = lists[len(lists)-1:]
	}
	for _, list = range lists {
		command := d.command(flags, archListFlags(list), []string{source})
		command.Stdout, command.StopAt = newOutput(), firstError
		if _, err = d.Action.Capture(command); !errors.Is(err, action.ErrReported) {
			break
		}
	}
	if err == nil {
		d.expandsArchList = list != ""
		read, err = d.readDepfile()
	}
	return read, list, err
}

// scanPreamble preprocesses no further than the start of the source. A failure gives an empty preamble.
func (d *Driver) scanPreamble(flags []string, source string) *facts.Preamble {
	reader := newPreambleReader()
	reader.stopsEarly = true
	command := d.command(flags, scanFlags, []string{source})
	command.Stdout = reader
	_, _ = d.Action.Capture(command) // Closing its output ends the run, and the compile reports any real failure.
	return reader.preamble()
}

// preambleReader takes the output of `clang -E -dD`, and digests what comes before the source: the predefined
// macros, and the text, macros and file names of every forced header. It leaves out the command line's own
// macros, so two compiles have one digest if those headers make nothing of the macros in which they differ.
type preambleReader struct {
	stopsEarly bool

	unfinished []byte
	// sourceMarker is the line that returns to the source.
	sourceMarker           []byte
	inCommandLine, done    bool
	digest                 hash.Hash
	digests                [][]byte
	commandLine, redefine  map[string]bool
	untidyPaths, undefined []string
}

func newPreambleReader() *preambleReader {
	return &preambleReader{digest: sha256.New(), commandLine: map[string]bool{}, redefine: map[string]bool{}}
}

var errEnough = errors.New("the preamble has ended")

func (r *preambleReader) Write(text []byte) (int, error) {
	for line := range bytes.Lines(text) {
		if r.done {
			break
		}
		if r.unfinished = append(r.unfinished, line...); bytes.HasSuffix(line, []byte("\n")) {
			r.line(bytes.TrimSuffix(r.unfinished, []byte("\n")))
			r.unfinished = r.unfinished[:0]
		}
	}
	if r.done && r.stopsEarly {
		return 0, errEnough
	}
	return len(text), nil
}

func (r *preambleReader) line(line []byte) {
	isMarker := bytes.HasPrefix(line, []byte("# "))
	macro := macroOf(line)
	switch {
	case r.sourceMarker == nil:
		r.sourceMarker = slices.Concat(line, []byte(" 2"))
	case bytes.Equal(line, r.sourceMarker):
		r.done = true
	case isMarker && bytes.HasSuffix(line, []byte(` "<command line>" 1`)):
		r.inCommandLine = true
	case isMarker && bytes.Contains(line, []byte(` "<built-in>" 2`)):
		if !r.inCommandLine {
			r.digests = append(r.digests, r.digest.Sum(nil))
		}
		r.inCommandLine = false
	case r.inCommandLine:
		r.commandLine[macro] = macro != ""
	default:
		r.digest.Write(line)
		r.digest.Write([]byte("\n"))
		if r.commandLine[macro] {
			r.redefine[macro] = true
		}
		if bytes.HasPrefix(line, []byte("#undef ")) {
			r.undefined = append(r.undefined, macro)
		}
		if quoted, enters := bytes.CutPrefix(line, []byte(`# 1 "`)); enters {
			name, _, _ := strings.Cut(string(quoted), `"`)
			if !path.IsAbs(name) && name != path.Clean(name) && !slices.Contains(r.untidyPaths, name) {
				r.untidyPaths = append(r.untidyPaths, name)
			}
		}
	}
}

// macroOf returns the name in a #define or an #undef, or "".
func macroOf(line []byte) string {
	for _, directive := range []string{"#define ", "#undef "} {
		if rest, found := bytes.CutPrefix(line, []byte(directive)); found {
			if end := bytes.IndexAny(rest, " ("); end >= 0 {
				rest = rest[:end]
			}
			return string(rest)
		}
	}
	return ""
}

// preamble is empty unless the text had the expected shape, and then no precompiled header fits it.
func (r *preambleReader) preamble() *facts.Preamble {
	if !r.done {
		return &facts.Preamble{}
	}
	return &facts.Preamble{Digests: r.digests, Redefined: slices.Sorted(maps.Keys(r.redefine))}
}
