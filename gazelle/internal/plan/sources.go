package plan

import (
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/link"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// group is a directory, a subtree or a pair of files. It has a library for each language that it needs.
type group struct {
	groupKey
	cuda, cc *Target
}

type groupKey struct {
	dir     *tree.Dir
	pair    string
	foreign bool
}

func (p *Plan) groupOf(f *tree.File, foreign bool) *group {
	key := groupKey{dir: f.Dir.Package, foreign: foreign}
	switch settings := f.Dir.Settings; {
	case foreign:
		key.dir = f.Dir
	case settings.Group == "pair":
		key.pair = f.Stem()
	case settings.Subtree != nil:
		key.dir = settings.Subtree
	}
	if p.groups[key] == nil {
		p.groups[key] = &group{groupKey: key}
	}
	return p.groups[key]
}

func (p *Plan) library(g *group, cuda bool) *Target {
	slot := &g.cc
	if cuda {
		slot = &g.cuda
	}
	if *slot == nil {
		*slot = p.add(&Target{Kind: kind(cuda, "library"), Package: g.dir, stem: g.dir.Name(), Foreign: g.foreign, fixed: g.foreign})
		if g.pair != "" {
			(*slot).stem, (*slot).auxiliary = tree.TargetName(g.pair), true
		}
	}
	return *slot
}

// soleLibrary makes a library for a file that must stay out of its group's.
func (p *Plan) soleLibrary(f *tree.File, cuda bool, suffix string) *Target {
	return p.add(&Target{Kind: kind(cuda, "library"), Package: f.Dir.Package, stem: tree.TargetName(f.Stem()) + suffix, auxiliary: true})
}

func kind(cuda bool, what string) string {
	if cuda {
		return "cuda_" + what
	}
	return "cc_" + what
}

// adoptRules makes targets of the rules that people wrote.
func (p *Plan) adoptRules() {
	for _, d := range p.tree.Dirs {
		for _, r := range d.Rules {
			if r.Ownership == tree.Generated {
				continue
			}
			t := p.add(&Target{Kind: r.Kind, Name: r.Name, Package: d, Existing: r, fixed: true, out: r.Syntax.AttrString("out")})
			for _, f := range r.Files {
				p.adoptFile(t, f)
			}
		}
	}
}

func (p *Plan) adoptFile(t *Target, f *tree.File) {
	public := slices.ContainsFunc(f.Listings, func(l tree.Listing) bool { return l.Rule == t.Existing && l.Public })
	switch u := p.Unit(f); {
	case public && t.isLibrary():
		t.headers, p.owners[f] = append(t.headers, f), append(p.owners[f], t)
	case u == nil:
		t.private = append(t.private, f)
	default:
		t.units = append(t.units, u)
		if t.Kind != "cuda_module" && (p.builders[u] == nil || !p.builders[u].isLibrary()) {
			p.builders[u] = t
		}
	}
}

func (p *Plan) placeUnits() {
	needed := map[*link.Unit]bool{}
	for _, u := range p.Units {
		for _, other := range slices.Concat(u.Uses.Items, u.Implementers.Items) {
			needed[other] = true
		}
	}
	for _, u := range p.Units {
		if !u.Compiled || p.builders[u] != nil || u.File.Dir.Package.Frozen {
			continue
		}
		var t *Target
		foreign := p.tree.BesideCC && !u.CUDA
		keptInLibrary := slices.ContainsFunc(u.File.Listings, func(l tree.Listing) bool { return l.Kept && !l.Public && !tree.IsProgram(l.Rule.Kind) })
		switch what := programKind(u, needed[u]); {
		case what != "" && !keptInLibrary:
			if !u.Main && u.Blocker == nil && !mayGetMain(u) {
				u.Blocker = &link.Blocker{Need: "main", Cause: `it has no main; name the library that has with "# gazelle:cuda_deps LABEL"`}
			}
			t = p.add(&Target{Kind: kind(u.CUDA, what), Package: u.File.Dir.Package, stem: tree.TargetName(u.File.Stem()), Foreign: foreign, fixed: foreign})
		case (u.Blocker != nil || u.Rival) && !foreign && !keptInLibrary:
			t = p.soleLibrary(u.File, u.CUDA, "")
		default:
			t = p.library(p.groupOf(u.File, foreign), u.CUDA)
		}
		t.units, p.builders[u] = append(t.units, u), t
	}
}

// programKind returns "binary", "test", or "" for the source of a library.
func programKind(u *link.Unit, needed bool) string {
	stem := u.File.Stem()
	namedAsTest := strings.HasPrefix(stem, "test_") || strings.HasSuffix(stem, "_test")
	for _, l := range u.File.Listings {
		// Someone may have turned a binary into a test or the reverse, or given it a main through its deps.
		if _, what, _ := strings.Cut(l.Rule.Kind, "_"); tree.IsProgram(l.Rule.Kind) && (u.Main || l.Rule.Vouches) {
			return what
		}
	}
	switch {
	case namedAsTest && (u.Main || !needed): // a helper such as test_utils.cu is needed by others
		return "test"
	case u.Main:
		return "binary"
	}
	return ""
}

// mayGetMain reports whether a test may have its main from a framework.
func mayGetMain(u *link.Unit) bool {
	return u.HasOutsideDeps || len(u.File.Dir.Settings.Deps) > 0 ||
		slices.ContainsFunc(u.File.Listings, func(l tree.Listing) bool { return l.Rule.Vouches })
}
