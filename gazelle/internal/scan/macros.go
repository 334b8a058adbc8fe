package scan

import (
	"maps"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// written is an instance that a macro writes, or another macro that it calls.
type written struct {
	macro Hash
	Symbol
}

// readMacro returns a macro's replacement, and records what that may do where the macro is used.
func (s *scanner) readMacro(name string) string {
	macro := Symbol{Kind: Macro, Name: name, Traits: Defined, Branch: s.branch}
	depth, class := 0, false
	s.body = s.body[:0]
	text := s.replacement(func(t token) {
		if len(s.body) < maxHead {
			s.body = append(s.body, t)
		}
		s.noteLoad(t)
		macro.use(t)
		macro.Traits |= t.traits & (Device | Host | Kernel | Inline | Internal)
		depth += t.nesting("{", "}")
		if depth == 0 && (t.traits.Has(classKey) || t.text == ";") {
			class = t.text != ";"
		}
	})
	if depth < 0 || depth > 0 && class {
		macro.Traits |= graph.If(depth < 0, closes, opensClass)
	}
	if macro.Uses != nil || macro.Traits != Defined {
		macro.Triggers = []Hash{HashOf(name)}
		s.file.Symbols = append(s.file.Symbols, macro)
		s.noteInstances(macro.OwnName(), s.body)
	}
	return text
}

// noteInstances records the explicit instances in a replacement, and the macros that it calls where a statement starts.
func (s *scanner) noteInstances(macro Hash, body []token) {
	for start, end := 0, 0; start < len(body); start = end + 1 {
		symbol := Symbol{Kind: Macro, Traits: Defined}
		if body[start].text == "extern" {
			symbol.Traits, start = 0, start+1
		}
		for end = start; end < len(body) && body[end].text != ";"; {
			end++
		}
		switch first, second := at(body, start).text, at(body, start+1).text; {
		case first == "template" && second != "<":
			h := new(head).parse(body[start:end], "")
			symbol.Kind, symbol.Name, symbol.Specifiers = Instance, strings.Clone(h.name), h.specifiers
			symbol.Traits |= h.traits &^ ofWords
		case second == "(" && looksLikeMacro(first):
			symbol.Name, end = strings.Clone(first), closing(body, start+1)
			end += graph.If(at(body, end+1).text == ";", 1, 0)
		default:
			continue
		}
		symbol.Triggers = []Hash{HashOf(baseName(symbol.Name))}
		s.file.written = append(s.file.written, written{macro, symbol})
	}
}

// ApplyMacros gives each file the instances that its calls of macros write, and each symbol the traits that
// macros such as HOST_DEVICE stand for. It takes every definition that a macro has in the files.
func ApplyMacros(files []*File) {
	traits, writes := macroTraits(files), map[Hash][]Symbol{}
	for _, f := range files {
		for _, w := range f.written {
			writes[w.macro] = append(writes[w.macro], w.Symbol)
		}
	}
	isQualifier := func(use Use) bool { return traits[use.Name].Has(Device | Kernel) }
	for _, f := range files {
		f.addInstances(writes)
		inClass := false
		for i := range f.Symbols {
			s := &f.Symbols[i]
			for _, name := range s.macroCalls() {
				inClass = (inClass || traits[name].Has(opensClass)) && !traits[name].Has(closes)
			}
			for _, name := range s.Specifiers {
				s.Traits |= traits[name] &^ Defined
			}
			s.Traits |= graph.If(inClass, InMacroClass, 0)
			s.Traits |= graph.If(slices.ContainsFunc(s.Uses, isQualifier), HoldsDeviceCode, 0)
		}
	}
}

// macroCalls returns the words that may be calls of macros. One without a semicolon is a specifier of what follows it.
func (s *Symbol) macroCalls() []Hash {
	if s.Kind == Expansion {
		return append(slices.Clip(s.Specifiers), s.OwnName())
	}
	return s.Specifiers
}

func macroTraits(files []*File) map[Hash]Traits {
	users, traits := map[Hash][]Hash{}, map[Hash]Traits{HashOf("__device__"): Device}
	for _, f := range files {
		for _, m := range graph.Filter(f.Symbols, func(s Symbol) bool { return s.Kind == Macro }) {
			traits[m.OwnName()] |= m.Traits
			for _, use := range m.Uses {
				users[use.Name] = append(users[use.Name], m.OwnName())
			}
		}
	}
	for changed := slices.Collect(maps.Keys(traits)); len(changed) > 0; changed = changed[1:] {
		for _, user := range users[changed[0]] {
			if more := traits[changed[0]] &^ traits[user]; more != 0 {
				traits[user], changed = traits[user]|more, append(changed, user)
			}
		}
	}
	return traits
}

func (f *File) addInstances(writes map[Hash][]Symbol) {
	type call struct {
		macro  Hash
		extern bool
		branch Branch
	}
	var calls []call
	for _, s := range f.Symbols {
		for _, name := range s.macroCalls() {
			calls = append(calls, call{name, s.Kind == Expansion && s.Traits.Has(external), s.Branch})
		}
	}
	graph.Reachable(graph.Filter(calls, func(c call) bool { return writes[c.macro] != nil }), func(c call) (inner []call) {
		for _, s := range writes[c.macro] {
			s.Branch, s.Traits = c.branch, s.Traits&^graph.If(c.extern, Defined, 0)
			if s.Kind == Macro {
				inner = append(inner, call{s.OwnName(), !s.Traits.Has(Defined), c.branch})
			} else {
				f.Symbols = append(f.Symbols, s)
			}
		}
		return inner
	})
}
