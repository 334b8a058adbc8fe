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
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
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
	// macros has the name of every macro that the preamble defines or undefines.
	macros map[string]bool
}

// Warnings would come twice: the compile preprocesses the source again.
var scanFlags = []string{"-w", "-E", "-dD"}

// Even after a fatal error, clang would preprocess to the end.
const firstError = " error: "

// scan preprocesses with the tripwire, and if that fails, with the true list. It prints nothing.
func (d *Driver) scan(all options.List, archList, source string) (found scan, err error) {
	lists := []string{"", archList}
	// The true list is never wrong, and a source that expands it for one arch will for the next.
	if d.expandsArchList {
		lists = lists[1:]
	}
	for _, list := range lists {
		reader, tail := newPreambleReader(), &wordFinder{word: []byte(tailStream)}
		command := d.command(withArchList(all, list).Words(), scanFlags, backend.DepfileFlags(d.Action), []string{source})
		command.Stdout, command.StopAt = io.MultiWriter(reader, tail), firstError
		if _, err = d.Action.Capture(command); err == nil {
			d.expandsArchList = list != ""
			found = scan{preamble: reader.preamble(), archList: list, namesTailStream: tail.count > 1, untidyPaths: reader.untidyPaths, macros: reader.macros}
			found.read, err = d.readDepfile()
		}
		if !errors.Is(err, action.ErrReported) {
			break
		}
	}
	return found, err
}

// scanPreamble preprocesses no further than the start of the source. A failure gives an empty preamble.
func (d *Driver) scanPreamble(all options.List, source string) *facts.Preamble {
	reader := newPreambleReader()
	reader.stopsEarly = true
	command := d.command(all.Words(), scanFlags, []string{source})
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
	sourceMarker                  []byte
	inCommandLine, done           bool
	digest                        hash.Hash
	digests                       [][]byte
	commandLine, redefine, macros map[string]bool
	untidyPaths                   []string
}

func newPreambleReader() *preambleReader {
	return &preambleReader{digest: sha256.New(), commandLine: map[string]bool{}, redefine: map[string]bool{}, macros: map[string]bool{}}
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
		if macro != "" {
			r.commandLine[macro], r.macros[macro] = true, true
		}
	default:
		r.digest.Write(line)
		r.digest.Write([]byte("\n"))
		if r.commandLine[macro] {
			r.redefine[macro] = true
		}
		if macro != "" {
			r.macros[macro] = true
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
