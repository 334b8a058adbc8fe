package tree

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/calls"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// The kinds of rule that the language writes.
var (
	CUDAKinds = []string{"cuda_library", "cuda_binary", "cuda_test", "cuda_module", "cuda_device_link"}
	Kinds     = slices.Concat(CUDAKinds, []string{"cc_library", "cc_binary", "cc_test", "filegroup"})
)

// Rule is a call that a BUILD file makes, of whatever kind.
type Rule struct {
	Dir  *Dir
	Name string // "" if it has none, or one that is not known
	Kind string // with map_kind and alias_kind undone
	// Attrs holds every string that each attribute may hold, without the deps and flags that carry the mark.
	Attrs map[string][]string
	// Syntax is nil inside a macro or a comprehension.
	Syntax *rule.Rule
	// Macro is true of the call of a macro whose own calls are listed too. It has only its literal strings.
	Macro bool
	// Ours is true if the rule follows the sources. Any other is the user's, and is never changed if it is Frozen.
	Ours, Frozen bool
	// Pins is true of a rule of the user's for C++ or CUDA, or an alias, which may stand for one.
	Pins  bool
	Files []*File
	// Partial is true if it may hold code that Gazelle has not read.
	Partial bool
	// Deps are the rules of the repository among DepLabels.
	Deps []*Rule
}

// IsProgram reports whether a kind is a binary or a test.
func IsProgram(kind string) bool {
	return strings.HasSuffix(kind, "_binary") || strings.HasSuffix(kind, "_test") || strings.HasSuffix(kind, "bind_extension")
}

// Values returns the strings that attributes may hold.
func (r *Rule) Values(attrs ...string) (values []string) {
	for _, attr := range attrs {
		values = append(values, r.Attrs[attr]...)
	}
	return values
}

// Value returns an attribute that is one known string, or "".
func (r *Rule) Value(attr string) string {
	if values := r.Attrs[attr]; len(values) == 1 && !strings.Contains(values[0], calls.Unknown) {
		return values[0]
	}
	return ""
}

// DepLabels returns what was written as the rule's deps, or as what an alias stands for.
func (r *Rule) DepLabels() []string {
	return r.Values("deps", "implementation_deps", "dynamic_deps", "actual")
}

// Label returns the rule's absolute label.
func (r *Rule) Label() string { return label.New("", r.Dir.Path, r.Name).String() }

// Marked returns the values that Gazelle wrote into a list.
func (r *Rule) Marked(attr string) []string {
	if r.Syntax == nil {
		return nil
	}
	return buildfile.Marked(r.Syntax, attr)
}

// IsBlocked reports whether Gazelle has tagged the rule manual.
func (r *Rule) IsBlocked() bool { return slices.Contains(r.Marked("tags"), "manual") }

// Compiles reports whether the rule is one for C++ or CUDA.
func (r *Rule) Compiles() bool {
	byKind := strings.Contains(r.Kind, "cc_") || strings.Contains(r.Kind, "cuda_") || strings.Contains(r.Kind, "bind_")
	return (byKind || r.Attrs["hdrs"] != nil) && r.Name != "" && !r.Macro && r.Kind != "cuda_instances"
}

// IsProto reports whether the rule compiles protocol buffers, and so puts their headers on the search path itself.
func (r *Rule) IsProto() bool { return r.Kind == "cc_proto_library" || r.Kind == "cc_grpc_library" }

// Kind undoes map_kind and alias_kind.
func (d *Dir) Kind(kind string) string {
	if aliased, ok := d.Config.AliasMap[kind]; ok {
		kind = aliased
	}
	if i := slices.IndexFunc(Kinds, func(original string) bool { return d.MappedKind(original) == kind }); i >= 0 {
		return Kinds[i]
	}
	return kind
}

// MappedKind applies map_kind, which may take several steps.
func (d *Dir) MappedKind(kind string) string {
	for range len(d.Config.KindMap) {
		if mapped, ok := d.Config.KindMap[kind]; ok {
			kind = mapped.KindName
		}
	}
	return kind
}

// followed are the attributes in which a marked value is worked out afresh in every run.
var followed = []string{"deps", "data", "defines", "local_defines", "copts", "host_copts", "linkopts", "tags", "visibility"}

func (d *Dir) readRules(reader *calls.Reader) {
	if d.File == nil {
		return
	}
	var made []*calls.Call
	made, d.Opaque = reader.Read(calls.Package{
		Path: d.Path, Content: d.File.Content, Glob: d.globber(),
		IsRule: func(name string) bool { return slices.Contains(Kinds, d.Kind(name)) },
	})
	d.named = make(map[string]*Rule, len(made))
	direct := map[string]*Rule{}
	for _, c := range made {
		r := &Rule{Dir: d, Kind: d.Kind(c.Kind), Attrs: c.Attrs}
		if r.Kind == "package" {
			d.defaults = r.Attrs
		}
		if r.Name, d.Rules = r.Value("name"), append(d.Rules, r); r.Name == "" {
			continue
		}
		if d.named[r.Name] = r; !c.InMacro {
			direct[r.Name] = r
		}
	}
	for _, syntax := range d.File.Rules {
		if r := direct[syntax.Name()]; r != nil {
			r.Syntax, r.Kind = syntax, d.Kind(strings.TrimPrefix(syntax.Kind(), "native."))
			continue
		}
		r := &Rule{Dir: d, Name: syntax.Name(), Kind: syntax.Kind(), Attrs: map[string][]string{}, Macro: true}
		for _, attr := range syntax.AttrKeys() {
			r.Attrs[attr] = buildfile.Literals(syntax.Attr(attr))
		}
		d.Rules = append(d.Rules, r)
	}
	for _, r := range d.Rules {
		r.judge()
	}
}

// judge decides who owns a rule.
func (r *Rule) judge() {
	// gazelle_cc is about to rewrite its rules, but leaves those with a prefix alone.
	prefixed := r.isCC() && r.Attrs["include_prefix"] != nil
	r.Frozen = r.Syntax == nil || r.Dir.Frozen || prefixed || r.Syntax.ShouldKeep() || !slices.Contains(Kinds, r.Kind) ||
		slices.ContainsFunc(buildfile.FileAttrs, func(attr string) bool { return !buildfile.IsPlainList(r.Syntax, attr) })
	if r.Frozen || r.Dir.Settings.Scope == "listed" {
		return
	}
	r.Ours = buildfile.IsMarked(r.Syntax, "name") && !r.isCC() && !r.isCopy()
	for _, attr := range followed {
		if marked := r.Marked(attr); marked != nil && (r.Ours || attr != "visibility") {
			r.Attrs[attr] = graph.Filter(r.Attrs[attr], func(value string) bool { return !slices.Contains(marked, value) })
		}
	}
}

func (r *Rule) isCC() bool { return r.Dir.BesideCC && strings.HasPrefix(r.Kind, "cc_") }

var nameSuffix = regexp.MustCompile(`^(_textual|_header)?(_lib|_bin|_cc|_cuda|_[0-9]+)?$`)

// IsNamedAfter reports whether Gazelle may have made the name of a rule from that of a directory or a file.
func IsNamedAfter(name, stem string) bool {
	suffix, ok := strings.CutPrefix(name, TargetName(stem))
	return ok && nameSuffix.MatchString(suffix)
}

// isCopy is true of a rule that someone made from one of Gazelle's, mark and all: a program with several sources, or a
// rule under a name of their own that stands beside its model.
func (r *Rule) isCopy() bool {
	files, program := r.Values(buildfile.FileAttrs...), IsProgram(r.Kind)
	if program && (len(files) > 1 || len(files) == 1 && r.Attrs["linkshared"] != nil) {
		return true
	}
	stems := []string{r.Dir.Name()}
	for _, name := range files {
		stems = append(append(stems, stemOf(name)), strings.Split(path.Dir(name), "/")...)
	}
	usual := r.Marked("supported_archs") != nil || slices.ContainsFunc(stems, func(stem string) bool { return IsNamedAfter(r.Name, stem) })
	return !usual && files != nil && slices.ContainsFunc(r.Dir.Rules, func(other *Rule) bool {
		sameJob := strings.HasSuffix(r.Kind, "_library") || program && slices.Equal(other.Attrs["srcs"], files)
		return other != r && other.Kind == r.Kind && sameJob && other.Syntax != nil && buildfile.IsMarked(other.Syntax, "name")
	})
}

// globber returns the package's glob, which Gazelle's exclusions do not change.
func (d *Dir) globber() func(include, exclude []string) []string {
	listed := map[bool][]string{}
	return func(include, exclude []string) []string {
		if slices.Contains(include, calls.Unknown) {
			return []string{calls.Unknown}
		}
		deep := slices.ContainsFunc(include, func(pattern string) bool { return strings.Contains(pattern, "/") || pattern == "**" })
		if listed[deep] == nil {
			listed[deep] = d.list("", deep)
		}
		include = graph.Map(include, func(pattern string) string { return strings.ReplaceAll(pattern, calls.Unknown, "*") })
		return graph.Filter(listed[deep], func(name string) bool { return matchesAny(include, name) && !matchesAny(exclude, name) })
	}
}

func (d *Dir) list(sub string, deep bool) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(d.Config.RepoRoot, d.Path, sub)) // Gazelle reports the failure
	if sub != "" && rule.MatchBuildFile("", d.Config.ValidBuildFileNames, entries) != "" {
		return nil
	}
	for _, e := range entries {
		if !e.IsDir() {
			names = append(names, path.Join(sub, e.Name()))
		} else if deep && e.Name() != ".git" {
			names = append(names, d.list(path.Join(sub, e.Name()), deep)...)
		}
	}
	return names
}

// Label parses a label in d's BUILD file, where a bare name counts as one. ok is false for another repository's.
func (d *Dir) Label(text string) (l label.Label, ok bool) {
	if strings.Contains(text, calls.Unknown) {
		return label.NoLabel, false
	} else if !buildfile.IsLabel(text) {
		return label.New("", d.Path, text), true
	}
	l, isKnown := d.tree.labels[text]
	if !isKnown {
		l, _ = label.Parse(text) // which gives no label for a bad one
		d.tree.labels[text] = l
	}
	if l.Repo == "@" || l.Repo == d.Config.RepoName {
		l.Repo = ""
	}
	return l.Abs("", d.Path), l.Name != "" && l.Repo == ""
}

// Absolute gives a label one spelling. What is no label it returns as it is.
func (d *Dir) Absolute(text string) string {
	if l, _ := d.Label(text); l.Name != "" {
		return l.String()
	}
	return text
}

// RuleAt returns the target that a label in d's BUILD file names, or nil.
func (d *Dir) RuleAt(text string) *Rule {
	if l, ok := d.Label(text); ok && d.tree.dirs[l.Pkg] != nil {
		return d.tree.dirs[l.Pkg].named[l.Name]
	}
	return nil
}

func (d *Dir) rulesAt(labels []string) []*Rule {
	return graph.Filter(graph.Map(labels, d.RuleAt), func(r *Rule) bool { return r != nil })
}

// Default returns an attribute of the package's call of package().
func (d *Dir) Default(attr string) []string {
	return d.defaults[attr]
}

var plainKind = regexp.MustCompile(`^(cc_(library|binary|test|import|(shared|static|proto|grpc)_library|toolchain\w*)|` +
	`cuda_(library|binary|test|module|objects|import|device_link|instances)|(go|py|sh|java|proto)_(library|binary|test)|` +
	`filegroup|genrule|alias|package|package_group|exports_files|config_setting|test_suite|gazelle)$`)

// MayMakeAnything reports whether d's BUILD file has a call that may make targets or files under any name.
func (d *Dir) MayMakeAnything() bool {
	return d.Opaque != nil || slices.ContainsFunc(d.Rules, func(r *Rule) bool {
		unknown := strings.Contains(strings.Join(r.Values("name", "outs", "out"), ""), calls.Unknown)
		return !r.Macro && (unknown || !plainKind.MatchString(r.Kind))
	})
}

// IsGone reports whether a file that the rule lists is certain not to exist, and not to be generated.
func (r *Rule) IsGone(name string) bool {
	d := r.Dir
	if buildfile.IsLabel(name) || path.Ext(name) == "" || d.Holds(name) || d.named[name] != nil || d.IsOnDisk(name) {
		return false
	}
	return r.Ours || !d.MayMakeAnything()
}
