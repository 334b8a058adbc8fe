package symbols

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
)

// choose returns the units whose definition of decl a user is linked with. If several could serve and nothing
// says which, it blocks the user and returns none.
func (t *symbolTable) choose(user *Unit, decl entry) []*Unit {
	if decl.Kind == scan.Instance && !decl.file.IsSource() {
		return t.instantiators(user, decl)
	}
	if compiledBy(user.File, func(r *repo.Rule) bool { return !r.IsOurs() }) && !decl.Traits.Has(scan.Template) {
		if linked := t.linkedAlready(user, t.definers(user, decl)); linked != nil {
			return linked
		}
	}
	units := t.candidates(user, decl)
	if len(units) < 2 || decl.Traits.Has(scan.Template) {
		return units
	}
	for _, preferred := range []func(*Unit) bool{
		func(u *Unit) bool { return user.SharesTarget(u) },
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
	if linked := t.linkedAlready(user, units); linked != nil {
		return linked
	}
	if user.Blocker == nil && !mayHaveChosen(user) {
		paths := make([]string, len(units))
		for i, u := range units {
			paths[i] = u.File.Path
		}
		user.Block(&Blocker{Need: decl.Name, Cause: fmt.Sprintf(
			"it uses %s, which is defined in each of %s; choose one with \"# gazelle:cuda_deps LABEL\", or exclude the others",
			decl.Name, strings.Join(paths, ", "))})
	}
	return nil
}

// SharesTarget reports whether the project's own build puts two sources into one library or program.
func (u *Unit) SharesTarget(other *Unit) bool {
	a, b := u.File.Command, other.File.Command
	return a != nil && b != nil && a.Target != "" && a.Target == b.Target
}

// definers returns every other unit that may define decl, however far away.
func (t *symbolTable) definers(user *Unit, decl entry) []*Unit {
	all, ok := t.defining[decl.Symbol]
	if !ok {
		var units graph.Set[*Unit]
		exact := t.exact[signatureOf(decl.Symbol)] != nil
		for _, def := range t.loose[outlineOf(decl.Symbol)] {
			if (def.Params == decl.Params || !exact) && resembles(decl.Symbol, def.Symbol) {
				units.Add(t.providers(def)...)
			}
		}
		all, t.defining[decl.Symbol] = units.Items, units.Items
	}
	return slices.DeleteFunc(slices.Clone(all), func(u *Unit) bool { return u == user || u.Main && user.Main })
}

// linkedAlready returns those of the units that the user's existing rule has, itself or in the nearest of its deps.
func (t *symbolTable) linkedAlready(user *Unit, units []*Unit) []*Unit {
	if len(units) < 2 {
		return nil // there is nothing to choose
	}
	var files graph.Set[*repo.File]
	for _, u := range units {
		files.Add(u.File)
	}
	r := user.File.Reaches(files.Has)
	if r == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(units), func(u *Unit) bool { return !slices.Contains(r.Files, u.File) })
}

// instantiators returns the units that may have the instance that a header declares extern: all that see the header.
func (t *symbolTable) instantiators(user *Unit, decl entry) []*Unit {
	var units graph.Set[*Unit]
	seeing := t.providers(decl)
	for _, def := range t.instances[ownName(decl.Symbol)] {
		for _, u := range t.providers(def) {
			if u != user && !u.Main && slices.Contains(seeing, u) {
				units.Add(u)
			}
		}
	}
	return units.Items
}

// candidates looks in the user's directory, then among the implementers of the declaration's header, and
// then ever further from the user.
func (t *symbolTable) candidates(user *Unit, decl entry) []*Unit {
	beneath := func(dir *repo.Dir, defs []entry, accept func(entry) bool) []*Unit {
		var units graph.Set[*Unit]
		for _, def := range repo.Beneath(defs, entryPath, dir.Path) {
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
	implementers := repo.Nearest(t.implemented[decl.Symbol], unitPath, home.Path)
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
