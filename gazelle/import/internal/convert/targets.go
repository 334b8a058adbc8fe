package convert

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
)

const public = "//visibility:public"

// A part is the sources of a target that one rule can compile: one group, or one of C with one of C++.
type part []*project.Group

func (p part) isCUDA() bool { return p[0].Language == project.CUDA }

func (p part) usage() project.Usage {
	return project.Usage{Defines: p[0].Defines, IncludeDirs: p[0].IncludeDirs}
}

// declare gives a target its name, and takes out of its flags what Bazel gets in other ways.
func (c *converter) declare(t *target) {
	if t.name = c.layout.take(t.pkg, t.Name, t.Kind == project.Program); t.name != t.Name {
		c.result.Summary.Review.Add(fmt.Sprintf("%s is called %s, because its own name is taken.", t.Name, c.layout.label(t.pkg, t.name)))
	}
	if c.IsGenerated(t.Dir) && !c.options.CopyGenerated {
		c.result.Summary.ToDo.Add(fmt.Sprintf("The project downloads %s. To take it from a module, import with -replace=%[1]s=LABEL.", t.Name))
	}
	var replacedDirs []string
	for _, dep := range t.Deps {
		if c.isReplaced(dep) {
			replacedDirs = append(replacedDirs, slices.DeleteFunc(slices.Clone(dep.Public.IncludeDirs), c.IsSource)...)
		}
	}
	isOurs := func(dir string) bool {
		return (c.IsSource(dir) || c.IsGenerated(dir)) && !slices.Contains(replacedDirs, dir)
	}
	t.Public.IncludeDirs = slices.DeleteFunc(t.Public.IncludeDirs, func(dir string) bool { return !isOurs(dir) })
	merged := map[string]*project.Group{}
	t.Groups = slices.DeleteFunc(t.Groups, func(g *project.Group) bool {
		g.IncludeDirs = without(g.IncludeDirs, replacedDirs)
		key := fmt.Sprintf("%s %#v", g.Language, g.Flags)
		if merged[key] == nil {
			merged[key] = g
			return false
		}
		merged[key].Sources = append(merged[key].Sources, g.Sources...)
		return true
	})
}

func partsOf(t *target) (parts []part) {
	for _, g := range t.Groups {
		i := slices.IndexFunc(parts, func(p part) bool {
			languages := []string{p[0].Language, g.Language}
			return len(p) == 1 && slices.Contains(languages, project.C) && slices.Contains(languages, project.CXX) &&
				slices.Equal(p[0].Defines, g.Defines) && slices.Equal(p[0].IncludeDirs, g.IncludeDirs) && slices.Equal(p[0].Forced, g.Forced)
		})
		if i < 0 {
			parts = append(parts, part{g})
		} else {
			parts[i] = append(parts[i], g)
		}
	}
	return parts
}

// mainPart returns the index of the part that the target's own rule compiles, or -1. The others are libraries beneath it.
func (c *converter) mainPart(t *target, parts []part) int {
	fits := func(p part, cuda bool) bool {
		// A rule for a few archs would take the other parts with it.
		if p.isCUDA() != cuda || len(parts) > 1 && c.archs.supported(p[0]) != nil {
			return false
		} else if t.Kind.IsLinked() {
			// cc_binary has no attribute for a file that a compiler option names.
			return cuda || !slices.ContainsFunc(p, namesFile)
		}
		// A library's own sources get what its dependents do, and search its public directories last.
		return covers(p.usage(), t.Public) && len(c.scanner.reachOf(p[0]).contested(t.Public.IncludeDirs)) == 0
	}
	if i := slices.IndexFunc(parts, func(p part) bool { return fits(p, true) }); i >= 0 || t.Kind.IsLinked() && t.hasRDC {
		return i
	}
	return slices.IndexFunc(parts, func(p part) bool { return fits(p, false) })
}

func namesFile(g *project.Group) bool {
	return slices.ContainsFunc(slices.Concat(g.Host...), func(word string) bool { return strings.Contains(word, "/") })
}

func (c *converter) addRule(t *target, kind, name string) *rule {
	r := c.newRule(kind, t.pkg, name)
	t.rules = append(t.rules, r)
	return r
}

func (c *converter) addLibrary(t *target, cuda bool, name string) *rule {
	if cuda {
		return c.addRule(t, "cuda_library", name)
	}
	return c.addRule(t, "cc_library", name)
}

func (c *converter) labelsOf(targets []*target) (labels []string) {
	for _, t := range targets {
		labels = append(labels, c.layout.label(t.pkg, t.name))
	}
	return labels
}

func usageOf(targets []*target) (u project.Usage) {
	for _, t := range targets {
		u = project.Usage{Defines: unique(u.Defines, t.Public.Defines), IncludeDirs: unique(u.IncludeDirs, t.Public.IncludeDirs)}
	}
	return u
}

// writeTarget writes the rules of one target.
func (c *converter) writeTarget(t *target) {
	parts := partsOf(t)
	main := c.mainPart(t, parts)
	isCUDA := main >= 0 && parts[main].isCUDA()
	link := c.linkOf(t)
	external := c.findHeaders(t, link)
	inherited := usageOf(t.deps)
	deps := slices.Concat(c.labelsOf(t.deps), c.newHeaders(t, t.deps), external)

	// The parts of a target may call each other in any direction, so a link must take all their objects.
	var partLabels []string
	for i, p := range parts {
		if i != main {
			r := c.addLibrary(t, p.isCUDA(), c.layout.take(t.pkg, t.name+"_"+c.partName(p), false))
			c.compile(t, r, p, inherited)
			r.add("deps", deps...)
			r.setIf("alwayslink", true)
			partLabels = append(partLabels, r.label)
		}
	}
	if t.Kind.IsLinked() {
		t.top = c.addLinked(t, isCUDA || t.hasRDC)
		if t.top.add("deps", partLabels...); main >= 0 || len(parts) == 0 {
			t.top.add("deps", deps...)
		}
	} else {
		name := t.name
		if t.isSealed() {
			name = c.layout.take(t.pkg, t.name+"_unsealed", false)
		}
		t.top = c.addLibrary(t, isCUDA, name)
		c.offer(t, t.top, external)
		t.top.add("implementation_deps", partLabels...)
		inherited = usageOf(append(slices.Clone(t.deps), t))
		takesObjects := slices.ContainsFunc(t.deps, func(dep *target) bool { return dep.Kind == project.Objects })
		t.top.setIf("alwayslink", main >= 0 && (t.Kind == project.Objects || t.WholeArchive || t.inCycle || takesObjects || len(parts) > 1))
	}
	if main >= 0 {
		c.compile(t, t.top, parts[main], inherited)
	}
	c.addLink(t, link)
	c.addFaces(t, external)
	for _, r := range t.rules {
		// Bazel would otherwise also link each library by itself, which the other build never did.
		r.setIf("linkstatic", r.kind == "cc_library" && r.lists["srcs"] != nil && (t.Kind != project.Shared || r.name != t.name))
	}
	c.block(t)
}

func (c *converter) partName(p part) string {
	if supported := c.archs.supported(p[0]); supported != nil {
		return strings.TrimSuffix(supported[0], "+")
	} else if len(p) > 1 || p[0].Language == project.CXX {
		return "cc"
	}
	return strings.ToLower(p[0].Language)
}

// addLinked adds the rule that links a program or a shared library.
func (c *converter) addLinked(t *target, cuda bool) *rule {
	kind, name := "cc_binary", t.name
	if cuda {
		kind = "cuda_binary"
	}
	if t.Kind != project.Program {
		name = c.layout.take(t.pkg, t.Soname, true)
	}
	r := c.addRule(t, kind, name)
	r.setIf("linkshared", t.Kind != project.Program)
	r.add("visibility", public)
	return r
}

// addFaces adds the rules by which others know a shared or a sealed library.
func (c *converter) addFaces(t *target, external []string) {
	var face *rule
	switch {
	case t.isSealed():
		face = c.addRule(t, "cuda_device_link", t.name)
		face.add("deps", t.top.label)
		delete(t.top.lists, "visibility")
	case t.Kind == project.Shared:
		face = c.addRule(t, "cc_library", t.name)
		face.add("srcs", t.top.label)
		c.offer(t, face, external)
	case t.Kind == project.Plugin:
		face = c.addRule(t, "alias", t.name)
		face.values["actual"] = quote(":" + t.top.name)
	default:
		return
	}
	face.add("visibility", public)
	for _, name := range t.OtherNames {
		r := c.addRule(t, "copy_file", c.layout.take(t.pkg, name+".link", false))
		r.values["src"], r.values["out"] = quote(":"+t.top.name), quote(c.layout.take(t.pkg, name, true))
		r.setIf("allow_symlink", true)
		r.add("visibility", public)
	}
}

// offer gives a library's rule what its dependents get.
func (c *converter) offer(t *target, r *rule, external []string) {
	private := slices.DeleteFunc(slices.Clone(t.passedOn), func(dep *target) bool { return isPublic(dep, t) })
	passed := without(t.passedOn, private)
	inherited := usageOf(passed)
	r.add("deps", slices.Concat(c.labelsOf(passed), c.newHeaders(t, passed), external)...)
	r.add("implementation_deps", c.labelsOf(private)...)
	r.add("visibility", public)
	r.addFlags("defines", definesClass, "%s", c.macros(t, r, without(t.Public.Defines, inherited.Defines)))
	for _, dir := range c.placesOf(without(t.Public.IncludeDirs, inherited.IncludeDirs)) {
		if dir == c.Root {
			r.add("deps", c.layout.rootIncludeLabel())
		} else {
			r.add("includes", relativeTo(t.pkg, dir))
		}
	}
}

// findHeaders sets a target's headers, and returns the labels of other repositories that it needs.
func (c *converter) findHeaders(t *target, link link) []string {
	var brought, missing []string
	for _, dep := range t.deps {
		brought = unique(brought, dep.linked)
	}
	t.linked = unique(brought, link.labels)
	external := slices.Concat(t.replaced, without(link.labels, brought))
	for _, g := range t.Groups {
		reach := c.scanner.reachOf(g)
		for _, file := range reach.files.Items {
			t.headers = append(t.headers, c.includedLabel(t, file))
		}
		for _, dir := range g.IncludeDirs {
			if reach.isOpen && c.IsSource(dir) {
				t.headers = append(t.headers, c.layout.headersIn(dir, t)...)
			}
		}
		missing = append(missing, reach.missing.Items...)
		external = slices.Concat(external, reach.modules.Items, c.toolkitLabels(reach.toolkit, g.Language == project.CUDA, link.labels))
	}
	for _, dir := range t.Public.IncludeDirs {
		t.headers = slices.Concat(t.headers, c.layout.headersIn(dir, t), c.generated.readyIn(dir))
	}
	for _, dep := range t.deps {
		if isPublic(dep, t) {
			t.headers = append(t.headers, dep.headers...)
		}
	}
	t.headers = unique(t.headers)
	// What the user put in the place of a library may have any header.
	if len(missing) > 0 && len(t.replaced) == 0 && !link.hasReplacement {
		c.obstruct(t, fmt.Sprintf("it includes %s, which the repository lacks. Add a dep that has it, or import with -replace", few(unique(missing))))
	}
	return unique(external)
}

// newHeaders returns those of a target's headers that some deps do not bring.
func (c *converter) newHeaders(t *target, deps []*target) []string {
	var brought []string
	for _, dep := range deps {
		brought = append(brought, dep.headers...)
	}
	return without(t.headers, brought)
}

func (c *converter) includedLabel(t *target, file string) string {
	if c.IsGenerated(file) {
		return c.generated.headerLabel(t, file)
	}
	return c.layout.headerLabel(file)
}

// fileLabel returns how a target's rules name a file, which may be generated.
func (c *converter) fileLabel(t *target, file string) string {
	switch {
	case c.IsGenerated(file):
		return c.generated.fileLabel(t, file)
	case !c.IsSource(file):
		c.obstruct(t, fmt.Sprintf("%s is outside the repository. Move it in, or name it by a label", file))
		return path.Base(file)
	}
	return c.layout.fileLabel(t.pkg, file)
}

// obstruct records the first reason of a target's own for which it cannot be built.
func (c *converter) obstruct(t *target, reason string) {
	if t.obstacle == "" {
		t.obstacle = reason
		c.result.Summary.blocked(c.layout.label(t.pkg, t.name), reason)
	}
}

// block tags a target that cannot be built, or that needs one which cannot.
func (c *converter) block(t *target) {
	for _, dep := range t.deps {
		if dep.obstacle != "" {
			t.obstacle = cmp.Or(t.obstacle, "it needs "+c.layout.label(dep.pkg, dep.name)+", which is manual")
		}
	}
	for _, r := range t.rules {
		r.manual = sentence(t.obstacle)
	}
}
