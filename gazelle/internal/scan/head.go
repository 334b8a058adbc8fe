package scan

import "strings"

// head is what precedes a ; or a { outside any function.
type head struct {
	tokens, params          []token
	name                    string // as written, without template arguments
	nameBranch, spaceBranch Branch
	variables               []string
	specifiers              []Hash
	// traits are those of its keywords. It has typeWord also if any other word precedes the name.
	traits Traits

	function, instance, constant bool
	assigns                      bool // has an =
	initialisers                 bool // a constructor's list has begun
}

// isClass is false of "enum class" and of "using T = struct U".
func (h *head) isClass() bool {
	return h.traits.Has(classKey) && (!h.traits.Has(alias) || h.tokens[0].text == "typedef")
}

// closing returns the index of the bracket that matches the one at open, or the last index.
func closing(tokens []token, open int) int {
	depth, angles := 0, 0
	for i := open; i < len(tokens); i++ {
		depth += int(tokens[i].nests)
		if depth == 0 && tokens[open].text == "<" {
			angles += tokens[i].nesting("<", ">")
		}
		if depth <= 0 && angles == 0 {
			return i
		}
	}
	return len(tokens) - 1
}

func at(tokens []token, i int) token {
	if i < 0 || i >= len(tokens) {
		return token{}
	}
	return tokens[i]
}

func last(tokens []token) token { return at(tokens, len(tokens)-1) }

func baseName(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }

// parseHead returns a result that lasts until the next call.
func (s *scanner) parseHead() *head { return s.parsed.parse(s.head, s.scope.class) }

func (h *head) parse(tokens []token, class string) *head {
	*h = head{tokens: tokens}
	for i := 0; i < len(tokens) && !h.function; i++ {
		t, following := tokens[i], at(tokens, i+1).text
		h.traits |= t.traits
		switch {
		case t.isName():
			i = h.declarator(i, class)
		case t.text == "operator":
			i = h.operator(i)
		case t.traits.Has(Device | Kernel):
			h.spaceBranch, h.traits = t.branch, h.traits|Qualified
		case t.traits.Has(Template):
			h.instance = h.instance || following != "<"
		case t.traits.Has(namespace | classKey):
			h.name = ""
		case t.text == "(" && following == "*": // a pointer to a function
			i = closing(tokens, i)
			h.setName(tokens[i-1], false)
		case t.text == "(" || t.text == "[" || t.text == "<":
			i = closing(tokens, i)
		case t.text == ",":
			h.variables, h.name = append(h.variables, h.name), ""
		case t.text == "=" || t.text == ":": // after a colon come base classes, or the width of a bit field
			h.assigns = t.text == "="
			return h
		}
	}
	return h
}

func (h *head) setName(t token, continues bool) {
	if continues && h.name != "" {
		h.name += "::" + t.text
		return
	}
	if h.name != "" {
		h.specifiers, h.traits = append(h.specifiers, HashOf(h.name)), h.traits|typeWord
	}
	h.name, h.nameBranch = t.text, t.branch
}

// declarator takes the name at i, and returns the index of the last token that belongs to it.
func (h *head) declarator(i int, class string) int {
	t, before, open := h.tokens[i], i-1, i+1
	if at(h.tokens, before).text == "~" {
		t.text, before = "~"+t.text, before-1
	}
	if at(h.tokens, open).text == "<" {
		open = closing(h.tokens, open) + 1
	}
	qualified := at(h.tokens, before).text == "::"
	if at(h.tokens, open).text != "(" || at(h.tokens, open+1).text == "*" {
		h.setName(t, qualified)
		return open - 1
	}
	end := closing(h.tokens, open)
	if !qualified && t.text != class && h.declarationFollows(end+1) && looksLikeMacro(t.text) {
		h.specifiers = append(h.specifiers, HashOf(t.text))
		return end
	}
	h.setName(t, qualified)
	return h.parameters(open)
}

// declarationFollows tells a macro call that decorates or precedes a declaration from a function in capitals.
func (h *head) declarationFollows(i int) bool {
	t := at(h.tokens, i)
	return t.kind == identifier && t.text != "noexcept" && t.text != "override" && (t.text != "const" || i+2 < len(h.tokens))
}

func (h *head) operator(i int) int {
	t, open := h.tokens[i], i+1
	for ; open < len(h.tokens) && (open == i+1 || h.tokens[open].text != "("); open++ {
		t.text += strings.ReplaceAll(h.tokens[open].text, ":", "")
	}
	h.setName(t, at(h.tokens, i-1).text == "::")
	h.traits |= Implicit | typeWord
	if open == len(h.tokens) {
		return open
	}
	return h.parameters(open)
}

func (h *head) parameters(open int) int {
	end := closing(h.tokens, open)
	h.function, h.constant = true, at(h.tokens, end+1).text == "const"
	if end > open+2 || end == open+2 && h.tokens[open+1].text != "void" {
		h.params = h.tokens[open+1 : end]
	}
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
