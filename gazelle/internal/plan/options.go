package plan

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/rule"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// setting returns the values of a directive for the target's files, which a merge may bring from several places.
func (t *Target) setting(of func(*tree.Settings) []string) []string {
	var all graph.Set[*tree.Settings]
	for _, f := range t.Files() {
		all.Add(f.Dir.Settings)
	}
	if len(all.Items) == 1 {
		return of(all.Items[0])
	}
	var values graph.Set[string]
	for _, settings := range all.Items {
		values.Add(of(settings)...)
	}
	return values.Items
}

// WriteOptions brings a rule's flags, search path and tags up to date.
func (p *Plan) WriteOptions(t *Target, r *rule.Rule) {
	if t.Kind == "filegroup" {
		return
	}
	flags := func(attr string, values ...[]string) {
		buildfile.SetList(r, attr, buildfile.List{Want: buildfile.Marked(slices.Concat(values...)...), Ordered: true})
	}
	forSources := func(of func(*tree.Settings) []string) []string {
		if len(t.units) == 0 {
			return nil
		}
		return t.setting(of)
	}
	var searchPath, openMP, includes []string
	for _, root := range t.searchPath.Items {
		searchPath = append(searchPath, "-I"+cmp.Or(root, "."))
	}
	if t.sourceNeeds()&known.OpenMP != 0 {
		openMP = []string{"-fopenmp"}
	}
	for _, root := range t.roots.Items {
		relative, _ := filepath.Rel("/"+t.Package.Path, "/"+root) // cannot fail between absolute paths
		includes = append(includes, relative)
	}
	slices.Sort(includes)
	flags("includes", includes)
	flags("defines", t.setting(func(s *tree.Settings) []string { return s.Defines }))
	flags("local_defines", forSources(func(s *tree.Settings) []string { return s.LocalDefines }))
	hostCopts := forSources(func(s *tree.Settings) []string { return s.HostCopts })
	if t.isCUDA() {
		flags("copts", searchPath, forSources(func(s *tree.Settings) []string { return s.Copts }))
	} else {
		flags("copts", searchPath, hostCopts, openMP)
		flags("host_copts")
	}
	if t.Kind != "cuda_module" {
		if t.isCUDA() {
			flags("host_copts", hostCopts, openMP)
		}
		flags("linkopts", forSources(func(s *tree.Settings) []string { return s.Linkopts }), openMP)
	}
	buildfile.SetScalar(r, "strip_include_prefix", t.stripPrefix)
	buildfile.SetScalar(r, "alwayslink", t.alwayslink)
	buildfile.SetScalar(r, "rdc", t.needsRDC())
	buildfile.SetList(r, "tags", buildfile.List{Want: t.tags()})
}

func (t *Target) tags() []buildfile.Value {
	for _, u := range t.entry().units {
		if u.Blocker != nil && !t.Foreign {
			return []buildfile.Value{{Text: "manual", Marked: true, Note: "needs " + u.Blocker.Need}}
		}
	}
	return nil
}
