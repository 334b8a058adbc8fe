package targets

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
)

// cycle is a set of libraries that need each other, which Bazel does not allow.
type cycle struct {
	members graph.Set[*Target]
	// top is what dependents name. The sources that cannot be compiled as top's are in layers beneath it.
	top *Target
	// layers ends with the base, which has the headers of them all.
	layers []*Target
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
				if l.Rule.Kind == t.Kind && l.Rule.Ownership == repo.Generated {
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

// merge moves the files of a cycle's libraries into as few as their languages and flags allow.
func (p *Plan) merge(c *cycle) {
	ours := slices.DeleteFunc(slices.Clone(c.members.Items), func(t *Target) bool { return t.fixed })
	if len(ours) == 0 {
		return
	}
	type sort struct {
		class
		cuda bool
	}
	sortOf := func(t *Target) sort {
		if len(t.units) == 0 {
			return sort{cuda: t.isCUDA()}
		}
		return sort{classOf(t.units[0].File, t.isCUDA()), t.isCUDA()}
	}
	c.top = slices.MinFunc(ours, func(a, b *Target) int {
		return cmp.Or(first(a.isCUDA(), b.isCUDA()), first(sortOf(a).archs == "", sortOf(b).archs == ""))
	})
	p.reportMerge(c.top, ours)
	homes := map[sort]*Target{sortOf(c.top): c.top}
	var headers []*repo.File
	for _, t := range ours {
		headers, t.headers = append(headers, t.headers...), nil
		home := c.top
		if len(t.units) > 0 {
			if homes[sortOf(t)] == nil {
				homes[sortOf(t)], c.layers = t, append(c.layers, t)
			}
			home = homes[sortOf(t)]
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
	below := p.stack(c)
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

// stack puts the layers in order, and returns the headers that it gives to the base.
func (p *Plan) stack(c *cycle) *graph.Set[*repo.File] {
	below := &graph.Set[*repo.File]{}
	if len(c.layers) == 0 {
		return below
	}
	slices.SortStableFunc(c.layers, func(a, b *Target) int { return first(a.isCUDA(), b.isCUDA()) })
	var sources []*repo.File
	for _, t := range c.layers {
		sources = append(sources, t.Files()...)
	}
	base := c.layers[len(c.layers)-1]
	base.headers = p.headersWithin(c, sources)
	below.Add(base.headers...)
	// The base may call the others, which the linker has passed by then.
	for _, t := range append(slices.Clip(c.layers), c.top) {
		t.alwayslink = t != base && len(t.units) > 0
	}
	return below
}

// headersWithin returns the headers of the cycle's libraries that are among files, or that those include.
func (p *Plan) headersWithin(c *cycle, files []*repo.File) []*repo.File {
	outside := func(f *repo.File) bool { return !slices.ContainsFunc(p.owners[f], c.members.Has) }
	return slices.DeleteFunc(graph.Reachable(files, func(f *repo.File) []*repo.File {
		return slices.DeleteFunc(p.includedBy(f), outside)
	}), outside)
}

// order leaves only these deps within a cycle: others on top, top on the layers, and those on the base.
func (c *cycle) order() {
	for _, t := range c.members.Items {
		deps := t.deps.Items
		t.deps = graph.Set[*Target]{}
		for _, dep := range deps {
			if !c.members.Has(dep) || dep == c.top {
				t.deps.Add(dep)
			}
		}
		if t.mergedInto != nil && !slices.Contains(c.layers, t) {
			t.deps.Add(c.top)
		}
	}
	for i, layer := range c.layers {
		c.top.deps.Add(layer)
		if last := len(c.layers) - 1; i < last {
			layer.deps.Add(c.layers[last])
		}
	}
}

func (p *Plan) reportMerge(top *Target, members []*Target) {
	var names graph.Set[string]
	for _, t := range members {
		if t.auxiliary && !strings.HasPrefix(t.stem, t.Package.Name()+"_") {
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
		pkg  *repo.Dir
		attr string
	}
	for _, t := range slices.Clone(p.all) {
		if t.fixed || !t.isLibrary() {
			continue
		}
		t.parts = map[string][]*Target{}
		parts := map[key]*Target{}
		for _, attr := range buildfile.FileAttrs {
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
