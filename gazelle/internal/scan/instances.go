package scan

import (
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// noteMacroInstances records the explicit instances in a macro's replacement, and the macros that it calls
// where a statement starts, which may write some.
func (s *scanner) noteMacroInstances(macro string, body []token) {
	var found []Symbol
	for start := 0; start < len(body); {
		end := start + 1
		for end < len(body) && body[end-1].text != ";" {
			end++
		}
		statement := body[start:end]
		traits := Defined
		if statement[0].text == "extern" {
			statement, traits = statement[1:], 0
		}
		switch first := textAt(statement, 0); {
		case first == "template" && textAt(statement, 1) != "<":
			h := new(head).parse(statement, "")
			found = append(found, Symbol{Kind: Instance, Name: strings.Clone(h.name), Traits: traits | h.traits, Specifiers: h.specifiers})
		case textAt(statement, 1) == "(" && looksLikeMacro(first):
			found = append(found, Symbol{Kind: Macro, Name: strings.Clone(first), Traits: traits})
			end = end - len(statement) + closing(statement, 1) + 1
		}
		start = end
	}
	if found != nil {
		if s.file.InstanceMacros == nil {
			s.file.InstanceMacros = map[Hash][]Symbol{}
		}
		s.file.InstanceMacros[HashOf(macro)] = append(s.file.InstanceMacros[HashOf(macro)], found...)
	}
}

// AddMacroInstances gives each file the explicit instances that its calls of macros write, under any
// definition of those macros in the files.
func AddMacroInstances(files []*File) {
	macros, exist := map[Hash][]Symbol{}, false
	for _, f := range files {
		for name, written := range f.InstanceMacros {
			macros[name] = append(macros[name], written...)
			exist = exist || slices.ContainsFunc(written, func(s Symbol) bool { return s.Kind == Instance })
		}
	}
	type call struct {
		macro  Hash
		extern bool
	}
	for _, f := range files {
		type instance struct {
			name    string
			defined bool
			branch  Branch
		}
		var added graph.Set[instance]
		for i, count := 0, len(f.Symbols); exist && i < count; i++ {
			expansion := f.Symbols[i]
			// A call without a semicolon is taken for a specifier of whatever follows it.
			names := expansion.Specifiers
			if expansion.Kind == Expansion {
				names = slices.Concat(names, expansion.Triggers)
			}
			var calls []call
			for _, name := range names {
				if macros[name] != nil {
					calls = append(calls, call{name, expansion.Traits.Has(Extern)})
				}
			}
			graph.Reachable(calls, func(c call) (inner []call) {
				for _, s := range macros[c.macro] {
					if c.extern {
						s.Traits &^= Defined
					}
					if key := (instance{s.Name, s.Traits.Has(Defined), expansion.Branch}); s.Kind == Macro {
						inner = append(inner, call{HashOf(s.Name), !key.defined})
					} else if !added.Has(key) {
						added.Add(key)
						s.Branch, s.Triggers = expansion.Branch, []Hash{HashOf(baseName(s.Name))}
						f.Symbols = append(f.Symbols, s)
					}
				}
				return inner
			})
		}
	}
}
