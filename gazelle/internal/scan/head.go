package scan

import "strings"

// head is what precedes a ; or a { outside any function.
type head struct {
	tokens      []token
	last        token
	name        string // as written, without template arguments
	nameBranch  Branch
	params      []token
	variables   []string
	specifiers  []Hash
	traits      Traits
	spaceBranch Branch

	function, namespace, class, alias, instance bool
	extern, friend, shared, constant            bool
	typed                                       bool // something precedes the name
	assigns                                     bool // has an =
	initialisers                                bool // a constructor's list has begun
}

// closing returns the index of the bracket that matches the one at open, or the last index.
func closing(tokens []token, open int) int {
	angle := tokens[open].text == "<"
	depth, angles := 0, 0
	for i := open; i < len(tokens); i++ {
		switch text := tokens[i].text; {
		case text == "(" || text == "[" || text == "{":
			depth++
		case text == ")" || text == "]" || text == "}":
			depth--
		case angle && depth == 0 && text == "<":
			angles++
		case angle && depth == 0 && text == ">":
			angles--
		}
		if depth <= 0 && angles == 0 {
			return i
		}
	}
	return len(tokens) - 1
}

func textAt(tokens []token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].text
}

func baseName(name string) string {
	return name[strings.LastIndex(name, ":")+1:]
}

// parseHead returns a result that lasts until the next call.
func (s *scanner) parseHead() *head { return s.parsed.parse(s.head, s.scope.class) }

func (h *head) parse(tokens []token, class string) *head {
	*h = head{tokens: tokens}
	if len(tokens) > 0 {
		h.last = tokens[len(tokens)-1]
	}
	for i := 0; i < len(tokens) && !h.function; i++ {
		switch t := tokens[i]; {
		case t.kind == identifier:
			i = h.word(i, class)
		case t.text == "(" && textAt(tokens, i+1) == "*":
			end := closing(tokens, i) // a pointer to a function
			h.setName(tokens[max(i, end-1)], false)
			i = end
		case t.text == "(" || t.text == "[" || t.text == "<":
			i = closing(tokens, i)
		case t.text == ":":
			return h // base classes, or the width of a bit field
		case t.text == ",":
			h.variables, h.name = append(h.variables, h.name), ""
		case t.text == "=":
			h.assigns = true
			return h
		}
	}
	return h
}

// word takes the identifier at i and returns the index of the last token that belongs to it.
func (h *head) word(i int, class string) int {
	t, following := h.tokens[i], textAt(h.tokens, i+1)
	switch trait := specifierTrait(t.text); {
	case trait != 0:
		if trait.Has(Device | Kernel) {
			h.spaceBranch = t.branch
		}
		h.traits |= trait
	case t.text == "template":
		h.traits |= Template
		h.instance = h.instance || following != "<"
	case isAttribute(t.text):
		h.typed = h.typed || t.text == "decltype"
	case t.text == "operator":
		return h.operator(i)
	case h.keyword(t.text):
	default:
		return h.declarator(i, class)
	}
	return i
}

func (h *head) keyword(word string) bool {
	switch word {
	case "namespace":
		h.namespace, h.name = true, ""
	case "class", "struct", "union":
		h.class, h.name = !h.alias || h.tokens[0].text == "typedef", ""
	case "typedef", "using", "enum":
		h.alias = true
	case "extern":
		h.extern = true
	case "friend":
		h.friend = true
	case "__shared__":
		h.shared = true
	case "virtual":
		h.traits |= Implicit
	case "final":
	default:
		h.typed = h.typed || isBuiltinType(word)
		return isKeyword(word)
	}
	return true
}

func (h *head) setName(t token, continues bool) {
	if continues && h.name != "" {
		h.name += "::" + t.text
		return
	}
	if h.name != "" {
		h.specifiers, h.typed = append(h.specifiers, HashOf(h.name)), true
	}
	h.name, h.nameBranch = t.text, t.branch
}

func (h *head) declarator(i int, class string) int {
	t, before := h.tokens[i], i-1
	if textAt(h.tokens, before) == "~" {
		t.text, before = "~"+t.text, before-1
	}
	open := i + 1
	if textAt(h.tokens, open) == "<" {
		open = closing(h.tokens, open) + 1
	}
	qualified := textAt(h.tokens, before) == "::"
	if textAt(h.tokens, open) != "(" || textAt(h.tokens, open+1) == "*" {
		h.setName(t, qualified)
		return open - 1
	}
	end := closing(h.tokens, open)
	if !qualified && t.text != class && looksLikeMacro(t.text) && h.declarationFollows(end+1) {
		h.specifiers = append(h.specifiers, HashOf(t.text))
		return end
	}
	h.setName(t, qualified)
	return h.parameters(open)
}

// declarationFollows tells a macro call that decorates or precedes a declaration from a function in capitals.
func (h *head) declarationFollows(i int) bool {
	if i >= len(h.tokens) || h.tokens[i].kind != identifier {
		return false
	}
	text := h.tokens[i].text
	return text != "noexcept" && text != "override" && (text != "const" || i+2 < len(h.tokens))
}

func (h *head) operator(i int) int {
	t, open := h.tokens[i], i+1
	for ; open < len(h.tokens) && (open == i+1 || h.tokens[open].text != "("); open++ {
		t.text += strings.ReplaceAll(h.tokens[open].text, ":", "")
	}
	h.setName(t, textAt(h.tokens, i-1) == "::")
	h.traits |= Implicit
	h.typed = true
	if open == len(h.tokens) {
		return open
	}
	return h.parameters(open)
}

func (h *head) parameters(open int) int {
	end := closing(h.tokens, open)
	h.function, h.params = true, h.tokens[open+1:max(end, open+1)]
	h.constant = textAt(h.tokens, end+1) == "const"
	for i := end + 1; i < len(h.tokens) && !h.initialisers; i++ {
		switch h.tokens[i].text {
		case ":":
			h.initialisers = true
		case "=":
			h.assigns = true
		case "override":
			h.traits |= Implicit
		case "(":
			i = closing(h.tokens, i)
		}
	}
	return end
}
