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
var deviceRuntimeNames = append(graph.Map(known.DeviceRuntimeCalls, scan.HashOf), scan.Launch)

// nameIndex finds the symbols that a mention may mean. It holds only the names that can lead to device code of another
// source, to the device runtime, or to a definition that no include shows. That leaves out nearly all host code.
type nameIndex struct {
	matters graph.Set[scan.Hash]
	// free holds the symbols of included files by trigger, and members the members of classes by class, so that
	// a name such as get means only the classes that the unit can get at. Each list is sorted by path.
	free, members map[scan.Hash][]*entry
}

func (t *table) newNameIndex() *nameIndex {
	x := &nameIndex{free: map[scan.Hash][]*entry{}, members: map[scan.Hash][]*entry{}}
	classes := graph.By(graph.Filter(t.live, func(e *entry) bool { return e.Kind == scan.Type }), func(e *entry) string { return e.Name })
	classOf := func(e *entry) []scan.Hash { // its one name, or none
		if end := strings.LastIndex(e.Name, "::"); end > 0 && e.Kind != scan.Instance && classes[e.Name[:end]] != nil {
			return classes[e.Name[:end]][0].Triggers
		}
		return nil
	}
	exits := graph.Filter(t.live, t.leadsOut)
	var seeds graph.Set[scan.Hash]
	seeds.Add(deviceRuntimeNames...)
	for _, e := range exits {
		seeds.Add(slices.Concat(classOf(e), e.Triggers)...)
	}
	relays, users := t.findRelays(exits), map[scan.Hash][]scan.Hash{}
	for _, e := range graph.Filter(t.live, func(e *entry) bool { return relays[e.File] && (!e.isRoot() || t.included[e.File]) }) {
		triggers := slices.Concat(e.triggers(), classOf(e))
		for _, use := range e.Uses {
			users[use.Name] = append(users[use.Name], triggers...)
		}
	}
	x.matters.Add(graph.Reachable(seeds.Items, func(name scan.Hash) []scan.Hash { return users[name] })...)
	for _, e := range graph.Filter(t.live, func(e *entry) bool { return t.included[e.File] }) {
		// Otherwise a definition matters only in that it may satisfy a declaration.
		leadsOn := relays[e.File] && e.mentions(&x.matters)
		for _, trigger := range graph.Filter(e.triggers(), func(name scan.Hash) bool { return leadsOn || seeds.Has(name) }) {
			if class := classOf(e); class != nil && trigger != class[0] && trigger == e.OwnName() {
				x.members[class[0]] = append(x.members[class[0]], e)
			} else {
				x.free[trigger] = append(x.free[trigger], e)
			}
		}
	}
	return x
}

// leadsOut is true of a declaration that another source may define, where no include shows that.
func (t *table) leadsOut(decl *entry) bool {
	elsewhere := func(def *entry) bool {
		// A header may define it too, for the one source that sets a macro.
		apart := def.File != decl.File || t.included[def.File] && def.Branch != decl.Branch
		return apart && (def.Kind == scan.Instance || decl.resembles(def))
	}
	return decl.isDeclaration() && !decl.shown && !decl.Traits.Has(scan.Inline|scan.Internal) &&
		(slices.ContainsFunc(t.definitions(decl), elsewhere) || slices.ContainsFunc(t.loose[decl.Outline], elsewhere))
}

// findRelays returns the files whose inline code may pass a use on to one of the exits. Without that limit, a name
// such as get would make all of a template library matter.
func (t *table) findRelays(exits []*entry) map[*tree.File]bool {
	var onDevice graph.Set[scan.Hash]
	onDevice.Add(deviceRuntimeNames...)
	onDevice.Add(graph.Map(graph.Filter(exits, func(e *entry) bool { return e.Traits.Has(scan.Device) }), (*entry).OwnName)...)
	// A kernel template may call a member of a class that its own header does not include.
	callers := graph.Filter(t.live, func(e *entry) bool {
		return (e.Kind == scan.Macro || e.Traits.Has(scan.Device|scan.Kernel)) && e.mentions(&onDevice) || e.IsSource() && t.included[e.File]
	})
	relays := map[*tree.File]bool{}
	for _, v := range includes.Above(graph.Flat(slices.Concat(exits, callers), func(e *entry) []*includes.View { return t.Views[e.File] })) {
		relays[v.File] = true
	}
	return relays
}

func (e *entry) mentions(names *graph.Set[scan.Hash]) bool {
	return slices.ContainsFunc(e.Uses, func(use scan.Use) bool { return names.Has(use.Name) })
}

func (e *entry) triggers() []scan.Hash {
	emitted := isExternal(e.Symbol, e.File) || e.Traits&(scan.Kernel|scan.Template) == scan.Kernel
	if e.isRoot() && (emitted || e.IsMain() || e.Kind == scan.Expansion || e.Kind == scan.Instance) {
		return append(slices.Clip(e.Triggers), always)
	}
	return e.Triggers
}
