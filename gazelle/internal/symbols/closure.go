package symbols

import (
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// closure answers what one unit includes. It explores only as far as each question needs, which is seldom
// beyond the direct includes, so that a long chain of headers is not walked once for every source.
type closure struct {
	found    []*includes.View // the unit's own first
	expanded int
	finders  []*includes.View // by view: the last unit in which it was found
}

func (t *table) newClosure() *closure {
	return &closure{finders: make([]*includes.View, t.Count)}
}

func (c *closure) reset(root *includes.View) {
	c.found, c.expanded, c.finders[root.ID] = append(c.found[:0], root), 0, root
}

func (c *closure) expand() bool {
	if c.expanded == len(c.found) {
		return false
	}
	for _, child := range c.found[c.expanded].Children {
		if c.finders[child.ID] != c.found[0] {
			c.finders[child.ID], c.found = c.found[0], append(c.found, child)
		}
	}
	c.expanded++
	return true
}

// compiles reports whether a branch of an entry's file is at least so live in the unit.
func (c *closure) compiles(e *entry, branch scan.Branch, least includes.Liveness) bool {
	for {
		possible := false
		for _, v := range e.views {
			if c.finders[v.ID] == c.found[0] && v.Branches[branch] >= least {
				return true
			}
			possible = possible || c.expanded < len(c.found) && v.Branches[branch] >= least && v.Rank <= c.found[0].Rank
		}
		if !possible || !c.expand() {
			return false
		}
	}
}

// visible returns the entries, which are sorted by path, that the unit gets from other files. When hundreds of
// headers have a name such as run, it is quicker to look through the unit's includes, if those are fewer.
func (c *closure) visible(entries []*entry) []*entry {
	const few = 8
	for len(entries) > few && len(c.found) < len(entries) && c.expand() {
	}
	if all := entries; len(all) > few && len(c.found) < len(all) {
		entries = graph.Unique(graph.Flat(c.found, func(v *includes.View) []*entry {
			return tree.Between(all, v.File.Path, v.File.Path+"\x00")
		}))
	}
	return graph.Filter(entries, func(e *entry) bool { return e.File != c.found[0].File && c.compiles(e, e.Branch, includes.Optional) })
}
