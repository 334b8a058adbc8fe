package plan

import (
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// cycle is a set of libraries that need each other, which Bazel does not allow.
type cycle struct {
	members graph.Set[*Target]
	// top is what dependents name. base holds the plain sources, if top is a CUDA library.
	top, base *Target
}

func (p *Plan) mergeCycles() {
	written := p.writtenDeps()
	var cycles []*cycle
	for _, members := range graph.Components(p.all, func(t *Target) []*Target { return slices.Concat(t.deps.Items, written[t]) }) {
		if len(members) > 1 {
			slices.SortStableFunc(members, func(a, b *Target) int {
				return strings.Compare(a.Package.Path+"\x00"+a.stem, b.Package.Path+"\x00"+b.stem)
			})
			c := &cycle{}
			c.members.Add(members...)
			p.merge(c)
			cycles = append(cycles, c)
		}
	}
	if len(cycles) == 0 {
		return
	}
	p.connect()
	for _, c := range cycles {
		c.order()
	}
	// An emptied library stays, as a way in for hand-written rules, unless its own package has the real one.
	p.all = slices.DeleteFunc(p.all, func(t *Target) bool {
		return t.mergedInto != nil && len(t.Files()) == 0 && (t.Package == t.mergedInto.Package || t.auxiliary)
	})
}

// writtenDeps returns the deps that people gave their rules. They count towards cycles, though no file shows them.
func (p *Plan) writtenDeps() map[*Target][]*Target {
	byLabel, deps := map[string]*Target{}, map[*Target][]*Target{}
	for _, t := range p.all {
		if t.Existing != nil {
			byLabel[labelOf(t.Package, t.Name)] = t
			continue
		}
		for _, f := range t.Files() {
			for _, l := range f.Listings {
				if l.Rule.Kind == t.Kind && l.Rule.Ownership == tree.Generated {
					byLabel[labelOf(l.Rule.Dir, l.Rule.Name)] = t
				}
			}
		}
	}
	for _, t := range p.all {
		if t.Existing != nil {
			for _, dep := range explicitDeps(t.Existing) {
				if byLabel[dep] != nil {
					deps[t] = append(deps[t], byLabel[dep])
				}
			}
		}
	}
	return deps
}

// merge moves the files of a cycle's libraries into one. C cannot be compiled as CUDA, and C++ should not be,
// so a cycle with both languages keeps a plain library beneath the CUDA one.
func (p *Plan) merge(c *cycle) {
	ours := slices.DeleteFunc(slices.Clone(c.members.Items), func(t *Target) bool { return t.fixed })
	if len(ours) == 0 {
		return
	}
	c.top = ours[max(slices.IndexFunc(ours, (*Target).isCUDA), 0)]
	if i := slices.IndexFunc(ours, func(t *Target) bool { return !t.isCUDA() && len(t.units) > 0 }); i >= 0 && c.top.isCUDA() {
		c.base = ours[i]
	}
	p.reportMerge(c.top, ours)
	var headers []*tree.File
	for _, t := range ours {
		headers, t.headers = append(headers, t.headers...), nil
		home := c.top
		if c.base != nil && !t.isCUDA() {
			home = c.base
		}
		if t != home {
			home.units, t.units = append(home.units, t.units...), nil
			home.data.Add(t.data.Items...)
			t.data = graph.Set[*Target]{}
		}
		if t != c.top {
			t.mergedInto = c.top
		}
	}
	var below graph.Set[*tree.File]
	if c.base != nil {
		c.base.headers = p.headersWithin(c, c.base.Files())
		below.Add(c.base.headers...)
		// The plain sources may call the CUDA ones, which the linker has passed by then.
		c.top.alwayslink = len(c.top.units) > 0
	}
	c.top.headers = slices.DeleteFunc(headers, below.Has)
	// A library that is not ours cannot be merged. Ours lists the headers that it needs from that one too.
	c.top.headers = slices.DeleteFunc(p.headersWithin(c, c.top.Files()), below.Has)
	for _, u := range ours {
		for _, wanted := range u.wantedUnits.Items {
			if builder := p.builders[wanted]; builder != nil && builder.fixed && c.members.Has(builder) {
				c.top.companions.Add(wanted)
				builder.alwayslink = true
			}
		}
	}
}

// headersWithin returns the headers of the cycle's libraries that are among files, or that those include.
func (p *Plan) headersWithin(c *cycle, files []*tree.File) []*tree.File {
	outside := func(f *tree.File) bool { return !slices.ContainsFunc(p.owners[f], c.members.Has) }
	return slices.DeleteFunc(graph.Reachable(files, func(f *tree.File) []*tree.File {
		return slices.DeleteFunc(p.includedBy(f), outside)
	}), outside)
}

// order leaves only these deps within a cycle: others on top, and top on base.
func (c *cycle) order() {
	for _, t := range c.members.Items {
		deps := t.deps.Items
		t.deps = graph.Set[*Target]{}
		for _, dep := range deps {
			if !c.members.Has(dep) || dep == c.top {
				t.deps.Add(dep)
			}
		}
		if t.mergedInto != nil && t != c.base {
			t.deps.Add(c.top)
		}
	}
	if c.base != nil {
		c.top.deps.Add(c.base)
	}
}

func (p *Plan) reportMerge(top *Target, members []*Target) {
	var names graph.Set[string]
	for _, t := range members {
		if t.auxiliary {
			names.Add(t.Files()[0].Path)
		} else {
			names.Add("//" + t.Package.Path)
		}
	}
	if len(names.Items) > 1 {
		p.warn(top.Package, "%s include or call each other, so they are merged into one library in //%s",
			listOf(names.Items, func(name string) string { return name }), top.Package.Path)
	}
}

// shareAcrossPackages makes a filegroup wherever a library has files of another package.
func (p *Plan) shareAcrossPackages() {
	type key struct {
		pkg  *tree.Dir
		attr string
	}
	for _, t := range slices.Clone(p.all) {
		if t.fixed || !t.isLibrary() {
			continue
		}
		t.parts = map[string][]*Target{}
		parts := map[key]*Target{}
		for _, attr := range tree.FileAttrs {
			for _, f := range t.filesOf(attr) {
				k := key{f.Dir.Package, attr}
				if k.pkg == t.Package {
					continue
				}
				if parts[k] == nil {
					parts[k] = p.add(&Target{Kind: "filegroup", Package: k.pkg, stem: k.pkg.Name() + "_" + attr, auxiliary: true})
					t.parts[attr] = append(t.parts[attr], parts[k])
				}
				parts[k].headers = append(parts[k].headers, f)
			}
		}
	}
}
