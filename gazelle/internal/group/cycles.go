package group

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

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
	pinned := graph.By(s.Groups, func(g *Group) *tree.Rule { return g.Rule })
	// A rule of the user's has the deps that it names, and may gain others. It gains none that would close a cycle
	// among such rules, so those do not count.
	edges := func(g *Group) (deps []*Group) {
		for _, need := range g.Needs {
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
			s.merge(members)
		}
	}
	// An emptied library stays, as a way in for the user's rules, unless its own package has the real one.
	s.Groups = slices.DeleteFunc(s.Groups, func(g *Group) bool {
		return g.Entry() != g && len(g.Files()) == 0 && (g.Dir == g.Entry().Dir || g.Auxiliary)
	})
}

// merge moves the files of a cycle's libraries into as few as their languages and archs allow.
func (s *Set) merge(members []*Group) {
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
		for _, need := range g.Needs {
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
		below.Add(s.headersWithin(c, graph.Flat(layers[1:], (*Group).Files))...)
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
