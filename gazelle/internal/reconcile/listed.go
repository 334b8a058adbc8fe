package reconcile

import (
	"slices"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// joinListedRules finds a rule for each new file under "cuda_scope listed", among those with files of its directory.
func (p *Plan) joinListedRules() {
	p.joining = map[*tree.Rule]map[string][]string{}
	type place struct {
		dir  *tree.Dir
		role tree.Role
	}
	placeOf := func(f *tree.File) place { return place{f.Dir, max(f.Role, tree.Fragment)} }
	beside, users := map[place][]*tree.File{}, map[*tree.File][]*tree.File{}
	for _, f := range graph.Filter(p.Files, func(f *tree.File) bool { return f.Dir.Settings.Scope == "listed" }) {
		if f.Pins != nil {
			beside[placeOf(f)] = append(beside[placeOf(f)], f)
		}
		needed := p.Included(f)
		if u := p.Unit(f); u != nil {
			needed = append(needed, graph.Map(u.Uses.Items, func(u *symbols.Unit) *tree.File { return u.File })...)
		}
		for _, other := range needed {
			users[other] = append(users[other], f)
		}
	}
	isNew := func(f *tree.File) bool { return f.Withheld == tree.ByScope && f.Pins == nil && !f.Generated }
	sources := graph.Filter(p.Files, func(f *tree.File) bool {
		return f.Pins != nil && f.Dir.Settings.Scope == "listed" || isNew(f) && p.Unit(f) != nil && !p.IsIncluded(f) && beside[placeOf(f)] != nil
	})
	for _, f := range graph.Filter(graph.Reachable(sources, func(f *tree.File) []*tree.File { return graph.Filter(p.Included(f), isNew) }), isNew) {
		pins := chooseRules(f, beside[placeOf(f)], users[f])
		if u := p.Unit(f); pins == nil || u != nil && u.Main {
			p.Homeless = append(p.Homeless, f)
			continue
		}
		for _, pin := range pins {
			if p.joining[pin.Rule] == nil {
				p.joining[pin.Rule] = map[string][]string{}
			}
			attr := graph.If(pin.Public, graph.If(f.Role == tree.Header, "hdrs", "textual_hdrs"), "srcs")
			p.joining[pin.Rule][attr] = append(p.joining[pin.Rule][attr], pin.Rule.Dir.Relative(f.Path))
		}
	}
}

// chooseRules returns the rules that a new file joins: the library of its neighbours, or of those that use it. Several
// are fine if they are variants, with the same neighbours.
func chooseRules(f *tree.File, neighbours, users []*tree.File) []tree.Pin {
	counts := map[tree.Pin]int{}
	var pins graph.Set[tree.Pin]
	for _, neighbour := range neighbours {
		for _, pin := range neighbour.Pins {
			if r := pin.Rule; r.Syntax != nil && !r.Syntax.ShouldKeep() && r.Dir == f.Dir.Package && (!f.IsSource() || !pin.Public) {
				pins.Add(pin)
				counts[pin]++
			}
		}
	}
	chosen := graph.Prefer(pins.Items,
		func(pin tree.Pin) bool { return !tree.IsProgram(pin.Rule.Kind) },
		func(pin tree.Pin) bool {
			return slices.ContainsFunc(users, func(user *tree.File) bool { return slices.Contains(pin.Rule.Files, user) })
		})
	if len(chosen) > 1 && f.IsSource() && users == nil && slices.ContainsFunc(chosen, func(pin tree.Pin) bool { return counts[pin] != len(neighbours) }) {
		return nil
	}
	return chosen
}
