package scan

import "slices"

// No real declaration is longer. The rest of a longer one is dropped, which bounds the work per token.
const maxHead = 1024

// scope is a namespace, class or extern "C" block. Scopes never change, so a position can share them.
type scope struct {
	outer  *scope
	prefix string // "a::b::"
	class  string
	symbol int // of the class
	traits Traits
	depth  int
}

// position is how far the parser has come in the structure of the code.
type position struct {
	scope  *scope
	head   []token // the declaration so far
	shared bool    // a conditional holds on to head's array
	parens int     // brackets open in the head, or in the body
	braces int     // braces open in a body; 0 outside one
	owner  int     // the symbol whose body this is
}

func (s *scanner) save() position {
	s.shared = true
	saved := s.position
	saved.head = slices.Clip(saved.head)
	return saved
}

func (s *scanner) clearHead() {
	if s.shared {
		s.head, s.shared = nil, false
	}
	s.head, s.parens = s.head[:0], 0
}

func (s *scanner) code(t token) {
	s.codeTokens++
	if s.braces > 0 {
		s.bodyToken(t)
		return
	}
	switch t.text {
	case "(", "[":
		if s.parens == 0 && t.text == "(" && len(s.head) > 0 {
			s.noteHook(s.head[len(s.head)-1])
		}
		s.parens++
	case ")", "]":
		s.parens = max(s.parens-1, 0)
	case "{":
		if s.parens == 0 && s.openBlock() {
			return
		}
		s.parens++
	case "}":
		if s.parens == 0 {
			s.closeScope()
			return
		}
		s.parens--
	case ";":
		if s.parens == 0 {
			s.declare(s.parseHead(), false)
			s.clearHead()
			return
		}
	case ":":
		if n := len(s.head); n > 0 && slices.Contains([]string{"public", "protected", "private"}, s.head[n-1].text) {
			s.clearHead()
			return
		}
	}
	s.checkDepth(s.scope.depth + s.parens)
	if len(s.head) < maxHead {
		s.head = append(s.head, t)
	}
}

func (s *scanner) bodyToken(t token) {
	switch t.text {
	case "{":
		s.braces++
	case "}":
		if s.braces--; s.braces == 0 {
			s.parens = 0
		}
	case "(", "[":
		s.parens++
	case ")", "]":
		s.parens = max(s.parens-1, 0)
	default:
		if t.startsLine && t.text == "int" && s.atMain() {
			// Macros or conditionals left a brace open. Losing a program to that would be the worst outcome.
			s.position = position{scope: &scope{}, head: []token{t}}
			return
		}
		owner := &s.file.Symbols[s.owner]
		owner.Uses = appendUse(owner.Uses, t)
		return
	}
	s.checkDepth(s.scope.depth + s.braces + s.parens)
}

func (s *scanner) atMain() bool {
	ahead := s.lexer
	return ahead.next().text == "main" && ahead.next().text == "("
}

// openBlock handles a brace that ends a head. It reports false for one that initialises a member.
func (s *scanner) openBlock() bool {
	h := s.parseHead()
	switch {
	case h.initialisers && (h.last.kind == identifier || h.last.text == ">"):
		return false
	case h.namespace:
		inner := s.pushScope(h.name)
		if h.name == "" {
			inner.traits |= Internal
		}
	case h.last.kind == stringLiteral && h.extern:
		s.pushScope("")
	case h.class && !h.function && !h.assigns:
		symbol := s.addSymbol(Symbol{Kind: Type, Name: s.scope.prefix + h.name, Traits: Defined | Inline}, h)
		inner := s.pushScope(h.name)
		inner.class, inner.symbol = baseName(h.name), symbol
		inner.traits |= h.traits & Template
	default:
		s.owner, s.braces = s.declare(h, true), 1
	}
	s.clearHead()
	return true
}

func (s *scanner) pushScope(name string) *scope {
	inner := &scope{outer: s.scope, prefix: s.scope.prefix, traits: s.scope.traits, depth: s.scope.depth + 1}
	if name != "" {
		inner.prefix += name + "::"
	}
	s.checkDepth(inner.depth)
	s.scope = inner
	return inner
}

func (s *scanner) closeScope() {
	s.declare(s.parseHead(), false)
	s.clearHead()
	if s.scope.outer != nil {
		s.scope = s.scope.outer
	}
}

// abandonHead keeps a main whose head is in a later arm of a conditional and whose body follows the #endif.
func (s *scanner) abandonHead() {
	if h := s.parseHead(); h.function && h.name == "main" {
		s.declare(h, true)
	}
}
