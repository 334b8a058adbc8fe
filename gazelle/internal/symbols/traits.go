package symbols

import (
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
)

// macroTraits finds what macros such as HOST_DEVICE stand for, under any of their definitions.
func macroTraits(t *repo.Repo) map[scan.Hash]scan.Traits {
	users := map[scan.Hash][]scan.Hash{}
	having := map[scan.Traits][]scan.Hash{scan.Device: hashes("__device__"), scan.Host: nil, scan.Kernel: nil, scan.Inline: nil, scan.Internal: nil}
	for _, f := range t.Files {
		for i := range f.Facts.Symbols {
			if m := &f.Facts.Symbols[i]; m.Kind == scan.Macro {
				for _, use := range m.Uses {
					users[use.Name] = append(users[use.Name], m.Triggers[0])
				}
				for trait := range having {
					if m.Traits.Has(trait) {
						having[trait] = append(having[trait], m.Triggers[0])
					}
				}
			}
		}
	}
	traits := map[scan.Hash]scan.Traits{}
	for trait, macros := range having {
		for _, name := range graph.Reachable(macros, func(name scan.Hash) []scan.Hash { return users[name] }) {
			traits[name] |= trait
		}
	}
	return traits
}

func (a *Analysis) traits(symbol *scan.Symbol) scan.Traits {
	traits := symbol.Traits
	for _, word := range symbol.Specifiers {
		traits |= a.macros[word]
	}
	return traits
}
