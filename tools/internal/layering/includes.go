// Package layering finds out which file includes which, and whether its target may.
//
// The source of truth is the output of `-E -dI`, which gcc and clang write alike. It keeps each active
// #include, with macros expanded, even one whose header is not read again.
package layering

import (
	"bytes"
	"io"
	"path"
	"regexp"
	"strconv"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
)

// An Include is one directive that the preprocessor carried out.
type Include struct {
	From   string
	Line   int
	Header string // The path that it led to.
}

var (
	// Flag 1 enters a file and 2 leaves one. Without either, the name may be one that #line made up.
	lineMarker = regexp.MustCompile(`^# (\d+) ("(?:[^"\\]|\\.)*")( [12])?`)
	directive  = regexp.MustCompile(`^#(include|import|include_next) ("[^"]+"|<[^>]+>)`)
)

// Includes lists the directives in preprocessed text, in order.
func Includes(text io.Reader, search SearchPath) ([]Include, error) {
	var (
		found []Include
		open  []string
		line  int
		// The last directive, until it is known whether its header is entered.
		pending *Include
		spelled string
	)
	settle := func(header string) {
		if pending != nil && header == "" && spelled != "" {
			header = search.find(spelled, path.Dir(pending.From))
		}
		if pending != nil && header != "" {
			pending.Header = path.Clean(header)
			found = append(found, *pending)
		}
		pending = nil
	}
	err := action.ScanLines(text, func(row []byte) {
		if !bytes.HasPrefix(row, []byte("#")) {
			line++
		} else if marker := lineMarker.FindStringSubmatch(string(row)); marker != nil {
			line, _ = strconv.Atoi(marker[1]) // Only a message would show a number that is out of range.
			switch name := unquote(marker[2]); {
			case marker[3] == " 1" || len(open) == 0:
				settle(name)
				open = append(open, name)
			case marker[3] == " 2" && len(open) > 1:
				settle("")
				open = open[:len(open)-1]
			}
		} else {
			if match := directive.FindStringSubmatch(string(row)); match != nil && len(open) > 0 {
				settle("")
				pending, spelled = &Include{From: open[len(open)-1], Line: line}, match[2]
				if match[1] == "include_next" {
					spelled = "" // Where its search starts is not recorded.
				}
			}
			line++
		}
	})
	settle("")
	return found, err
}

func unquote(quoted string) string {
	name, err := strconv.Unquote(quoted)
	if err != nil {
		name = quoted[1 : len(quoted)-1]
	}
	return path.Clean(name)
}
