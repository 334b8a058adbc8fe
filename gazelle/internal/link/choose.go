package link

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// choose returns the units whose definition of decl a user is linked with. If several could serve and nothing
// says which, it blocks the user and returns none.
func (t *symbolTable) choose(user *Unit, decl entry) []*Unit {
	units := t.candidates(user, decl)
	if len(units) < 2 || decl.Traits.Has(scan.Template) {
		return units
	}
	for _, preferred := range []func(*Unit) bool{
		func(u *Unit) bool { return shareRule(user.File, u.File) },
		func(u *Unit) bool { return !u.Main },
		func(u *Unit) bool { return u.Compiled },
		func(u *Unit) bool { return !isBlocked(u) },
		func(u *Unit) bool { return u.File.Dir == user.File.Dir },
		func(u *Unit) bool { return u.File.Stem() == decl.file.Stem() },
	} {
		if slices.ContainsFunc(units, preferred) {
			units = slices.DeleteFunc(units, func(u *Unit) bool { return !preferred(u) })
		}
	}
	oneLibrary := !slices.ContainsFunc(units, func(u *Unit) bool { return u.Rival || u.File.Dir != units[0].File.Dir })
	if len(units) == 1 || units[0].Main || oneLibrary {
		return units
	}
	if user.Blocker == nil && !isVouchedFor(user.File) && len(user.File.Dir.Settings.Deps) == 0 {
		paths := make([]string, len(units))
		for i, u := range units {
			paths[i] = u.File.Path
		}
		user.Blocker = &Blocker{Need: decl.Name, Cause: fmt.Sprintf(
			"it uses %s, which is defined in each of %s; choose one with \"# gazelle:cuda_deps LABEL\", or exclude the others",
			decl.Name, strings.Join(paths, ", "))}
	}
	return nil
}

func shareRule(a, b *tree.File) bool {
	return compiledBy(a, func(r *tree.Rule) bool { return isFixed(r) && slices.Contains(r.Files, b) })
}

// candidates looks in the user's directory, then among the implementers of the declaration's header, and
// then ever further from the user.
func (t *symbolTable) candidates(user *Unit, decl entry) []*Unit {
	beneath := func(dir *tree.Dir, defs []entry, accept func(entry) bool) []*Unit {
		var units graph.Set[*Unit]
		for _, def := range tree.Beneath(defs, entryPath, dir.Path) {
			if !accept(def) {
				continue
			}
			for _, u := range t.providers(def) {
				if u != user && (!u.Main || !user.Main) {
					units.Add(u)
				}
			}
		}
		return units.Items
	}
	home, defs := user.File.Dir, t.definitions(decl.Symbol)
	found := beneath(home, defs, func(def entry) bool { return def.file.Dir == home })
	if slices.ContainsFunc(found, func(u *Unit) bool { return !u.Main }) {
		return found
	}
	implementers := tree.Nearest(t.implemented[decl.Symbol], unitPath, home.Path)
	if found = append(found, implementers...); len(implementers) > 0 {
		return slices.DeleteFunc(found, func(u *Unit) bool { return u == user })
	}
	// A mere resemblance counts only close by.
	found = append(found, beneath(home, t.loose[outlineOf(decl.Symbol)], func(def entry) bool {
		return len(found) == 0 && def.file.Dir == home && resembles(decl.Symbol, def.Symbol)
	})...)
	for dir := home; dir != nil && len(found) == 0; dir = dir.Parent {
		// What implements one header is not what another, which happens to declare the same, is about.
		found = beneath(dir, defs, func(def entry) bool { return decl.file.IsSource() || !t.claimed[def.Symbol] })
	}
	return found
}
