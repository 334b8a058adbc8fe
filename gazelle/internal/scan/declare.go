package scan

import (
	"slices"
	"strings"
)

// declare records what a head declares. If a body follows, it returns the symbol that owns the body.
func (s *scanner) declare(h *head, body bool) int {
	switch {
	case !body && len(h.tokens) == 0:
		return 0
	case h.instance && h.extern:
		return s.addSymbol(Symbol{Kind: Instance, Name: s.scope.prefix + h.name}, h)
	case h.instance:
		return s.addSymbol(Symbol{Kind: Instance, Name: s.scope.prefix + h.name, Traits: Defined}, h)
	case h.alias || h.class && h.last.text == h.name && len(h.specifiers) == 0:
		return s.addSymbol(Symbol{Kind: Type, Name: s.scope.prefix + h.name, Traits: Defined | Inline}, h)
	case h.function:
		return s.declareFunction(h, body)
	case s.scope.class != "" && !h.traits.Has(Internal):
		// Using a class may construct its members.
		class := &s.file.Symbols[s.scope.symbol]
		class.Uses = appendUses(class.Uses, h.tokens)
		return s.scope.symbol
	}
	return s.declareVariables(h, body)
}

func (s *scanner) addSymbol(symbol Symbol, h *head) int {
	symbol.Name = strings.Clone(symbol.Name)
	symbol.Branch, symbol.SpaceBranch, symbol.Specifiers = s.branch, h.spaceBranch, h.specifiers
	symbol.Traits |= h.traits | s.scope.traits
	if s.scope.class != "" && !s.scope.traits.Has(Internal) {
		symbol.Traits &^= Internal // static means something else in a class
	}
	if h.extern && symbol.Kind == Expansion {
		symbol.Traits |= Extern
	}
	own := HashOf(baseName(symbol.Name))
	symbol.Triggers = append(symbol.Triggers, own)
	symbol.Uses = appendUses(make([]Use, 0, min(len(h.tokens), 16)), h.tokens)
	if symbol.Kind == Function || symbol.Kind == Variable {
		// Naming one overload is no use of the others.
		symbol.Uses = slices.DeleteFunc(symbol.Uses, func(u Use) bool { return u.Name == own })
	}
	s.file.Symbols = append(s.file.Symbols, symbol)
	return len(s.file.Symbols) - 1
}

func (s *scanner) declareFunction(h *head, body bool) int {
	prefix := s.scope.prefix
	if h.friend && s.scope.outer != nil {
		prefix = s.scope.outer.prefix
	}
	symbol := Symbol{Kind: Function, Name: prefix + h.name}
	base := baseName(symbol.Name)
	class := baseName(strings.TrimSuffix(strings.TrimSuffix(symbol.Name, base), "::"))
	if class == strings.TrimPrefix(base, "~") && (s.scope.class != "" || h.name != base) {
		symbol.Traits |= Implicit
	} else if !h.typed && base != "main" {
		return s.addSymbol(Symbol{Kind: Expansion, Name: h.name, Traits: Defined | Internal}, h)
	}
	if body || h.assigns {
		symbol.Traits |= Defined
		if s.scope.class != "" {
			symbol.Traits |= Inline
		}
	}
	types := parameterTypes(h.params)
	symbol.Params, symbol.Arity = strings.Clone(strings.Join(types, ",")), len(types)
	if h.constant {
		symbol.Params += " const"
	}
	if (symbol.Traits | h.traits).Has(Implicit) {
		symbol.Triggers = implicitTriggers(class, base, types)
	}
	index := s.addSymbol(symbol, h)
	if symbol.Name == "main" {
		s.file.Symbols[index].Branch = h.nameBranch
	}
	return index
}

func implicitTriggers(class, name string, types []string) []Hash {
	var triggers []Hash
	if class != "" {
		triggers = append(triggers, HashOf(class))
	}
	if strings.HasPrefix(name, "operator") {
		for _, word := range strings.Fields(strings.Join(types, " ")) {
			if isLetter(word[0]) && !isKeyword(word) {
				triggers = append(triggers, HashOf(word))
			}
		}
	}
	slices.Sort(triggers)
	return slices.Compact(triggers)
}

func (s *scanner) declareVariables(h *head, body bool) int {
	if h.name == "" || !h.typed || h.shared {
		// An extern __shared__ array is sized at launch and defined nowhere, so it is no symbol to link.
		return s.addSymbol(Symbol{Kind: Expansion, Name: h.name, Traits: Defined | Internal}, h)
	}
	var traits Traits
	if body || h.assigns || !h.extern && s.scope.class == "" {
		traits = Defined
	}
	index := 0
	for _, name := range append(h.variables, h.name) {
		index = s.addSymbol(Symbol{Kind: Variable, Name: s.scope.prefix + name, Traits: traits}, h)
	}
	return index
}

func parameterTypes(tokens []token) []string {
	if len(tokens) == 0 || len(tokens) == 1 && tokens[0].text == "void" {
		return nil
	}
	types := make([]string, 0, 4)
	start := 0
	for i := 0; i <= len(tokens); i++ {
		switch textAt(tokens, i) {
		case "(", "[", "{", "<":
			i = closing(tokens, i)
		case ",", "":
			types, start = append(types, parameterType(tokens[start:i])), i+1
		}
	}
	return types
}

// parameterType drops what a declaration and its definition may spell differently: the parameter's name and
// default, namespaces, and a const that does not change the function's type.
func parameterType(tokens []token) string {
	words := make([]string, 0, 8)
	var constant, indirect, typed bool
	for i := 0; i < len(tokens) && tokens[i].text != "="; i++ {
		switch t := tokens[i]; {
		case t.text == "const":
			constant = constant || !indirect
		case isDecoration(t.text), t.text == "::", t.kind == identifier && textAt(tokens, i+1) == "::":
		case t.text == "<":
			end := closing(tokens, i)
			for ; i <= end; i++ {
				words = append(words, tokens[i].text)
			}
			i = end
		case t.text == "[":
			words, indirect, i = append(words, "*"), true, closing(tokens, i)
		case t.kind == identifier && typed && !isBuiltinType(t.text):
		case t.text == "int" && typed: // "unsigned int" is "unsigned"
		default:
			words = append(words, t.text)
			typed = typed || t.kind == identifier
			indirect = indirect || t.text == "*" || t.text == "&"
		}
	}
	if constant && indirect {
		words = append(words, "const")
	}
	return strings.Join(words, " ")
}

// MayBeSameParams reports whether two values of Symbol.Params could name the same types, given some typedef.
func MayBeSameParams(a, b string) bool {
	if a == b {
		return true
	}
	isNamed := func(word string) bool { return isLetter(word[0]) && !isKeyword(word) }
	as, bs := strings.Split(a, ","), strings.Split(b, ",")
	for i := range min(len(as), len(bs)) {
		if as[i] != bs[i] && !slices.ContainsFunc(strings.Fields(as[i]+" "+bs[i]), isNamed) {
			return false
		}
	}
	return true
}
