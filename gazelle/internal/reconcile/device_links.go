package reconcile

import (
	"cmp"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/group"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/resolve"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// wantsRDC is false for a source that rules share. They give it different macros, and it may need rdc under only some.
func (t *Target) wantsRDC() bool {
	shared := func(u *symbols.Unit) bool { return len(u.Pins) > 1 && u.Dir.Settings.RDC == "auto" }
	return t.NeedsRDC() && (t.Rule == nil || !slices.ContainsFunc(t.Units, shared) || !t.Rule.Frozen && buildfile.IsMarked(t.Syntax(), "rdc"))
}

func (t *Target) isRDC() bool {
	byHand := t.Old != nil && t.Old.Value("rdc") == "True" && (!t.IsEditable() || !buildfile.IsMarked(t.Syntax(), "rdc"))
	return byHand || t.IsEditable() && t.wantsRDC() || t.Kind == "cuda_objects" || t.Kind == "cuda_import"
}

// addDeviceLinks seals the deps of a C++ program that cannot take the link which its topmost RDC library offers,
// because it has two that share device code.
func (p *Plan) addDeviceLinks() {
	relocatable, used := map[*Target]bool{}, map[*tree.Rule]bool{}
	beneath := func(t *Target) []*Target {
		return graph.Filter(p.Edges(t), func(dep *Target) bool { return relocatable[dep] })
	}
	for _, t := range slices.Concat(graph.Components(p.Targets, p.Edges)...) {
		deps := graph.Unique(beneath(t))
		relocatable[t] = !t.IsProgram() && (t.isRDC() || deps != nil)
		if t.Kind != "cc_binary" && t.Kind != "cc_test" || t.Dir.Settings.Scope == "listed" || !offersOverlap(deps, beneath) {
			continue
		}
		if t.Rule != nil && (t.Rule.Frozen || !buildfile.IsPlainList(t.Syntax(), "deps")) {
			t.Unwritten = append(t.Unwritten, Unwritten{What: "a cuda_device_link over its deps"})
			continue
		}
		link := &Target{Wanted: &resolve.Wanted{Group: &group.Group{Kind: "cuda_device_link", Dir: t.Dir, Stem: cmp.Or(t.Name, t.Stem) + "_device_link"}}}
		for _, r := range graph.Map(link.names(), t.Dir.RuleAt) {
			if r != nil && r.Ours && r.Kind == link.Kind && link.Old == nil {
				link.Old, used[r] = r, true
			}
		}
		for _, dep := range deps {
			link.gain(Dep{Target: dep, For: cmp.Or(append(dep.Files(), nil)...), Given: dep.Rule != nil || dep.unread})
		}
		p.name(t.Dir, []*Target{link})
		t.gain(Dep{Target: link})
		p.Targets, p.ByDir[t.Dir] = slices.Insert(p.Targets, slices.Index(p.Targets, t), link), append(p.ByDir[t.Dir], link)
	}
	for _, r := range graph.Filter(p.Rules, func(r *tree.Rule) bool { return r.Ours && r.Kind == "cuda_device_link" && !used[r] }) {
		p.retire(r)
	}
}

// offersOverlap reports whether two topmost links among some deps hold the same library, or parts of one merged library.
func offersOverlap(deps []*Target, beneath func(*Target) []*Target) bool {
	links := func(t *Target) bool { return t.isRDC() || t.Kind == "cuda_device_link" }
	offers := graph.Filter(graph.Reachable(deps, func(t *Target) []*Target {
		if links(t) {
			return nil
		}
		return beneath(t)
	}), links)
	if len(offers) < 2 {
		return false
	}
	var covered graph.Set[*Target]
	covered.Add(graph.Reachable(graph.Flat(offers, beneath), beneath)...)
	holder := map[*group.Group]*Target{}
	for _, offer := range slices.DeleteFunc(offers, covered.Has) {
		for _, t := range graph.Reachable([]*Target{offer}, beneath) {
			if holder[t.Entry()] = cmp.Or(holder[t.Entry()], offer); holder[t.Entry()] != offer {
				return true
			}
		}
	}
	return false
}
