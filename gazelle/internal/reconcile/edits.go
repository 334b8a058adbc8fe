package reconcile

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/group"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Edit is the wanted state of some attributes of a rule.
type Edit map[string]buildfile.Attribute

// Apply reports whether it changed the rule.
func (e Edit) Apply(r *rule.Rule) (changed bool) {
	for _, name := range slices.Sorted(maps.Keys(e)) {
		changed = e[name].Apply(r, name) || changed
	}
	return changed
}

// NewRule starts the rule of a target that has none. A source that moves to it takes along the flags that someone gave it.
func (t *Target) NewRule() *rule.Rule {
	r := rule.NewRule(t.Kind, t.Name)
	r.AttrComments("name").Suffix = []build.Comment{{Token: buildfile.Mark}}
	if t.Kind == "cuda_module" {
		r.SetAttr("kind", strings.TrimPrefix(path.Ext(t.Out), "."))
		r.SetAttr("out", t.Out)
	}
	if t.IsLibrary() && t.Units != nil {
		old := t.Units[0].Tracked
		for _, attr := range []string{"archs", "copts", "defines", "host_copts", "linkopts", "local_defines"} {
			if old != nil && old.Kind == t.Kind && old.Attrs[attr] != nil && buildfile.IsPlainList(old.Syntax, attr) {
				r.SetAttr(attr, rule.UnsortedStrings(old.Attrs[attr]))
			}
		}
	}
	return r
}

// FileEdit returns the lists of files, which are known before Gazelle's index is.
func (p *Plan) FileEdit(t *Target) Edit {
	e := Edit{}
	for _, attr := range buildfile.FileAttrs {
		list := buildfile.List{Canonical: func(name string) string { return strings.TrimPrefix(name, ":") }}
		if t.Rule != nil {
			// Its marked files have joined it, or are the filegroups of a cycle that an earlier version merged.
			staying := graph.Filter(t.Rule.Marked(attr), func(name string) bool { return !t.Rule.IsGone(name) })
			list.Want = buildfile.Values(buildfile.Mark, append(staying, p.joining[t.Rule][attr]...)...)
			e[attr] = list
			continue
		}
		for _, f := range graph.Filter(t.FilesOf(attr), func(f *tree.File) bool { return f.Dir.Package == t.Dir }) {
			if name := t.Dir.Relative(f.Path); f.Instances {
				list.Want = append(list.Want, buildfile.Value{Text: ":" + name, Mark: buildfile.Mark})
			} else {
				list.Want = append(list.Want, buildfile.Value{Text: name})
			}
		}
		for _, part := range t.Parts[attr] {
			list.Want = append(list.Want, buildfile.Value{Text: t.relative(p.byGroup[part].Label), Mark: buildfile.Mark})
		}
		slices.SortFunc(list.Want, func(a, b buildfile.Value) int { return strings.Compare(a.Text, b.Text) })
		list.Stale = func(name string) bool { return t.Old != nil && p.isOurFile(t.Old, name) }
		e[attr] = list
	}
	return e
}

// StaleEdit has a rule that stays lose the files that Gazelle gave it, and its deps on what is deleted.
func (p *Plan) StaleEdit(s Stale) Edit {
	e := Edit{"deps": buildfile.List{Want: buildfile.Values(buildfile.Mark, s.Marked("deps")...), Stale: func(dep string) bool {
		r := s.Dir.RuleAt(dep)
		return r != nil && slices.ContainsFunc(p.Stale[r.Dir], func(other Stale) bool { return other.Rule == r && other.Deleted })
	}}}
	for _, attr := range buildfile.FileAttrs {
		e[attr] = buildfile.List{Stale: func(name string) bool { return s.IsGone(name) || s.Kind != "filegroup" && p.isOurFile(s.Rule, name) }}
	}
	return e
}

func (t *Target) relative(absolute string) string {
	if l, _ := t.Dir.Label(absolute); l.Name != "" {
		return l.Rel("", t.Dir.Path).String()
	}
	return absolute
}

// Index is what other languages know.
type Index interface {
	// Header returns the rule that another language has for a header that is not in the repository, or "".
	Header(*includes.Header) string
	// Library returns the library that gazelle_cc puts a file in, or "".
	Library(*tree.File) string
}

// Blockers returns the targets that cannot be built, and why.
func (p *Plan) Blockers(index Index) map[*Target]*symbols.Blocker {
	ofUnits := p.Analysis.Blockers(func(h *includes.Header) bool { return index.Header(h) != "" })
	blockers := map[*Target]*symbols.Blocker{}
	for _, t := range p.Targets {
		b := t.blocker(ofUnits, blockers)
		// A rule of the user's gains no tag, but one that has Gazelle's keeps it for as long as it is needed.
		if b != nil && !t.Foreign && (t.Rule == nil || t.Rule.IsBlocked()) {
			blockers[t] = b
		}
	}
	return blockers
}

// DepValues returns a target's deps as they are written.
func (p *Plan) DepValues(t *Target, index Index) (deps []buildfile.Value) {
	skip := []string{"", t.Label}
	if t.Old != nil {
		skip = append(skip, graph.Map(t.Old.Attrs["implementation_deps"], t.Dir.Absolute)...)
	}
	add := func(text string, given bool) {
		if !slices.Contains(skip, text) {
			deps = append(deps, buildfile.Value{Text: t.relative(text), Mark: graph.If(given || t.Rule != nil, buildfile.Mark, "")})
		}
	}
	for _, dep := range t.Deps {
		if dep.Foreign {
			add(index.Library(dep.For), false)
		} else {
			add(dep.Label, dep.Given)
		}
	}
	for _, h := range t.Outside {
		if !h.Found() && t.IsInScope() && (t.Rule == nil || index.Header(h) != "" && !p.reaches(t, true, func(dep *Target) bool { return dep.mayHoldAnything(true) })) {
			add(index.Header(h), !h.Expected)
		}
	}
	return deps
}

// Edit returns the rest of a target's attributes. That of a Foreign target has no deps.
func (p *Plan) Edit(t *Target, index Index, blocker *symbols.Blocker) Edit {
	e := Edit{}
	if !t.IsFixed() && !strings.HasSuffix(t.Kind, "_test") && t.Kind != "cuda_device_link" {
		e["visibility"] = t.visibility()
	}
	if t.Kind == "filegroup" {
		return e
	}
	if !t.Foreign {
		stale := func(dep string) bool { return t.Rule == nil && p.isInferable(t.Dir.Absolute(dep)) }
		e["deps"] = buildfile.List{Want: p.DepValues(t, index), Canonical: t.Dir.Absolute, Stale: stale}
	}
	t.editFlags(e)
	if !t.IsInScope() {
		return e
	}
	data := graph.Map(t.Data, func(g *group.Group) string { return t.relative(p.byGroup[g].Label) })
	e["data"] = buildfile.List{Want: buildfile.Values(buildfile.Mark, data...), Canonical: t.Dir.Absolute}
	e["rdc"] = buildfile.Flag(t.wantsRDC())
	e["alwayslink"] = buildfile.Flag(t.IsLibrary() && (t.Alwayslink || slices.ContainsFunc(t.Units, t.alwayslinks)))
	var tags []buildfile.Value
	if blocker != nil {
		undecided := graph.Flat(t.Units, func(u *symbols.Unit) []string { return u.Undecided })
		tags = append(tags, buildfile.ManualTag(blocker.Need, slices.Compact(slices.Sorted(slices.Values(undecided)))))
	}
	if t.Rule == nil && t.UsesCUDA && strings.HasSuffix(t.Kind, "_test") {
		tags = append(tags, buildfile.Values(buildfile.Mark, t.Setting(func(s *tree.Settings) []string { return s.TestTags })...)...)
	} else if t.Rule != nil { // it was Gazelle's once
		tags = append(tags, buildfile.Values(buildfile.Mark, graph.Filter(t.Rule.Marked("tags"), func(tag string) bool { return tag != "manual" })...)...)
	}
	if e["tags"] = (buildfile.List{Want: tags}); t.IsFixed() {
		return e
	}
	roots := graph.Map(t.Roots, func(root string) string {
		relative, _ := filepath.Rel("/"+t.Dir.Path, "/"+root) // cannot fail between absolute paths
		return relative
	})
	e["includes"], e["supported_archs"] = flags(slices.Sorted(slices.Values(roots))), flags(t.Archs())
	e["strip_include_prefix"], e["linkshared"] = buildfile.Text(t.StripPrefix), buildfile.Flag(t.Module != nil)
	e["testonly"] = buildfile.Flag(t.testonly && !strings.HasSuffix(t.Kind, "_test"))
	return e
}

func flags(values []string) buildfile.List {
	return buildfile.List{Want: buildfile.Values(buildfile.Mark, values...), Ordered: true}
}

func (t *Target) editFlags(e Edit) {
	given, inferred := t.Flags()
	for _, attr := range []string{"defines", "local_defines", "copts", "host_copts", "linkopts"} {
		// A rule of the user's keeps what it has, and gains a search path only with a dep, which shows that it was not complete.
		had := func(flag string) bool { return t.Old != nil && slices.Contains(t.Old.Marked(attr), flag) }
		mayInfer := func(flag string) bool {
			return t.Rule == nil && t.IsInScope() || had(flag) || t.Deps != nil && slices.Contains(t.SearchPath, flag)
		}
		values := slices.Concat(graph.Filter(inferred[attr], mayInfer), graph.Filter(given[attr], func(flag string) bool { return t.IsInScope() || had(flag) }))
		if t.Kind != "cuda_module" || attr != "host_copts" && attr != "linkopts" {
			e[attr] = flags(values)
		}
	}
}

func (t *Target) alwayslinks(u *symbols.Unit) bool {
	if t.Rule != nil {
		return u.IsAlwayslinked() || buildfile.IsMarked(t.Syntax(), "alwayslink")
	}
	return u.IsAlwayslinked() || u.Dir.Settings.Alwayslink == "auto" && (u.Registers() || u.MakesClass())
}

func (t *Target) visibility() buildfile.List {
	// A filegroup serves a library in another package, whatever the directive allows.
	if given := t.Dir.Settings.Visibility; given != nil && t.Kind != "filegroup" {
		return buildfile.List{Want: buildfile.Values(buildfile.Mark, given...), Stale: func(text string) bool { return text == public }}
	}
	unchosen := t.Old == nil || t.Old.Marked("visibility") != nil && t.Old.Attrs["visibility"] == nil
	if unchosen && (t.Dir.Default("default_visibility") == nil || t.Kind == "filegroup") {
		return buildfile.List{Want: buildfile.Values("", public)}
	}
	return buildfile.List{}
}

// ToolkitLabel returns the one target of the toolkit that best stands for a header, or "".
func ToolkitLabel(header string) string {
	needs, _ := known.ToolkitHeader(header)
	if names := needs.Targets(false); names != nil {
		return label.New("cuda", "", names[len(names)-1]).String()
	}
	return ""
}
