package targets

import (
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/rule"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
)

// Draft starts the rule of a target, under the given kind, with its files. Finish adds the rest.
func (p *Plan) Draft(t *Target, kind string) buildfile.Draft {
	d := buildfile.Draft{Rule: rule.NewRule(kind, t.Name)}
	if t.Existing != nil {
		d.Old = t.Existing.Syntax
		d.Preserve(buildfile.FileAttrs)
	} else {
		d.MarkName()
		t.inheritFlags(d)
	}
	if t.fixed {
		return d
	}
	for _, attr := range buildfile.FileAttrs {
		var want []buildfile.Value
		for _, f := range t.filesOf(attr) {
			if f.Dir.Package == t.Package {
				want = append(want, buildfile.Value{Text: t.Package.Relative(f.Path)})
			}
		}
		for _, part := range t.parts[attr] {
			want = append(want, buildfile.Value{Text: t.relative(part.Label()), Mark: buildfile.Mark})
		}
		slices.SortFunc(want, func(a, b buildfile.Value) int { return strings.Compare(a.Text, b.Text) })
		d.SetList(attr, buildfile.List{Want: want, Stale: func(name string) bool { return p.isOurs(t.Existing, name) }})
	}
	if t.Kind == "cuda_module" && t.Existing == nil {
		d.SetAttr("kind", moduleKind(t.out))
		d.SetAttr("out", t.out)
	}
	return d
}

// inheritFlags has a source that moves to a new library take along the flags that someone gave it.
func (t *Target) inheritFlags(d buildfile.Draft) {
	for _, old := range rulesListingFiles(t) {
		if old.Kind == t.Kind && old.IsOurs() && t.isLibrary() && len(t.units) > 0 {
			for _, attr := range []string{"archs", "copts", "defines", "host_copts", "linkopts", "local_defines"} {
				if values := old.Attrs[attr]; values != nil && buildfile.IsEditableList(old.Syntax, attr) {
					d.SetAttr(attr, rule.UnsortedStrings(values))
				}
			}
			return
		}
	}
}

func (t *Target) filesOf(attr string) []*repo.File {
	switch {
	case attr == "srcs" && t.Kind == "filegroup":
		return t.headers
	case t.Kind == "filegroup":
		return nil
	case attr == "srcs":
		return t.Files()[len(t.headers):]
	}
	return slices.DeleteFunc(slices.Clone(t.headers), func(f *repo.File) bool { return (f.Role == repo.Header) != (attr == "hdrs") })
}

// isOurs reports whether Gazelle may have listed a file. Labels, assembly, and what is generated or may be, are
// someone else's, unless the plan has another place for them.
func (p *Plan) isOurs(r *repo.Rule, name string) bool {
	if r == nil || buildfile.IsLabel(name) {
		return false
	}
	f := p.repo.File(path.Join(r.Dir.Path, name))
	if f != nil && (p.owners[f] != nil || p.Unit(f) != nil) {
		return true
	}
	return r.IsGone(name) || repo.RoleOf(name) != repo.Other && r.Dir.IsOnDisk(name)
}

// Retire deletes a rule that no target needs. If something keeps it, it loses only the files that Gazelle gave it.
func (p *Plan) Retire(r *repo.Rule) {
	if label := labelOf(r.Dir, r.Name); p.removed[label] || p.byLabel[label] != nil {
		r.Syntax.Delete()
		return
	}
	d := buildfile.Draft{Rule: r.Syntax, Old: r.Syntax}
	for _, attr := range buildfile.FileAttrs {
		d.SetList(attr, buildfile.List{Stale: func(name string) bool { return p.isOurs(r, name) }})
	}
	d.SetList("deps", buildfile.List{Stale: func(dep string) bool { return p.removed[absolute(r.Dir, dep)] }})
}

func (p *Plan) isDisposable(r *repo.Rule) bool {
	kept := slices.ContainsFunc(buildfile.FileAttrs, func(attr string) bool { return buildfile.KeptValues(r.Syntax, attr) != nil })
	return !kept && (r.Kind == "filegroup" || !slices.ContainsFunc(r.Values(buildfile.FileAttrs...), func(name string) bool { return !p.isOurs(r, name) }))
}
