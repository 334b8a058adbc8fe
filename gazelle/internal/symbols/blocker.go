package symbols

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
)

// Blocker says why a unit cannot be built.
type Blocker struct {
	// Need is the header or symbol that is lacking.
	Need  string
	Cause string
	// Missing is true if Need is a header that is found nowhere.
	Missing bool
}

// Site is an #include that leads to nothing usable.
type Site struct {
	From *preprocess.View
	preprocess.Include
}

// Where gives the file and the line.
func (s Site) Where() string { return fmt.Sprintf("%s:%d", s.From.File.Path, s.Line) }

// IsMissing reports whether no file of the header's name is known.
func (s Site) IsMissing() bool { return !s.Found() && len(s.Candidates) == 0 }

func (s Site) blocker() *Blocker {
	b := &Blocker{Need: s.Name, Cause: fmt.Sprintf("%s includes %s, ", s.Where(), s.Name), Missing: s.IsMissing()}
	switch {
	case s.File != nil && s.File.Claim != nil:
		b.Cause += fmt.Sprintf(`which a call of %s in //%s may own. Name its library with "# gazelle:resolve cuda %s LABEL"`, s.File.Claim.Kind, s.File.Claim.Dir.Path, s.Name)
	case s.File != nil:
		b.Cause += "which was not read"
	case b.Missing:
		b.Cause += "which is found nowhere"
	default:
		b.Cause += "which is ambiguous"
	}
	return b
}

func (s Site) isProblem() bool {
	if s.File != nil {
		return s.File.Refused != nil || s.File.Claim != nil && s.Label.Name == "" && s.From.File.Claim == nil
	}
	return !s.Found() && !s.Expected
}

func problemsIn(v *preprocess.View) (sites []Site) {
	for _, include := range v.Includes {
		if s := (Site{v, include}); include.Liveness == preprocess.Live && s.isProblem() && !isVouchedFor(v.File) {
			sites = append(sites, s)
		}
	}
	return sites
}

// Problems returns the includes that are certain to be compiled and to fail, by the header's name.
func (a *Analysis) Problems() (names []string, sites map[string][]Site) {
	sites = map[string][]Site{}
	for _, v := range a.graph.views {
		for _, s := range problemsIn(v) {
			if sites[s.Name] == nil {
				names = append(names, s.Name)
			}
			sites[s.Name] = append(sites[s.Name], s)
		}
	}
	return names, sites
}

// Block gives a unit a blocker that has nothing to do with headers.
func (u *Unit) Block(b *Blocker) { u.Blocker, u.obstacle = b, b }

// blockIncluders gives each unit the first problem in its own text, or else in what it includes.
func (a *Analysis) blockIncluders() {
	first := make([]*Blocker, len(a.summaries))
	for _, component := range a.graph.components {
		var b *Blocker
		for _, v := range component {
			if sites := problemsIn(v); b == nil && sites != nil {
				b = sites[0].blocker()
			}
			for _, child := range a.graph.children(v) {
				b = cmp.Or(b, first[child.ID])
			}
		}
		for _, v := range component {
			first[v.ID] = b
		}
	}
	for _, u := range a.Units {
		if u.Blocker = u.obstacle; !isVouchedFor(u.File) {
			u.Blocker = cmp.Or(first[u.View.ID], u.obstacle)
		}
	}
}

// Reblock works the blockers out again, after Gazelle's index has found some of the missing headers.
func (a *Analysis) Reblock() {
	a.blockIncluders()
	a.spreadBlockers()
}

// spreadBlockers blocks the units that cannot be linked or run without one that is blocked.
func (a *Analysis) spreadBlockers() {
	var blocked []*Unit
	users := map[*Unit][]*Unit{}
	for _, u := range a.Units {
		for _, used := range u.Uses.Items {
			users[used] = append(users[used], u)
			if claim := used.File.Claim; claim != nil && u.Blocker == nil && u.File.Claim == nil && !mayHaveChosen(u) {
				u.Block(&Blocker{Need: used.File.Base(), Cause: fmt.Sprintf(
					`it uses %s, which a call of %s in //%s may own. Name its library with "# gazelle:cuda_deps LABEL"`, used.File.Path, claim.Kind, claim.Dir.Path)})
			}
		}
		for _, load := range u.Loads {
			if load.Out != "" {
				users[load.Source] = append(users[load.Source], u)
			}
		}
		if u.Blocker != nil && u.File.Claim == nil {
			blocked = append(blocked, u)
		}
	}
	for i := 0; i < len(blocked); i++ {
		for _, user := range users[blocked[i]] {
			if b := *blocked[i].Blocker; user.Blocker == nil && !isVouchedFor(user.File) {
				b.Cause = fmt.Sprintf("it uses %s, which needs %s", blocked[i].File.Path, b.Need)
				user.Blocker, blocked = &b, append(blocked, user)
			}
		}
	}
}

func isVouchedFor(f *repo.File) bool {
	return slices.ContainsFunc(f.Listings, func(l repo.Listing) bool { return l.Kept || l.Rule.Vouches })
}

// mayHaveChosen reports whether someone may have named the library that defines what a unit uses.
func mayHaveChosen(u *Unit) bool {
	return isVouchedFor(u.File) || len(u.File.Dir.Settings.Deps) > 0 ||
		slices.ContainsFunc(u.View.Includes, func(include preprocess.Include) bool { return include.File != nil && include.Label.Name != "" })
}
