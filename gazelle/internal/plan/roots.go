package plan

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/link"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// search is an include that needs a directory on the search path.
type search struct {
	from *preprocess.View
	*preprocess.Header
}

type includeRoots struct {
	searches []search
	// strays are the files that would hide a system header if they were on the search path with their root.
	strays     map[*tree.File]bool
	withStrays map[string]bool
}

func (p *Plan) findIncludeRoots() {
	p.roots = includeRoots{strays: map[*tree.File]bool{}, withStrays: map[string]bool{}}
	roots, sought := map[string]bool{}, map[*tree.File]bool{}
	for _, f := range p.tree.Files {
		for _, v := range p.Views[f] {
			for _, include := range v.Includes {
				if include.Searched {
					p.roots.searches = append(p.roots.searches, search{v, include.Header})
					roots[include.Root], sought[include.File] = true, true
				}
			}
		}
	}
	for _, f := range p.tree.Files {
		// No system header that matters is more than one directory deep.
		for _, root := range []*tree.Dir{f.Dir, f.Dir.Parent} {
			if root != nil && roots[root.Path] && f.Role == tree.Header && !sought[f] && known.IsSystemHeader(root.Relative(f.Path)) {
				p.roots.strays[f], p.roots.withStrays[root.Path] = true, true
			}
		}
	}
}

// exposeRoots has each header's library put its root on the search path of its dependents. Where it cannot,
// the sources that include the header get the root themselves.
func (p *Plan) exposeRoots() {
	holders := map[*tree.File][]*Target{}
	builders := map[*link.Unit][]*Target{}
	for _, t := range p.all {
		for _, f := range slices.Concat(t.headers, t.private) {
			holders[f] = append(holders[f], t)
		}
		for _, u := range t.units {
			builders[u] = append(builders[u], t)
		}
	}
	unexposed := map[string][]*preprocess.View{}
	for _, s := range p.roots.searches {
		for _, t := range holders[s.File] {
			switch {
			case t.Kind == "filegroup" || t.Existing != nil && exposes(t.Existing, s.Root):
			case s.Root == "" || !t.Editable() || t.Foreign: // Bazel refuses the repository's root in includes
				unexposed[s.Root] = append(unexposed[s.Root], s.from)
			default:
				t.roots.Add(s.Root)
			}
		}
	}
	for _, root := range slices.Sorted(maps.Keys(unexposed)) {
		for _, u := range p.Including(unexposed[root]) {
			for _, t := range builders[u] {
				t.searchPath.Add(root)
			}
		}
	}
	for _, t := range p.all {
		if len(t.roots.Items) == 1 && p.roots.withStrays[t.roots.Items[0]] && p.canStripPrefix(t) {
			t.stripPrefix, t.roots = "/"+t.roots.Items[0], graph.Set[string]{}
		}
	}
}

func exposes(r *tree.Rule, root string) bool {
	return slices.ContainsFunc(r.HandValues("includes"), func(dir string) bool { return path.Join(r.Dir.Path, dir) == root })
}

// canStripPrefix reports whether the library's headers still find what they include when they are offered
// from a directory of symbolic links, which holds nothing else and so hides no system header.
func (p *Plan) canStripPrefix(t *Target) bool {
	var own graph.Set[*tree.File]
	own.Add(t.headers...)
	for _, f := range t.headers {
		if t.fixed || f.Role != tree.Header || !tree.Contains(t.roots.Items[0], f.Path) {
			return false
		}
		for _, v := range p.Views[f] {
			for _, include := range v.Includes {
				relative := include.File != nil && !include.Searched && include.File.Path != include.Name
				if relative && (!own.Has(include.File) || strings.HasPrefix(include.Name, "..")) {
					return false
				}
			}
		}
	}
	return true
}
