package targets

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/compilecommands"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
)

// group is a directory, a subtree or a pair of files. It has a library for each language that it needs.
type group struct {
	groupKey
	cuda, cc *Target
}

type groupKey struct {
	dir     *repo.Dir
	pair    string
	foreign bool
	class
	// headers is true of the headers beside the sources of a compilation database, which have no flags.
	headers bool
}

// class holds what sources must agree on to be in one library, apart from their language.
type class struct {
	flags *compilecommands.Flags
	archs string
}

func classOf(f *repo.File, cuda bool) (c class) {
	if f.Command != nil {
		c.flags = f.Command.Flags
	}
	if cuda {
		c.archs = strings.Join(f.SupportedArchs(), " ")
	}
	return c
}

func (p *Plan) groupOf(f *repo.File, foreign bool, c class) *group {
	key := groupKey{dir: f.Dir.Package, foreign: foreign, class: c}
	switch settings := f.Dir.Settings; {
	case foreign:
		key.dir = f.Dir
	case settings.Group == "pair":
		key.pair = f.Stem()
	case settings.Subtree != nil:
		key.dir = settings.Subtree
	case c.flags != nil && !p.hasProgram[f.Dir] && !p.homes[c.flags].Package.Frozen:
		key.dir = p.homes[c.flags].Package
	}
	key.headers = c.flags == nil && !foreign && f.Dir.Settings.Database != nil && !f.Generated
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
		switch t := *slot; {
		case g.pair != "":
			t.stem, t.auxiliary = repo.TargetName(g.pair), true
		case g.archs != "":
			t.stem, t.auxiliary = t.stem+"_"+strings.ReplaceAll(strings.Fields(g.archs)[0], "+", "_up"), true
		case g.headers && p.libraries[g.dir] != nil:
			t.stem, t.auxiliary = t.stem+"_headers", true
		case !g.foreign && !g.headers:
			p.libraries[g.dir] = append(p.libraries[g.dir], t)
		}
	}
	return *slot
}

// findHomes puts the library for each set of flags in the closest directory that holds all its sources. Those
// that lie beside a program are mostly that program's helpers, and stay there.
func (p *Plan) findHomes() {
	p.homes, p.hasProgram = map[*compilecommands.Flags]*repo.Dir{}, map[*repo.Dir]bool{}
	for _, u := range p.Units {
		p.hasProgram[u.File.Dir] = p.hasProgram[u.File.Dir] || u.Main
	}
	for _, u := range p.Units {
		if u.File.Command == nil || p.hasProgram[u.File.Dir] {
			continue
		}
		home := cmp.Or(p.homes[u.File.Command.Flags], u.File.Dir)
		for !repo.Contains(home.Path, u.File.Path) {
			home = home.Parent
		}
		p.homes[u.File.Command.Flags] = home
	}
}

// soleLibrary makes a library for a file that must stay out of its group's.
func (p *Plan) soleLibrary(f *repo.File, cuda bool, suffix string) *Target {
	return p.add(&Target{Kind: kind(cuda, "library"), Package: f.Dir.Package, stem: repo.TargetName(f.Stem()) + suffix, auxiliary: true})
}

func kind(cuda bool, what string) string {
	if cuda {
		return "cuda_" + what
	}
	return "cc_" + what
}

// adoptRules makes targets of the rules that people wrote.
func (p *Plan) adoptRules() {
	p.adopted = map[*repo.Rule]*Target{}
	for _, d := range p.repo.Dirs {
		for _, r := range d.Rules {
			if r.Ownership == repo.Generated {
				continue
			}
			t := p.add(&Target{Kind: r.Kind, Name: r.Name, Package: d, Existing: r, fixed: true, out: r.Value("out")})
			p.adopted[r] = t
			for _, f := range r.Files {
				p.adoptFile(t, f)
			}
		}
	}
}

func (p *Plan) adoptFile(t *Target, f *repo.File) {
	public := slices.ContainsFunc(f.Listings, func(l repo.Listing) bool { return l.Rule == t.Existing && l.Public })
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
	p.findHomes()
	needed, modules := map[*symbols.Unit]bool{}, map[*repo.Dir]int{}
	for _, u := range p.Units {
		if u.Has(scan.PythonModule) {
			modules[u.File.Dir]++
		}
		for _, other := range slices.Concat(u.Uses.Items, u.Implementers.Items) {
			needed[other] = true
		}
	}
	for _, u := range p.Units {
		if !u.Compiled || p.builders[u] != nil || u.File.Dir.Package.Frozen || u.File.Claim != nil {
			continue
		}
		var t *Target
		foreign := u.File.Dir.BesideCC && !u.CUDA
		keptInLibrary := slices.ContainsFunc(u.File.Listings, func(l repo.Listing) bool { return l.Kept && !l.Public && !repo.IsProgram(l.Rule.Kind) })
		switch what := p.programKind(u, needed[u]); {
		case what != "" && !keptInLibrary:
			if !u.Main && u.Blocker == nil && !mayGetMain(u) {
				u.Block(&symbols.Blocker{Need: "main", Cause: `it has no main; name the library that has with "# gazelle:cuda_deps LABEL"`})
			}
			t = p.add(&Target{Kind: kind(u.CUDA, what), Package: u.File.Dir.Package, stem: repo.TargetName(u.File.Stem()), Foreign: foreign, fixed: foreign})
		case (u.Blocker != nil || u.Rival || modules[u.File.Dir] > 1 && u.Has(scan.PythonModule)) && !foreign && !keptInLibrary:
			t = p.soleLibrary(u.File, u.CUDA, "")
		default:
			t = p.library(p.groupOf(u.File, foreign, classOf(u.File, u.CUDA)), u.CUDA)
		}
		t.units, p.builders[u] = append(t.units, u), t
	}
}

// programKind returns "binary", "test", or "" for the source of a library.
func (p *Plan) programKind(u *symbols.Unit, needed bool) string {
	stem := u.File.Stem()
	namedAsTest := strings.HasPrefix(stem, "test_") || strings.HasSuffix(stem, "_test")
	framework := p.FrameworkMain(u)
	for _, l := range u.File.Listings {
		// Someone may have turned a binary into a test or the reverse, or given it a main through its deps.
		if _, what, _ := strings.Cut(l.Rule.Kind, "_"); repo.IsProgram(l.Rule.Kind) && (u.Main || l.Rule.Vouches) {
			return what
		}
	}
	switch {
	case framework != nil && framework.Module == known.Benchmark:
		return "binary"
	case framework != nil && u.Has(scan.TestCase) && !needed:
		return "test"
	case namedAsTest && (u.Main || !needed): // a helper such as test_utils.cu is needed by others
		return "test"
	case u.Main:
		return "binary"
	}
	return ""
}

// mayGetMain reports whether a test may have its main from a framework.
func mayGetMain(u *symbols.Unit) bool {
	return u.HasOutsideDeps || len(u.File.Dir.Settings.Deps) > 0 ||
		slices.ContainsFunc(u.File.Listings, func(l repo.Listing) bool { return l.Rule.Vouches })
}
