// Package group is the fourth stage. It puts each file into a group, which will be one rule, and merges the groups
// that need each other. The files that a rule of the user's pins are a group as they are.
package group

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Group holds the files of one rule.
type Group struct {
	Kind string
	Dir  *tree.Dir // a package
	// Stem is what it is named after. That is the directory, unless it is Auxiliary or a program.
	Stem      string
	Auxiliary bool
	// Rule is the user's rule that pins the files. Foreign is true if gazelle_cc will write rules for them.
	Rule    *tree.Rule
	Foreign bool

	Units            []*symbols.Unit
	Headers, Private []*tree.File
	// Parts holds the filegroups that bring files from other packages, by attribute.
	Parts map[string][]*Group
	Data  []*Group
	Out   string // of a cuda_module
	// Module holds the source of the Python module whose shared object this is, and then the rest that it links.
	Module []*symbols.Unit
	// Blocker is set if it is a test without a main.
	Blocker *symbols.Blocker

	// Needs holds the files of other groups that it includes or calls.
	Needs []Need
	// Cycle is nil unless it needs a group that needs it. Beneath holds its deps among the members.
	Cycle      *Cycle
	Beneath    []*Group
	Alwayslink bool
}

// IsCUDA reports whether the kind is one of these rules'.
func (g *Group) IsCUDA() bool { return strings.Contains(g.Kind, "cuda_") }

// IsProgram is true of binaries and tests.
func (g *Group) IsProgram() bool { return tree.IsProgram(g.Kind) }

// IsLibrary reports whether others can depend on it.
func (g *Group) IsLibrary() bool {
	return !g.IsProgram() && g.Kind != "filegroup" && (g.Kind != "cuda_module" || g.Rule != nil && g.Rule.Attrs["embed"] != nil)
}

// IsFixed is true if its files were not Gazelle's to choose.
func (g *Group) IsFixed() bool { return g.Rule != nil || g.Foreign }

// Files returns its headers and then its sources.
func (g *Group) Files() []*tree.File {
	return slices.Concat(g.Headers, g.Private, graph.Map(g.Units, func(u *symbols.Unit) *tree.File { return u.File }))
}

// Archs returns its supported_archs.
func (g *Group) Archs() []string {
	if !g.IsCUDA() || g.Units == nil {
		return nil
	}
	return g.Units[0].SupportedArchs()
}

// Set is all the groups of a tree.
type Set struct {
	*symbols.Analysis
	Groups []*Group
	Cycles []*Cycle
	// Blocked holds the units that cannot be built, unless Gazelle's index has what they lack.
	Blocked map[*symbols.Unit]*symbols.Blocker
	// Strays would hide a header of the system or the toolkit if their root, which is Crowded, were on the search path.
	Strays  map[*tree.File]bool
	Crowded map[string]bool
	// Searches holds the includes that need a directory on the search path.
	Searches []includes.Include

	scope, testHeaders, inCUDALibrary graph.Set[*tree.File]
	owners, builders                  map[*tree.File][]*Group // that offer a header, and that compile a source
	libraries                         map[libraryKey]*Group
	// neighbours holds the libraries that a directory's programs get unasked.
	neighbours map[*tree.Dir][]*Group
	// deferred holds the headers that a unit depends on in the stead of a plain library.
	deferred map[*symbols.Unit][]*tree.File
}

// Make groups the files of an analysis.
func Make(a *symbols.Analysis) *Set {
	s := &Set{
		Analysis: a, Blocked: a.Blockers(symbols.Expected), owners: map[*tree.File][]*Group{}, builders: map[*tree.File][]*Group{},
		libraries: map[libraryKey]*Group{}, neighbours: map[*tree.Dir][]*Group{},
	}
	s.Searches = graph.Flat(s.Files, func(f *tree.File) []includes.Include {
		return graph.Filter(s.Includes(f), func(i includes.Include) bool { return i.Searched })
	})
	s.findStrays()
	s.findTestHeaders()
	s.pinRules()
	s.findScope()
	s.placeUnits()
	s.placeHeaders()
	s.placeLoads()
	s.placePythonModules()
	s.deferCUDAHeaders()
	s.findNeeds()
	if s.mergeCycles(); s.Cycles != nil {
		s.findNeeds()
	}
	s.shareAcrossPackages()
	return s
}

func (s *Set) add(g *Group) *Group {
	s.Groups = append(s.Groups, g)
	return g
}

func kind(cuda bool, what string) string { return graph.If(cuda, "cuda_", "cc_") + what }

func (s *Set) compile(g *Group, u *symbols.Unit) {
	if g.Units = append(g.Units, u); g.Kind != "cuda_module" {
		s.builders[u.File] = append(s.builders[u.File], g)
	}
}

func (s *Set) offer(g *Group, header *tree.File) {
	g.Headers, s.owners[header] = append(g.Headers, header), append(s.owners[header], g)
	if g.IsCUDA() {
		s.inCUDALibrary.Add(header)
	}
}

func (s *Set) pinRules() {
	for _, r := range graph.Filter(s.Rules, func(r *tree.Rule) bool { return r.Pins }) {
		g := s.add(&Group{Kind: r.Kind, Dir: r.Dir, Rule: r, Out: r.Value("out")})
		for _, f := range graph.Unique(r.Files) {
			u := s.Unit(f)
			if g.IsLibrary() && slices.Contains(f.Pins, tree.Pin{Rule: r, Public: true}) {
				s.offer(g, f)
			} else if u == nil {
				g.Private = append(g.Private, f)
			}
			if u != nil && slices.Contains(f.Pins, tree.Pin{Rule: r}) {
				s.compile(g, u)
			}
		}
	}
}

// findScope chooses the files that may get a rule: those that cuda_scope asks for, and all that they need.
func (s *Set) findScope() {
	asked := graph.Filter(s.Files, func(f *tree.File) bool {
		u, scope := s.Unit(f), f.Dir.Settings.Scope
		if f.Pins != nil {
			return slices.ContainsFunc(f.Pins, func(p tree.Pin) bool {
				return !p.Rule.Frozen && (scope == "all" || strings.Contains(p.Rule.Kind, "cuda_"))
			})
		}
		cuda := u != nil && u.CUDA && u.Compiled || u == nil && s.IsCUDAHeader(f) && !s.IsIncluded(f)
		return f.Withheld == "" && (f.Tracked != nil || s.isForeign(f) || f.Dir.Submodule == nil && (scope == "all" || cuda))
	})
	s.scope.Add(graph.Reachable(asked, func(f *tree.File) []*tree.File {
		// What a rule of the user's searches for may well come from another repository.
		wanted := graph.Filter(s.Includes(f), func(i includes.Include) bool { return i.File != nil && (f.Pins == nil || !i.Searched) })
		needed := graph.Map(wanted, func(i includes.Include) *tree.File { return i.File })
		if u := s.Unit(f); u != nil && f.Pins == nil {
			for _, other := range append(u.Needed(), graph.Map(u.Loads, func(l symbols.Load) *symbols.Unit { return l.Source })...) {
				if other.Pins == nil {
					needed = append(needed, other.File)
				}
			}
		}
		return graph.Filter(needed, func(f *tree.File) bool { return f.Withheld == "" && !f.IsOffered() })
	})...)
}

// IsInScope reports whether Gazelle may give a file a rule, or give deps to the rule that has it.
func (s *Set) IsInScope(f *tree.File) bool { return s.scope.Has(f) }

// findTestHeaders finds the headers that gazelle_cc would hide in a test, and that CUDA sources need.
func (s *Set) findTestHeaders() {
	for _, v := range includes.Below(s.ViewsOf(func(u *symbols.Unit) bool { return u.CUDA && u.Dir.BesideCC })) {
		if v.File.IsHeader() && v.File.Dir.HoldsCCTests() {
			s.testHeaders.Add(v.File)
		}
	}
}

func (s *Set) isForeign(f *tree.File) bool {
	return f.Dir.BesideCC && !f.Generated && tree.HasCCSuffix(f.Path) && !s.TakesFromCC(f) && f.Dir.Submodule == nil &&
		!s.testHeaders.Has(f)
}

// TakesFromCC reports whether a file must leave the rule that gazelle_cc puts it in: C++ that is compiled as
// CUDA, or an unused header that would hide one of the system's.
func (s *Set) TakesFromCC(f *tree.File) bool {
	return f.Shadowed || s.Unit(f) != nil && s.Unit(f).CUDA || s.Strays[f] && !s.IsIncluded(f)
}

// libraryKey holds what files must agree on to be in one library.
type libraryKey struct {
	dir           *tree.Dir // a directory, or the top of a subtree
	pair, archs   string
	cuda, foreign bool
}

func (s *Set) keyOf(f *tree.File, cuda bool) libraryKey {
	key := libraryKey{dir: cmp.Or(f.Dir.Submodule, f.Dir.Package), cuda: cuda}
	switch settings := f.Dir.Settings; {
	case s.isForeign(f) && !cuda:
		key.dir, key.foreign = f.Dir, true
	case settings.Group == "pair":
		key.pair = f.Stem()
	case settings.Subtree != nil:
		key.dir = settings.Subtree
	}
	return key
}

func (s *Set) library(key libraryKey) *Group {
	if s.libraries[key] != nil {
		return s.libraries[key]
	}
	g := s.add(&Group{Kind: kind(key.cuda, "library"), Dir: key.dir.Package, Stem: key.dir.Name(), Foreign: key.foreign})
	switch s.libraries[key] = g; {
	case key.pair != "":
		g.Stem, g.Auxiliary = tree.TargetName(key.pair), true
	case key.archs != "":
		g.Stem, g.Auxiliary = g.Stem+"_"+strings.ReplaceAll(strings.Fields(key.archs)[0], "+", "_up"), true
	case !key.foreign:
		s.neighbours[key.dir] = append(s.neighbours[key.dir], g)
	}
	return g
}

// sole makes a group for one file.
func (s *Set) sole(f *tree.File, kind, suffix string) *Group {
	return s.add(&Group{Kind: kind, Dir: f.Dir.Package, Stem: tree.TargetName(f.Stem()) + suffix, Auxiliary: !tree.IsProgram(kind)})
}

func (s *Set) placeUnits() {
	needed, modules := map[*symbols.Unit]bool{}, map[*tree.Dir]int{}
	for _, u := range s.Units {
		if u.Has(scan.PythonModule) {
			modules[u.Dir]++
		}
		for _, other := range u.Needed() {
			needed[other] = true
		}
	}
	for _, u := range s.Units {
		if !u.Compiled || s.builders[u.File] != nil || !s.scope.Has(u.File) || u.Withheld != "" {
			continue
		}
		key := s.keyOf(u.File, u.CUDA)
		key.archs = graph.If(u.CUDA, strings.Join(u.SupportedArchs(), " "), "")
		apart := s.Blocked[u] != nil || u.Rival != nil || modules[u.Dir] > 1 && u.Has(scan.PythonModule)
		switch what, keptInLibrary := programKind(u, needed[u]), u.AsObject && u.Program == ""; {
		case what != "" && !keptInLibrary:
			g := s.sole(u.File, kind(u.CUDA, what), "")
			if g.Foreign = key.foreign; !u.Main && !u.HasOutsideDeps && !u.Vouched && u.Dir.Settings.Deps == nil {
				g.Blocker = &symbols.Blocker{Need: "main", Cause: `A test has no main. Name the library that has one with "# gazelle:cuda_deps LABEL"`}
			}
			s.compile(g, u)
		case apart && !key.foreign && !keptInLibrary:
			s.compile(s.sole(u.File, kind(u.CUDA, "library"), ""), u)
		default:
			s.compile(s.library(key), u)
		}
	}
}

// programKind returns "binary", "test", or "" for the source of a library.
func programKind(u *symbols.Unit, needed bool) string {
	namedAsTest := strings.HasPrefix(u.Stem(), "test_") || strings.HasSuffix(u.Stem(), "_test")
	switch {
	case u.Program != "" && (u.Main || u.Vouched):
		return u.Program // someone may have turned a binary into a test or the reverse, or given it a main through its deps
	case u.Framework == known.Benchmark:
		return "binary"
	case u.Framework != nil && u.Has(scan.TestCase) && !needed:
		return "test"
	case namedAsTest && (u.Main || !needed): // a helper such as test_utils.cu is needed by others
		return "test"
	case u.Main:
		return "binary"
	}
	return ""
}
