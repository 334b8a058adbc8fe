package layering

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
)

// Layers knows every declared header of one target's compile. A header may be a generated directory.
type Layers struct {
	headers map[string]*header
	byName  map[string][]string
}

type header struct {
	own, allowed        bool
	publicIn, privateIn []string
}

// New takes all the declared headers, the target's own files, and the others that those may include.
func New(declared, own, allowed []string) *Layers {
	l := &Layers{headers: map[string]*header{}, byName: map[string][]string{}}
	for _, file := range declared {
		l.entry(file)
	}
	for _, file := range own {
		l.entry(file).own = true
	}
	for _, file := range allowed {
		l.entry(file).allowed = true
	}
	return l
}

// AddPublic records that a target offers a header to its direct dependents.
func (l *Layers) AddPublic(label, file string) {
	l.entry(file).publicIn = append(l.entry(file).publicIn, label)
}

// AddPrivate records that a target has a header in its srcs.
func (l *Layers) AddPrivate(label, file string) {
	l.entry(file).privateIn = append(l.entry(file).privateIn, label)
}

func (l *Layers) entry(file string) *header {
	if l.headers[file] == nil {
		l.headers[file] = &header{}
		l.byName[path.Base(file)] = append(l.byName[path.Base(file)], file)
	}
	return l.headers[file]
}

// lookUp merges what is known of a file under all its paths: include_prefix gives a header a second one,
// and compilers may resolve symbolic links. It reports false for an undeclared file, such as the system's.
func (l *Layers) lookUp(file string) (merged header, declared bool) {
	var paths []string
	for dir := file; dir != "." && dir != "/"; dir = path.Dir(dir) {
		paths = append(paths, dir)
	}
	for _, other := range l.byName[path.Base(file)] {
		if other != file && sameFile(other, file) {
			paths = append(paths, other)
		}
	}
	for _, each := range paths {
		if h := l.headers[each]; h != nil {
			declared = true
			merged = header{merged.own || h.own, merged.allowed || h.allowed, append(merged.publicIn, h.publicIn...), append(merged.privateIn, h.privateIn...)}
		}
	}
	return merged, declared
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Check returns a sentence, with the fix, for each include by one of the target's own files that is not allowed.
func (l *Layers) Check(includes []Include) []string {
	var faults []string
	for _, include := range includes {
		if from, _ := l.lookUp(include.From); !from.own {
			continue
		}
		h, declared := l.lookUp(include.Header)
		if !declared || h.own || h.allowed {
			continue
		}
		fault := fmt.Sprintf("%s:%d includes %s, %s", include.From, include.Line, include.Header, h.advice())
		if !slices.Contains(faults, fault) {
			faults = append(faults, fault)
		}
	}
	return faults
}

func (h header) advice() string {
	switch {
	case len(h.publicIn) > 0:
		return fmt.Sprintf("which no direct dependency offers. Add %s to deps.", anyOf(h.publicIn))
	case len(h.privateIn) > 0:
		return fmt.Sprintf("which is private to %s. Move it from srcs to hdrs there, and have that target in deps.", anyOf(h.privateIn))
	}
	return "which no direct dependency offers. Add the library that has it in hdrs to deps."
}

func anyOf(labels []string) string {
	return `"` + strings.Join(slices.Compact(slices.Sorted(slices.Values(labels))), `" or "`) + `"`
}
