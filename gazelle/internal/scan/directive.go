package scan

import "strings"

// DirectiveKind says what a directive does. #ifdef and its relatives are given as If and Elif.
type DirectiveKind uint8

// The directives that matter to a build.
const (
	Include DirectiveKind = iota
	Define
	Undef
	If
	Elif // also #else, with the condition 1
	Endif
)

// Directive is one preprocessor line, without its comments.
type Directive struct {
	Kind DirectiveKind
	// Guard marks the If of an include guard.
	Guard bool
	// Branch is the arm that an If or Elif opens.
	Branch Branch
	Line   int
	// Name is the macro of a Define or Undef.
	Name string
	// Text is a condition, what follows #include (with its quotes or brackets), or a macro's replacement.
	Text string
	// Params is nil unless the macro is function-like.
	Params []string
}

// conditional is an open #if. Its arms often open the same brace twice, so each is parsed from the position
// at the #if, and parsing goes on from where the first one ended.
type conditional struct {
	outer        Branch
	outerSkipped bool
	start, end   position
	ended        bool
}

// guard records the first conditional, which is an include guard if it encloses everything.
type guard struct {
	opensFile  bool
	closedAt   int // directives up to and with its #endif
	codeTokens int
}

func (s *scanner) directive() {
	s.inDirective = true
	d := Directive{Line: s.line}
	switch word := s.next().text; word {
	case "include", "include_next":
		d.Kind, d.Text = Include, s.headerName()
		if !s.skipping {
			s.add(d)
		}
	case "define":
		s.define(d)
	case "undef":
		d.Kind, d.Name = Undef, strings.Clone(s.next().text)
		s.add(d)
	case "if", "ifdef", "ifndef":
		d.Kind, d.Text = If, s.condition(word)
		s.openConditional(d)
	case "elif", "elifdef", "elifndef", "else":
		d.Kind, d.Text = Elif, s.condition(word)
		if s.endArm() {
			s.position = s.conditionals[len(s.conditionals)-1].start
			s.beginArm(d)
		}
	case "endif":
		d.Kind = Endif
		s.closeConditional(d)
	}
	for s.next().kind > endOfLine {
	}
	s.inDirective = false
}

func (s *scanner) add(d Directive) {
	s.file.Directives = append(s.file.Directives, d)
}

// headerName does not use tokens, because // and \ mean nothing inside a header's name.
func (s *scanner) headerName() string {
	s.skipBlanks()
	closer := `"`
	if s.peek(0) == '<' {
		closer = ">"
	} else if s.peek(0) != '"' {
		return s.replacement(nil)
	}
	line := s.restOfLine()
	length := strings.Index(line[1:], closer) + 2
	s.offset += length
	return strings.Clone(line[:length])
}

// replacement returns the rest of the line with one space for each gap, and shows each token to visit.
func (s *scanner) replacement(visit func(token)) string {
	var text strings.Builder
	depth := 0
	for end := s.offset; s.err == nil; end = s.offset {
		t := s.next()
		if t.kind <= endOfLine {
			break
		}
		if text.Len() > 0 && s.offset-len(t.text) > end {
			text.WriteByte(' ')
		}
		text.WriteString(t.text)
		switch t.text {
		case "(":
			depth++
			s.checkDepth(depth)
		case ")":
			depth--
		}
		if visit != nil {
			visit(t)
		}
	}
	return text.String()
}

func (s *scanner) condition(word string) string {
	switch word {
	case "else":
		return "1"
	case "ifdef", "elifdef":
		return "defined " + s.next().text
	case "ifndef", "elifndef":
		return "!defined " + s.next().text
	}
	return s.replacement(nil)
}

func (s *scanner) define(d Directive) {
	name := s.next()
	if name.kind != identifier {
		return
	}
	d.Kind, d.Name = Define, strings.Clone(name.text)
	if s.peek(0) == '(' {
		d.Params = []string{}
		for t := s.next(); t.kind > endOfLine && t.text != ")"; t = s.next() {
			if t.kind == identifier {
				d.Params = append(d.Params, strings.Clone(t.text))
			}
		}
	}
	macro := Symbol{Kind: Macro, Name: d.Name, Traits: Defined, Branch: s.branch}
	s.body = s.body[:0]
	d.Text = s.replacement(func(t token) {
		t.branch = s.branch
		if len(s.body) < maxHead {
			s.body = append(s.body, t)
		}
		s.noteFileName(t)
		macro.Traits |= specifierTrait(t.text)
		macro.Uses = appendUse(macro.Uses, t)
	})
	s.add(d)
	s.noteMacroInstances(d.Name, s.body)
	macro.Traits |= braceTrait(s.body)
	if len(macro.Uses) > 0 || macro.Traits != Defined {
		macro.Triggers = []Hash{HashOf(d.Name)}
		s.file.Symbols = append(s.file.Symbols, macro)
	}
}

func braceTrait(body []token) Traits {
	depth, class := 0, false
	for _, t := range body {
		switch {
		case t.text == "{":
			depth++
		case t.text == "}":
			depth--
		case depth == 0 && (isClassKey(t.text) || t.text == ";"):
			class = t.text != ";"
		}
	}
	switch {
	case depth < 0:
		return Closes
	case depth > 0 && class:
		return OpensClass
	}
	return 0
}

func (s *scanner) openConditional(d Directive) {
	if len(s.file.Directives) == 0 {
		s.guard.opensFile = s.codeTokens == 0
	}
	s.conditionals = append(s.conditionals, conditional{outer: s.branch, outerSkipped: s.skipping, start: s.save()})
	s.checkDepth(len(s.conditionals))
	s.beginArm(d)
}

func (s *scanner) beginArm(d Directive) {
	d.Branch = Branch(s.file.Branches)
	s.file.Branches++
	s.add(d)
	s.branch = d.Branch
	s.skipping = s.conditionals[len(s.conditionals)-1].outerSkipped || d.Text == "0"
}

// endArm reports false for an #else or #endif that has no #if.
func (s *scanner) endArm() bool {
	if len(s.conditionals) == 0 {
		return false
	}
	if c := &s.conditionals[len(s.conditionals)-1]; c.ended {
		s.abandonHead()
	} else if !s.skipping {
		c.end, c.ended = s.save(), true
	}
	return true
}

func (s *scanner) closeConditional(d Directive) {
	if !s.endArm() {
		return
	}
	c := s.conditionals[len(s.conditionals)-1]
	s.conditionals = s.conditionals[:len(s.conditionals)-1]
	if c.ended {
		s.position = c.end
	}
	if len(s.conditionals) == 0 && s.guard.closedAt == 0 {
		s.guard.closedAt, s.guard.codeTokens = len(s.file.Directives)+1, s.codeTokens
		s.guard.opensFile = s.guard.opensFile && !s.hasSecondArm()
	}
	s.branch, s.skipping = c.outer, c.outerSkipped
	s.add(d)
}

// hasSecondArm reports whether the first conditional, which has just closed, has an #else or #elif.
func (s *scanner) hasSecondArm() bool {
	depth := 0
	for _, d := range s.file.Directives {
		switch {
		case d.Kind == If:
			depth++
		case d.Kind == Endif:
			depth--
		case d.Kind == Elif && depth == 1:
			return true
		}
	}
	return false
}

func (s *scanner) markGuard() {
	all := s.file.Directives
	if !s.guard.opensFile || s.guard.closedAt != len(all) || s.guard.codeTokens != s.codeTokens || all[1].Kind != Define {
		return
	}
	all[0].Guard = all[0].Text == "!defined "+all[1].Name || all[0].Text == "!defined("+all[1].Name+")"
}
