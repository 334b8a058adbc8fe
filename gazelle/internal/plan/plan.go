// Package plan turns the analysis of a tree into targets: it groups files, joins the groups by what they
// include and use, merges cycles, and gives each target its name and attributes.
package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/link"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Target is a rule that should exist.
type Target struct {
	Kind    string
	Name    string
	Package *tree.Dir
	// Existing is the rule to update, or nil.
	Existing *tree.Rule
	// Foreign is true if the target stands for rules that gazelle_cc writes, whose names are not known yet.
	Foreign bool

	fixed bool // its files are not ours to choose
	// stem is what it is named after. An auxiliary target's name is marked, as it is none of the usual ones.
	stem      string
	auxiliary bool
	units     []*link.Unit
	headers   []*tree.File
	private   []*tree.File // headers in the srcs of a fixed rule
	// parts holds the filegroups that bring files from other packages, by attribute.
	parts map[string][]*Target
	out   string // of a module

	// wanted holds the headers that it includes and the units that it links with.
	wantedHeaders graph.Set[*tree.File]
	wantedUnits   graph.Set[*link.Unit]
	labels        graph.Set[string] // from directives
	deps          graph.Set[*Target]
	data          graph.Set[*Target]
	// mergedInto is where dependents go. companions are what they need beside it.
	mergedInto *Target
	companions graph.Set[*link.Unit]

	alwayslink  bool
	toolkit     known.Needs
	roots       graph.Set[string] // that it exposes
	stripPrefix string
	searchPath  graph.Set[string] // roots that nothing exposes for it
}

func (t *Target) isCUDA() bool    { return strings.Contains(t.Kind, "cuda_") }
func (t *Target) isProgram() bool { return tree.IsProgram(t.Kind) }
func (t *Target) isLibrary() bool {
	return !t.isProgram() && t.Kind != "cuda_module" && t.Kind != "filegroup"
}

// Editable is false of a rule that must be left as it is.
func (t *Target) Editable() bool { return t.Existing == nil || t.Existing.Ownership != tree.Kept }

// Files returns the sources and headers of the target.
func (t *Target) Files() []*tree.File {
	files := slices.Concat(t.headers, t.private)
	for _, u := range t.units {
		files = append(files, u.File)
	}
	return files
}

// Plan is what should be in every BUILD file.
type Plan struct {
	// Targets holds each package's targets, in the order to write them.
	Targets map[*tree.Dir][]*Target
	// Stale holds the rules that no target needs.
	Stale map[*tree.Dir][]*tree.Rule
	// Warnings holds the messages about each package.
	Warnings map[*tree.Dir][]string

	*link.Analysis
	tree     *tree.Tree
	all      []*Target
	owners   map[*tree.File][]*Target // that offer a header
	builders map[*link.Unit]*Target
	groups   map[groupKey]*group
	roots    includeRoots
	removed  map[string]bool // labels of the stale rules
	offers   map[string]string
}

// Make plans the targets of a tree.
func Make(t *tree.Tree) *Plan {
	asCUDA := map[*tree.File]bool{}
	for {
		p := &Plan{
			Targets: map[*tree.Dir][]*Target{}, Stale: map[*tree.Dir][]*tree.Rule{}, Warnings: map[*tree.Dir][]string{},
			Analysis: link.Analyse(t, asCUDA), tree: t,
			owners: map[*tree.File][]*Target{}, builders: map[*link.Unit]*Target{}, groups: map[groupKey]*group{},
		}
		p.findIncludeRoots()
		p.adoptRules()
		p.placeUnits()
		p.placeHeaders()
		p.placeLoads()
		p.connect()
		p.mergeCycles()
		order := p.dependencyOrder()
		if !p.promotePrograms(order, asCUDA) {
			continue
		}
		p.assignToolkit(order)
		p.exposeRoots()
		p.shareAcrossPackages()
		p.assignNames()
		p.addDirectiveDeps()
		p.report()
		return p
	}
}

func (p *Plan) add(t *Target) *Target {
	p.all = append(p.all, t)
	return t
}

func (p *Plan) warn(d *tree.Dir, format string, args ...any) {
	p.Warnings[d.Package] = append(p.Warnings[d.Package], fmt.Sprintf(format, args...))
}

// dependencyOrder puts each target after its deps.
func (p *Plan) dependencyOrder() []*Target {
	return slices.Concat(graph.Components(p.all, func(t *Target) []*Target { return t.deps.Items })...)
}

func (t *Target) needsRDC() bool {
	return t.isCUDA() && t.Kind != "cuda_module" && slices.ContainsFunc(t.units, func(u *link.Unit) bool {
		setting := u.File.Dir.Settings.RDC
		return setting == "true" || setting == "auto" && u.RDC
	})
}

// promotePrograms makes CUDA programs of the C++ ones that need a device link. It reports false if one of them
// reads differently as CUDA, so that the analysis must be repeated.
func (p *Plan) promotePrograms(order []*Target, asCUDA map[*tree.File]bool) (settled bool) {
	settled = true
	relocatable := map[*Target]bool{}
	for _, t := range order {
		relocatable[t] = t.needsRDC() || slices.ContainsFunc(t.deps.Items, func(dep *Target) bool { return relocatable[dep] })
		if t.fixed || !t.isProgram() || t.isCUDA() || !relocatable[t] || t.units[0].File.Role != tree.CXX {
			continue
		}
		t.Kind = "cuda_" + strings.TrimPrefix(t.Kind, "cc_")
		asCUDA[t.units[0].File] = true
		for macro := range known.CUDAMacros {
			settled = settled && !t.units[0].View.Tests(macro)
		}
	}
	return settled
}
