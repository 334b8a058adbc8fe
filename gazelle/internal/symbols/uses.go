package symbols

import (
	"slices"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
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
	near     map[scan.Hash][]entry
	classes  graph.Set[scan.Hash]
	mentions graph.Set[mention]
	// hasDeviceCode is true once a kernel or device function is known to be compiled.
	hasDeviceCode bool
	// implicit holds the device constructors and operators of other units that this one may call.
	implicit []*Unit
}

func (t *table) traceUses() {
	index, c := t.newNameIndex(), t.newClosure()
	// A source that is otherwise only included is compiled too if some unit links to it.
	graph.Reachable(graph.Filter(t.Units, func(u *Unit) bool { return u.Compiled }), func(u *Unit) []*Unit {
		u.Compiled = true
		c.reset(u.View)
		(&tracer{table: t, index: index, closure: c, unit: u, near: map[scan.Hash][]entry{}}).trace()
		return u.Uses.Items
	})
}

func (t *tracer) trace() {
	for i := range t.unit.Facts.Symbols {
		e := entry{&t.unit.Facts.Symbols[i], t.unit.File}
		if isRoot(e.Symbol) {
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
		t.unit.RDC = t.unit.RDC || m.space == onDevice && slices.Contains(deviceRuntimeNames, m.name)
		namesakes := append(t.closure.visible(t.index.free[m.name]), t.near[m.name]...)
		for _, e := range namesakes {
			t.follow(e, namesakes, m.space)
		}
	}
	if t.hasDeviceCode {
		t.deviceLink(t.implicit)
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
		t.near[ownName(e.Symbol)] = append(t.near[ownName(e.Symbol)], e)
	}
	for _, e := range members {
		for in := inType; in <= onDevice; in++ {
			if name := ownName(e.Symbol); t.mentions.Has(mention{name, in}) {
				t.follow(e, t.near[name], in)
			}
		}
	}
}

func (t *tracer) follow(e entry, namesakes []entry, from space) {
	switch {
	case !isDeclaration(e.Symbol) && (from != inType || e.Kind == scan.Type || e.Kind == scan.Macro):
		t.enter(e, from)
	case from != inType:
		t.enter(e, inType)
		if !t.isDefinedAmong(e, namesakes) {
			t.link(e, from)
		}
	}
}

// enter notes the mentions in a definition that code in the given space refers to.
func (t *tracer) enter(e entry, from space) {
	if t.unit.Pins != nil && !t.unit.CUDA && e.file != t.unit.File {
		return // a rule of the user's gains a library only for what its own text names
	}
	traits := t.traits(e.Symbol)
	in := t.spaceOf(e, traits, from)
	for _, use := range e.Uses {
		launchesOnEither := use.Name == scan.Launch && in == onEither && e.Kind == scan.Function && e.Traits.Has(scan.Device)
		if (launchesOnEither || t.index.matters.Has(use.Name)) && t.closure.compiles(e.file, use.Branch) {
			t.unit.RDC = t.unit.RDC || launchesOnEither
			t.mentions.Add(mention{use.Name, in})
		}
	}
	if in > onHost && isRoot(e.Symbol) && t.closure.compiles(e.file, e.Branch) {
		t.hasDeviceCode = true
	}
}

func (t *tracer) spaceOf(e entry, traits scan.Traits, from space) space {
	switch {
	case from == inType:
		return inType
	case !t.unit.CUDA:
		return onHost
	case e.Kind == scan.Type:
		return from
	case e.Kind == scan.Macro && traits.Has(scan.Device|scan.Kernel):
		return max(from, onEither)
	case e.Kind == scan.Macro:
		return from
	case traits.Has(scan.Device|scan.Kernel) && !traits.Has(scan.Host):
		return onDevice
	case traits.Has(scan.Device) && (from != onHost || traits.Has(scan.Implicit)):
		return onEither // a functor that host code names may run on the device
	case !traits.Has(scan.Device) && slices.ContainsFunc(e.Uses, t.isDeviceQualifier):
		return onEither
	}
	return onHost
}

func (t *tracer) isDeviceQualifier(use scan.Use) bool {
	return t.macros[use.Name].Has(scan.Device | scan.Kernel)
}

func (t *tracer) isDefinedAmong(decl entry, visible []entry) bool {
	// One instance of a template says nothing of the others.
	return decl.Kind != scan.Instance && slices.ContainsFunc(visible, func(def entry) bool {
		return def.Traits.Has(scan.Defined) && resembles(decl.Symbol, def.Symbol) &&
			(def.Params == decl.Params || t.exact[signatureOf(decl.Symbol)] == nil)
	})
}

func (t *tracer) link(decl entry, from space) {
	traits := t.traits(decl.Symbol)
	deviceOnly := decl.Kind == scan.Function && traits.Has(scan.Device) && !traits.Has(scan.Host)
	if t.isShown(decl) || traits.Has(scan.Internal) || deviceOnly && (!t.unit.CUDA || from == onHost && !traits.Has(scan.Implicit)) {
		return
	}
	providers := t.choose(t.unit, decl)
	for _, provider := range providers {
		if !provider.Main { // a library may call back into the program that links it
			t.unit.Uses.Add(provider)
			if t.unit.Pins != nil && !traits.Has(scan.Template) && len(t.definers(t.unit, decl)) > 1 {
				t.unit.Guessed.Add(provider)
			}
		}
	}
	switch {
	case !t.unit.CUDA:
	case traits.Has(scan.Kernel):
		// Since CUDA 13, the host stub of a kernel template is private to its source unless that is relocatable.
		if from == onDevice || traits.Has(scan.Template) {
			t.deviceLink(providers)
		}
	case !traits.Has(scan.Device):
	case decl.Kind == scan.Variable || from != onHost:
		t.deviceLink(providers)
	case traits.Has(scan.Implicit):
		t.implicit = append(t.implicit, providers...)
	}
}

func (t *tracer) deviceLink(providers []*Unit) {
	for _, provider := range providers {
		t.unit.RDC, provider.RDC = true, true
	}
}
