package group

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Reason says why a group needs a file, from the surest to the least sure.
type Reason uint8

// The reasons.
const (
	ByPath    Reason = iota // it includes the file by a name that can mean no other
	BySearch                // it includes a file of that name
	ByCall                  // it uses what the source defines
	ByGuess                 // the same, but another source has a definition too
	Companion               // a dep of it calls the source, and cannot depend on it
	Perhaps                 // the source implements a header that it includes, or lies beside its program
)

// IsInclude tells the need for a header from the need for a definition.
func (r Reason) IsInclude() bool { return r <= BySearch }

// Need is a file that a group needs, and the libraries that could each supply it.
type Need struct {
	File   *tree.File
	Reason Reason
	From   []*Group
}

// Needs returns what a group needs of others.
func (s *Set) Needs(g *Group) (needs []Need) {
	var sources, headers graph.Set[*tree.File]
	need := func(f *tree.File, why Reason) {
		from, seen := s.builders[f], &sources
		if why.IsInclude() {
			from, seen = s.owners[f], &headers
		}
		if seen.Has(f) || slices.Contains(from, g) || slices.Contains(g.Private, f) {
			return
		}
		seen.Add(f)
		from = graph.Filter(graph.Map(from, (*Group).Entry), func(dep *Group) bool {
			return dep.IsLibrary() && (g.Cycle == nil || dep.Cycle != g.Cycle || g.IsFixed())
		})
		if from != nil {
			needs = append(needs, Need{f, why, from})
		}
	}
	s.eachNeed(g, need)
	for i := 0; i < len(needs); i++ {
		if dep := needs[i].From[0]; dep.Cycle != nil && dep.Cycle.Top == dep && g.Cycle != dep.Cycle {
			for _, f := range dep.Cycle.companions {
				need(f, Companion)
			}
		}
	}
	return needs
}

func (s *Set) eachNeed(g *Group, need func(*tree.File, Reason)) {
	if g.Kind == "filegroup" {
		return
	}
	for _, f := range g.Files() {
		for _, i := range s.Includes(f) {
			if i.File != nil && i.Label == label.NoLabel && !s.defers(g, i) {
				need(i.File, graph.If(i.Quoted && !i.Searched, ByPath, BySearch))
			}
		}
	}
	for _, u := range g.Module {
		need(u.File, ByCall)
	}
	for _, u := range g.Units {
		for _, f := range s.deferred[u] {
			need(f, BySearch)
		}
		// A generated source whose text is not known is likely to include the headers beside it.
		for i := 0; i < len(u.Dir.RegularFiles) && u.IsUnread() && !g.IsFixed(); i++ {
			need(s.File(path.Join(u.Dir.Path, u.Dir.RegularFiles[i])), BySearch)
		}
		for _, used := range u.Uses.Items {
			if g.Kind != "cuda_module" {
				need(used.File, graph.If(u.Guessed.Has(used), ByGuess, ByCall))
			}
		}
	}
	if g.Rule != nil || g.Kind == "cuda_module" {
		return // whoever wrote a rule has chosen among implementations
	}
	for _, u := range g.Units {
		for _, other := range slices.Concat(u.Implementers.Items, s.neighboursOf(g, u)) {
			need(other.File, Perhaps)
		}
	}
}

// neighboursOf returns a source of each library that a program may need although no name shows it.
func (s *Set) neighboursOf(g *Group, u *symbols.Unit) (sources []*symbols.Unit) {
	isOpaque := func(u *symbols.Unit) bool {
		return u.IsUnread() || slices.ContainsFunc(u.Facts.Symbols, func(s scan.Symbol) bool { return s.Kind == scan.Expansion && s.Name != "" })
	}
	if !g.IsProgram() {
		return nil
	}
	for _, library := range s.neighbours[s.keyOf(u.File, true).dir] {
		if library.Units != nil && (!library.IsCUDA() || !isCPUOnly(u) || slices.ContainsFunc(library.Units, isOpaque)) {
			sources = append(sources, library.Units[0])
		}
	}
	return sources
}

// Cycle is a set of libraries that need each other, which Bazel does not allow.
type Cycle struct {
	// Top is what dependents name. The sources that cannot be compiled as Top's are in libraries beneath it.
	Top *Group
	// Merged names the directories and files that were merged.
	Merged []string
	// companions are the sources of the fixed members that Top calls, and that its dependents must therefore link.
	companions []*tree.File
}

// Entry returns the group that dependents name: g, or the one that it was merged into.
func (g *Group) Entry() *Group {
	if g.Cycle != nil && !g.IsFixed() {
		return g.Cycle.Top
	}
	return g
}

func (s *Set) mergeCycles() {
	needs, pinned := map[*Group][]Need{}, map[*tree.Rule][]*Group{}
	for _, g := range s.Groups {
		needs[g], pinned[g.Rule] = s.Needs(g), []*Group{g}
	}
	// A rule of the user's has the deps that it names, and may gain others. It gains none that would close a cycle
	// among such rules, so those do not count.
	edges := func(g *Group) (deps []*Group) {
		for _, need := range needs[g] {
			if g.Rule == nil || need.From[0].Rule == nil && !g.Rule.Frozen {
				deps = append(deps, need.From[0])
			}
		}
		for i := 0; g.Rule != nil && i < len(g.Rule.Deps); i++ {
			dep := g.Rule.Deps[i]
			deps = append(deps, pinned[dep]...)
			for j := 0; dep.Ours && j < len(dep.Files); j++ {
				deps = slices.Concat(deps, s.builders[dep.Files[j]], s.owners[dep.Files[j]])
			}
		}
		return deps
	}
	for _, members := range graph.Components(s.Groups, edges) {
		if len(members) > 1 && slices.ContainsFunc(members, func(g *Group) bool { return !g.IsFixed() }) {
			s.merge(members, needs)
		}
	}
	// An emptied library stays, as a way in for the user's rules, unless its own package has the real one.
	s.Groups = slices.DeleteFunc(s.Groups, func(g *Group) bool {
		return g.Entry() != g && len(g.Files()) == 0 && (g.Dir == g.Entry().Dir || g.Auxiliary)
	})
}

// merge moves the files of a cycle's libraries into as few as their languages and archs allow.
func (s *Set) merge(members []*Group, needs map[*Group][]Need) {
	class := func(g *Group) string { // the order is that of the layers
		return graph.If(g.IsCUDA(), "1 CUDA ", "2 C++") + strings.Join(g.Archs(), " ")
	}
	ours := graph.Filter(members, func(g *Group) bool { return !g.IsFixed() })
	slices.SortFunc(ours, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(class(a), class(b)), cmp.Compare(a.Dir.Path, b.Dir.Path), cmp.Compare(a.Stem, b.Stem))
	})
	top := ours[0]
	c := &Cycle{Top: top}
	s.Cycles = append(s.Cycles, c)
	for _, g := range members {
		g.Cycle = c
	}
	layers := []*Group{top}
	var headers []*tree.File
	for _, g := range ours {
		if g.Auxiliary && g.Archs() == nil {
			c.Merged = append(c.Merged, g.Files()[0].Path)
		} else {
			c.Merged = append(c.Merged, "//"+g.Dir.Path)
		}
		for _, need := range needs[g] {
			if from := need.From[0]; !need.Reason.IsInclude() && from.IsFixed() && from.Cycle == c {
				c.companions, from.Alwayslink = append(c.companions, need.File), true
			}
		}
		headers, g.Headers = append(headers, g.Headers...), nil
		if home := layers[len(layers)-1]; g.Units != nil && class(g) != class(home) {
			layers = append(layers, g)
		} else if g != top {
			home.Units, home.Data = append(home.Units, g.Units...), append(home.Data, g.Data...)
			g.Units, g.Data, g.Beneath = nil, nil, []*Group{top}
		}
	}
	// The last layer has the headers that the layers include. It may call the others, which the linker has passed by then.
	var below graph.Set[*tree.File]
	if base := layers[len(layers)-1]; base != top {
		below.Add(s.headersWithin(c, slices.Concat(graph.Map(layers[1:], (*Group).Files)...))...)
		for _, g := range layers[:len(layers)-1] {
			g.Beneath, g.Alwayslink = []*Group{base}, g.Units != nil
		}
		base.Headers, top.Beneath = below.Items, layers[1:]
	}
	// A library that is not ours cannot be merged. Ours lists the headers that it needs from that one too.
	top.Headers = slices.DeleteFunc(s.headersWithin(c, append(headers, top.Files()...)), below.Has)
}

// headersWithin returns the headers of the cycle's libraries that are among files, or that those include.
func (s *Set) headersWithin(c *Cycle, files []*tree.File) []*tree.File {
	within := func(f *tree.File) bool {
		return slices.ContainsFunc(s.owners[f], func(g *Group) bool { return g.Cycle == c })
	}
	return graph.Filter(graph.Reachable(files, func(f *tree.File) []*tree.File { return graph.Filter(s.Included(f), within) }), within)
}

// FilesOf returns the files that belong in an attribute.
func (g *Group) FilesOf(attr string) []*tree.File {
	switch {
	case g.Kind == "filegroup":
		return graph.If(attr == "srcs", g.Headers, nil)
	case attr == "srcs":
		return g.Files()[len(g.Headers):]
	}
	return graph.Filter(g.Headers, func(f *tree.File) bool { return (f.Role == tree.Header) == (attr == "hdrs") })
}

// shareAcrossPackages makes a filegroup wherever a library has files of another package.
func (s *Set) shareAcrossPackages() {
	for _, g := range graph.Filter(s.Groups, func(g *Group) bool { return !g.IsFixed() && g.IsLibrary() }) {
		g.Parts = map[string][]*Group{}
		for _, attr := range buildfile.FileAttrs {
			parts := map[*tree.Dir]*Group{}
			for _, f := range graph.Filter(g.FilesOf(attr), func(f *tree.File) bool { return f.Dir.Package != g.Dir }) {
				pkg := f.Dir.Package
				if parts[pkg] == nil {
					parts[pkg] = s.add(&Group{Kind: "filegroup", Dir: pkg, Stem: pkg.Name() + "_" + attr, Auxiliary: true})
					g.Parts[attr] = append(g.Parts[attr], parts[pkg])
				}
				parts[pkg].Headers = append(parts[pkg].Headers, f)
			}
		}
	}
}

// Owners returns the libraries that offer a header.
func (s *Set) Owners(header *tree.File) []*Group { return s.owners[header] }
