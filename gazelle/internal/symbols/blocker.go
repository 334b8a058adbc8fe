package symbols

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/label"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
)

// Blocker says why something cannot be built. All that one cause blocks share it.
type Blocker struct {
	// Need is the header or symbol that is lacking.
	Need string
	// Include leads to nothing usable. If it is nil, Cause has the reason and the remedy.
	Include *includes.Include
	Cause   string
}

// Elsewhere reports whether something outside the tree supplies a header.
type Elsewhere func(*includes.Header) bool

// Expected is the Elsewhere that holds until Gazelle's index is complete.
func Expected(h *includes.Header) bool { return h.Expected }

// IsBroken reports whether an include is certain to be compiled and to fail.
func IsBroken(i includes.Include, elsewhere Elsewhere) bool {
	switch from := i.From.File; {
	case i.Liveness != includes.Live || from.Vouched || from.Withheld != "" && from.Pins == nil:
		return false
	case i.File != nil:
		return i.File.Refused != nil || i.File.Withheld != "" && i.File != from && !i.File.IsOffered() && i.Label == label.NoLabel
	}
	return !i.Found() && !elsewhere(i.Header)
}

// brokenIncludes gives each unit the first broken include in its own text, or else in what it includes.
func (a *Analysis) brokenIncludes(elsewhere Elsewhere) map[*Unit]*Blocker {
	first := includes.Gather(a.Graph, func(v *includes.View) *Blocker {
		if i := slices.IndexFunc(v.Includes, func(i includes.Include) bool { return IsBroken(i, elsewhere) }); i >= 0 {
			return &Blocker{Need: v.Includes[i].Name, Include: &v.Includes[i]}
		}
		return nil
	}, func(a, b *Blocker) *Blocker { return cmp.Or(a, b) })
	blockers := map[*Unit]*Blocker{}
	for _, u := range graph.Filter(a.Units, func(u *Unit) bool { return first[u.View.ID] != nil && !u.Vouched }) {
		blockers[u] = first[u.View.ID]
	}
	return blockers
}

// Blockers returns the units that cannot be compiled, or cannot be linked or run without one that cannot.
func (a *Analysis) Blockers(elsewhere Elsewhere) map[*Unit]*Blocker {
	blockers, users := a.brokenIncludes(elsewhere), map[*Unit][]*Unit{}
	var blocked []*Unit
	for _, u := range a.Units {
		b := cmp.Or(blockers[u], u.blocker)
		for _, used := range u.Uses.Items {
			if users[used] = append(users[used], u); b == nil && used.isWithheld() && !u.mayHaveChosen() {
				b = &Blocker{Need: used.Base(), Cause: fmt.Sprintf(
					`%s uses %s, which %s. Name its library with "# gazelle:cuda_deps LABEL"`, u.Path, used.Path, used.Withheld)}
			}
		}
		for _, load := range u.Loads {
			if load.Out != "" {
				users[load.Source] = append(users[load.Source], u)
			}
		}
		if b != nil && !u.isWithheld() {
			blockers[u], blocked = b, append(blocked, u)
		}
	}
	for i := 0; i < len(blocked); i++ {
		for _, user := range users[blocked[i]] {
			if blockers[user] == nil && !user.Vouched {
				blockers[user], blocked = blockers[blocked[i]], append(blocked, user)
			}
		}
	}
	return blockers
}

// isWithheld is true of a source that is in no known rule, and will be in none.
func (u *Unit) isWithheld() bool { return u.Withheld != "" && u.Pins == nil }

// mayHaveChosen reports whether someone may have named the library that defines what a unit uses.
func (u *Unit) mayHaveChosen() bool {
	return u.Vouched || len(u.Dir.Settings.Deps) > 0 ||
		slices.ContainsFunc(u.View.Includes, func(i includes.Include) bool { return i.File != nil && i.Label != label.NoLabel })
}
