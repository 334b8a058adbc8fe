package targets

import (
	"slices"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
)

// assignToolkit decides which target names each library of the toolkit.
//
// A directory of helpers often has one header for cuBLAS and another for NVRTC. If its library named both,
// every program would link both, and would fail where one is not installed. So a library names what only its
// headers need just when all of its dependents need that too. Otherwise those that do name it themselves.
func (p *Plan) assignToolkit(order []*Target) {
	tolerated, required := map[*Target]known.Needs{}, map[*Target]known.Needs{}
	for _, t := range slices.Backward(order) {
		byDependents, hasDependents := tolerated[t]
		var direct known.Needs
		for _, f := range t.headers {
			direct |= p.DirectNeeds(f)
		}
		switch wanted := byDependents | t.sourceNeeds() | required[t]; {
		case !t.isCUDA() && len(t.units) > 0:
			direct &= t.sourceNeeds() // so that code for the CPU alone needs no toolkit
		case !t.isCUDA() && hasDependents:
			direct &= wanted
		case hasDependents:
			direct &^= direct.Linked() &^ wanted
		}
		for _, u := range t.units {
			direct |= p.DirectNeeds(u.File)
		}
		t.toolkit = direct
		passed := byDependents | t.sourceNeeds()
		if t.isCUDA() {
			passed |= known.Runtime
		}
		if !hasDependents && len(t.units) == 0 {
			passed = ^known.Needs(0)
		}
		for _, dep := range t.deps.Items {
			if others, ok := tolerated[dep]; ok {
				tolerated[dep] = others & passed
			} else {
				tolerated[dep] = passed
			}
			if required[dep] |= required[t]; !t.Editable() {
				required[dep] |= t.sourceNeeds()
			}
		}
	}
	provided := map[*Target]known.Needs{}
	for _, t := range order {
		var inherited known.Needs
		for _, dep := range t.deps.Items {
			inherited |= provided[dep]
		}
		t.toolkit |= t.sourceNeeds() &^ inherited
		if provided[t] = inherited; !t.fixed {
			provided[t] |= t.toolkit
		}
	}
	p.linkFFTStatically(order)
}

// linkFFTStatically gives the static cuFFT to all parts of a program that has callbacks, since it can have only one.
func (p *Plan) linkFFTStatically(order []*Target) {
	var users graph.Set[*Target]
	for _, t := range order {
		if t.sourceNeeds()&known.FFTCallbacks != 0 || slices.ContainsFunc(t.deps.Items, users.Has) {
			users.Add(t)
		}
	}
	for _, t := range graph.Reachable(users.Items, func(t *Target) []*Target { return t.deps.Items }) {
		t.toolkit |= known.FFTCallbacks
	}
}

func (t *Target) sourceNeeds() known.Needs {
	var needs known.Needs
	for _, u := range t.units {
		needs |= u.Needs
	}
	return needs
}
