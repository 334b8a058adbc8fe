package plan

import (
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// ForeignLabel returns the label of the library that gazelle_cc has put a file in, or "".
type ForeignLabel func(*tree.File) string

// WriteDeps brings a rule's deps and data up to date.
func (p *Plan) WriteDeps(t *Target, r *rule.Rule, foreign ForeignLabel) {
	if t.Kind == "filegroup" {
		return
	}
	var labels graph.Set[string]
	for _, dep := range t.deps.Items {
		if !dep.Foreign {
			labels.Add(labelOf(dep.Package, dep.Name))
		}
	}
	for _, f := range p.foreignFiles(t) {
		labels.Add(foreign(f))
	}
	for _, name := range t.toolkit.Targets(t.isCUDA()) {
		labels.Add(absolute(t.Package, "@cuda//:"+name))
	}
	canonical := func(text string) string { return absolute(t.Package, text) }
	skip := []string{"", labelOf(t.Package, r.Name())}
	for _, dep := range r.AttrStrings("implementation_deps") {
		skip = append(skip, canonical(dep))
	}
	inferred := len(labels.Items)
	labels.Add(t.labels.Items...)
	var deps, data []buildfile.Value
	for i, dep := range labels.Items {
		if !slices.Contains(skip, dep) {
			// Only the mark tells what a directive asked for from what a person added.
			deps = append(deps, buildfile.Value{Text: t.relative(dep), Marked: i >= inferred})
		}
	}
	buildfile.SetList(r, "deps", buildfile.List{Want: deps, Canonical: canonical, Stale: func(dep string) bool {
		return p.removed[canonical(dep)] || !t.fixed && p.isInferable(canonical(dep))
	}})
	for _, loaded := range t.data.Items {
		data = append(data, buildfile.Value{Text: t.relative(labelOf(loaded.Package, loaded.Name)), Marked: true})
	}
	buildfile.SetList(r, "data", buildfile.List{Want: data, Canonical: canonical})
}

func (t *Target) relative(absolute string) string {
	l, err := label.Parse(absolute)
	if err != nil {
		return absolute
	}
	return l.Rel("", t.Package.Path).String()
}

// foreignFiles returns the files of gazelle_cc's libraries that a target needs.
func (p *Plan) foreignFiles(t *Target) []*tree.File {
	if !p.tree.BesideCC {
		return nil
	}
	var files []*tree.File
	note := func(f *tree.File, owner *Target) {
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

// isInferable reports whether Gazelle would have found a dep itself if it were needed, or the dep leads nowhere.
func (p *Plan) isInferable(dep string) bool {
	l, err := label.Parse(dep)
	if err != nil || l.Repo != "" {
		return tree.IsToolkitLabel(dep)
	}
	d := p.tree.Dir(l.Pkg)
	if d == nil || d.BuildFile == nil {
		return true
	}
	for _, r := range d.BuildFile.Rules {
		if r.Name() == l.Name {
			hasFiles := slices.ContainsFunc(tree.FileAttrs, func(attr string) bool { return r.Attr(attr) != nil })
			return slices.Contains([]string{"cc_library", "cuda_library"}, d.Kind(r)) && (hasFiles || buildfile.IsMarked(r, "name"))
		}
	}
	return true
}

// Offering returns the label that gazelle_cc should depend on for a header that it does not own, or "".
// The name is a path from the repository's root, or as an #include has it.
func (p *Plan) Offering(name string) string {
	if p.offers == nil {
		p.offers = map[string]string{}
		offer := func(name string, f *tree.File) {
			if owners := p.owners[f]; len(owners) > 0 && !owners[0].Foreign {
				p.offers[name] = labelOf(owners[0].entry().Package, owners[0].entry().Name)
			}
		}
		for _, s := range p.roots.searches {
			offer(s.Name, s.File)
		}
		for _, f := range p.tree.Files {
			offer(f.Path, f)
		}
	}
	return p.offers[strings.TrimPrefix(name, "./")]
}
