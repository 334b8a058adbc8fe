package targets

import (
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
)

// disownUnsureRules takes for hand-written the Unsure rules that the plan would harm, and returns them.
func (p *Plan) disownUnsureRules() (disowned []*repo.Rule) {
	for _, d := range p.repo.Dirs {
		for _, r := range d.Rules {
			if r.Unsure && harms(p.byLabel[labelOf(d, r.Name)], r) {
				disowned = append(disowned, r)
			}
		}
	}
	for _, r := range disowned {
		r.Disown()
	}
	return disowned
}

// harms reports whether r would lose a file that exists, change its kind or gain a tag, in becoming t.
func harms(t *Target, r *repo.Rule) bool {
	if t == nil || t.Existing != r {
		t = &Target{Kind: r.Kind}
	}
	for _, attr := range buildfile.FileAttrs {
		var staying graph.Set[string]
		for _, f := range t.filesOf(attr) {
			staying.Add(r.Dir.Relative(f.Path))
		}
		if slices.ContainsFunc(r.Attrs[attr], func(name string) bool { return !staying.Has(name) && (!r.IsGone(name) || !r.MayLoseGoneFiles()) }) {
			return true
		}
	}
	return t.Kind != r.Kind || t.blocker() != nil && !r.HasMarked("tags", "manual")
}

// reach answers what a person's rule has already, through its deps as they will be.
type reach struct {
	*Plan
	start []string
}

// node returns what is known about a label: the plan's target, or else the rule as it is written. Both may be nil.
func (p *Plan) node(text string) (*Target, *repo.Rule) {
	if t := p.byLabel[text]; t != nil {
		return t, t.Existing
	}
	return nil, p.repo.RuleAt(p.repo.Dirs[0], text)
}

// depsOf leaves out what the rule cannot pass on, if only headers are asked about.
func (p *Plan) depsOf(text string, headers bool) (deps []string) {
	t, r := p.node(text)
	if r != nil {
		written := r.Deps()
		if headers {
			written = r.Values("deps", "actual")
		}
		for _, dep := range written {
			if dep = absolute(r.Dir, dep); !p.removed[dep] && (!r.IsOurs() || !p.isInferable(dep)) {
				deps = append(deps, dep)
			}
		}
	}
	if t != nil {
		deps = append(deps, t.labels.Items...)
		deps = append(deps, toolkitLabels(t)...)
		for _, dep := range t.deps.Items {
			if !dep.Foreign && t.Editable() {
				deps = append(deps, dep.Label())
			}
		}
	}
	return deps
}

func (r reach) has(headers bool, matches func(text string, t *Target, rule *repo.Rule) bool) bool {
	_, found := graph.Find(r.start, func(text string) []string { return r.depsOf(text, headers) }, func(text string) bool {
		t, rule := r.node(text)
		return matches(text, t, rule)
	})
	return found
}

// isUnread reports whether a dep may hold anything at all. One in another repository counts only if outside is set.
func isUnread(text string, t *Target, r *repo.Rule, outside bool) bool {
	if strings.HasPrefix(text, "@") {
		return outside && !strings.HasPrefix(text+"//", "@cuda//") && !known.IsModuleLabel(text)
	}
	return t == nil && (r == nil || !r.Compiles() && r.Kind != "alias") ||
		r != nil && !r.IsProto() && r.Partial && !r.IsOurs() && !r.Unsure
}

// supplies reports whether anything that the rule reaches has a file, or could stand in for it.
func (r reach) supplies(f *repo.File, header, searched bool) bool {
	return r.has(header, func(text string, t *Target, rule *repo.Rule) bool {
		var files []*repo.File
		if t != nil {
			files = t.Files()
		} else if rule != nil {
			files = rule.Files
		}
		// A header that is searched for may be any file of that name.
		return isUnread(text, t, rule, searched) || slices.ContainsFunc(files, func(own *repo.File) bool {
			return own == f || header && searched && own.Base() == f.Base()
		})
	})
}

// keepOnlyLackingDeps leaves a rule that a person wrote only those new deps that it cannot do without.
func (p *Plan) keepOnlyLackingDeps(order []*Target) {
	for _, t := range order {
		if !t.isGuarded() || !t.Editable() {
			continue
		}
		planned, needs := t.deps, t.toolkit
		t.deps, t.toolkit = graph.Set[*Target]{}, 0
		r := reach{p, p.depsOf(t.Label(), false)}
		unread := t.Existing.Partial && !t.Existing.Unsure
		var own graph.Set[*repo.File]
		own.Add(t.Files()...)
		add := func(dep *Target, f *repo.File, header, ambiguous bool) {
			switch {
			case dep == nil || !dep.isLibrary() || !header && (ambiguous || !planned.Has(dep.entry())) && !t.isProgram():
				// A library may leave it to each program to supply what it calls.
			case ambiguous:
				p.warn(t.Package, "%s seems to need %s, but more than one target could supply that; add the right one by hand", t.Label(), f.Path)
			case !planned.Has(dep.entry()):
				p.warn(t.Package, "%s seems to need %s, but a dep on its library would make a cycle", t.Label(), f.Path)
			case !dep.entry().isVisibleTo(t.Package):
				p.warn(t.Package, "%s seems to need %s, but may not depend on %s, for its visibility or testonly", t.Label(), f.Path, dep.entry().Label())
			default:
				t.deps.Add(dep.entry())
				r.start = append(r.start, dep.entry().Label())
			}
		}
		for _, f := range t.wantedHeaders.Items {
			if !own.Has(f) && !r.supplies(f, true, p.isSearchedFor(t, f)) {
				add(p.ownerFor(t, f), f, true, len(p.owners[f]) > 1)
			}
		}
		for _, u := range t.units {
			for _, used := range u.Uses.Items {
				if !own.Has(used.File) && !unread && t.Existing.Attrs["linkopts"] == nil && !r.supplies(used.File, false, true) {
					add(p.builderFor(t, used), used.File, false, u.Guessed.Has(used) || len(used.File.Listings) > 1 && p.builders[used] != nil && p.builders[used].fixed)
				}
			}
		}
		t.toolkit = r.lackingToolkit(t, needs)
		t.outside.Items = slices.DeleteFunc(t.outside.Items, func(h *preprocess.Header) bool {
			// A directive is an order. Anything else is a guess, which another repository may make needless.
			return (h.Module != nil || h.Label == label.NoLabel) && r.has(true, func(text string, dep *Target, rule *repo.Rule) bool {
				return isUnread(text, dep, rule, true) || strings.HasPrefix(text+"//", "@"+h.Label.Repo+"//")
			})
		})
	}
}

func (p *Plan) isSearchedFor(t *Target, header *repo.File) bool {
	for _, f := range t.Files() {
		for _, v := range p.Views[f] {
			if slices.ContainsFunc(v.Includes, func(i preprocess.Include) bool { return i.File == header && !i.Searched && i.Quoted }) {
				return false
			}
		}
	}
	return true
}

// lackingToolkit returns those of the needs that nothing which the rule reaches may meet.
func (r reach) lackingToolkit(t *Target, needs known.Needs) known.Needs {
	if t.isCUDA() {
		needs &= needs.Linked() | known.FFTCallbacks // the compiler has the rest
	}
	if needs.Targets(t.isCUDA()) == nil || t.Existing.Attrs["linkopts"] != nil {
		return needs & known.FFTCallbacks
	}
	r.has(false, func(text string, dep *Target, rule *repo.Rule) bool {
		switch name, isToolkit := strings.CutPrefix(text, "@cuda//:"); {
		case isUnread(text, dep, rule, true) || rule != nil && rule.Attrs["linkopts"] != nil:
			needs &= known.FFTCallbacks
		case text == "@cuda":
			needs &^= known.MetBy("cuda")
		case isToolkit:
			needs &^= known.MetBy(name)
		case dep != nil && dep.isCUDA():
			needs &^= known.MetBy("cuda_runtime")
		}
		return needs&^known.FFTCallbacks == 0
	})
	return needs
}

func (t *Target) isVisibleTo(pkg *repo.Dir) bool {
	visibility := t.visibility()
	if t.Existing != nil && (t.isGuarded() || visibility == nil) {
		if visibility = t.Existing.Attrs["visibility"]; t.Existing.Value("testonly") != "" && t.Package != pkg {
			return false
		}
	} else if visibility == nil && !t.hasDefaultVisibility() {
		return true
	}
	if visibility == nil {
		visibility = t.Package.DefaultVisibility()
	}
	return t.Foreign || t.Package == pkg || slices.ContainsFunc(visibility, func(text string) bool {
		l, _ := t.Package.Label(text)
		return text == "//visibility:public" || l.Name == "__pkg__" && l.Pkg == pkg.Path || l.Name == "__subpackages__" && repo.Contains(l.Pkg, pkg.Path)
	})
}
