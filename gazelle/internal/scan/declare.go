package scan

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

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
	saved  bool    // a conditional holds on to head's array
	parens int     // brackets open in the head, or parentheses in the body
	braces int     // braces open in a body; 0 outside one
	owner  int     // the symbol whose body this is
}

func (s *scanner) save() position {
	s.head, s.saved = slices.Clip(s.head), true
	return s.position
}

func (s *scanner) clearHead() {
	if s.saved {
		s.head, s.saved = nil, false
	}
	s.head, s.parens = s.head[:0], 0
}

// code takes a token that is no part of a directive.
func (s *scanner) code(t token) {
	switch {
	case s.braces > 0:
		s.bodyToken(t)
	case s.parens == 0 && t.text == "{" && !s.initialisesMember():
		s.openBlock()
		s.clearHead()
	case s.parens == 0 && (t.text == ";" || t.text == "}"):
		s.declare(s.parseHead(), false)
		s.clearHead()
		if t.text == "}" && s.scope.outer != nil {
			s.scope = s.scope.outer
		}
	case t.text == ":" && last(s.head).traits.Has(access):
		s.clearHead()
	default:
		if s.parens == 0 && t.text == "(" {
			s.noteHook(last(s.head))
		}
		s.parens = max(s.parens+int(t.nests), 0)
		if len(s.head) < maxHead {
			s.head = append(s.head, t)
		}
	}
	s.checkDepth(s.scope.depth + s.braces + s.parens)
}

func (s *scanner) bodyToken(t token) {
	s.braces += t.nesting("{", "}")
	s.parens = max(s.parens+t.nesting("(", ")"), 0)
	switch {
	case s.braces == 0:
		s.parens = 0
	case t.startsLine && t.text == "int" && s.reads("main", "("):
		// Macros or conditionals left a brace open. Losing a program to that would be the worst outcome.
		s.position = position{scope: &scope{}, head: []token{t}}
	default:
		s.file.Symbols[s.owner].use(t)
	}
}

// initialisesMember tells the brace in "S() : a{1}" from the one that opens the body.
func (s *scanner) initialisesMember() bool {
	previous := last(s.head)
	return (previous.kind == identifier || previous.text == ">") && s.parseHead().initialisers
}

func (s *scanner) openBlock() {
	switch h := s.parseHead(); {
	case h.traits.Has(namespace):
		s.pushScope(h.name, graph.If(h.name == "", Internal, 0))
	case last(h.tokens).kind == stringLiteral && h.traits.Has(external):
		s.pushScope("", 0)
	case h.isClass() && !h.function && !h.assigns:
		symbol := s.addSymbol(Symbol{Kind: Type, Traits: Defined | Inline}, h)
		s.pushScope(h.name, h.traits&Template)
		s.scope.class, s.scope.symbol = baseName(h.name), symbol
	default:
		s.owner, s.braces = s.declare(h, true), 1
	}
}

func (s *scanner) pushScope(name string, traits Traits) {
	s.scope = &scope{outer: s.scope, prefix: s.scope.prefix, traits: s.scope.traits | traits, depth: s.scope.depth + 1}
	if name != "" {
		s.scope.prefix += name + "::"
	}
}

// declare records what a head declares. If a body follows, it returns the symbol that owns the body.
func (s *scanner) declare(h *head, body bool) (index int) {
	switch {
	case !body && len(h.tokens) == 0:
		return 0
	case h.instance:
		return s.addSymbol(Symbol{Kind: Instance, Traits: graph.If(h.traits.Has(external), 0, Defined)}, h)
	case h.traits.Has(alias) || h.isClass() && last(h.tokens).text == h.name && len(h.specifiers) == 0:
		return s.addSymbol(Symbol{Kind: Type, Traits: Defined | Inline}, h)
	case h.function:
		return s.declareFunction(h, body)
	case s.scope.class != "" && !h.traits.Has(Internal):
		s.file.Symbols[s.scope.symbol].use(h.tokens...) // using a class may construct its members
		return s.scope.symbol
	case h.name == "" || !h.traits.Has(typeWord) || h.traits.Has(shared):
		// An extern __shared__ array is sized at launch and defined nowhere, so it is no symbol to link.
		return s.addSymbol(Symbol{Kind: Expansion, Traits: Defined | Internal}, h)
	}
	defined := body || h.assigns || !h.traits.Has(external) && s.scope.class == ""
	for _, name := range append(h.variables, h.name) {
		h.name = name
		index = s.addSymbol(Symbol{Kind: Variable, Traits: graph.If(defined, Defined, 0)}, h)
	}
	return index
}

func (s *scanner) declareFunction(h *head, body bool) int {
	symbol, base := Symbol{Kind: Function, Traits: h.traits & Implicit}, baseName(h.name)
	class := baseName(strings.TrimSuffix(cmp.Or(strings.TrimSuffix(h.name, base), s.prefix(h)), "::"))
	if class == strings.TrimPrefix(base, "~") && (s.scope.class != "" || h.name != base) {
		symbol.Traits |= Implicit
	} else if !h.traits.Has(typeWord) && base != "main" {
		return s.addSymbol(Symbol{Kind: Expansion, Traits: Defined | Internal}, h)
	}
	if body || h.assigns {
		symbol.Traits |= Defined | graph.If(s.scope.class != "", Inline, 0)
	}
	if symbol.Traits.Has(Implicit) && class != "" {
		symbol.Triggers = []Hash{HashOf(class)}
	}
	symbol.digestParams(h)
	return s.addSymbol(symbol, h)
}

func (s *scanner) prefix(h *head) string {
	if h.traits.Has(friend) && h.function && s.scope.outer != nil {
		return s.scope.outer.prefix
	}
	return s.scope.prefix
}

func (s *scanner) addSymbol(symbol Symbol, h *head) int {
	symbol.Name = strings.Clone(graph.If(symbol.Kind == Expansion, "", s.prefix(h)) + h.name)
	symbol.Branch, symbol.SpaceBranch = graph.If(symbol.Name == "main", h.nameBranch, s.branch), h.spaceBranch
	symbol.Triggers, symbol.Specifiers = append(symbol.Triggers, HashOf(baseName(h.name))), h.specifiers
	symbol.Traits |= h.traits&^ofWords | s.scope.traits
	if s.scope.class != "" && !s.scope.traits.Has(Internal) {
		symbol.Traits &^= Internal // static means something else in a class
	}
	symbol.Uses = make([]Use, 0, min(len(h.tokens)/2, 16))
	symbol.use(h.tokens...)
	if symbol.Kind == Function || symbol.Kind == Variable {
		// Naming one overload is no use of the others.
		symbol.Uses = slices.DeleteFunc(symbol.Uses, func(u Use) bool { return u.Name == symbol.OwnName() })
	}
	start := strings.LastIndexByte(symbol.Name[:max(strings.LastIndex(symbol.Name, "::"), 0)], ':') + 1
	symbol.Signature = Key(maphash.String(seed, symbol.Name)) + Key(symbol.Params)
	symbol.Outline = Key(maphash.String(seed, symbol.Name[start:])) + Key(symbol.Arity)
	s.file.Symbols = append(s.file.Symbols, symbol)
	return len(s.file.Symbols) - 1
}

// digestParams leaves out what a declaration and its definition may spell differently: each parameter's name and
// default, namespaces, and a const that does not change the function's type.
func (s *Symbol) digestParams(h *head) {
	add := func(tokens ...token) {
		for _, t := range tokens {
			s.Params = s.Params.with(t.text)
			if t.isName() {
				s.Traits |= NamesType
			}
			if t.isName() && strings.HasPrefix(baseName(h.name), "operator") {
				s.Triggers = append(s.Triggers, HashOf(t.text))
			}
		}
	}
	var constant, indirect, typed, isDefault bool
	for i := 0; i <= len(h.params) && len(h.params) > 0; i++ {
		start := i
		if t := at(h.params, i); t.nests > 0 || t.text == "<" {
			i = closing(h.params, i)
		}
		switch text := at(h.params, start).text; {
		case text == "," || text == "":
			s.Params, s.Arity = s.Params.with(graph.If(constant && indirect, " const,", ",")), s.Arity+1
			constant, indirect, typed, isDefault = false, false, false, false
		case isDefault || text == "=":
			isDefault = true
		case text == "const":
			constant = constant || !indirect
		case text == "[" || text == "*" || text == "&":
			s.Params, indirect = s.Params.with(graph.If(text == "[", "*", text)), true
		case text == "(":
			add(graph.Filter(h.params[start:i+1], func(t token) bool { return !t.isName() })...)
		case h.params[start].traits.Has(decoration) || text == "::" || text != "<" && at(h.params, i+1).text == "::":
		case typed && (h.params[start].isName() || text == "int"): // "unsigned int" is "unsigned"
		default:
			add(h.params[start : i+1]...)
			typed = true
		}
	}
	if h.constant {
		s.Params = s.Params.with("const")
	}
}
