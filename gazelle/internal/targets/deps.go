package targets

import (
	"slices"

	"github.com/bazelbuild/bazel-gazelle/label"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
)

// ForeignLabel returns the label of the library that gazelle_cc puts a file in, or "".
type ForeignLabel func(*repo.File) string

// Finish gives a draft its deps, flags and tags.
func (p *Plan) Finish(t *Target, d buildfile.Draft, foreign ForeignLabel) {
	if d.Old == nil {
		d.Old = d.Rule // which may have inherited flags
	} else {
		d.Preserve(buildfile.OtherAttrs)
	}
	p.WriteOptions(t, d)
	if t.Kind == "filegroup" {
		return
	}
	inferred, given := p.Deps(t, foreign)
	canonical := func(text string) string { return absolute(t.Package, text) }
	skip := []string{t.Label()}
	if t.Existing != nil {
		for _, dep := range t.Existing.Attrs["implementation_deps"] {
			skip = append(skip, canonical(dep))
		}
	}
	var deps []buildfile.Value
	for i, dep := range slices.Concat(inferred, given) {
		// Only the mark tells what Gazelle added from what a person did, unless it could infer the dep in a rule of its own.
		v := buildfile.Value{Text: t.relative(dep)}
		if i >= len(inferred) || t.isGuarded() {
			v.Mark = buildfile.Mark
		}
		if !slices.Contains(skip, dep) {
			deps = append(deps, v)
		}
	}
	stale := func(dep string) bool { return !t.isGuarded() && p.isInferable(canonical(dep)) }
	if t.isGuarded() && t.Existing.Unsure {
		static := t.toolkit&known.FFTCallbacks != 0 && slices.Contains(t.Existing.Deps(), sharedFFT)
		if static {
			deps = append(deps, buildfile.Value{Text: sharedFFT + "_static"})
		}
		stale = func(dep string) bool { return p.removed[canonical(dep)] || static && dep == sharedFFT }
	}
	d.SetList("deps", buildfile.List{Want: deps, Canonical: canonical, Stale: stale})
}

const sharedFFT = "@cuda//:cufft"

// Deps returns the labels that follow from the repository and the toolkit, and those that come from elsewhere.
func (p *Plan) Deps(t *Target, foreign ForeignLabel) (inferred, given []string) {
	var labels graph.Set[string]
	labels.Add("")
	for _, dep := range t.deps.Items {
		if !dep.Foreign {
			labels.Add(dep.Label())
		}
	}
	for _, f := range p.foreignFiles(t) {
		labels.Add(foreign(f))
	}
	labels.Add(toolkitLabels(t)...)
	for _, h := range t.outside.Items {
		if h.Expected && h.Label != label.NoLabel {
			labels.Add(h.Label.String())
		}
	}
	count := len(labels.Items)
	for _, h := range t.outside.Items {
		if h.Label != label.NoLabel {
			labels.Add(h.Label.String())
		}
	}
	labels.Add(t.labels.Items...)
	return labels.Items[1:count], labels.Items[count:]
}

func toolkitLabels(t *Target) (labels []string) {
	for _, name := range t.toolkit.Targets(t.isCUDA()) {
		labels = append(labels, label.New("cuda", "", name).String())
	}
	return labels
}

func (t *Target) relative(absolute string) string {
	l, err := label.Parse(absolute)
	if err != nil {
		return absolute
	}
	return l.Rel("", t.Package.Path).String()
}

// foreignFiles returns the files of gazelle_cc's libraries that a target needs.
func (p *Plan) foreignFiles(t *Target) []*repo.File {
	if !slices.ContainsFunc(t.deps.Items, func(dep *Target) bool { return dep.Foreign }) {
		return nil
	}
	var files []*repo.File
	note := func(f *repo.File, owner *Target) {
		if owner != nil && owner.Foreign && t.deps.Has(owner) {
			files = append(files, f)
		}
	}
	// Deps between gazelle_cc's libraries are its own affair: one more could close a cycle.
	all := !t.Foreign || t.isProgram()
	for _, header := range t.wantedHeaders.Items {
		if all {
			note(header, p.ownerFor(t, header))
		}
	}
	for _, u := range t.wantedUnits.Items {
		if all || slices.ContainsFunc(t.deps.Items, func(dep *Target) bool { return dep.companions.Has(u) }) {
			note(u.File, p.builders[u])
		}
	}
	return files
}

// isInferable reports whether Gazelle would have found a dep itself if it were needed, or the dep is sure to lead nowhere.
func (p *Plan) isInferable(dep string) bool {
	root := p.repo.Dirs[0]
	l, here := root.Label(dep)
	if !here {
		return repo.IsToolkitLabel(dep)
	}
	if p.removed[dep] {
		return true
	}
	d, r := p.repo.Dir(l.Pkg), p.repo.RuleAt(root, dep)
	switch {
	case d == nil:
		return !root.IsOnDisk(l.Pkg) // or else it is excluded
	case r == nil:
		return !d.MayDeclare(l.Name) && !d.HasUnknownOutputs()
	case r.IsOurs() || r.IsProto():
		return true
	}
	// No name shows the need for a library that is always linked.
	return (r.Kind == "cc_library" || r.Kind == "cuda_library") && len(r.Files) > 0 && !r.Partial && r.Attrs["alwayslink"] == nil
}
