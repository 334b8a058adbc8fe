// Package targets turns the analysis of a tree into targets: it groups files, joins the groups by what they
// include and use, merges cycles, and gives each target its name and attributes.
package targets

import (
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/compilecommands"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
)

// Target is a rule that should exist.
type Target struct {
	Kind    string
	Name    string
	Package *repo.Dir
	// Existing is the rule to update, or nil.
	Existing *repo.Rule
	// Foreign is true if the target stands for rules that gazelle_cc writes, whose names are not known yet.
	Foreign bool

	fixed bool // its files are not ours to choose
	// stem is what it is named after. An auxiliary target's name is marked, as it is none of the usual ones.
	stem      string
	auxiliary bool
	units     []*symbols.Unit
	headers   []*repo.File
	private   []*repo.File // headers in the srcs of a fixed rule
	// parts holds the filegroups that bring files from other packages, by attribute.
	parts map[string][]*Target
	out   string // of a module
	// module is the source of the Python module whose shared object this is.
	module *symbols.Unit

	// wanted holds the headers that it includes and the units that it links with.
	wantedHeaders graph.Set[*repo.File]
	wantedUnits   graph.Set[*symbols.Unit]
	outside       graph.Set[*preprocess.Header] // that directives, modules or Gazelle's index resolve
	labels        graph.Set[string]             // from cuda_deps, and for a main
	deps          graph.Set[*Target]
	data          graph.Set[*Target]
	// mergedInto is where dependents go. companions are what they need beside it.
	mergedInto *Target
	companions graph.Set[*symbols.Unit]

	alwayslink  bool
	usesCUDA    bool // itself or through its deps
	toolkit     known.Needs
	roots       graph.Set[string] // that it exposes
	stripPrefix string
	searchPath  graph.Set[string] // options for the roots that nothing exposes for it
}

func (t *Target) isCUDA() bool    { return strings.Contains(t.Kind, "cuda_") }
func (t *Target) isProgram() bool { return repo.IsProgram(t.Kind) }
func (t *Target) isLibrary() bool {
	return !t.isProgram() && t.Kind != "cuda_module" && t.Kind != "filegroup"
}

// Editable is false of a rule that must be left as it is.
func (t *Target) Editable() bool { return t.Existing == nil || t.Existing.Ownership != repo.Kept }

// isGuarded is true of a rule that a person wrote, or may have.
func (t *Target) isGuarded() bool { return t.Existing != nil && !t.Existing.IsOurs() }

// Label is of no use for a Foreign target.
func (t *Target) Label() string { return labelOf(t.Package, t.Name) }

// Files returns the sources and headers of the target.
func (t *Target) Files() []*repo.File {
	files := slices.Concat(t.headers, t.private)
	for _, u := range t.units {
		files = append(files, u.File)
	}
	return files
}

// Plan is what should be in every BUILD file.
type Plan struct {
	// Targets holds each package's targets, in the order to write them.
	Targets map[*repo.Dir][]*Target
	// Stale holds the rules that no target needs.
	Stale map[*repo.Dir][]*repo.Rule

	*symbols.Analysis
	repo     *repo.Repo
	all      []*Target
	owners   map[*repo.File][]*Target // that offer a header
	builders map[*symbols.Unit]*Target
	groups   map[groupKey]*group
	roots    includeRoots
	removed  map[string]bool // labels of the stale rules
	byLabel  map[string]*Target
	adopted  map[*repo.Rule]*Target
	// builtTogether holds sources by the target of the project's own build that has them.
	builtTogether map[string][]*symbols.Unit
	// homes holds the directory of the library for each set of flags in a compilation database.
	homes      map[*compilecommands.Flags]*repo.Dir
	hasProgram map[*repo.Dir]bool
	// libraries holds those that a directory's programs get unasked.
	libraries map[*repo.Dir][]*Target
	// deferred holds the headers that a unit depends on in the stead of a plain library.
	deferred map[*symbols.Unit][]*repo.File
	// spellings holds the names under which each header is searched for.
	spellings map[*repo.File][]string
	warnings  []Warning
}

// Make plans the targets of a tree.
func Make(t *repo.Repo) *Plan {
	asCUDA, disowned := map[*repo.File]bool{}, []*repo.Rule(nil)
	for {
		p := &Plan{
			Targets: map[*repo.Dir][]*Target{}, Stale: map[*repo.Dir][]*repo.Rule{}, libraries: map[*repo.Dir][]*Target{},
			Analysis: symbols.Analyse(t, asCUDA), repo: t,
			owners: map[*repo.File][]*Target{}, builders: map[*symbols.Unit]*Target{}, groups: map[groupKey]*group{},
		}
		p.findIncludeRoots()
		p.adoptRules()
		p.placeUnits()
		p.placeHeaders()
		p.placeLoads()
		p.placePythonModules()
		p.deferCUDAHeaders()
		p.connect()
		p.mergeCycles()
		order := p.dependencyOrder()
		if !p.promotePrograms(order, asCUDA) {
			continue
		}
		p.shareAcrossPackages()
		p.assignNames()
		if more := p.disownUnsureRules(); more != nil {
			disowned = append(disowned, more...)
			continue
		}
		p.assignToolkit(order)
		p.addDirectiveDeps()
		p.keepOnlyLackingDeps(order)
		p.exposeRoots()
		p.reportDisowned(disowned)
		return p
	}
}

func (p *Plan) add(t *Target) *Target {
	p.all = append(p.all, t)
	return t
}

// dependencyOrder puts each target after its deps.
func (p *Plan) dependencyOrder() []*Target {
	return slices.Concat(graph.Components(p.all, func(t *Target) []*Target { return t.deps.Items })...)
}

func (t *Target) needsRDC() bool {
	return t.isCUDA() && t.Kind != "cuda_module" && slices.ContainsFunc(t.units, func(u *symbols.Unit) bool {
		setting := u.File.Dir.Settings.RDC
		if command := u.File.Command; command != nil && setting == "auto" && !t.fixed {
			return command.RDC
		}
		// Rules that share a source give it different macros, and it may need rdc under only some of them.
		shared := t.fixed && t.Existing != nil && len(u.File.Listings) > 1 && !t.Existing.IsMarked("rdc")
		return setting == "true" || setting == "auto" && u.RDC && !shared
	})
}

// promotePrograms makes CUDA programs of the C++ ones that need a device link. It reports false if one of them
// reads differently as CUDA, so that the analysis must be repeated.
func (p *Plan) promotePrograms(order []*Target, asCUDA map[*repo.File]bool) (settled bool) {
	settled = true
	relocatable := map[*Target]bool{}
	for _, t := range order {
		t.usesCUDA = t.isCUDA() || t.sourceNeeds()&^known.OpenMP != 0 || slices.ContainsFunc(t.deps.Items, func(dep *Target) bool { return dep.usesCUDA })
		if t.module != nil {
			t.Kind = kind(t.usesCUDA || t.Package.BesideCC, "binary") // a cc_binary would be gazelle_cc's
			continue
		}
		relocatable[t] = t.needsRDC() || slices.ContainsFunc(t.deps.Items, func(dep *Target) bool { return relocatable[dep] })
		if t.fixed || !t.isProgram() || t.isCUDA() || !relocatable[t] || t.units[0].File.Role != repo.CXX {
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
