package targets

import (
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/compilecommands"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
)

// setting returns the values of a directive for the target's files, which a merge may bring from several places.
func (t *Target) setting(of func(*repo.Settings) []string) []string {
	var all graph.Set[*repo.Settings]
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

// WriteOptions brings a rule's flags, search path, data, tags and visibility up to date.
func (p *Plan) WriteOptions(t *Target, d buildfile.Draft) {
	if !t.isGuarded() && !t.Foreign {
		t.writeVisibility(d)
	}
	if t.Kind == "filegroup" {
		return
	}
	t.writeFlags(d)
	var includes []string
	for _, root := range t.roots.Items {
		includes = append(includes, t.relativeDir(root))
	}
	slices.Sort(includes)
	setMarked(d, "includes", includes)
	var data []buildfile.Value
	for _, loaded := range t.data.Items {
		data = append(data, buildfile.Value{Text: t.relative(loaded.Label()), Mark: buildfile.Mark})
	}
	d.SetList("data", buildfile.List{Want: data, Canonical: func(text string) string { return absolute(t.Package, text) }})
	d.SetFlag("rdc", t.needsRDC())
	if !t.fixed {
		d.SetText("strip_include_prefix", t.stripPrefix)
		d.SetFlag("linkshared", t.module != nil)
	}
	d.SetFlag("alwayslink", t.isLibrary() && (t.alwayslink || slices.ContainsFunc(t.units, t.alwayslinks)))
	var tags []buildfile.Value
	if b := t.blocker(); b != nil && !t.Foreign && (!t.isGuarded() || t.Existing.HasMarked("tags", "manual")) {
		tags = append(tags, buildfile.Value{Text: "manual", Mark: buildfile.Mark + ": needs " + b.Need})
	}
	if !t.isGuarded() && t.usesCUDA && strings.HasSuffix(t.Kind, "_test") {
		tags = append(tags, buildfile.Values(buildfile.Mark, t.setting(func(s *repo.Settings) []string { return s.TestTags })...)...)
	}
	d.SetList("tags", buildfile.List{Want: tags})
	if !t.fixed && t.isCUDA() && len(t.units) > 0 {
		setMarked(d, "supported_archs", t.units[0].File.SupportedArchs())
	} else if !t.fixed {
		setMarked(d, "supported_archs")
	}
}

func setMarked(d buildfile.Draft, attr string, values ...[]string) {
	d.SetList(attr, buildfile.List{Want: buildfile.Values(buildfile.Mark, slices.Concat(values...)...), Ordered: true})
}

func (t *Target) alwayslinks(u *symbols.Unit) bool {
	return u.File.IsAlwayslinked() || t.isGuarded() && t.Existing.IsMarked("alwayslink") ||
		(!t.fixed || t.Foreign) && u.File.Dir.Settings.Alwayslink == "auto" && u.Registers()
}

func (t *Target) writeFlags(d buildfile.Draft) {
	forSources := func(of func(*repo.Settings) []string) []string {
		if len(t.units) == 0 {
			return nil
		}
		return t.setting(of)
	}
	given, searchPath := t.givenFlags()
	var lastDirs, openMP, named []string
	for _, option := range t.searchPath.Items {
		switch {
		case !t.mayInfer("copts", option) && !t.mayInfer("host_copts", option):
		case strings.HasPrefix(option, lastOnPath): // which nvcc does not know
			lastDirs = append(lastDirs, option)
		default:
			searchPath = append(searchPath, option)
		}
	}
	if t.sourceNeeds()&known.OpenMP != 0 && t.units[0].File.Command == nil && (!t.fixed || t.Foreign || t.Existing.HasMarked("linkopts", "-fopenmp")) {
		openMP = []string{"-fopenmp"}
	}
	for _, u := range t.units {
		if name, unnamed := u.PythonModule(); unnamed && !t.isGuarded() {
			named = []string{symbols.TorchName + "=" + name}
		}
	}
	setMarked(d, "defines", t.setting(func(s *repo.Settings) []string { return s.Defines }))
	setMarked(d, "local_defines", given.Defines, named, forSources(func(s *repo.Settings) []string { return s.LocalDefines }))
	hostCopts := slices.Concat(lastDirs, given.HostCopts, forSources(func(s *repo.Settings) []string { return s.HostCopts }), openMP)
	copts := slices.Concat(searchPath, given.Copts, forSources(func(s *repo.Settings) []string { return s.Copts }))
	if !t.isCUDA() {
		copts, hostCopts = append(searchPath, hostCopts...), nil
	}
	setMarked(d, "copts", copts)
	if t.Kind != "cuda_module" {
		setMarked(d, "host_copts", hostCopts)
		setMarked(d, "linkopts", given.Linkopts, forSources(func(s *repo.Settings) []string { return s.Linkopts }), openMP)
	}
}

// mayInfer reports whether the rule may get an option that no directive asks for. One that a person wrote gets
// it only together with a dep, which shows that it was not complete.
func (t *Target) mayInfer(attr, option string) bool {
	return !t.isGuarded() || len(t.deps.Items) > 0 || t.Existing.HasMarked(attr, option) || t.Existing.Unsure && t.Existing.Attrs["deps"] == nil
}

// givenFlags returns what a compilation database says of the target's sources.
func (t *Target) givenFlags() (flags compilecommands.Flags, searchPath []string) {
	if len(t.units) == 0 || t.units[0].File.Command == nil || t.fixed && !t.Foreign {
		return flags, nil
	}
	flags = *t.units[0].File.Command.Flags
	for _, dir := range flags.IncludeDirs {
		searchPath = append(searchPath, "-I"+buildfile.Quote(dir))
	}
	for _, header := range flags.Forced {
		searchPath = append(searchPath, "-include "+buildfile.Quote(header))
	}
	if t.isCUDA() && !flags.CUDA { // a C++ program that needs a device link; nvcc has no GNU dialects
		flags.HostCopts = slices.Clone(flags.HostCopts)
		for i, option := range flags.HostCopts {
			flags.HostCopts[i] = strings.Replace(option, "-std=gnu++", "-std=c++", 1)
		}
	}
	return flags, searchPath
}

const public = "//visibility:public"

func (t *Target) visibility() []string { return t.Package.Settings.Visibility }

func (t *Target) hasDefaultVisibility() bool { return t.Package.DefaultVisibility() != nil }

func (t *Target) writeVisibility(d buildfile.Draft) {
	if strings.HasSuffix(t.Kind, "_test") {
		return
	}
	// A filegroup serves a library in another package, whatever the directive allows.
	l := buildfile.List{Want: buildfile.Values(buildfile.Mark, t.visibility()...), Stale: func(text string) bool { return text == public }}
	if l.Want == nil || t.Kind == "filegroup" {
		l = buildfile.List{}
		wasGiven := t.Existing == nil || t.Existing.HasMarked("visibility", "") && t.Existing.Attrs["visibility"] == nil
		if wasGiven && (!t.hasDefaultVisibility() || t.Kind == "filegroup") {
			l.Want = buildfile.Values("", public)
		}
	}
	d.SetList("visibility", l)
}

// blocker returns why the target cannot be built, or nil.
func (t *Target) blocker() *symbols.Blocker {
	units := t.entry().units
	if t.module != nil {
		units = t.wantedUnits.Items
	}
	for _, u := range units {
		if u.Blocker != nil {
			return u.Blocker
		}
	}
	return nil
}
