package symbols

import (
	"slices"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
)

// space is where the code that mentions a name runs.
type space uint8

const (
	onHost space = iota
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
	*symbolTable
	index    *nameIndex
	closure  *closure
	unit     *Unit
	own      map[scan.Hash][]entry
	mentions graph.Set[mention]
	// hasDeviceCode is true once a kernel or device function is known to be compiled.
	hasDeviceCode bool
	// implicit holds the device constructors and operators of other units that this one may call.
	implicit []*Unit
}

func (a *Analysis) resolveUses(t *symbolTable) {
	index, c := newNameIndex(t), newClosure(a.graph)
	compiled := slices.DeleteFunc(slices.Clone(a.Units), func(u *Unit) bool { return !u.Compiled })
	// A source that is otherwise only included is compiled too if some unit links to it.
	graph.Reachable(compiled, func(u *Unit) []*Unit {
		u.Compiled = true
		c.reset(u.View)
		(&tracer{symbolTable: t, index: index, closure: c, unit: u, own: map[scan.Hash][]entry{}}).trace()
		return u.Uses.Items
	})
}

func (t *tracer) trace() {
	f := t.unit.File
	for i := range f.Facts.Symbols {
		e := entry{&f.Facts.Symbols[i], f}
		if isRoot(e.Symbol) {
			t.enter(e, onEither)
		}
		for _, trigger := range e.Triggers {
			if t.unit.View.Has(e.Branch) && t.index.matters.Has(trigger) {
				t.own[trigger] = append(t.own[trigger], e)
			}
		}
	}
	t.mentions.Add(mention{always, onEither})
	for i := 0; i < len(t.mentions.Items); i++ {
		m := t.mentions.Items[i]
		if m.space == onDevice && slices.Contains(deviceRuntimeNames, m.name) {
			t.unit.RDC = true
		}
		visible := append(t.index.visible(t.closure, m.name), t.own[m.name]...)
		for _, e := range visible {
			if !isDeclaration(e.Symbol) {
				t.enter(e, m.space)
			} else if !t.isDefinedAmong(e, visible) {
				t.link(e, m.space)
			}
		}
	}
	if t.hasDeviceCode {
		t.deviceLink(t.implicit)
	}
}

// enter notes the mentions in a definition that code in the given space refers to.
func (t *tracer) enter(e entry, from space) {
	traits := t.traits(e.Symbol)
	in := t.spaceOf(e, traits, from)
	for _, use := range e.Uses {
		launchesOnEither := use.Name == scan.Launch && in == onEither && e.Kind == scan.Function && e.Traits.Has(scan.Device)
		if (launchesOnEither || t.index.matters.Has(use.Name)) && t.closure.compiles(e.file, use.Branch) {
			t.unit.RDC = t.unit.RDC || launchesOnEither
			t.mentions.Add(mention{use.Name, in})
		}
	}
	if in != onHost && isRoot(e.Symbol) && t.closure.compiles(e.file, e.Branch) {
		t.hasDeviceCode = true
	}
}

func (t *tracer) spaceOf(e entry, traits scan.Traits, from space) space {
	switch {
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
	if traits.Has(scan.Internal) || deviceOnly && (!t.unit.CUDA || from == onHost && !traits.Has(scan.Implicit)) {
		return
	}
	providers := t.choose(t.unit, decl)
	for _, provider := range providers {
		if !provider.Main { // a library may call back into the program that links it
			t.unit.Uses.Add(provider)
			if len(t.unit.File.Listings) > 0 && !traits.Has(scan.Template) && len(t.definers(t.unit, decl)) > 1 {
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
