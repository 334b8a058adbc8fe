// Package reconcile is the sixth stage. It sets what each group wants against the rules that exist, and gives the edits,
// and what is needed and cannot be written.
//
// A rule whose name has the mark follows the sources. Any other is the user's: it loses nothing, and gains only what
// it cannot do without.
package reconcile

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/group"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/resolve"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Target is a rule as it will be. One stands also for each other label that a dep leads to.
type Target struct {
	*resolve.Wanted
	Name, Label string // a Foreign one has neither
	// Old is the rule that exists, or nil.
	Old *tree.Rule
	// Deps are those that Gazelle gives it.
	Deps []Dep
	// Renamed is the source that Old had, if Gazelle takes the new one for the same.
	Renamed string
	// Unwritten holds what it needs and does not get.
	Unwritten []Unwritten

	testonly, unread bool
	lacking          *symbols.Blocker   // it needs a library that it may not name, or one of several
	written          map[bool][]*Target // the deps that a person gave it, by whether only headers are asked about
}

// Stale is a rule of Gazelle's that no group needs.
type Stale struct {
	*tree.Rule
	// NamedBy is a rule of the user's that keeps it alive. Otherwise it is deleted, unless it lists what is not Gazelle's.
	NamedBy *tree.Rule
	Deleted bool
	// Edits holds what someone added to it.
	Edits []string
}

// Plan is what should be in every BUILD file.
type Plan struct {
	*group.Set
	// Targets has each after those that it needs. ByDir has them in the order to write them.
	Targets []*Target
	ByDir   map[*tree.Dir][]*Target
	Stale   map[*tree.Dir][]Stale
	// Homeless holds the new files under "cuda_scope listed" that could not join a rule.
	Homeless []*tree.File

	byLabel map[string]*Target
	byGroup map[*group.Group]*Target
	namedBy map[*tree.Rule]*tree.Rule
	// blocked holds the targets that cannot be built, as far as is known before Gazelle's index is.
	blocked map[*Target]*symbols.Blocker
	joining map[*tree.Rule]map[string][]string
}

// Make matches what is wanted with the rules that exist.
func Make(s *group.Set, wanted []*resolve.Wanted) *Plan {
	p := &Plan{
		Set: s, ByDir: map[*tree.Dir][]*Target{}, Stale: map[*tree.Dir][]Stale{},
		byLabel: map[string]*Target{}, byGroup: map[*group.Group]*Target{}, blocked: map[*Target]*symbols.Blocker{},
	}
	p.findNamed()
	for _, w := range wanted {
		if w.Module == nil || !p.isLinkedByHand(w.Module[0]) {
			p.byGroup[w.Group] = &Target{Wanted: w, Old: w.Rule}
			p.Targets = append(p.Targets, p.byGroup[w.Group])
		}
	}
	for _, g := range s.Groups {
		if t := p.byGroup[g]; t != nil {
			p.ByDir[g.Dir] = append(p.ByDir[g.Dir], t)
		}
	}
	for _, d := range s.Dirs {
		p.match(d)
	}
	p.chooseDeps()
	p.addDeviceLinks()
	p.joinListedRules()
	return p
}

// findNamed finds the rules of Gazelle's that the user names, in any attribute.
func (p *Plan) findNamed() {
	p.namedBy = map[*tree.Rule]*tree.Rule{}
	for _, r := range p.Rules {
		for attr, values := range r.Attrs {
			if attr == "name" || attr == "tags" {
				continue
			} else if r.Ours && (attr == "deps" || slices.Contains(buildfile.FileAttrs, attr)) {
				values = buildfile.Kept(r.Syntax, attr)
			}
			for _, value := range values {
				if named := r.Dir.RuleAt(value); named != nil && named.Ours {
					p.namedBy[named] = cmp.Or(p.namedBy[named], r)
				}
			}
		}
	}
}

// isLinkedByHand reports whether someone has linked a Python module's library into a rule of their own.
func (p *Plan) isLinkedByHand(module *symbols.Unit) bool {
	return slices.ContainsFunc(module.Dir.Package.Rules, func(r *tree.Rule) bool {
		return p.namedBy[r] != nil && p.namedBy[r].Compiles() && slices.Contains(r.Files, module.File)
	})
}

// first orders true before false.
func first(a, b bool) int { return graph.If(b, 1, 0) - graph.If(a, 1, 0) }

// match pairs a package's targets with the rules that Gazelle wrote before, so that names and edits last.
func (p *Plan) match(d *tree.Dir) {
	targets := p.ByDir[d]
	// Programs choose first, since people run them by name, and CUDA comes before C++.
	slices.SortStableFunc(targets, func(a, b *Target) int {
		return cmp.Or(first(a.IsProgram(), b.IsProgram()), first(!a.Auxiliary, !b.Auxiliary), first(a.IsCUDA(), b.IsCUDA()))
	})
	ours := graph.Filter(d.Rules, func(r *tree.Rule) bool { return r.Ours && r.Kind != "cuda_device_link" })
	listing, named, used := map[*tree.File][]*tree.Rule{}, map[string]*tree.Rule{}, map[*tree.Rule]bool{}
	for _, r := range ours {
		named[r.Name] = r
		for _, f := range r.Files {
			listing[f] = append(listing[f], r)
		}
	}
	byName := func(t *Target) []*tree.Rule {
		return graph.Map(t.names(), func(name string) *tree.Rule { return named[name] })
	}
	byFiles := func(t *Target) (rules []*tree.Rule) {
		for _, f := range slices.Backward(t.Files()) { // sources first: a header may move between two libraries
			rules = append(rules, listing[f]...)
		}
		return graph.Prefer(rules, func(r *tree.Rule) bool { return t.isNamed(r) })
	}
	for _, sameKind := range []bool{true, false} {
		for _, candidates := range []func(*Target) []*tree.Rule{byFiles, byName} {
			for _, t := range graph.Filter(targets, (*Target).isNew) {
				fitting := graph.Filter(candidates(t), func(r *tree.Rule) bool { return r != nil && !used[r] && (r.Kind == t.Kind || !sameKind) && t.canBe(r) })
				if fitting != nil {
					t.Old, used[fitting[0]] = fitting[0], true
				}
			}
		}
	}
	for _, r := range ours {
		if !used[r] && !p.followRename(r, targets) {
			p.retire(r)
		}
	}
	p.name(d, targets)
	slices.SortStableFunc(targets, func(a, b *Target) int { return first(a.IsLibrary(), b.IsLibrary()) })
}

func (t *Target) isNew() bool { return t.Old == nil && !t.Foreign }

// names returns the names that a new rule would take, best first.
func (t *Target) names() []string {
	suffixes := []string{"", "_cc", "_lib"}
	switch {
	case t.Module != nil: // Python imports it by the name of its file, so a second goes into a directory
		return []string{t.Stem, tree.TargetName(t.Module[0].Stem()) + "/" + t.Stem}
	case t.IsProgram() && t.IsCUDA():
		suffixes = []string{"", "_bin", "_cuda"}
	case t.IsProgram():
		suffixes = []string{"", "_cc", "_bin"}
	case t.IsCUDA():
		suffixes = []string{"", "_lib", "_cuda"}
	}
	return graph.Map(suffixes, func(suffix string) string { return t.Stem + suffix })
}

func (t *Target) isNamed(r *tree.Rule) bool { return tree.IsNamedAfter(r.Name, t.Stem) }

func (t *Target) canBe(r *tree.Rule) bool {
	switch {
	case t.IsProgram():
		return tree.IsProgram(r.Kind) && (t.Module != nil) == buildfile.IsMarked(r.Syntax, "linkshared")
	case t.IsLibrary():
		// A source that leaves its directory's library, or joins it, does not take the name along.
		forFile := slices.ContainsFunc(r.Files, func(f *tree.File) bool { return tree.IsNamedAfter(r.Name, tree.TargetName(f.Stem())) })
		forDir := tree.IsNamedAfter(r.Name, r.Dir.Name())
		return strings.HasSuffix(r.Kind, "_library") && (t.isNamed(r) || t.Auxiliary && !forDir || !t.Auxiliary && !forFile && !strings.HasPrefix(r.Name, t.Stem))
	}
	return r.Kind == t.Kind && r.Value("out") == t.Out
}

// followRename gives a program's rule to a new source of its package, if its own is gone and deleting it would lose
// something. Among several it takes the one whose name is most like the old.
func (p *Plan) followRename(r *tree.Rule, targets []*Target) bool {
	srcs := r.Attrs["srcs"]
	if !tree.IsProgram(r.Kind) || len(srcs) != 1 || !r.IsGone(srcs[0]) || p.namedBy[r] == nil && p.edits(r) == nil {
		return false
	}
	likeness := func(t *Target) (n int) { // the pairs of letters that the names share
		for i := range len(t.Stem) - 1 {
			n += strings.Count(strings.TrimSuffix(srcs[0], path.Ext(srcs[0])), t.Stem[i:i+2])
		}
		return n
	}
	heirs := graph.Prefer(graph.Filter(targets, func(t *Target) bool { return t.isNew() && t.IsProgram() && t.Module == nil }),
		func(t *Target) bool {
			return strings.HasSuffix(t.Kind, "_test") == strings.HasSuffix(r.Kind, "_test")
		})
	slices.SortStableFunc(heirs, func(a, b *Target) int { return likeness(b) - likeness(a) })
	if heirs == nil || len(heirs) > 1 && likeness(heirs[0]) == likeness(heirs[1]) {
		return false
	}
	heirs[0].Old, heirs[0].Renamed = r, srcs[0]
	return true
}

// edits returns the attributes and comments of a rule of Gazelle's that a person must have written.
func (p *Plan) edits(r *tree.Rule) (edits []string) {
	for _, attr := range r.Syntax.AttrKeys() {
		values := graph.Filter(r.Attrs[attr], func(value string) bool {
			ours := attr == "deps" && p.isInferable(r.Dir.Absolute(value)) || attr == "visibility" && value == public
			return !ours && !slices.Contains(r.Marked(attr), value) || slices.Contains(buildfile.Kept(r.Syntax, attr), value)
		})
		if values != nil && !buildfile.IsMarked(r.Syntax, attr) && !slices.Contains(append(buildfile.FileAttrs, "kind", "out"), attr) {
			edits = append(edits, attr+" = "+strings.Join(values, " "))
		}
	}
	build.Walk(r.Dir.File.File.Stmt[r.Syntax.Index()], func(e build.Expr, _ []build.Expr) {
		for _, c := range slices.Concat(e.Comment().Before, e.Comment().Suffix) {
			if !buildfile.IsMark(c) {
				edits = append(edits, strconv.Quote(c.Token))
			}
		}
	})
	return edits
}

func (p *Plan) retire(r *tree.Rule) {
	kept := slices.ContainsFunc(buildfile.FileAttrs, func(attr string) bool {
		theirs := func(name string) bool { return !p.isOurFile(r, name) && !slices.Contains(r.Marked(attr), name) }
		return buildfile.Kept(r.Syntax, attr) != nil || r.Kind != "filegroup" && slices.ContainsFunc(r.Attrs[attr], theirs)
	})
	p.Stale[r.Dir] = append(p.Stale[r.Dir], Stale{r, p.namedBy[r], p.namedBy[r] == nil && !kept, p.edits(r)})
}

// isOurFile reports whether Gazelle may have listed a file. Labels, assembly, and what a macro generates are someone else's.
func (p *Plan) isOurFile(r *tree.Rule, name string) bool {
	if buildfile.IsLabel(name) {
		return false
	}
	f := r.Dir.Child(name)
	if f != nil && f.Generated {
		return f.Withheld == ""
	}
	return f != nil && p.Owners(f) != nil || r.IsGone(name) || tree.RoleOf(name) != tree.Other && r.Dir.IsOnDisk(name)
}

func (p *Plan) name(d *tree.Dir, targets []*Target) {
	taken := map[string]bool{}
	for _, r := range d.Rules {
		taken[r.Name] = true
	}
	for _, stale := range p.Stale[d] {
		taken[stale.Name] = !stale.Deleted
	}
	for _, name := range d.RegularFiles {
		// gazelle_cc and Go's language name their rules after the directory and its files.
		if d.BesideCC && tree.HasCCSuffix(name) {
			f := d.Child(name)
			_, predicted := ccRule(f)
			taken[d.Name()], taken[d.Name()+"_test"], taken[f.Stem()], taken[predicted] = true, true, true, true
		} else if strings.HasSuffix(name, ".go") {
			taken[d.Name()], taken[d.Name()+"_lib"], taken[d.Name()+"_test"] = true, true, true
		}
	}
	for _, t := range graph.Filter(targets, func(t *Target) bool { return !t.Foreign }) {
		if t.Old != nil {
			t.Name = t.Old.Name
		}
		for i, names := 0, t.names(); t.Name == ""; i++ {
			name := t.Stem + "_" + strconv.Itoa(i-len(names)+2)
			if i < len(names) {
				name = names[i]
			}
			// A program is a file in the output tree, where a package of the same name is a directory.
			sub := p.Dir(path.Join(d.Path, name))
			if !taken[name] && (!d.Holds(name) || sub != nil && (!t.IsProgram() || sub.Package != sub)) {
				t.Name, taken[name] = name, true
			}
		}
		t.Label = label.New("", d.Path, t.Name).String()
		p.byLabel[t.Label] = t
	}
}

// TargetOf returns the target of a group.
func (p *Plan) TargetOf(g *group.Group) *Target { return p.byGroup[g] }

// Syntax returns the call that Gazelle may edit, or nil for a new rule.
func (t *Target) Syntax() *rule.Rule {
	if t.Old == nil {
		return nil
	}
	return t.Old.Syntax
}
