package scan

import (
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// conditional is an open #if. Its arms often open the same brace twice, so each is parsed from the position
// at the #if, and parsing goes on from where the first one ended.
type conditional struct {
	outer        Branch
	outerSkipped bool
	start, end   position
	ended        bool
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
	case "pragma":
		s.file.Once = s.file.Once || s.reads("once")
	case "undef":
		d.Kind, d.Name = Undef, strings.Clone(s.next().text)
		s.add(d)
	case "if", "ifdef", "ifndef":
		d.Kind, d.Text = If, s.condition(word)
		s.conditionals = append(s.conditionals, conditional{outer: s.branch, outerSkipped: s.skipping, start: s.save()})
		s.checkDepth(len(s.conditionals))
		s.beginArm(d, s.skipping)
	case "elif", "elifdef", "elifndef", "else":
		if c := s.endArm(); c != nil {
			d.Kind, d.Text, s.position = Elif, s.condition(word), c.start
			s.beginArm(d, c.outerSkipped)
		}
	case "endif":
		if c := s.endArm(); c != nil {
			d.Kind, s.position = Endif, graph.If(c.ended, c.end, s.position)
			s.conditionals = s.conditionals[:len(s.conditionals)-1]
			s.add(d)
		}
	}
	for s.next().kind > endOfLine {
	}
	s.inDirective = false
}

func (s *scanner) add(d Directive) {
	s.file.Directives = append(s.file.Directives, d)
	s.countUnguarded()
}

func (s *scanner) countUnguarded() {
	if s.branch == 0 {
		s.unguarded++
	}
}

func (s *scanner) beginArm(d Directive, skipped bool) {
	d.Branch = Branch(s.file.Branches)
	s.file.Branches++
	s.add(d)
	s.branch, s.skipping = d.Branch, skipped || d.Text == "0"
}

// endArm returns nil for an #else or #endif that has no #if.
func (s *scanner) endArm() *conditional {
	if len(s.conditionals) == 0 {
		return nil
	}
	c := &s.conditionals[len(s.conditionals)-1]
	if !c.ended && !s.skipping {
		c.end, c.ended = s.save(), true
	} else if h := s.parseHead(); c.ended && h.function && h.name == "main" {
		s.declare(h, true) // its body follows the #endif
	}
	s.branch, s.skipping = c.outer, c.outerSkipped
	return c
}

// markGuard finds an #ifndef that defines its own macro, where nothing but it and its #endif is outside.
// If that is all that the file does, and the macro has a value, it is a default.
func (s *scanner) markGuard() {
	all := s.file.Directives
	isDefault := len(all) == 3 && all[1].Text != "" && !slices.ContainsFunc(s.file.Symbols, func(s Symbol) bool { return s.Kind != Macro })
	if s.unguarded == 2 && len(all) > 2 && all[1].Kind == Define && s.branch == 0 && !isDefault {
		all[0].Guard = all[0].Text == "!defined "+all[1].Name || all[0].Text == "!defined("+all[1].Name+")"
		s.file.Once = s.file.Once || all[0].Guard
	}
}

// headerName does not use tokens, because // and \ mean nothing inside a header's name.
func (s *scanner) headerName() string {
	s.skipBlanks()
	if s.peek(0) != '<' && s.peek(0) != '"' {
		return s.replacement(nil)
	}
	name := s.text[:strings.Index(s.restOfLine()[1:], graph.If(s.peek(0) == '<', ">", `"`))+2]
	s.text = s.text[len(name):]
	return strings.Clone(name)
}

// replacement returns the rest of the line with one space for each gap. visit may be nil.
func (s *scanner) replacement(visit func(token)) string {
	var text strings.Builder
	depth := 0
	for left, t := len(s.text), s.next(); t.kind > endOfLine && s.err == nil; left, t = len(s.text), s.next() {
		if text.Len() > 0 && left > len(s.text)+len(t.text) {
			text.WriteByte(' ')
		}
		text.WriteString(t.text)
		if visit != nil {
			visit(t)
		}
		depth += int(t.nests)
		s.checkDepth(depth)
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
		d.Params = strings.Clone(s.text[:strings.Index(s.restOfLine(), ")")+1])
		s.text = s.text[len(d.Params):]
	}
	d.Text = s.readMacro(d.Name)
	s.add(d)
}
