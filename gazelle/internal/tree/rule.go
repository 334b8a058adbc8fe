package tree

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
)

// Ownership says how much of an existing rule is Gazelle's to change.
type Ownership uint8

// The degrees of ownership.
const (
	// Generated rules have a name that Gazelle gives, and are written afresh or deleted.
	Generated Ownership = iota
	// HandWritten rules keep their files and their deps. They gain the deps that they lack.
	HandWritten
	// Kept rules are never changed.
	Kept
)

// Rule is a C++ or CUDA rule that a BUILD file already has.
type Rule struct {
	Syntax    *rule.Rule
	Dir       *Dir
	Name      string
	Kind      string // with map_kind and alias_kind undone
	Ownership Ownership
	Marked    bool // its name carries the mark of generated values
	Files     []*File
	// Vouches is true if someone has given the rule what its files need from outside the tree.
	Vouches bool
}

// Listing is the mention of a file in a rule.
type Listing struct {
	Rule   *Rule
	Public bool // in hdrs or textual_hdrs
	Kept   bool // by # keep on the file
}

// FileAttrs are the attributes that list a rule's files.
var FileAttrs = []string{"srcs", "hdrs", "textual_hdrs"}

// NameSuffixes are tried in turn when the name of a directory or a source is taken.
var NameSuffixes = []string{"", "_lib", "_bin", "_cc", "_cuda"}

// IsUsualName reports whether Gazelle may have named a rule after base.
func IsUsualName(name, base string) bool {
	suffix, ok := strings.CutPrefix(name, base)
	return ok && slices.Contains(NameSuffixes, suffix)
}

// IsProgram reports whether a kind is a binary or a test.
func IsProgram(kind string) bool {
	return strings.HasSuffix(kind, "_binary") || strings.HasSuffix(kind, "_test")
}

// Kind returns the kind of a rule in d with map_kind and alias_kind undone.
func (d *Dir) Kind(r *rule.Rule) string {
	kind := r.Kind()
	if aliased, ok := d.Config.AliasMap[kind]; ok {
		kind = aliased
	}
	for _, original := range buildfile.Kinds {
		if d.MappedKind(original) == kind {
			return original
		}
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

// addExcludedHeaders makes known the headers that are excluded because a hand-written rule has them.
// Like generated ones, they can be included but are not read.
func (t *Tree) addExcludedHeaders(d *Dir) {
	if d.BuildFile == nil {
		return
	}
	for _, r := range d.BuildFile.Rules {
		byHand := r.ShouldKeep() || !IsUsualName(r.Name(), d.Name()) && !buildfile.IsMarked(r, "name")
		for _, name := range slices.Concat(r.AttrStrings("hdrs"), r.AttrStrings("textual_hdrs")) {
			if !byHand || t.files[path.Join(d.Path, name)] != nil {
				continue
			}
			if _, err := os.Stat(filepath.Join(d.Config.RepoRoot, d.Path, name)); err == nil {
				t.addFile(d, name, true)
			}
		}
	}
}

func (t *Tree) readRules(d *Dir) {
	if d.BuildFile == nil {
		return
	}
	for _, syntax := range d.BuildFile.Rules {
		r := &Rule{Syntax: syntax, Dir: d, Name: syntax.Name(), Kind: d.Kind(syntax), Marked: buildfile.IsMarked(syntax, "name")}
		compiles := strings.Contains(r.Kind, "cc_") || strings.Contains(r.Kind, "cuda_")
		computed := slices.ContainsFunc(FileAttrs, func(attr string) bool { return !buildfile.IsEditableList(syntax, attr) })
		kept := computed || d.Frozen || syntax.ShouldKeep() || !slices.Contains(buildfile.Kinds, r.Kind)
		// gazelle_cc is about to rewrite its rules, so only what it will leave alone is worth knowing.
		foreign := t.BesideCC && strings.HasPrefix(r.Kind, "cc_")
		if r.Name == "" || !compiles && !r.Marked || foreign && !kept && syntax.Attr("include_prefix") == nil {
			continue
		}
		d.Rules = append(d.Rules, r)
		t.readFiles(r)
		switch {
		case kept:
			r.Ownership = Kept
		case foreign || !r.Marked && !r.looksGenerated():
			r.Ownership = HandWritten
		}
		r.Vouches = !slices.Contains(syntax.AttrStrings("tags"), "manual") && (r.Ownership != Generated || r.hasOutsideDeps())
		if r.Ownership != Generated {
			r.encloseFiles()
		}
	}
}

func (t *Tree) readFiles(r *Rule) {
	for _, attr := range FileAttrs {
		t.EachListed(r.Dir, r.Dir.BuildFile, r.Syntax.Attr(attr), func(f *File, entry *build.StringExpr) {
			r.Files = append(r.Files, f)
			f.Listings = append(f.Listings, Listing{Rule: r, Public: attr != "srcs", Kept: entry != nil && rule.ShouldKeep(entry)})
		})
	}
}

// EachListed visits the files that an attribute of a rule in pkg names. entry is nil for one that a glob found.
func (t *Tree) EachListed(pkg *Dir, in *rule.File, value build.Expr, visit func(f *File, entry *build.StringExpr)) {
	buildfile.WalkValues(in, value, func(entry *build.StringExpr) {
		name := path.Join(pkg.Path, entry.Value)
		if buildfile.IsLabel(entry.Value) {
			if l, err := label.Parse(entry.Value); err == nil && l.Repo == "" {
				name = path.Join(l.Abs("", pkg.Path).Pkg, l.Name)
			}
		}
		if f := t.files[name]; f != nil {
			visit(f, entry)
		}
	}, func(glob rule.GlobValue) {
		t.glob(pkg, pkg, glob, func(f *File) { visit(f, nil) })
	})
}

func (t *Tree) glob(pkg, d *Dir, glob rule.GlobValue, found func(*File)) {
	for _, name := range d.FileNames {
		f := t.files[path.Join(d.Path, name)]
		matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, pkg.Relative(f.Path)) }
		if slices.ContainsFunc(glob.Patterns, matches) && !slices.ContainsFunc(glob.Excludes, matches) {
			found(f)
		}
	}
	for _, name := range d.Subdirs {
		if sub := t.dirs[path.Join(d.Path, name)]; sub.BuildFile == nil {
			t.glob(pkg, sub, glob, found)
		}
	}
}

func (r *Rule) looksGenerated() bool {
	srcs := r.Syntax.AttrStrings("srcs")
	if IsProgram(r.Kind) {
		return len(srcs) == 1 && r.Syntax.Attr("linkshared") == nil &&
			IsUsualName(r.Name, TargetName(strings.TrimSuffix(path.Base(srcs[0]), path.Ext(srcs[0]))))
	}
	spansDirs := r.Dir.Settings.Subtree != nil || r.Dir.updateOnly
	listsFiles := slices.ContainsFunc(FileAttrs, func(attr string) bool { return len(r.Syntax.AttrStrings(attr)) > 0 })
	return strings.HasSuffix(r.Kind, "_library") && IsUsualName(r.Name, r.Dir.Name()) && listsFiles &&
		(spansDirs || !slices.ContainsFunc(r.Files, func(f *File) bool { return f.Dir != r.Dir }))
}

func (r *Rule) hasOutsideDeps() bool {
	return len(r.HandValues("linkopts")) > 0 || slices.ContainsFunc(r.HandValues("deps", "implementation_deps"), func(dep string) bool {
		return strings.HasPrefix(dep, "@") && !IsToolkitLabel(dep)
	})
}

// IsToolkitLabel reports whether Gazelle may have written a label for a toolkit header.
func IsToolkitLabel(dep string) bool {
	name, ok := strings.CutPrefix(dep, "@cuda//:")
	return dep == "@cuda" || ok && known.IsToolkitTarget(name)
}

// HandValues returns the strings of list attributes that do not carry the mark of generated values.
func (r *Rule) HandValues(attrs ...string) []string {
	var values []string
	for _, attr := range attrs {
		values = append(values, buildfile.Unmarked(r.Dir.BuildFile, r.Syntax, attr)...)
	}
	return values
}

func (r *Rule) encloseFiles() {
	for _, f := range r.Files {
		for d := f.Dir; d != nil && d.BuildFile == nil; d = d.Parent {
			d.enclosed = true
		}
	}
}

// IncludeName returns the name under which strip_include_prefix and include_prefix offer a header, or "".
func (r *Rule) IncludeName(f *File) string {
	strip, prefix := r.Syntax.AttrString("strip_include_prefix"), r.Syntax.AttrString("include_prefix")
	if strip == "" && prefix == "" || buildfile.IsMarked(r.Syntax, "strip_include_prefix") {
		return ""
	}
	root, absolute := strings.CutPrefix(strip, "/")
	if !absolute {
		root = path.Join(r.Dir.Path, strip)
	}
	return path.Join(prefix, strings.TrimPrefix(f.Path, path.Clean(root)+"/"))
}
