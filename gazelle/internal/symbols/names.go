package symbols

import (
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// always is the trigger of what an included file emits whether or not it is used.
var always = scan.HashOf("")

// Calling one of these from device code needs the device runtime, which only relocatable code can link.
var deviceRuntimeNames = append(hashes(known.DeviceRuntimeCalls...), scan.Launch)

// nameIndex finds the symbols that a mention may mean. It holds only the names that can lead to device code of another
// source, to the device runtime, or to a definition that no include shows. That leaves out nearly all host code.
type nameIndex struct {
	matters graph.Set[scan.Hash]
	// free holds the symbols of included files by trigger, and members the members of classes by class, so that
	// a name such as get means only the classes that the unit can get at. Each list is sorted by path.
	free, members map[scan.Hash][]entry
}

func (t *table) newNameIndex() *nameIndex {
	x := &nameIndex{free: map[scan.Hash][]entry{}, members: map[scan.Hash][]entry{}}
	seeds, relays := t.findSeeds()
	users := map[scan.Hash][]scan.Hash{}
	for f := range relays {
		t.eachSymbol(f, func(e entry) {
			if t.included[f] || !isRoot(e.Symbol) {
				triggers := append(t.triggers(e), t.classOf(e)...)
				for _, use := range e.Uses {
					users[use.Name] = append(users[use.Name], triggers...)
				}
			}
		})
	}
	x.matters.Add(graph.Reachable(seeds.Items, func(name scan.Hash) []scan.Hash { return users[name] })...)
	for _, f := range graph.Filter(t.Files, t.IsIncluded) {
		t.eachSymbol(f, func(e entry) {
			leadsOn := relays[f] && slices.ContainsFunc(e.Uses, func(use scan.Use) bool { return x.matters.Has(use.Name) })
			for _, trigger := range t.triggers(e) {
				// Otherwise a definition matters only in that it may satisfy a declaration.
				if !leadsOn && !seeds.Has(trigger) {
					continue
				}
				if class := t.classOf(e); class != nil && trigger != class[0] && trigger == ownName(e.Symbol) {
					x.members[class[0]] = append(x.members[class[0]], e)
				} else {
					x.free[trigger] = append(x.free[trigger], e)
				}
			}
		})
	}
	return x
}

// classOf returns the name of the class that a symbol is a member of, or nothing.
func (t *table) classOf(e entry) []scan.Hash {
	if end := strings.LastIndex(e.Name, "::"); end > 0 && e.Kind != scan.Instance && t.classes[e.Name[:end]] {
		return hashes(e.Name[strings.LastIndex(e.Name[:end], ":")+1 : end])
	}
	return nil
}

// findSeeds returns the names that lead out of a source directly, and the files whose inline code may relay a
// use to them. Without the second, a name such as get would make all of a template library matter.
func (t *table) findSeeds() (seeds graph.Set[scan.Hash], relays map[*tree.File]bool) {
	holders := map[*tree.File]bool{}
	var deviceSeeds graph.Set[scan.Hash]
	for _, f := range t.Files {
		t.eachSymbol(f, func(e entry) {
			if isDeclaration(e.Symbol) && !t.isShown(e) && t.mayBeDefinedElsewhere(e) {
				seeds.Add(append(t.classOf(e), e.Triggers...)...)
				if holders[f] = true; t.traits(e.Symbol).Has(scan.Device) {
					deviceSeeds.Add(ownName(e.Symbol))
				}
			}
		})
	}
	seeds.Add(deviceRuntimeNames...)
	deviceSeeds.Add(deviceRuntimeNames...)
	var views []*includes.View
	for _, f := range t.Files {
		// A kernel template may call a member of a class that its own header does not include.
		holds := holders[f] || t.included[f] && f.IsSource()
		t.eachSymbol(f, func(e entry) {
			holds = holds || (e.Kind == scan.Macro || t.traits(e.Symbol).Has(scan.Device|scan.Kernel)) &&
				slices.ContainsFunc(e.Uses, func(use scan.Use) bool { return deviceSeeds.Has(use.Name) })
		})
		if holds {
			views = append(views, t.Views[f]...)
		}
	}
	relays = map[*tree.File]bool{}
	for _, v := range includes.Above(views) {
		relays[v.File] = true
	}
	return seeds, relays
}

func (t *table) mayBeDefinedElsewhere(decl entry) bool {
	elsewhere := func(def entry) bool {
		// A header may define it too, for the one source that sets a macro.
		return (def.file != decl.file || t.included[def.file] && def.Branch != decl.Branch) &&
			(def.Kind == scan.Instance || resembles(decl.Symbol, def.Symbol))
	}
	return !t.traits(decl.Symbol).Has(scan.Inline|scan.Internal) &&
		(slices.ContainsFunc(t.definitions(decl.Symbol), elsewhere) || slices.ContainsFunc(t.loose[outlineOf(decl.Symbol)], elsewhere))
}

// isRoot reports whether a source that holds the symbol itself emits code for it.
func isRoot(s *scan.Symbol) bool {
	return s.Traits.Has(scan.Defined) && s.Kind != scan.Macro && s.Kind != scan.Type
}

func (t *table) triggers(e entry) []scan.Hash {
	emitted := t.isExternal(e) || t.traits(e.Symbol).Has(scan.Kernel) && !e.Traits.Has(scan.Template)
	if isRoot(e.Symbol) && (emitted || e.IsMain() || e.Kind == scan.Expansion || e.Kind == scan.Instance) {
		return append(slices.Clip(e.Triggers), always)
	}
	return slices.Clip(e.Triggers)
}
