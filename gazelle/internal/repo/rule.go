package repo

import (
	"path"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
)

// Rule is a target that a BUILD file already has.
type Rule struct {
	*buildfile.Call
	Dir       *Dir
	Name      string
	Kind      string // with map_kind and alias_kind undone
	Ownership Ownership
	// Unsure is true of a rule that is Generated only by its looks.
	Unsure bool
	Files  []*File
	// Partial is true if it may hold code that Gazelle has not read.
	Partial bool
	// Vouches is true if someone has given the rule what its files need from outside the repository.
	Vouches bool

	deps []*Rule // those of Deps that are in the repository
}

// Listing is the mention of a file in a rule.
type Listing struct {
	Rule   *Rule
	Public bool // in hdrs or textual_hdrs
	Kept   bool // by # keep on the file
}

// IsProgram reports whether a kind is a binary or a test.
func IsProgram(kind string) bool {
	return strings.HasSuffix(kind, "_binary") || strings.HasSuffix(kind, "_test") || kind == "pybind_extension"
}

// Kind undoes map_kind and alias_kind.
func (d *Dir) Kind(kind string) string {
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

// Values returns the strings that attributes may hold, without those that carry the mark of generated values.
func (r *Rule) Values(attrs ...string) []string {
	var values []string
	for _, attr := range attrs {
		values = append(values, r.Attrs[attr]...)
	}
	return values
}

// Deps returns the labels that were written as the rule's deps, or as what an alias stands for.
func (r *Rule) Deps() []string {
	return r.Values("deps", "implementation_deps", "dynamic_deps", "actual")
}

// IsMarked reports whether Gazelle wrote an attribute that has one value.
func (r *Rule) IsMarked(attr string) bool {
	return r.Syntax != nil && buildfile.IsMarked(r.Syntax, attr)
}

// HasMarked reports whether Gazelle wrote a value into a list.
func (r *Rule) HasMarked(attr, text string) bool {
	return r.Syntax != nil && buildfile.HasMarkedValue(r.Syntax, attr, text)
}

// Compiles reports whether the rule is one for C++ or CUDA.
func (r *Rule) Compiles() bool {
	return strings.Contains(r.Kind, "cc_") || strings.Contains(r.Kind, "cuda_") || strings.HasPrefix(r.Kind, "pybind_") || r.Attrs["hdrs"] != nil
}

// IsProto reports whether the rule compiles protocol buffers, and so puts their headers on the search path itself.
func (r *Rule) IsProto() bool { return r.Kind == "cc_proto_library" || r.Kind == "cc_grpc_library" }

func (t *Repo) readRules(d *Dir) {
	for _, c := range d.calls {
		r := d.named[c.Value("name")]
		if r == nil || r.Call != c {
			continue
		}
		for _, text := range r.Deps() {
			if dep := t.RuleAt(d, text); dep != nil {
				r.deps = append(r.deps, dep)
			}
		}
		if !r.Compiles() && !r.IsMarked("name") {
			continue
		}
		kept := c.Syntax == nil || d.Frozen || c.Syntax.ShouldKeep() || !slices.Contains(buildfile.Kinds, r.Kind) ||
			slices.ContainsFunc(buildfile.FileAttrs, func(attr string) bool { return !buildfile.IsEditableList(c.Syntax, attr) })
		// gazelle_cc is about to rewrite its rules, so only what it will leave alone lists a file.
		foreign := d.BesideCC && strings.HasPrefix(r.Kind, "cc_")
		lists := !foreign || kept || c.Attrs["include_prefix"] != nil
		indirect := t.readFiles(r, lists)
		switch {
		case !lists:
			r.Attrs["srcs"], r.Attrs["hdrs"] = nil, nil // nor does it claim one
			continue
		case kept:
		case foreign || indirect || slices.ContainsFunc(r.Files, func(f *File) bool { return f.Refused != nil }):
			r.Ownership = HandWritten
		default:
			r.judge()
		}
		d.Rules = append(d.Rules, r)
		r.updateVouches()
	}
}

// readFiles reports whether any file comes by way of a label.
func (t *Repo) readFiles(r *Rule, lists bool) (indirect bool) {
	r.Partial = !slices.Contains(buildfile.Kinds, r.Kind) && r.Kind != "cuda_objects"
	for _, attr := range buildfile.FileAttrs {
		var kept []string
		if r.Syntax != nil {
			kept = buildfile.KeptValues(r.Syntax, attr)
		}
		for _, value := range r.Attrs[attr] {
			files := t.filesAt(r.Dir, value, 0)
			r.Partial = r.Partial || files == nil
			for _, f := range files {
				indirect = indirect || f.Path != path.Join(r.Dir.Path, value)
				r.Files, r.Partial = append(r.Files, f), r.Partial || attr == "srcs" && (f.Generated || f.Refused != nil || f.Role == Other)
				if lists {
					f.Listings = append(f.Listings, Listing{Rule: r, Public: attr != "srcs", Kept: slices.Contains(kept, value)})
				}
			}
		}
	}
	return indirect
}

func (r *Rule) updateVouches() {
	outside := len(r.Attrs["linkopts"]) > 0 || slices.ContainsFunc(r.Deps(), func(dep string) bool {
		return strings.HasPrefix(dep, "@") && !IsToolkitLabel(dep)
	})
	r.Vouches = !r.HasMarked("tags", "manual") && !slices.Contains(r.Attrs["tags"], "manual") && (r.Ownership != Generated || outside)
}

// IsToolkitLabel reports whether Gazelle may have written a label for a toolkit header.
func IsToolkitLabel(dep string) bool {
	name, ok := strings.CutPrefix(dep, "@cuda//:")
	return dep == "@cuda" || ok && known.IsToolkitTarget(name)
}

// Reaches returns the nearest rule that lists a file that matches, among those that list f and their deps as written.
func (f *File) Reaches(matches func(*File) bool) (found *Rule) {
	var roots []*Rule
	for _, l := range f.Listings {
		roots = append(roots, l.Rule)
	}
	found, _ = graph.Find(roots, func(r *Rule) []*Rule { return r.deps }, func(r *Rule) bool { return slices.ContainsFunc(r.Files, matches) })
	return found
}

// IncludeName returns the name under which strip_include_prefix and include_prefix offer a header, or "".
func (r *Rule) IncludeName(f *File) string {
	strip, prefix := r.Value("strip_include_prefix"), r.Value("include_prefix")
	if strip == "" && prefix == "" || r.IsMarked("strip_include_prefix") {
		return ""
	}
	root, absolute := strings.CutPrefix(strip, "/")
	if !absolute {
		root = path.Join(r.Dir.Path, strip)
	}
	return path.Join(prefix, strings.TrimPrefix(f.Path, path.Clean(root)+"/"))
}
