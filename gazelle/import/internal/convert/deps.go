package convert

import (
	"path"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// A target is one of the project's on its way to rules.
type target struct {
	*project.Target
	// pkg and name make its label.
	pkg, name string
	// deps has no cycle, and nothing that comes with another unless the project names it. replaced has the labels for the others.
	deps     []*target
	replaced []string
	// passedOn are the deps of the rule that its dependents name.
	passedOn []*target
	inCycle  bool
	// hasRDC is set if a link of it has device code to link.
	hasRDC bool
	// headers are the labels of the headers that it and its dependents may include.
	headers []string
	// given are the options that a link gets by depending on it, and linked the libraries of other repositories.
	given, linked []string
	// obstacle says why it cannot be built yet.
	obstacle string
	// absentData are files that its macros name, and that are not there.
	absentData []string
	// top is the rule that links a program, and rules are all of its rules.
	top   *rule
	rules []*rule
}

// connect makes the chosen targets, in an order that Bazel accepts. CMake lets static libraries need each other.
func (c *converter) connect(chosen []*project.Target) {
	for _, model := range chosen {
		c.byModel[model] = &target{Target: model}
	}
	libraries := func(t *project.Target) []*project.Target {
		return slices.DeleteFunc(slices.Clone(t.Deps), func(dep *project.Target) bool { return c.isReplaced(dep) || dep.Kind == project.Program })
	}
	slices.SortStableFunc(chosen, func(a, b *project.Target) int { return strings.Compare(a.Name, b.Name) })
	done := map[*project.Target]bool{}
	for _, cycle := range graph.Components(chosen, libraries) {
		for _, model := range cycle {
			t := c.byModel[model]
			t.inCycle = len(cycle) > 1
			for _, dep := range libraries(model) {
				if done[dep] {
					t.deps = append(t.deps, c.byModel[dep])
				}
			}
			for _, dep := range model.Deps {
				if c.isReplaced(dep) {
					t.replaced = append(t.replaced, c.options.Replace[dep.Name])
				}
			}
			t.hasRDC = slices.ContainsFunc(t.Groups, func(g *project.Group) bool { return g.RDC }) ||
				slices.ContainsFunc(t.deps, func(dep *target) bool { return dep.hasRDC && !dep.Kind.IsLinked() && !dep.isSealed() })
			t.deps = reduce(t.deps, t.Named)
			t.passOn()
			c.targets, done[model] = append(c.targets, t), true
		}
	}
}

func (t *target) isSealed() bool { return t.Kind == project.Static && t.SealsDeviceCode && t.hasRDC }

func passedOn(t *target) []*target { return t.passedOn }

// passOn sets passedOn. A shared library holds its static deps. It passes on its shared ones, without which a program
// would not find them when it starts.
func (t *target) passOn() {
	if t.passedOn = t.deps; t.Kind == project.Shared {
		t.passedOn = reduce(slices.DeleteFunc(graph.Reachable(t.deps, passedOn), func(dep *target) bool {
			return dep.Kind != project.Shared && !slices.Contains(t.PassesOn, dep.Target) && (dep.Kind != project.Interface || !isPublic(dep, t))
		}), t.Named)
	}
}

// reduce drops the deps that come with another one, except for the named ones.
func reduce(deps []*target, named []*project.Target) []*target {
	var next []*target
	for _, dep := range deps {
		next = append(next, dep.passedOn...)
	}
	var implied graph.Set[*target]
	implied.Add(graph.Reachable(next, passedOn)...)
	return slices.DeleteFunc(deps, func(dep *target) bool { return implied.Has(dep) && !slices.Contains(named, dep.Target) })
}

// isPublic reports whether a target's dependents get all that a dep asks of them.
func isPublic(dep, of *target) bool { return covers(of.Public, dep.Public) }

func covers(usage, part project.Usage) bool {
	return len(without(part.Defines, usage.Defines)) == 0 && len(without(part.IncludeDirs, usage.IncludeDirs)) == 0
}

// inferLinks stands in for the links that a compilation database lacks. A target uses the library that owns a header
// which it includes. Of libraries that are variants of each other only one takes part: one that the user named, or the first.
func (c *converter) inferLinks(named []*project.Target) {
	compiledBy, includedBy := map[string]*project.Target{}, map[string][]*project.Target{}
	headers := map[*project.Target][]string{}
	for _, t := range unique(named, c.Targets) {
		var sources []string
		for _, g := range t.Groups {
			sources, headers[t] = append(sources, g.Sources...), unique(headers[t], c.scanner.reachOf(g).files.Items)
		}
		if t.Kind == project.Program || isVariant(t, sources, compiledBy) {
			t.Optional = t.Kind != project.Program
			continue
		}
		for _, source := range sources {
			compiledBy[source] = t
		}
		for _, header := range headers[t] {
			includedBy[header] = append(includedBy[header], t)
		}
	}
	owners := map[string][]*project.Target{}
	for header, includers := range includedBy {
		// A header that is equally close to many libraries is a common one, and tells nothing.
		const many = 4
		if closest := ownersOf(header, includers); len(closest) <= many {
			owners[header] = closest
		}
	}
	// A library without a header of its own is called through other declarations, or registers itself.
	headerless := slices.DeleteFunc(slices.Clone(c.Targets), func(t *project.Target) bool {
		isOwn := func(header string) bool { return slices.Contains(owners[header], t) }
		return t.Kind == project.Program || t.Optional || slices.ContainsFunc(headers[t], isOwn)
	})
	for _, t := range c.Targets {
		var deps graph.Set[*project.Target]
		if t.Kind == project.Program {
			deps.Add(headerless...)
		}
		for _, header := range headers[t] {
			for _, owner := range owners[header] {
				isTied := len(owners[header]) > 1
				// Nothing says which of these comes first in a link.
				owner.WholeArchive = owner.WholeArchive || isTied
				if t.Kind == project.Program || !isTied && owner != t && !t.Optional {
					deps.Add(owner)
				}
			}
		}
		t.Deps = deps.Items
	}
}

// isVariant reports whether another library has most of a library's sources, or the other way round.
func isVariant(t *project.Target, sources []string, compiledBy map[string]*project.Target) bool {
	shared := map[*project.Target]int{}
	for _, source := range sources {
		if other := compiledBy[source]; other != nil && other != t {
			shared[other]++
		}
	}
	for other, count := range shared {
		size := 0
		for _, g := range other.Groups {
			size += len(g.Sources)
		}
		if 2*count > min(size, len(sources)) {
			return true
		}
	}
	return false
}

// ownersOf returns the includers that have a source of the header's name, or else those that lie closest to it.
func ownersOf(header string, includers []*project.Target) (owners []*project.Target) {
	const sameName = 1 << 20
	best := 0
	for _, t := range includers {
		score := len(project.CommonDir(t.Dir, header))
		for _, g := range t.Groups {
			if slices.ContainsFunc(g.Sources, func(source string) bool { return stem(source) == stem(header) }) {
				score |= sameName
			}
		}
		if score > best {
			best, owners = score, nil
		}
		if score == best {
			owners = append(owners, t)
		}
	}
	return owners
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
