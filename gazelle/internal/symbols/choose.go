package symbols

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// choose returns the units whose definition of decl a user is linked with. If several could serve, they
// are the rivals, and only the deps that its rule has can choose among them.
func (t *table) choose(user *Unit, decl *entry) (chosen, rivals []*Unit) {
	if decl.Kind == scan.Instance && !decl.IsSource() {
		return t.instantiators(user, decl), nil
	}
	if user.Pins != nil && !decl.Traits.Has(scan.Template) {
		if linked := t.linkedAlready(user, decl, t.definers(user, decl)); linked != nil {
			return linked, nil
		}
	}
	units := t.candidates(user, decl)
	if len(units) < 2 || decl.Traits.Has(scan.Template) {
		return units, nil
	}
	units = graph.Prefer(units,
		func(u *Unit) bool { return !u.Main },
		func(u *Unit) bool { return u.Compiled },
		t.isSound,
		func(u *Unit) bool { return u.Dir == user.Dir },
		func(u *Unit) bool { return u.Stem() == decl.Stem() })
	oneLibrary := !slices.ContainsFunc(units, func(u *Unit) bool { return u.Rival != nil || u.Dir != units[0].Dir })
	if len(units) == 1 || units[0].Main || oneLibrary {
		return units, nil
	}
	if chosen = t.linkedAlready(user, decl, units); chosen == nil && !user.mayHaveChosen() {
		const shown = 4
		paths := graph.Map(units[:min(len(units), shown)], func(u *Unit) string { return u.Path })
		user.Undecided = append(user.Undecided, decl.Name)
		user.blocker = cmp.Or(user.blocker, &Blocker{Need: decl.Name, Cause: fmt.Sprintf(
			`%s is defined in each of %s. Choose one with "# gazelle:cuda_deps LABEL", or exclude the others`, decl.Name, strings.Join(paths, ", "))})
	}
	return chosen, units
}

// definers returns every other unit that may define decl, however far away.
func (t *table) definers(user *Unit, decl *entry) []*Unit {
	defs := t.exact[decl.Signature]
	if defs == nil {
		defs = graph.Filter(t.loose[decl.Outline], decl.resembles)
	}
	return t.others(user, defs)
}

// others returns the units that compile the definitions, and that the user could be linked with.
func (t *table) others(user *Unit, defs []*entry) []*Unit {
	// What the user compiles itself it needs from no one, though all the includers of a header have it too.
	providers := graph.Filter(graph.Map(defs, t.providers), func(units []*Unit) bool { return !slices.Contains(units, user) })
	return graph.Filter(graph.Unique(providers...), func(u *Unit) bool { return !u.Main || !user.Main })
}

// linkedAlready returns those of the units that the user's existing rule has, itself or in the nearest of its deps.
func (t *table) linkedAlready(user *Unit, decl *entry, units []*Unit) []*Unit {
	if len(units) < 2 {
		return nil // there is nothing to choose
	}
	return graph.Map(user.LinkedAmong(graph.Map(units, func(u *Unit) *tree.File { return u.File }), decl.Name), t.Unit)
}

// instantiators returns the units that may have the instance that a header declares extern: all that see the header.
func (t *table) instantiators(user *Unit, decl *entry) []*Unit {
	seeing := t.providers(decl)
	return graph.Filter(t.others(user, t.instancesOf(decl)), func(u *Unit) bool { return !u.Main && slices.Contains(seeing, u) })
}

// candidates looks in the user's directory, then among the implementers of the declaration's header, and
// then ever further from the user.
func (t *table) candidates(user *Unit, decl *entry) []*Unit {
	beneath := func(dir *tree.Dir, defs []*entry, accept func(*entry) bool) []*Unit {
		return t.others(user, graph.Filter(tree.Beneath(defs, dir.Path), accept))
	}
	home, defs := user.Dir, t.definitions(decl)
	found := beneath(home, defs, func(def *entry) bool { return def.Dir == home })
	if slices.ContainsFunc(found, func(u *Unit) bool { return !u.Main }) {
		return found
	}
	implementers := tree.Nearest(decl.implementers, home.Path)
	if found = append(found, implementers...); len(implementers) > 0 {
		return slices.DeleteFunc(found, func(u *Unit) bool { return u == user })
	}
	// A mere resemblance counts only close by.
	found = append(found, beneath(home, t.loose[decl.Outline], func(def *entry) bool {
		return len(found) == 0 && def.Dir == home && decl.resembles(def)
	})...)
	for dir := home; dir != nil && len(found) == 0; dir = dir.Parent {
		// What implements one header is not what another, which happens to declare the same, is about.
		found = beneath(dir, defs, func(def *entry) bool { return decl.IsSource() || !def.claimed })
	}
	return found
}

// definitions returns what defines a declaration under the same spelling, or instantiates it.
func (t *table) definitions(decl *entry) []*entry {
	if decl.Traits.Has(scan.Template) {
		if found := t.instancesOf(decl); found != nil {
			return found
		}
		if parts := strings.Split(decl.Name, "::"); len(parts) > 1 { // a whole class may be instantiated
			if found := t.instances[scan.HashOf(parts[len(parts)-2])]; found != nil {
				return found
			}
		}
	}
	return t.exact[decl.Signature]
}

func (t *table) instancesOf(decl *entry) []*entry {
	return graph.Filter(t.instances[decl.OwnName()], decl.mayBeNamedAs)
}

// providers returns the units that compile a definition: its own file, or else the sources that include it.
func (t *table) providers(def *entry) []*Unit {
	own := t.units[def.File]
	if own != nil && own.View.Has(def.Branch) && (own.Compiled || !t.included[def.File]) {
		return []*Unit{own}
	}
	key := branchOf{def.File, def.Branch}
	units, ok := t.includers[key]
	if !ok {
		units = t.Including(graph.Filter(t.Views[def.File], func(v *includes.View) bool { return v.Has(def.Branch) })...)
		// The file itself is compiled only if no library has it already.
		if slices.ContainsFunc(units, func(u *Unit) bool { return u.Compiled && !u.Main }) {
			units = graph.Filter(units, func(u *Unit) bool { return u.Compiled })
		}
		t.includers[key] = units
	}
	return units
}
