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

// visit is a mark that one unit leaves on a name or an entry, and that the next unit overwrites. A source that
// includes a template library visits so many that sets would be slow.
type visit struct {
	unit   *Unit
	spaces uint8
}

func (v *visit) has(u *Unit, in space) bool { return v.unit == u && v.spaces&(1<<in) != 0 }

// add reports whether that is new.
func (v *visit) add(u *Unit, in space) bool {
	if v.has(u, in) {
		return false
	} else if v.unit != u {
		*v = visit{unit: u}
	}
	v.spaces |= 1 << in
	return true
}

type mention struct {
	*name
	space space
}

// tracer follows the mentions in one unit, through inline functions and macros, to the declarations that
// the unit does not define.
type tracer struct {
	*table
	names     nameIndex
	closure   *closure
	unit      *Unit
	mentions  []mention
	seesNamed bool // an exit that other files name without including it
}

func (t *table) traceUses() {
	tracer := &tracer{table: t, names: t.newNameIndex(), closure: t.newClosure()}
	// A source that is otherwise only included is compiled too if some unit links to it.
	graph.Reachable(graph.Filter(t.Units, func(u *Unit) bool { return u.Compiled }), func(u *Unit) []*Unit {
		u.Compiled = true
		tracer.trace(u)
		return u.Uses.Items
	})
}

func (t *tracer) trace(u *Unit) {
	t.unit, t.mentions, t.seesNamed = u, t.mentions[:0], t.relays.seeingNamed[u.File]
	t.closure.reset(u.View)
	for _, e := range t.of[u.File] {
		if e.isRoot() {
			t.enter(e, onEither)
		}
		for _, trigger := range e.Triggers {
			if n := t.names[trigger]; n != nil && u.View.Has(e.Branch) {
				n.meant = append(t.meant(n), e)
			}
		}
	}
	t.mention(t.names[always], onEither)
	for i := 0; i < len(t.mentions); i++ {
		m := t.mentions[i]
		t.open(m.name)
		namesakes := t.meant(m.name)
		for _, e := range namesakes {
			t.follow(e, namesakes, m.space)
		}
	}
}

func (t *tracer) mention(n *name, in space) {
	if n.mentioned.add(t.unit, in) {
		t.mentions = append(t.mentions, mention{n, in})
	}
}

// meant returns the symbols that a name may mean in the unit: those of its own text, the free ones that it includes,
// and the members of the classes that it has named.
func (t *tracer) meant(n *name) []*entry {
	if n.meantIn != t.unit {
		n.meantIn, n.meant = t.unit, t.closure.visible(n.free)
	}
	return n.meant
}

// open makes the members of a class count, also for the mentions that came before the class's.
func (t *tracer) open(class *name) {
	if class.members == nil || class.openedIn == t.unit {
		return
	}
	class.openedIn = t.unit
	members := t.closure.visible(class.members)
	for _, e := range members {
		n := t.names[e.OwnName()]
		n.meant = append(t.meant(n), e)
	}
	for _, e := range members {
		for n, in := t.names[e.OwnName()], inType; in <= onDevice; in++ {
			if n.mentioned.has(t.unit, in) {
				t.follow(e, n.meant, in)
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
	if !e.entered.add(t.unit, in) || !t.mayRelay(e) {
		return
	}
	for _, use := range e.Uses {
		n := t.names[use.Name]
		if n != nil && (n.isRuntime || !n.mentioned.has(t.unit, in)) && t.closure.compiles(e, use.Branch, includes.Optional) {
			t.unit.RDC = t.unit.RDC || n.isRuntime && t.needsDeviceRuntime(e, use, in)
			t.mention(n, in)
		}
	}
}

func (t *tracer) mayRelay(e *entry) bool {
	return t.seesNamed || e.Kind == scan.Macro || e.File == t.unit.File || t.relays.seeing[e.File]
}

func (t *tracer) needsDeviceRuntime(e *entry, use scan.Use, in space) bool {
	least := graph.If(e.File == t.unit.File, includes.Optional, includes.Maybe)
	if t.unit.Pins != nil && t.unit.Pins[0].Rule.Frozen {
		least = includes.Live // where Gazelle can but warn, the call must be certain
	}
	return (in == onDevice && e.Kind != scan.Type || in == onEither && e.launchesOnEither(use)) && t.closure.compiles(e, use.Branch, least)
}

// launchesOnEither takes no qualifier from a macro, which may stand for __device__ only if rdc is on.
func (e *entry) launchesOnEither(use scan.Use) bool {
	return use.Name == scan.Launch && e.Kind == scan.Function && e.Traits.Has(scan.Qualified)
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
