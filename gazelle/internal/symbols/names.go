package symbols

import (
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
)

// always is the trigger of what an included file emits whether or not it is used.
var always = scan.HashOf("")

// nameIndex finds the symbols that a mention may mean. It holds only the names that can lead to device code of another
// source, to the device runtime, or to a definition that no include shows. That leaves out nearly all host code.
type nameIndex map[scan.Hash]*name

type name struct {
	// free holds the symbols of included files that it triggers, and members those of the class of that name, so that
	// a name such as get means only the classes that the unit can get at. Each list is sorted by path.
	free, members []*entry
	isRuntime     bool
	// The rest is of the unit that is being traced.
	mentioned         visit
	openedIn, meantIn *Unit
	meant             []*entry
}

func (t *table) newNameIndex() nameIndex {
	t.findClasses()
	runtime := t.runtimeNames()
	exits := graph.Filter(t.live, func(e *entry) bool { return t.leadsOut(e) || t.callsRuntime(e, runtime) })
	var seeds graph.Set[scan.Hash]
	for _, e := range exits {
		seeds.Add(slices.Concat(e.class, e.triggers())...)
	}
	included := graph.Filter(t.live, func(e *entry) bool { return t.included[e.File] })
	t.relays = t.findRelays(exits, included)
	relays, users := func(e *entry) bool { return t.relays.seeing[e.File] || t.relays.naming[e.File] }, map[scan.Hash][]scan.Hash{}
	for _, e := range graph.Filter(t.live, func(e *entry) bool { return relays(e) && (!e.isRoot() || t.included[e.File]) }) {
		triggers := slices.Concat(e.triggers(), e.class)
		for _, use := range e.Uses {
			users[use.Name] = append(users[use.Name], triggers...)
		}
	}
	x := nameIndex{always: {}}
	for _, hash := range append(graph.Reachable(seeds.Items, func(hash scan.Hash) []scan.Hash { return users[hash] }), runtime.Items...) {
		x[hash] = &name{isRuntime: slices.Contains(deviceRuntimeNames, hash)}
	}
	for _, e := range included {
		// Otherwise a definition matters only in that it may satisfy a declaration.
		leadsOn := (relays(e) || e.Kind == scan.Macro) && slices.ContainsFunc(e.Uses, func(use scan.Use) bool { return x[use.Name] != nil })
		for _, trigger := range e.triggers() {
			switch {
			case x[trigger] == nil || !leadsOn && !seeds.Has(trigger):
			case e.class == nil || trigger == e.class[0] || trigger != e.OwnName():
				x[trigger].free = append(x[trigger].free, e)
			case x[e.class[0]] != nil:
				x[e.class[0]].members = append(x[e.class[0]].members, e)
			}
		}
	}
	return x
}

func (t *table) findClasses() {
	classes := graph.By(graph.Filter(t.live, func(e *entry) bool { return e.Kind == scan.Type }), func(e *entry) string { return e.Name })
	for _, e := range t.live {
		if end := strings.LastIndex(e.Name, "::"); end > 0 && e.Kind != scan.Instance && classes[e.Name[:end]] != nil {
			e.class = classes[e.Name[:end]][0].Triggers
		}
	}
}

func (e *entry) triggers() []scan.Hash {
	emitted := isExternal(e.Symbol, e.File) || e.Traits&(scan.Kernel|scan.Template) == scan.Kernel
	if e.isRoot() && (emitted || e.IsMain() || e.Kind == scan.Expansion || e.Kind == scan.Instance) {
		return append(slices.Clip(e.Triggers), always)
	}
	return e.Triggers
}
