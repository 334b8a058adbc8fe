package reconcile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/bazelbuild/bazel-gazelle/label"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/calls"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/group"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/resolve"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Dep is a dep that Gazelle gives a target.
type Dep struct {
	*Target
	// For is the file that it supplies, if any, which tells the rules of a Foreign target apart.
	For *tree.File
	// Given is true if it does not follow from the repository or the toolkit, so that only the mark shows who wrote it.
	Given bool
}

// Unwritten is something that a rule needs, and does not get.
type Unwritten struct {
	What string
	Why  string // "" if it is just that the rule is frozen
}

const public = "//visibility:public"

// target returns what is known about an absolute label.
func (p *Plan) target(text string) *Target {
	if p.byLabel[text] == nil {
		r := p.Dirs[0].RuleAt(text)
		t := &Target{Wanted: &resolve.Wanted{Group: &group.Group{}}, Label: text, Old: r, unread: r == nil || !r.Ours}
		if p.byLabel[text] = t; r != nil {
			t.Kind, t.Dir = r.Kind, r.Dir
		}
	}
	return p.byLabel[text]
}

// isInferable reports whether Gazelle would have found a dep itself if it were needed, or the dep is sure to lead nowhere.
func (p *Plan) isInferable(dep string) bool {
	root := p.Dirs[0]
	l, here := root.Label(dep)
	switch d, r := p.Dir(l.Pkg), root.RuleAt(dep); {
	case !here:
		return known.IsToolkitLabel(dep)
	case d == nil:
		return !root.IsOnDisk(l.Pkg) // or else it is excluded
	case r == nil:
		return !d.MayMakeAnything()
	default: // no name shows the need for a library that is always linked
		readable := (r.Kind == "cc_library" || r.Kind == "cuda_library") && r.Files != nil && !r.Partial && r.Attrs["alwayslink"] == nil
		return r.Ours || r.IsProto() || readable
	}
}

// edges returns a target's deps as they will be. If only headers are asked about, it leaves out those that pass none on.
func (p *Plan) edges(t *Target, headers bool) []*Target {
	if t.Old != nil && t.written == nil {
		staying := func(labels []string) []*Target {
			labels = graph.Map(labels, t.Old.Dir.Absolute)
			return graph.Map(graph.Filter(labels, func(dep string) bool { return !t.Old.Ours || !p.isInferable(dep) }), p.target)
		}
		t.written = map[bool][]*Target{false: staying(t.Old.DepLabels()), true: staying(t.Old.Values("deps", "actual"))}
	}
	edges := slices.Clip(t.written[headers])
	for _, dep := range t.Deps {
		edges = append(edges, dep.Target)
	}
	return edges
}

// Edges returns all the deps that a target will have.
func (p *Plan) Edges(t *Target) []*Target { return p.edges(t, false) }

// reaches reports whether anything beneath a target matches.
func (p *Plan) reaches(t *Target, headers bool, matches func(*Target) bool) bool {
	return graph.Reaches(p.Edges(t), func(dep *Target) []*Target { return p.edges(dep, headers) }, matches)
}

// mayHoldAnything is true of a dep that Gazelle has not read. One in another repository counts only if outside is set.
func (t *Target) mayHoldAnything(outside bool) bool {
	if strings.HasPrefix(t.Label, "@") {
		return outside && !strings.HasPrefix(t.Label+"//", "@cuda//") && !known.IsModuleLabel(t.Label)
	}
	return t.unread || t.Rule != nil && t.Rule.Partial
}

// has reports whether a target's deps supply a file already. If trusting, one that may hold it is taken to.
func (p *Plan) has(t *Target, need group.Need, trusting bool) bool {
	namesake := func(f *tree.File) bool { return f.Base() == need.File.Base() }
	return p.reaches(t, need.Reason.IsInclude(), func(dep *Target) bool {
		return slices.Contains(need.From, dep.Group) || trusting && dep.mayHoldAnything(need.Reason != group.ByPath) ||
			trusting && need.Reason == group.BySearch && slices.ContainsFunc(dep.Headers, namesake)
	})
}

// chooseDeps does Gazelle's rules first, since what the user's lack depends on what those bring.
func (p *Plan) chooseDeps() {
	for _, t := range p.Targets {
		if t.Rule == nil {
			p.supply(t)
		}
	}
	beneath := map[string]*graph.Set[*Target]{}
	for _, t := range graph.Filter(p.Targets, func(t *Target) bool { return t.Kind != "filegroup" && t.IsEditable() }) {
		for _, text := range t.givenDeps() {
			if beneath[text] == nil {
				beneath[text] = &graph.Set[*Target]{}
				beneath[text].Add(graph.Reachable([]*Target{p.target(text)}, p.Edges)...)
			}
			if !beneath[text].Has(t) { // no library depends on itself
				t.gain(Dep{Target: p.target(text), Given: true})
			}
		}
	}
	for _, t := range slices.Concat(graph.Components(p.Targets, p.Edges)...) {
		// A rule without sources builds as it is, so what it lacks is not worth a message.
		if t.Rule != nil && t.Rule.Compiles() && !t.Dir.Frozen && t.Dir.Settings.Scope != "listed" && (t.IsEditable() || t.Units != nil) {
			p.complete(t)
		}
	}
}

// givenDeps returns the labels that cuda_deps asks for.
func (t *Target) givenDeps() []string {
	return t.Setting(func(s *tree.Settings) []string { return s.Deps })
}

// supply gives a target that is not the user's all that it needs.
func (p *Plan) supply(t *Target) {
	for _, g := range t.Beneath {
		t.gain(Dep{Target: p.byGroup[g]})
	}
	// Needs that leave a choice come last, when a dep for another may have made it.
	var later, undecided []group.Need
	options := func(need group.Need) []*Target {
		return graph.Filter(graph.Map(need.From, func(g *group.Group) *Target { return p.byGroup[g] }), func(dep *Target) bool {
			return p.isVisible(dep, t.Dir) && (need.Reason != group.Perhaps || p.blocked[dep] == nil && (!dep.isTestOnly() || t.isTestOnly()))
		})
	}
	for _, need := range t.Needs {
		if fit := options(need); len(need.From) > 1 || fit == nil {
			later = append(later, need)
		} else if !t.Foreign || !fit[0].Foreign || t.IsProgram() || need.Reason == group.Companion {
			// Deps between gazelle_cc's libraries are its own affair: one more could close a cycle.
			t.gain(Dep{Target: fit[0], For: need.File})
		}
	}
	given := sync.OnceValue(t.givenDeps)
	named := func(dep *Target) bool {
		return slices.Contains(given(), dep.Label) || t.Old != nil && dep.Old != nil && slices.Contains(t.Old.Deps, dep.Old)
	}
	for _, need := range later {
		switch fit, dep := options(need), p.byGroup[need.From[0]]; {
		case fit == nil && need.Reason == group.Perhaps:
		case (fit != nil || !named(dep)) && p.has(t, need, fit == nil && !need.Reason.IsInclude()):
		case fit != nil:
			fit = graph.Prefer(fit, named, func(dep *Target) bool { return !dep.isTestOnly() }, func(dep *Target) bool { return dep.Units == nil })
			if len(fit) == 1 || named(fit[0]) || fit[0].Units == nil {
				t.gain(Dep{Target: fit[0], For: need.File})
			} else {
				undecided = append(undecided, need)
			}
		default: // with the dep written, Bazel too will say what is wrong
			t.gain(Dep{Target: dep})
			t.lacking = cmp.Or(t.lacking, &symbols.Blocker{Need: dep.Label, Cause: dep.Label + " is needed where it is not visible. Widen its visibility"})
		}
	}
	for _, need := range graph.Filter(undecided, func(need group.Need) bool { return !p.has(t, need, false) }) {
		fit := options(need)
		t.lacking = cmp.Or(t.lacking, &symbols.Blocker{Need: need.File.Path, Cause: fmt.Sprintf(
			"%s is in %d libraries, such as %s and %s. Add the right one to the deps", need.File.Path, len(fit), fit[0].Label, fit[1].Label)})
	}
	for _, dep := range p.outsideDeps(t) {
		t.gain(dep)
	}
	p.blocked[t] = t.blocker(p.Blocked, p.blocked)
}

// outsideDeps returns what a target's files need of the toolkit, of well-known modules, and by a directive.
func (p *Plan) outsideDeps(t *Target) []Dep {
	deps := p.toolkitDeps(t, t.Toolkit)
	for _, h := range t.Outside {
		if h.Label != label.NoLabel {
			deps = append(deps, Dep{Target: p.target(h.Label.String()), Given: true})
		}
	}
	for _, u := range t.Units {
		if main := u.Framework.Main(t.Dir.Config.ModuleToApparentName); t.IsProgram() && main != "" {
			deps = append(deps, Dep{Target: p.target(main), Given: true})
		}
	}
	return deps
}

func (p *Plan) toolkitDeps(t *Target, needs known.Needs) []Dep {
	return graph.Map(needs.Targets(t.IsCUDA()), func(name string) Dep { return Dep{Target: p.target(label.New("cuda", "", name).String())} })
}

// blocker returns why a target cannot be built, or nil.
func (t *Target) blocker(ofUnits map[*symbols.Unit]*symbols.Blocker, ofDeps map[*Target]*symbols.Blocker) *symbols.Blocker {
	units := slices.Concat(t.Units, t.Module)
	b := cmp.Or(append(graph.Map(units, func(u *symbols.Unit) *symbols.Blocker { return ofUnits[u] }), t.Blocker, t.lacking)...)
	for i := 0; i < len(t.Deps) && (units == nil || !units[0].Vouched); i++ {
		b = cmp.Or(b, ofDeps[t.Deps[i].Target])
	}
	return b
}

// IsEditable is false of a rule that must be left as it is.
func (t *Target) IsEditable() bool {
	return t.Rule == nil || !t.Rule.Frozen && t.Dir.Settings.Scope != "listed"
}

// IsInScope is false of a rule for C++ that is not Gazelle's, under "cuda_scope cuda".
func (t *Target) IsInScope() bool { return !t.IsFixed() || t.IsCUDA() || t.Dir.Settings.Scope == "all" }

// mayGain reports whether a dep is any of Gazelle's business. Out of scope, only its own CUDA rules are, and what it gave before.
func (t *Target) mayGain(dep *Target) bool {
	return t.IsInScope() || dep.IsCUDA() && !dep.IsFixed() && !dep.unread || t.gained(dep)
}

// gained reports whether an earlier run gave the target a dep with the mark.
func (t *Target) gained(dep *Target) bool {
	return t.Old != nil && slices.Contains(graph.Map(t.Old.Marked("deps"), t.Dir.Absolute), dep.Label)
}

func (t *Target) gain(dep Dep) {
	switch {
	case !t.mayGain(dep.Target):
	case !t.IsEditable():
		t.Unwritten = append(t.Unwritten, Unwritten{What: cmp.Or(dep.Label, "a library of gazelle_cc's")})
	case dep.Foreign || !slices.ContainsFunc(t.Deps, func(other Dep) bool { return other.Target == dep.Target }):
		t.Deps, t.testonly = append(t.Deps, dep), t.testonly || dep.isTestOnly()
	}
}

// complete gives a rule of the user's only those deps that it cannot do without.
func (p *Plan) complete(t *Target) {
	r := t.Rule
	// What it gained before stays for as long as it is needed, even if a newer dep of the user's may now supply the same.
	needed := p.outsideDeps(t)
	for _, need := range t.Needs {
		needed = append(needed, graph.Map(need.From, func(g *group.Group) Dep { return Dep{Target: p.byGroup[g], For: need.File} })...)
	}
	for _, dep := range needed {
		if t.IsEditable() && t.gained(dep.Target) {
			t.gain(dep)
		}
	}
	mayLinkAnything := r.Partial || r.Attrs["linkopts"] != nil
	for _, need := range t.Needs {
		dep := p.byGroup[need.From[0]]
		// A library may leave it to each program to supply what it calls.
		sure := len(need.From) == 1 && need.Reason != group.ByGuess
		optional := !need.Reason.IsInclude() && (mayLinkAnything || !t.IsProgram() && (!sure || r.Frozen && dep.Rule != nil))
		if optional || !t.mayGain(dep) || p.has(t, need, true) {
			continue
		}
		why := ""
		switch {
		case !sure:
			why = "more than one target could supply that"
		case p.reaches(dep, false, func(other *Target) bool { return other == t }):
			why = "a dep on " + dep.Label + " would make a cycle"
		case !p.isVisible(dep, t.Dir) || dep.isTestOnly() && !t.isTestOnly():
			why = "it may not depend on " + dep.Label + ", for that one's visibility or testonly"
		case p.blocked[dep] != nil && r.Marked("tags") == nil:
			why = dep.Label + " cannot be built"
		default:
			t.gain(Dep{Target: dep, For: need.File})
		}
		if why != "" && (need.Reason.IsInclude() || t.IsProgram()) {
			t.Unwritten = append(t.Unwritten, Unwritten{need.File.Path, why})
		}
	}
	for _, dep := range p.toolkitDeps(t, p.lackingToolkit(t)) {
		t.gain(dep)
	}
	for _, h := range t.Outside {
		// A directive is an order. A well-known module is a guess, which another repository may make needless.
		if h.Label != label.NoLabel && !p.reaches(t, true, func(dep *Target) bool {
			return dep.Label == h.Label.String() || (h.Module != nil || r.Frozen) && (dep.mayHoldAnything(true) || strings.HasPrefix(dep.Label+"//", "@"+h.Label.Repo+"//"))
		}) {
			t.gain(Dep{Target: p.target(h.Label.String()), Given: true})
		}
	}
	if t.Toolkit&known.FFTCallbacks != 0 && slices.Contains(r.DepLabels(), "@cuda//:cufft") {
		t.Unwritten = append(t.Unwritten, Unwritten{"@cuda//:cufft_static", "it names @cuda//:cufft, with which cuFFT callbacks fail"})
	}
	if r.Frozen && t.wantsRDC() && !t.isRDC() && slices.Contains(tree.Kinds, r.Kind) {
		t.Unwritten = append(t.Unwritten, Unwritten{What: "rdc = True"})
	}
}

// lackingToolkit returns those of a rule's needs that nothing which it reaches may meet.
func (p *Plan) lackingToolkit(t *Target) known.Needs {
	needs := t.Toolkit &^ known.FFTCallbacks
	if t.IsCUDA() {
		needs = needs.Linked() // the compiler has the rest
	}
	met := t.Rule.Attrs["linkopts"] != nil || needs.Targets(t.IsCUDA()) == nil || p.reaches(t, false, func(dep *Target) bool {
		if l, _ := t.Dir.Label(dep.Label); l.Repo == "cuda" {
			needs &^= known.MetBy(l.Name)
		} else if dep.IsCUDA() {
			needs &^= known.MetBy("cuda_runtime")
		}
		return needs == 0 || dep.mayHoldAnything(true) || dep.Old != nil && dep.Old.Attrs["linkopts"] != nil
	})
	if met {
		return 0
	}
	return needs | t.Toolkit&known.FFTCallbacks
}

func (t *Target) isTestOnly() bool {
	var values []string
	if t.Dir != nil {
		values = t.Dir.Default("default_testonly")
	}
	if t.Old != nil && t.Old.Attrs["testonly"] != nil && (t.IsFixed() || t.unread || !buildfile.IsMarked(t.Syntax(), "testonly")) {
		values = t.Old.Attrs["testonly"]
	}
	return t.testonly || strings.HasSuffix(t.Kind, "_test") || slices.Contains(values, "True") || slices.Contains(values, "1")
}

func (p *Plan) isVisible(t *Target, from *tree.Dir) bool {
	visibility := t.Dir.Default("default_visibility")
	switch given := t.Dir.Settings.Visibility; {
	case t.Foreign || t.Dir == from:
		return true
	case t.Rule == nil && given != nil:
		visibility = given
	case t.Old != nil && t.Old.Attrs["visibility"] != nil:
		visibility = t.Old.Attrs["visibility"]
	case t.Rule == nil && visibility == nil:
		return t.Old == nil || t.Old.Marked("visibility") != nil // it is about to be public
	}
	return admits(t.Dir, visibility, from.Path, 0)
}

// admits reports whether a visibility in d's BUILD file lets a package in. What Gazelle cannot read is taken to.
func admits(d *tree.Dir, visibility []string, pkg string, depth int) bool {
	const maxDepth = 16 // package groups may include each other, which Bazel reports
	return depth < maxDepth && slices.ContainsFunc(visibility, func(text string) bool {
		switch l, _ := d.Label(text); {
		case l.Name == "__pkg__" || l.Name == "__subpackages__":
			return l.Repo == "" && (l.Pkg == pkg || l.Name != "__pkg__" && tree.Contains(l.Pkg, pkg))
		case text == "//visibility:private":
			return false
		}
		g := d.RuleAt(text)
		listed := func(sign string) bool {
			return slices.ContainsFunc(g.Attrs["packages"], func(spec string) bool {
				dir, deep := strings.CutSuffix(strings.TrimPrefix(spec, sign+"//"), "...")
				return dir == pkg || deep && tree.Contains(strings.TrimSuffix(dir, "/"), pkg) || sign == "" && (spec == "public" || spec == calls.Unknown)
			})
		}
		return g == nil || listed("") && !listed("-") || admits(g.Dir, g.Attrs["includes"], pkg, depth+1)
	})
}
