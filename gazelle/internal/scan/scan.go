// Package scan reads one C, C++ or CUDA file and reports what decides its place in a build: its
// preprocessor directives, what it declares and defines, and the names that each definition uses.
//
// It expands no macro and evaluates no condition. Each fact carries the conditional branch that it stands
// in, so that one scan serves every set of defines. Code that it cannot parse yields fewer facts, not an error.
package scan

import (
	"errors"
	"fmt"
	"path"
	"strings"
)

// Limits beyond which a file is refused.
const (
	MaxSize  = 64 << 20
	MaxDepth = 1000
)

// Reasons to refuse a file.
var (
	ErrTooLarge = errors.New("it is larger than 64 MiB")
	ErrTooDeep  = errors.New("it is nested more than 1,000 levels deep")
	ErrUTF16    = errors.New("it is UTF-16 or UTF-32, which compilers do not read; save it as UTF-8")
)

// Branch numbers the arms of a file's conditionals in order, from 1. Zero is the text outside them all.
type Branch uint32

// File holds the facts of one file.
type File struct {
	Directives []Directive
	Branches   int // one more than the highest Branch
	Symbols    []Symbol
	FileNames  []FileName
	Hooks      []Hook

	// InstanceMacros holds, for each macro that has any, the instances that it writes and the macros that may.
	InstanceMacros map[Hash][]Symbol
}

// FileName is a string literal that names device code, such as "kernel.ptx" or "kernel.cu".
type FileName struct {
	Text   string
	Branch Branch
}

// Source scans the contents of a file.
func Source(data []byte) (*File, error) {
	if len(data) > MaxSize {
		return nil, ErrTooLarge
	}
	if isWide(data) {
		return nil, ErrUTF16
	}
	s := scanner{lexer: newLexer(logicalLines(data)), file: &File{Branches: 1, Symbols: make([]Symbol, 0, min(len(data)/128, 256))}}
	s.scope = &scope{}
	s.head = make([]token, 0, 32)
	for s.err == nil {
		switch t := s.next(); {
		case t.kind == endOfFile:
			s.finish()
			return s.file, nil
		case t.text == "#" && t.startsLine:
			s.directive()
		case !s.skipping:
			t.branch = s.branch
			s.noteFileName(t)
			s.code(t)
		}
	}
	return nil, s.err
}

type scanner struct {
	lexer
	position
	file         *File
	parsed       head
	body         []token // of the macro that is being defined
	err          error
	branch       Branch
	conditionals []conditional
	skipping     bool // inside #if 0, which often holds prose
	codeTokens   int
	guard        guard
}

func (s *scanner) checkDepth(depth int) {
	if depth > MaxDepth {
		s.err = fmt.Errorf("%w at line %d", ErrTooDeep, s.line)
	}
}

func (s *scanner) noteFileName(t token) {
	if t.kind != stringLiteral || len(t.text) > 256 {
		return
	}
	text := strings.Trim(t.text, `"`)
	switch path.Ext(text) {
	case ".fatbin", ".cubin", ".ptx", ".optixir", ".cu":
		s.file.FileNames = append(s.file.FileNames, FileName{strings.Clone(text), s.branch})
	}
}

func (s *scanner) finish() {
	if h := s.parseHead(); h.function && looksLikeMacro(h.name) {
		s.declare(h, false) // a last call that needs no semicolon
	}
	s.markGuard()
	for i := range s.file.Symbols {
		s.file.Symbols[i].Uses = distinct(s.file.Symbols[i].Uses)
	}
}
