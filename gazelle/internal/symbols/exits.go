package symbols

import (
	"slices"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// An exit is a symbol that is worth tracing a unit's mentions to: one for which leadsOut or callsRuntime holds.

// Calling one of these from device code needs the device runtime, which only relocatable code can link.
var deviceRuntimeNames = append(graph.Map(known.DeviceRuntimeCalls, scan.HashOf), scan.Launch)

// runtimeNames returns deviceRuntimeNames, and the macros that lead to them.
func (t *table) runtimeNames() *graph.Set[scan.Hash] {
	users, names := map[scan.Hash][]scan.Hash{}, &graph.Set[scan.Hash]{}
	for _, e := range graph.Filter(t.live, func(e *entry) bool { return e.Kind == scan.Macro }) {
		for _, use := range e.Uses {
			users[use.Name] = append(users[use.Name], e.OwnName())
		}
	}
	names.Add(graph.Reachable(deviceRuntimeNames, func(name scan.Hash) []scan.Hash { return users[name] })...)
	return names
}

// callsRuntime is true of included code that may need the device runtime. Host code calls the same functions, and
// libraries such as Thrust call them on the device only if rdc is on.
func (t *table) callsRuntime(e *entry, names *graph.Set[scan.Hash]) bool {
	return e.Traits.Has(scan.Device|scan.Kernel) && t.included[e.File] && slices.ContainsFunc(e.Uses, func(use scan.Use) bool {
		return (!e.Traits.Has(scan.Host) || e.launchesOnEither(use)) && names.Has(use.Name) &&
			slices.ContainsFunc(e.views, func(v *includes.View) bool { return v.Branches[use.Branch] >= includes.Maybe })
	})
}

// leadsOut is true of a declaration that another source may define, where no include shows that.
func (t *table) leadsOut(decl *entry) bool {
	elsewhere := func(def *entry) bool {
		// A header may define it too, for the one source that sets a macro.
		apart := def.File != decl.File || t.included[def.File] && def.Branch != decl.Branch
		return apart && (def.Kind == scan.Instance || t.mayDefine(def, decl))
	}
	return decl.isDeclaration() && !decl.shown && !decl.Traits.Has(scan.Inline|scan.Internal) &&
		(slices.ContainsFunc(t.definitions(decl), elsewhere) || slices.ContainsFunc(t.loose[decl.Outline], elsewhere))
}

// relays are the files whose inline code may pass a use on to one of the exits. Without that limit, a name such as get
// would make all of a template library matter.
type relays struct {
	// seeing holds the files that include an exit.
	seeing map[*tree.File]bool
	// naming holds those that only have its name: a header may leave it to its includer to declare a function, and
	// a kernel template may call a member of any class. They count only for seeingNamed, which include such an exit.
	naming, seeingNamed map[*tree.File]bool
}

func (t *table) findRelays(exits, included []*entry) (r relays) {
	r.seeing = t.above(append(graph.Filter(included, (*entry).IsSource), exits...))
	onDevice := graph.By(graph.Filter(exits, func(e *entry) bool { return e.Traits.Has(scan.Device) }), (*entry).OwnName)
	onHost := graph.By(graph.Filter(exits, func(e *entry) bool { return e.class == nil }), (*entry).OwnName)
	for _, e := range included {
		if !e.isDeclaration() && !isExternal(e.Symbol, e.File) {
			delete(onHost, e.OwnName()) // a header that names it is likely to mean this one
		}
	}
	var names graph.Set[scan.Hash]
	var callers []*entry
	for _, e := range graph.Filter(included, func(e *entry) bool { return !r.seeing[e.File] }) {
		mayBeOnDevice := e.Kind == scan.Macro || e.Traits.Has(scan.Device|scan.Kernel)
		for _, use := range e.Uses {
			if onHost[use.Name] != nil || mayBeOnDevice && onDevice[use.Name] != nil {
				names.Add(use.Name)
				callers = append(callers, e)
			}
		}
	}
	r.naming = t.above(callers)
	r.seeingNamed = t.above(graph.Flat(names.Items, func(name scan.Hash) []*entry { return slices.Concat(onHost[name], onDevice[name]) }))
	return r
}

// above returns the files of some entries, and all that include those.
func (t *table) above(entries []*entry) map[*tree.File]bool {
	files := map[*tree.File]bool{}
	sameFile := func(a, b *entry) bool { return a.File == b.File }
	for _, v := range includes.Above(graph.Flat(slices.CompactFunc(slices.Clone(entries), sameFile), func(e *entry) []*includes.View { return e.views })) {
		files[v.File] = true
	}
	return files
}
