package symbols

import (
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// closure answers what one unit includes. It explores only as far as each question needs, which is seldom
// beyond the direct includes, so that a long chain of headers is not walked once for every source.
type closure struct {
	views    map[*tree.File][]*includes.View
	found    []*includes.View // the unit's own first
	expanded int
	finders  []*includes.View // by view: the last unit in which it was found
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

// compiles reports whether the unit may compile a branch of a file.
func (c *closure) compiles(f *tree.File, branch scan.Branch) bool {
	for views := c.views[f]; ; {
		possible := false
		for _, v := range views {
			if v.Has(branch) && c.finders[v.ID] == c.found[0] {
				return true
			}
			possible = possible || v.Has(branch) && v.Rank <= c.found[0].Rank
		}
		if !possible || !c.expand() {
			return false
		}
	}
}

// visible returns the entries, which are sorted by path, that the unit gets from other files. When hundreds of
// headers have a name such as run, it is quicker to look through the unit's includes, if those are fewer.
func (c *closure) visible(entries []entry) []entry {
	const few = 8
	for len(entries) > few && len(c.found) < len(entries) && c.expand() {
	}
	if len(entries) > few && len(c.found) < len(entries) {
		entries = graph.Unique(graph.Map(c.found, func(v *includes.View) []entry { return entriesOf(entries, v.File) })...)
	}
	return graph.Filter(entries, func(e entry) bool { return e.file != c.found[0].File && c.compiles(e.file, e.Branch) })
}

func entriesOf(sorted []entry, f *tree.File) []entry {
	first, _ := slices.BinarySearchFunc(sorted, f.Path, func(e entry, path string) int { return strings.Compare(e.file.Path, path) })
	end := first
	for end < len(sorted) && sorted[end].file == f {
		end++
	}
	return sorted[first:end]
}
