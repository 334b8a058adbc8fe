package targets

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
)

// search is an include that needs a directory on the search path.
type search struct {
	from *preprocess.View
	*preprocess.Header
	// given is true if only sources of a compilation database see it, which has their search path.
	given bool
}

type includeRoots struct {
	searches []search
	// strays are the files that would hide a header of the system or the toolkit if they were on the search path with their root.
	strays     map[*repo.File]bool
	withStrays map[string]bool
}

func (p *Plan) findIncludeRoots() {
	p.roots = includeRoots{strays: map[*repo.File]bool{}, withStrays: map[string]bool{}}
	var free []*preprocess.View
	for _, f := range p.repo.Files {
		if u := p.Unit(f); f.Command == nil && (u != nil || f.Dir.Settings.Database == nil) {
			free = append(free, p.Views[f]...)
		}
	}
	var inferred graph.Set[*preprocess.View]
	inferred.Add(graph.Reachable(free, (*preprocess.View).Included)...)
	roots, sought := map[string]bool{}, map[*repo.File]bool{}
	for _, f := range p.repo.Files {
		for _, v := range p.Views[f] {
			for _, include := range v.Includes {
				if include.Searched {
					s := search{v, include.Header, !inferred.Has(v) && !include.File.Generated}
					p.roots.searches = append(p.roots.searches, s)
					roots[s.Root], sought[s.File] = roots[s.Root] || !s.given, sought[s.File] || known.IsTaken(s.Name)
				}
			}
		}
	}
	for _, f := range p.repo.Files {
		for root := f.Dir; root != nil && f.Role == repo.Header && !sought[f]; root = root.Parent {
			if roots[root.Path] && known.IsTaken(root.Relative(f.Path)) {
				p.roots.strays[f], p.roots.withStrays[root.Path] = true, true
			}
		}
	}
}

// exposeRoots has each header's library put its root on the search path of its dependents. Where it cannot,
// the sources that include the header get the root themselves.
func (p *Plan) exposeRoots() {
	holders := map[*repo.File][]*Target{}
	builders := map[*symbols.Unit][]*Target{}
	for _, t := range p.all {
		for _, f := range slices.Concat(t.headers, t.private) {
			holders[f] = append(holders[f], t)
		}
		for _, u := range t.units {
			builders[u] = append(builders[u], t)
		}
	}
	unexposed, searchers := map[string][]*preprocess.View{}, map[*Target][]search{}
	for _, s := range p.roots.searches {
		for _, t := range holders[s.File] {
			switch {
			case t.Kind == "filegroup" || t.Existing != nil && exposes(t, s.Root):
			case t.fixed && t.Existing != nil && t.Existing.HasMarked("includes", t.relativeDir(s.Root)):
				t.roots.Add(s.Root)
			case t.isGuarded() && !t.Existing.HasMarked("includes", t.relativeDir(s.Root)) && !t.Existing.IsMarked("strip_include_prefix") &&
				!p.isSeenByGenerated(s.from):
				unexposed[s.Root] = append(unexposed[s.Root], s.from)
			case s.Root == "" || t.fixed || s.given: // Bazel refuses the repository's root in includes
				unexposed[s.Root] = append(unexposed[s.Root], s.from)
			default:
				t.roots.Add(s.Root)
				searchers[t] = append(searchers[t], s)
			}
		}
	}
	for t, searches := range searchers {
		if len(t.roots.Items) == 1 && p.roots.withStrays[t.roots.Items[0]] && p.canStripPrefix(t) {
			t.stripPrefix = "/" + t.roots.Items[0]
		}
		t.roots = graph.Set[string]{}
		for _, s := range searches {
			if !p.roots.withStrays[s.Root] || s.File.Generated {
				t.roots.Add(s.Root)
			} else if t.stripPrefix == "" {
				unexposed[s.Root] = append(unexposed[s.Root], s.from)
			}
		}
	}
	for _, root := range slices.Sorted(maps.Keys(unexposed)) {
		dir, option := cmp.Or(root, "."), "-I"
		if p.roots.withStrays[root] {
			option = lastOnPath
		}
		for _, u := range p.Including(unexposed[root]) {
			for _, t := range builders[u] {
				if u.File.Command == nil || !slices.Contains(u.File.Command.IncludeDirs, dir) {
					t.searchPath.Add(option + buildfile.Quote(dir))
				}
			}
		}
	}
}

// isSeenByGenerated reports whether a source includes a view without a hand-written rule to give it a search path.
func (p *Plan) isSeenByGenerated(v *preprocess.View) bool {
	return slices.ContainsFunc(p.Including([]*preprocess.View{v}), func(u *symbols.Unit) bool { return p.builders[u] != nil && !p.builders[u].fixed })
}

// lastOnPath adds a directory behind those of the system and the toolkit, so that it hides none of their headers.
const lastOnPath = "-idirafter"

func (t *Target) relativeDir(dir string) string {
	relative, _ := filepath.Rel("/"+t.Package.Path, "/"+dir) // cannot fail between absolute paths
	return relative
}

func exposes(t *Target, root string) bool {
	r := t.Existing
	return r.IsProto() || t.fixed && r.Value("strip_include_prefix") == "/"+root ||
		slices.ContainsFunc(r.Attrs["includes"], func(dir string) bool { return path.Join(r.Dir.Path, dir) == path.Clean(root) })
}

// canStripPrefix reports whether the library's headers still find what they include when they are offered
// from a directory of symbolic links, which holds nothing else and so hides no system header.
func (p *Plan) canStripPrefix(t *Target) bool {
	var own graph.Set[*repo.File]
	own.Add(t.headers...)
	for _, f := range t.headers {
		if p.roots.strays[f] || f.Role != repo.Header || !repo.Contains(t.roots.Items[0], f.Path) {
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
