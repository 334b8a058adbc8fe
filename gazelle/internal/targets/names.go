package targets

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
)

func (p *Plan) assignNames() {
	for _, t := range p.all {
		p.Targets[t.Package] = append(p.Targets[t.Package], t)
	}
	p.removed, p.byLabel = map[string]bool{}, map[string]*Target{}
	named := p.namedByHand()
	for _, d := range p.repo.Dirs {
		targets := p.Targets[d]
		if len(targets) == 0 && len(d.Rules) == 0 {
			continue
		}
		// Programs choose first, since people run them by name, and CUDA comes before C++.
		slices.SortStableFunc(targets, func(a, b *Target) int {
			return cmp.Or(first(a.isProgram(), b.isProgram()), first(!a.auxiliary, !b.auxiliary), first(a.isCUDA(), b.isCUDA()))
		})
		p.Stale[d] = reuseRules(d, targets)
		for _, r := range p.Stale[d] {
			if by := named[r]; by != nil {
				p.warn(d, "%s has no files left. It stays because %s names it", labelOf(d, r.Name), labelOf(by.Dir, by.Name))
			} else if p.isDisposable(r) {
				p.removed[labelOf(d, r.Name)] = true
			}
		}
		taken := p.takenNames(d)
		for _, t := range targets {
			if t.Name == "" && !t.Foreign {
				t.Name = p.freshName(t, taken)
				taken[t.Name] = true
				delete(p.removed, t.Label())
			}
			if !t.Foreign {
				p.byLabel[t.Label()] = t
			}
		}
		slices.SortStableFunc(targets, func(a, b *Target) int { return first(a.isLibrary(), b.isLibrary()) })
	}
}

// namedByHand returns the generated rules that a person's rule depends on, and that must therefore stay.
func (p *Plan) namedByHand() map[*repo.Rule]*repo.Rule {
	named := map[*repo.Rule]*repo.Rule{}
	for _, t := range p.all {
		if r := t.Existing; r != nil && r.Ownership != repo.Generated {
			for _, dep := range r.Deps() {
				named[p.repo.RuleAt(r.Dir, dep)] = r
			}
		}
	}
	return named
}

func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// reuseRules pairs targets with the rules that Gazelle wrote before, so that names and hand edits last.
// It returns the rules that are left over.
func reuseRules(d *repo.Dir, targets []*Target) []*repo.Rule {
	free := slices.DeleteFunc(slices.Clone(d.Rules), func(r *repo.Rule) bool { return r.Ownership != repo.Generated })
	used := map[*repo.Rule]bool{}
	for _, sameKind := range []bool{true, false} {
		for _, candidates := range []func(*Target) []*repo.Rule{rulesListingFiles, func(t *Target) []*repo.Rule { return namesakes(t, free) }} {
			for _, t := range targets {
				if t.fixed || t.Existing != nil {
					continue
				}
				for _, r := range candidates(t) {
					if !used[r] && r.Dir == d && r.Ownership == repo.Generated && (r.Kind == t.Kind || !sameKind) && t.canBe(r) {
						t.Existing, t.Name, used[r] = r, r.Name, true
						break
					}
				}
			}
		}
	}
	return slices.DeleteFunc(free, func(r *repo.Rule) bool { return used[r] })
}

func rulesListingFiles(t *Target) []*repo.Rule {
	var rules []*repo.Rule
	// Sources first: a header may move between the two libraries of a directory.
	for _, f := range slices.Backward(t.Files()) {
		for _, l := range f.Listings {
			rules = append(rules, l.Rule)
		}
	}
	return rules
}

func namesakes(t *Target, rules []*repo.Rule) []*repo.Rule {
	var found []*repo.Rule
	for _, r := range rules {
		if repo.IsUsualName(r.Name, t.stem) {
			found = append(found, r)
		}
	}
	return found
}

func (t *Target) canBe(r *repo.Rule) bool {
	switch {
	case t.isProgram():
		return repo.IsProgram(r.Kind) && (t.module != nil) == r.IsMarked("linkshared")
	case t.isLibrary() && t.auxiliary:
		return strings.HasSuffix(r.Kind, "_library") && (repo.IsUsualName(r.Name, t.stem) || r.IsOurs() && !repo.IsUsualName(r.Name, r.Dir.Name()) && !isNumbered(r.Name, r.Dir.Name()))
	case t.isLibrary():
		return strings.HasSuffix(r.Kind, "_library") && strings.HasPrefix(r.Name, t.stem) && (repo.IsUsualName(r.Name, t.stem) || isNumbered(r.Name, t.stem))
	}
	return r.Kind == t.Kind && r.Value("out") == t.out
}

func isNumbered(name, stem string) bool {
	_, err := strconv.Atoi(strings.TrimPrefix(name, stem+"_"))
	return err == nil
}

func (p *Plan) takenNames(d *repo.Dir) map[string]bool {
	taken := map[string]bool{}
	if d.BuildFile != nil {
		for _, r := range d.BuildFile.Rules {
			taken[r.Name()] = true
		}
	}
	for _, r := range p.Stale[d] {
		taken[r.Name] = !p.removed[labelOf(d, r.Name)]
	}
	for _, name := range d.FileNames {
		f := p.repo.File(path.Join(d.Path, name))
		if d.BesideCC && f.HasCCSuffix() {
			// gazelle_cc names its rules after the directory and its files.
			taken[d.Name()], taken[d.Name()+"_test"], taken[f.Stem()] = true, true, true
		}
		if strings.HasSuffix(name, ".go") {
			taken[d.Name()], taken[d.Name()+"_lib"], taken[d.Name()+"_test"] = true, true, true
		}
	}
	return taken
}

func (p *Plan) freshName(t *Target, taken map[string]bool) string {
	suffixes := []string{"", "_cc", "_lib"}
	switch {
	case t.isProgram() && t.isCUDA():
		suffixes = []string{"", "_bin", "_cuda"}
	case t.isProgram():
		suffixes = []string{"", "_cc", "_bin"}
	case t.isCUDA():
		suffixes = []string{"", "_lib", "_cuda"}
	}
	const maxTries = 10 // a macro may seem to declare every name that starts with the stem
	for i := 0; ; i++ {
		name := t.stem + "_" + strconv.Itoa(i-len(suffixes)+2)
		if i < len(suffixes) {
			name = t.stem + suffixes[i]
		}
		// A program is a file in the output tree, where a package of the same name is a directory.
		sub := p.repo.Dir(path.Join(t.Package.Path, name))
		if !taken[name] && (i >= maxTries || !t.Package.MayDeclare(name)) && (!t.Package.Holds(name) || sub != nil && (!t.isProgram() || sub.Package != sub)) {
			return name
		}
	}
}
