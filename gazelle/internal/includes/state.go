package includes

import (
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/cond"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// state holds the shared macros of one compile, and a log of their uses. Names and definitions go by number, because
// the views of a library such as CCCL hold millions of uses.
type state struct {
	names       map[string]int32
	definitions []definition
	numbers     map[definition]int32
	current     []int32 // by name
	log         []use
	places      []int // by name: where fold last put it in the log
}

type definition struct {
	cond.Macro
	// header made it, and is one that a compile reads only once. Otherwise it is nil.
	header *tree.File
}

// use is what some text does with one macro: the definition that it depends on, and the one that it leaves.
type use struct {
	name, found, left int32
	// fallback is what a header defined after it had tested the macro, or 0. To find that header's definition shows
	// that the compiler has read the header and now skips it, so its first view stands.
	fallback int32
}

const none = -1 // of found and left

func newState(shared []string) *state {
	s := &state{names: map[string]int32{}, numbers: map[definition]int32{}, current: make([]int32, len(shared)), places: make([]int, len(shared))}
	for i, name := range shared {
		s.names[name] = int32(i)
	}
	s.number(definition{}) // so that 0 is no definition
	return s
}

func (s *state) number(d definition) int32 {
	n, ok := s.numbers[d]
	if !ok {
		n = int32(len(s.definitions))
		s.numbers[d], s.definitions = n, append(s.definitions, d)
	}
	return n
}

// begin starts a compile.
func (s *state) begin(commandLine macros) {
	clear(s.current)
	s.log = s.log[:0]
	for text, m := range commandLine {
		if name, shared := s.names[text]; shared {
			s.current[name] = s.number(definition{Macro: m})
		}
	}
}

// record logs uses, and makes the definitions that they leave.
func (s *state) record(uses ...use) {
	s.log = append(s.log, uses...)
	for _, u := range uses {
		if u.left != none {
			s.current[u.name] = u.left
		}
	}
}

// differences counts, up to a limit, the uses that would find another definition now.
func (s *state) differences(uses []use, limit int) (n int) {
	for i := 0; i < len(uses) && n < limit; i++ {
		if u := uses[i]; u.found != none && u.found != s.current[u.name] && !s.servesAsWell(u) {
			n++
		}
	}
	return n
}

func (s *state) servesAsWell(u use) bool {
	now := s.definitions[s.current[u.name]]
	return now.Macro == s.definitions[u.found].Macro || u.fallback != 0 && now.header == s.definitions[u.fallback].header
}

// doubted returns a definition as it is when the line that makes it may not be compiled.
func (s *state) doubted(number int32, doubt cond.Doubt) int32 {
	if number == none || s.definitions[number].Doubt >= doubt {
		return number
	}
	d := s.definitions[number]
	d.Doubt = doubt
	return s.number(d)
}

// fold reduces the log from start on to one use of each name, and returns those. A definition stays certain if a
// doubtful line only repeats it.
func (s *state) fold(start int) []use {
	folded := s.log[:start]
	for _, u := range s.log[start:] {
		i := s.places[u.name]
		if i < start || i >= len(folded) || folded[i].name != u.name {
			s.places[u.name], folded = len(folded), append(folded, u)
		} else if u.left != none && s.doubted(folded[i].left, s.definitions[u.left].Doubt) != u.left {
			folded[i].left = u.left
		}
	}
	s.log = s.log[:start]
	s.record(folded[start:]...)
	return s.log[start:]
}
