package symbols

import (
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
)

// includeGraph joins each view to those that it includes. Its slices are indexed by view.
type includeGraph struct {
	views      []*preprocess.View
	byFile     map[*repo.File][]*preprocess.View
	components [][]*preprocess.View // what is included comes first
	rank       []int                // of the view's component
	down, up   [][]*preprocess.View
}

func newIncludeGraph(count int, roots []*preprocess.View) *includeGraph {
	g := &includeGraph{
		byFile: map[*repo.File][]*preprocess.View{}, rank: make([]int, count),
		down: make([][]*preprocess.View, count), up: make([][]*preprocess.View, count),
	}
	g.components = graph.Components(roots, func(v *preprocess.View) []*preprocess.View {
		g.down[v.ID] = v.Included()
		return g.down[v.ID]
	})
	for rank, component := range g.components {
		for _, v := range component {
			g.rank[v.ID] = rank
			g.views, g.byFile[v.File] = append(g.views, v), append(g.byFile[v.File], v)
			for _, child := range g.down[v.ID] {
				g.up[child.ID] = append(g.up[child.ID], v)
			}
		}
	}
	return g
}

func (g *includeGraph) children(v *preprocess.View) []*preprocess.View { return g.down[v.ID] }
func (g *includeGraph) parents(v *preprocess.View) []*preprocess.View  { return g.up[v.ID] }

// Including returns the units that include any of the views, however indirectly, or that are one of them.
func (a *Analysis) Including(views []*preprocess.View) []*Unit {
	var units []*Unit
	for _, v := range graph.Reachable(views, a.graph.parents) {
		if u := a.units[v.File]; u != nil && u.View == v {
			units = append(units, u)
		}
	}
	return units
}

// closure answers what one unit includes. It explores only as far as each question needs, which is seldom
// beyond the direct includes, so that a long chain of headers is not walked once for every source.
type closure struct {
	*includeGraph
	root     *preprocess.View
	found    []*preprocess.View
	expanded int
	stamps   []int // by view; equal to epoch if found
	epoch    int
}

func newClosure(g *includeGraph) *closure {
	return &closure{includeGraph: g, stamps: make([]int, len(g.rank))}
}

func (c *closure) reset(root *preprocess.View) {
	c.epoch++
	c.root, c.found, c.expanded, c.stamps[root.ID] = root, append(c.found[:0], root), 0, c.epoch
}

func (c *closure) expand() bool {
	if c.expanded == len(c.found) {
		return false
	}
	for _, child := range c.children(c.found[c.expanded]) {
		if c.stamps[child.ID] != c.epoch {
			c.stamps[child.ID], c.found = c.epoch, append(c.found, child)
		}
	}
	c.expanded++
	return true
}

// nth returns the views in order of their distance from the unit, and nil after the last.
func (c *closure) nth(n int) *preprocess.View {
	for n >= len(c.found) {
		if !c.expand() {
			return nil
		}
	}
	return c.found[n]
}

// compiles reports whether the unit may compile a branch of a file.
func (c *closure) compiles(f *repo.File, branch scan.Branch) bool {
	for {
		possible := false
		for _, v := range c.byFile[f] {
			if v.Has(branch) && c.stamps[v.ID] == c.epoch {
				return true
			}
			possible = possible || v.Has(branch) && c.rank[v.ID] <= c.rank[c.root.ID]
		}
		if !possible || !c.expand() {
			return false
		}
	}
}
