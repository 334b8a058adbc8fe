package symbols

import (
	"slices"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
)

// space is where the code that mentions a name runs.
type space uint8

const (
	// inType is for a name in a declaration. It gives access to a class, and calls nothing.
	inType space = iota
	onHost
	// onEither is for __host__ __device__ functions, and for host functions that hold a device lambda.
	onEither
	onDevice
)

type mention struct {
	name  scan.Hash
	space space
}

// tracer follows the mentions in one unit, through inline functions and macros, to the declarations that
// the unit does not define.
type tracer struct {
	*table
	index   *nameIndex
	closure *closure
	unit    *Unit
	// near holds, by trigger, the symbols of the unit's own text and the members of the classes that it has named.
	near     map[scan.Hash][]*entry
	classes  graph.Set[scan.Hash]
	mentions graph.Set[mention]
}

func (t *table) traceUses() {
	index, c := t.newNameIndex(), t.newClosure()
	// A source that is otherwise only included is compiled too if some unit links to it.
	graph.Reachable(graph.Filter(t.Units, func(u *Unit) bool { return u.Compiled }), func(u *Unit) []*Unit {
		u.Compiled = true
		c.reset(u.View)
		(&tracer{table: t, index: index, closure: c, unit: u, near: map[scan.Hash][]*entry{}}).trace()
		return u.Uses.Items
	})
}

func (t *tracer) trace() {
	for _, e := range t.of[t.unit.File] {
		if e.isRoot() {
			t.enter(e, onEither)
		}
		for _, trigger := range e.Triggers {
			if t.unit.View.Has(e.Branch) && t.index.matters.Has(trigger) {
				t.near[trigger] = append(t.near[trigger], e)
			}
		}
	}
	t.mentions.Add(mention{always, onEither})
	for i := 0; i < len(t.mentions.Items); i++ {
		m := t.mentions.Items[i]
		t.open(m.name)
		namesakes := append(t.closure.visible(t.index.free[m.name]), t.near[m.name]...)
		for _, e := range namesakes {
			t.follow(e, namesakes, m.space)
		}
	}
}

// open makes the members of a class count, also for the mentions that came before the class's.
func (t *tracer) open(class scan.Hash) {
	if t.index.members[class] == nil || t.classes.Has(class) {
		return
	}
	t.classes.Add(class)
	members := t.closure.visible(t.index.members[class])
	for _, e := range members {
		t.near[e.OwnName()] = append(t.near[e.OwnName()], e)
	}
	for _, e := range members {
		for in := inType; in <= onDevice; in++ {
			if name := e.OwnName(); t.mentions.Has(mention{name, in}) {
				t.follow(e, t.near[name], in)
			}
		}
	}
}

func (t *tracer) follow(e *entry, namesakes []*entry, from space) {
	switch {
	case !e.isDeclaration() && (from != inType || e.Kind == scan.Type || e.Kind == scan.Macro):
		t.enter(e, from)
	case from != inType:
		t.enter(e, inType)
		if !t.isDefinedAmong(e, namesakes) {
			t.link(e, from)
		}
	}
}

func (t *tracer) isDefinedAmong(decl *entry, visible []*entry) bool {
	// One instance of a template says nothing of the others.
	return decl.Kind != scan.Instance && slices.ContainsFunc(visible, func(def *entry) bool {
		return !def.isDeclaration() && def.resembles(decl) && (def.Params == decl.Params || t.exact[decl.Signature] == nil)
	})
}

// enter notes the mentions in a definition that code in the given space refers to.
func (t *tracer) enter(e *entry, from space) {
	if t.unit.Pins != nil && !t.unit.CUDA && e.File != t.unit.File {
		return // a rule of the user's gains a library only for what its own text names
	}
	in := t.spaceOf(e, from)
	for _, use := range e.Uses {
		if t.index.matters.Has(use.Name) && t.closure.compiles(e.File, use.Branch) {
			t.unit.RDC = t.unit.RDC || t.needsDeviceRuntime(e, use, in)
			t.mentions.Add(mention{use.Name, in})
		}
	}
}

func (t *tracer) needsDeviceRuntime(e *entry, use scan.Use, in space) bool {
	launchesOnEither := use.Name == scan.Launch && in == onEither && e.Kind == scan.Function && e.Traits.Has(scan.Qualified)
	if !launchesOnEither && (in != onDevice || !slices.Contains(deviceRuntimeNames, use.Name)) {
		return false
	}
	// Libraries such as Thrust call it only if rdc is on. So where Gazelle can but warn, the call must be certain.
	frozen := t.unit.Pins != nil && t.unit.Pins[0].Rule.Frozen
	return !frozen || slices.ContainsFunc(t.Views[e.File], func(v *includes.View) bool { return v.Branches[use.Branch] == includes.Live })
}

func (t *tracer) spaceOf(e *entry, from space) space {
	switch traits := e.Traits; {
	case from == inType:
		return inType
	case !t.unit.CUDA:
		return onHost
	case e.Kind == scan.Macro && traits.Has(scan.Device|scan.Kernel):
		return max(from, onEither)
	case e.Kind == scan.Macro || e.Kind == scan.Type:
		return from
	case traits.Has(scan.Device|scan.Kernel) && !traits.Has(scan.Host):
		return onDevice
	case traits.Has(scan.Device) && (from != onHost || traits.Has(scan.Implicit)):
		return onEither // a functor that host code names may run on the device
	case !traits.Has(scan.Device) && traits.Has(scan.HoldsDeviceCode):
		return onEither
	}
	return onHost
}

func (t *tracer) link(decl *entry, from space) {
	traits := decl.Traits
	deviceOnly := decl.Kind == scan.Function && traits.Has(scan.Device) && !traits.Has(scan.Host)
	if decl.shown || traits.Has(scan.Internal) || deviceOnly && (!t.unit.CUDA || from == onHost && !traits.Has(scan.Implicit)) {
		return
	}
	providers, rivals := t.choose(t.unit, decl)
	for _, provider := range providers {
		if !provider.Main { // a library may call back into the program that links it
			t.unit.Uses.Add(provider)
			if t.unit.Pins != nil && !traits.Has(scan.Template) && len(t.definers(t.unit, decl)) > 1 {
				t.unit.Guessed.Add(provider)
			}
		}
	}
	if t.unit.CUDA && t.needsDeviceLink(decl, from) {
		// A directive may choose any of the rivals. The user's own rules gain nothing on such a chance.
		rivals = graph.Filter(rivals, func(u *Unit) bool { return u.Pins == nil && t.unit.Pins == nil })
		for _, provider := range slices.Concat(providers, rivals) {
			t.unit.RDC, provider.RDC = true, true
		}
	}
}

func (t *tracer) needsDeviceLink(decl *entry, from space) bool {
	if decl.Traits.Has(scan.Kernel) {
		// Since CUDA 13, the host stub of a kernel template is private to its source unless that is relocatable.
		return from == onDevice || decl.Traits.Has(scan.Template)
	}
	// Host code may hand an object to a kernel or to Thrust, which then calls its constructors and operators.
	handedOver := decl.Traits.Has(scan.Implicit) && t.unit.Needs&known.CUDACompiler != 0
	return decl.Traits.Has(scan.Device) && (decl.Kind == scan.Variable || from != onHost || handedOver)
}
