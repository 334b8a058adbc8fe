package plan

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/rule"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// NewRule makes the rule of a target that has none.
func (p *Plan) NewRule(t *Target) *rule.Rule {
	r := rule.NewRule(t.Kind, t.Name)
	if !strings.HasSuffix(t.Kind, "_test") && (t.Package.BuildFile == nil || !t.Package.BuildFile.HasDefaultVisibility()) {
		r.SetAttr("visibility", []string{"//visibility:public"})
	}
	// A source that moves to a new library takes along the flags that someone gave it.
	for _, old := range rulesListingFiles(t) {
		if old.Kind == t.Kind && t.isLibrary() && len(t.units) > 0 {
			for _, attr := range []string{"archs", "copts", "defines", "host_copts", "linkopts", "local_defines"} {
				buildfile.SetList(r, attr, buildfile.List{Want: buildfile.Plain(old.HandValues(attr)...), Ordered: true})
			}
			break
		}
	}
	return r
}

// WriteFiles brings a rule's kind and its lists of files up to date. It reports false if the rule should go,
// because every file of it has.
func (p *Plan) WriteFiles(t *Target, r *rule.Rule) bool {
	if t.fixed {
		return removeFiles(t.Existing, func(name string) bool { return isGone(t.Package, name) })
	}
	if t.Existing != nil && t.Existing.Kind != t.Kind {
		r.SetKind(t.Kind)
	}
	buildfile.SetMarked(r, "name", t.auxiliary || len(t.Files()) == 0 || !tree.IsUsualName(t.Name, t.stem))
	for _, attr := range tree.FileAttrs {
		var want []buildfile.Value
		for _, f := range t.filesOf(attr) {
			if f.Dir.Package == t.Package {
				want = append(want, buildfile.Value{Text: t.Package.Relative(f.Path)})
			}
		}
		for _, part := range t.parts[attr] {
			want = append(want, buildfile.Value{Text: t.relative(labelOf(part.Package, part.Name)), Marked: true})
		}
		slices.SortFunc(want, func(a, b buildfile.Value) int { return strings.Compare(a.Text, b.Text) })
		buildfile.SetList(r, attr, buildfile.List{Want: want, Stale: func(name string) bool { return isOurs(t.Package, name) }})
	}
	if t.Kind == "cuda_module" && t.Existing == nil {
		r.SetAttr("kind", moduleKind(t.out))
		r.SetAttr("out", t.out)
	}
	return true
}

func (t *Target) filesOf(attr string) []*tree.File {
	switch {
	case attr == "srcs" && t.Kind == "filegroup":
		return t.headers
	case t.Kind == "filegroup":
		return nil
	case attr == "srcs":
		return t.Files()[len(t.headers):]
	}
	return slices.DeleteFunc(slices.Clone(t.headers), func(f *tree.File) bool { return (f.Role == tree.Header) != (attr == "hdrs") })
}

// isOurs reports whether Gazelle may have listed a file. Labels, generated files and assembly are someone else's.
func isOurs(pkg *tree.Dir, name string) bool {
	return isGone(pkg, name) || !buildfile.IsLabel(name) && tree.RoleOf(name) != tree.Other && !slices.Contains(pkg.Generated, name)
}

// isGone looks at the disk, because an excluded file is not in the tree and may yet be in a hand-written rule.
func isGone(pkg *tree.Dir, name string) bool {
	if buildfile.IsLabel(name) || pkg.Holds(name) || path.Ext(name) == "" {
		return false
	}
	if pkg.BuildFile != nil && slices.ContainsFunc(pkg.BuildFile.Rules, func(r *rule.Rule) bool { return r.Name() == name }) {
		return false
	}
	_, err := os.Lstat(filepath.Join(pkg.Config.RepoRoot, pkg.Path, name))
	return os.IsNotExist(err)
}

// removeFiles reports false if it took the rule's last file.
func removeFiles(r *tree.Rule, stale func(string) bool) bool {
	hasFiles := func() bool {
		return slices.ContainsFunc(tree.FileAttrs, func(attr string) bool { return r.Syntax.Attr(attr) != nil })
	}
	had := hasFiles()
	for _, attr := range tree.FileAttrs {
		buildfile.SetList(r.Syntax, attr, buildfile.List{Stale: stale})
	}
	return hasFiles() || !had
}

// Retire deletes a rule that no target needs, or leaves it only the files that someone else put there.
func Retire(r *tree.Rule) {
	if isDisposable(r) {
		r.Syntax.Delete()
	} else {
		removeFiles(r, func(name string) bool { return isOurs(r.Dir, name) })
	}
}

func isDisposable(r *tree.Rule) bool {
	kept := slices.ContainsFunc(tree.FileAttrs, func(attr string) bool { return buildfile.HasKeptValue(r.Syntax, attr) })
	return !kept && (r.Marked || !slices.ContainsFunc(r.HandValues(tree.FileAttrs...), func(name string) bool { return !isOurs(r.Dir, name) }))
}
