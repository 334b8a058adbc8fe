package fatbin

import (
	"bytes"
	"slices"
)

// isPTX relies on .version being the first directive of every module.
func isPTX(data []byte) bool {
	const longestPreamble = 64 << 10
	scanner := ptxScanner{rest: data[:min(len(data), longestPreamble)]}
	return string(scanner.word()) == ".version"
}

// readPTX finds the module's header, kernels and variables. It does not check the code.
func (i *Image) readPTX(text []byte) error {
	scanner := ptxScanner{rest: text}
	if string(scanner.word()) != ".version" {
		return damaged("the PTX does not start with .version")
	}
	i.PTXVersion = string(scanner.word())
	var ok bool
	if string(scanner.word()) == ".target" {
		i.Arch, ok = ParseArch(string(scanner.word()))
	}
	if !ok {
		return damaged("the PTX names no architecture after its version")
	}
	for word := scanner.word(); word != nil; word = scanner.word() {
		switch string(word) {
		case ".extern", ".ptr": // What follows is defined elsewhere, or describes a parameter.
			scanner.word()
		case ".entry":
			i.Kernels = append(i.Kernels, Kernel{Symbol: string(scanner.word())})
		case ".global", ".const":
			i.HasVariables = true
		}
	}
	if scanner.depth != 0 {
		return damaged("the PTX ends inside a block")
	}
	// A kernel may be declared before it is defined.
	i.sortKernels()
	i.Kernels = slices.Compact(i.Kernels)
	return nil
}

type ptxScanner struct {
	rest  []byte
	depth int // Of braces.
}

var ptxSeparators = func() (set [256]bool) {
	for _, c := range []byte("\x00\t\n\r \"(),/;=[]{}") {
		set[c] = true
	}
	return set
}()

// word returns the next directive, name or number outside comments and strings, or nil at the end.
func (s *ptxScanner) word() []byte {
	for len(s.rest) > 0 && ptxSeparators[s.rest[0]] {
		first := s.rest[0]
		s.rest = s.rest[1:]
		switch {
		case first == '{':
			s.depth++
		case first == '}':
			s.depth--
		case first == '"':
			s.skipPast(`"`)
		case first == '/' && bytes.HasPrefix(s.rest, []byte("/")):
			s.skipPast("\n")
		case first == '/' && bytes.HasPrefix(s.rest, []byte("*")):
			s.rest = s.rest[1:]
			s.skipPast("*/")
		}
	}
	if len(s.rest) == 0 {
		return nil
	}
	length := 1
	for length < len(s.rest) && !ptxSeparators[s.rest[length]] {
		length++
	}
	word := s.rest[:length]
	s.rest = s.rest[length:]
	return word
}

func (s *ptxScanner) skipPast(end string) { _, s.rest, _ = bytes.Cut(s.rest, []byte(end)) }
