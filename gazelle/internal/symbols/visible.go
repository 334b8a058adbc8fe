package symbols

import (
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
)

// always is the trigger of what an included file emits whether or not it is used.
var always = scan.HashOf("")

// Calling one of these from device code needs the device runtime, which only relocatable code can link.
var deviceRuntimeNames = append(hashes(known.DeviceRuntimeCalls...), scan.Launch)

// nameIndex finds the symbols that a mention may mean. It holds only the names that can lead to another
// source or to the device runtime, which leaves out nearly all of a header-only library.
type nameIndex struct {
	matters graph.Set[scan.Hash]
	// included holds the symbols of included files by trigger, sorted by path.
	included map[scan.Hash][]entry
}

func newNameIndex(t *symbolTable) *nameIndex {
	seeds, relays := t.findSeeds()
	users := map[scan.Hash][]scan.Hash{}
	for f := range relays {
		t.eachSymbol(f, func(e entry) {
			if !isDeclaration(e.Symbol) && (t.included[f] || !isRoot(e.Symbol)) {
				triggers := t.triggers(e)
				for _, use := range e.Uses {
					users[use.Name] = append(users[use.Name], triggers...)
				}
			}
		})
	}
	index := &nameIndex{included: map[scan.Hash][]entry{}}
	index.matters.Add(graph.Reachable(seeds.Items, func(name scan.Hash) []scan.Hash { return users[name] })...)
	for _, f := range t.repo.Files {
		if !t.included[f] {
			continue
		}
		t.eachSymbol(f, func(e entry) {
			for _, trigger := range t.triggers(e) {
				// Outside the relays, a definition matters only in that it may satisfy a declaration.
				if seeds.Has(trigger) || relays[f] && index.matters.Has(trigger) && (trigger != always || index.leadsOn(e.Symbol)) {
					index.included[trigger] = append(index.included[trigger], e)
				}
			}
		})
	}
	return index
}

// findSeeds returns the names that lead out of a source directly, and the files whose inline code may relay a
// use to them. Without the second, a name such as get would make all of a template library matter.
func (t *symbolTable) findSeeds() (seeds graph.Set[scan.Hash], relays map[*repo.File]bool) {
	var holders graph.Set[*repo.File]
	var deviceSeeds graph.Set[scan.Hash]
	for _, f := range t.repo.Files {
		t.eachSymbol(f, func(e entry) {
			if isDeclaration(e.Symbol) && t.mayBeDefinedElsewhere(e) {
				seeds.Add(e.Triggers...)
				if holders.Add(f); t.traits(e.Symbol).Has(scan.Device) {
					deviceSeeds.Add(ownName(e.Symbol))
				}
			}
		})
	}
	seeds.Add(deviceRuntimeNames...)
	deviceSeeds.Add(deviceRuntimeNames...)
	var views []*preprocess.View
	for _, f := range t.repo.Files {
		// A kernel template may call a member of a class that its own header does not include.
		holds := holders.Has(f) || t.included[f] && f.IsSource()
		t.eachSymbol(f, func(e entry) {
			holds = holds || (e.Kind == scan.Macro || t.traits(e.Symbol).Has(scan.Device|scan.Kernel)) &&
				slices.ContainsFunc(e.Uses, func(use scan.Use) bool { return deviceSeeds.Has(use.Name) })
		})
		if holds {
			views = append(views, t.graph.byFile[f]...)
		}
	}
	relays = map[*repo.File]bool{}
	for _, v := range graph.Reachable(views, t.graph.parents) {
		relays[v.File] = true
	}
	return seeds, relays
}

func (t *symbolTable) mayBeDefinedElsewhere(decl entry) bool {
	elsewhere := func(def entry) bool {
		// A header may define it too, for the one source that sets a macro.
		return (def.file != decl.file || t.included[def.file] && def.Branch != decl.Branch) &&
			(def.Kind == scan.Instance || resembles(decl.Symbol, def.Symbol))
	}
	return !t.traits(decl.Symbol).Has(scan.Inline|scan.Internal) &&
		(slices.ContainsFunc(t.definitions(decl.Symbol), elsewhere) || slices.ContainsFunc(t.loose[outlineOf(decl.Symbol)], elsewhere))
}

func (x *nameIndex) leadsOn(s *scan.Symbol) bool {
	return slices.ContainsFunc(s.Uses, func(use scan.Use) bool { return x.matters.Has(use.Name) })
}

// isRoot reports whether a source that holds the symbol itself emits code for it.
func isRoot(s *scan.Symbol) bool {
	return s.Traits.Has(scan.Defined) && s.Kind != scan.Macro && s.Kind != scan.Type
}

func (t *symbolTable) triggers(e entry) []scan.Hash {
	emitted := t.isExternal(e.file, e.Symbol) || t.traits(e.Symbol).Has(scan.Kernel) && !e.Traits.Has(scan.Template)
	if isRoot(e.Symbol) && (emitted || e.IsMain() || e.Kind == scan.Expansion || e.Kind == scan.Instance) {
		return append(slices.Clip(e.Triggers), always)
	}
	return e.Triggers
}

// visible returns the symbols of a trigger in the files that a unit includes.
func (x *nameIndex) visible(c *closure, trigger scan.Hash) []entry {
	candidates := narrow(c, x.included[trigger])
	var found []entry
	for _, e := range candidates {
		if e.file != c.root.File && c.compiles(e.file, e.Branch) {
			found = append(found, e)
		}
	}
	return found
}

// narrow keeps the work linear when hundreds of headers have a name such as run. It looks through the nearest
// includes instead of the candidates, and if those alone declare the name many times, it takes them for all.
func narrow(c *closure, candidates []entry) []entry {
	const fewCandidates, nearViews, manyDeclarations = 32, 64, 16
	if len(candidates) <= fewCandidates {
		return candidates
	}
	var near []entry
	for i, declarations := 0, 0; i < nearViews; i++ {
		v := c.nth(i)
		if v == nil || declarations >= manyDeclarations {
			return near
		}
		found := entriesOf(candidates, v.File)
		if near = append(near, found...); slices.ContainsFunc(found, func(e entry) bool { return isDeclaration(e.Symbol) }) {
			declarations++
		}
	}
	return candidates
}

func entriesOf(sorted []entry, f *repo.File) []entry {
	first, _ := slices.BinarySearchFunc(sorted, f.Path, func(e entry, path string) int { return strings.Compare(e.file.Path, path) })
	end := first
	for end < len(sorted) && sorted[end].file == f {
		end++
	}
	return sorted[first:end]
}
