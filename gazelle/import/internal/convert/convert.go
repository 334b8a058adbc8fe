// Package convert turns a project into the text of BUILD files. It reads the tree, and writes nothing.
//
// It goes one way: choose the targets, find the headers that their sources reach, lay out the packages, give each
// generated file a place, and then write the rules of each target after those of its deps.
package convert

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// Options are the user's choices.
type Options struct {
	// Targets are patterns of names. None stands for what the other build makes by default.
	Targets []string
	// Replace maps the name of a target or a library to the label that takes its place.
	Replace map[string]string
	// CopyGenerated copies generated files into the tree.
	CopyGenerated bool
}

// Repository is what the Bazel repository has, apart from what an import wrote. Its paths are absolute.
type Repository struct {
	// Files are its files but BUILD files and build output, in order.
	Files []string
	// Submodules are the directories in which no BUILD file could be committed.
	Submodules []string
	// Occupied has the directories from which a rule in a package above takes files. A BUILD file there would break it.
	Occupied map[string]bool
	// Packages maps the directory of each package to the names of its targets.
	Packages map[string][]string
	// Outputs are the files that rules generate.
	Outputs []string
	// ModuleName returns the name by which the repository knows a module, or "".
	ModuleName func(module string) string
	// Lists are the named lists of the last import.
	Lists map[string][]string
}

// FilesBeneath returns the files in and beneath a directory.
func (r *Repository) FilesBeneath(dir string) []string {
	// In sorted paths, those that start with "dir/" come before "dir0".
	return r.Files[sort.SearchStrings(r.Files, dir+"/"):sort.SearchStrings(r.Files, dir+"0")]
}

// Result is what the import should write.
type Result struct {
	// Packages maps a directory to the text of its BUILD file.
	Packages map[string]string
	// Bzl is the text of the project's BzlName, or "" if it needs none.
	Bzl string
	// Copies maps a file in the tree to the generated file that it should equal.
	Copies map[string]string
	// RuleOf maps each compiled source to the rule that lists it, and TargetOf to the one that its users depend on.
	RuleOf, TargetOf map[string]string
	// Modules are the modules that the files load from. UsesToolkit is set if they name @cuda.
	Modules     []string
	UsesToolkit bool
	Summary     Summary
}

// The names of what the import adds at the top of a project, and the comment on each rule's name.
const (
	BzlName      = "imported.bzl"
	GeneratedDir = "_generated"
	Mark         = "# imported"
)

type converter struct {
	*project.Project
	options Options
	repo    *Repository
	result  *Result

	scanner   *scanner
	layout    *layout
	generated *generatedFiles
	archs     archs
	// targets are the chosen ones, each after its deps.
	targets []*target
	byModel map[*project.Target]*target
	rules   []*rule
}

// Convert returns the files for a project.
func Convert(p *project.Project, repo *Repository, options Options) (*Result, error) {
	c := &converter{Project: p, options: options, repo: repo, byModel: map[*project.Target]*target{}}
	c.result = &Result{Packages: map[string]string{}, Copies: map[string]string{}, RuleOf: map[string]string{}, TargetOf: map[string]string{}}
	c.scanner = newScanner(c)
	chosen, err := c.choose()
	if err != nil {
		return nil, err
	}
	if options.CopyGenerated && p.Generate != nil {
		if err := p.Generate(chosen); err != nil {
			return nil, err
		}
	}
	c.connect(chosen)
	c.layout = newLayout(c)
	for _, t := range c.targets {
		c.declare(t)
	}
	c.generated = placeGenerated(c)
	c.archs = archsOf(c.targets)
	for _, t := range c.targets {
		c.writeTarget(t)
	}
	c.writeTests()
	c.writeFiles()
	c.summarize()
	return c.result, nil
}

func (c *converter) isReplaced(t *project.Target) bool { return c.options.Replace[t.Name] != "" }

// choose returns the targets that the user asked for, and all that they need.
func (c *converter) choose() ([]*project.Target, error) {
	var named graph.Set[*project.Target]
	const everyDefault = "all"
	wantsDefault := len(c.options.Targets) == 0 || slices.Contains(c.options.Targets, everyDefault)
	for _, pattern := range c.options.Targets {
		matches := slices.DeleteFunc(slices.Clone(c.Targets), func(t *project.Target) bool {
			matched, _ := path.Match(pattern, t.Name) // A bad pattern matches nothing.
			return !matched
		})
		if len(matches) == 0 && pattern != everyDefault {
			return nil, fmt.Errorf("-targets has %q, which names no library or program. The project has: %s", pattern, strings.Join(namesOf(c.Targets), ", "))
		}
		named.Add(matches...)
	}
	for _, name := range sortedKeys(c.options.Replace) {
		isLinked := func(word string) bool { return libraryName(word) == name }
		if !slices.ContainsFunc(c.Targets, func(t *project.Target) bool { return t.Name == name || slices.ContainsFunc(t.Link, isLinked) }) {
			return nil, fmt.Errorf("-replace has %q, which is neither a target nor a library that one links. Write z for -lz or libz.so", name)
		}
	}
	if !c.HasLinks {
		c.inferLinks(named.Items)
	}
	for _, t := range c.Targets {
		// What the project downloads comes along only where it is needed.
		if wantsDefault && !t.Optional && c.IsSource(t.Dir) {
			named.Add(t)
		}
	}
	chosen := slices.DeleteFunc(graph.Reachable(named.Items, func(t *project.Target) []*project.Target {
		if c.isReplaced(t) {
			return nil
		}
		return t.Deps
	}), c.isReplaced)
	if len(chosen) == 0 {
		return nil, fmt.Errorf("the project builds no library or program by default. Choose some with -targets: %s", strings.Join(namesOf(c.Targets), ", "))
	}
	return chosen, nil
}

func namesOf(targets []*project.Target) (names []string) {
	for _, t := range targets {
		names = append(names, t.Name)
	}
	return names
}

// relative returns a path from the repository's root, which is itself "".
func (c *converter) relative(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, c.Root), "/")
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// without returns the items that are not among some others.
func without[T comparable](items, others []T) []T {
	var set graph.Set[T]
	set.Add(others...)
	return slices.DeleteFunc(slices.Clone(items), set.Has)
}

func unique[T comparable](lists ...[]T) []T {
	var set graph.Set[T]
	for _, list := range lists {
		set.Add(list...)
	}
	return set.Items
}
