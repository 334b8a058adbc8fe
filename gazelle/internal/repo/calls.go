package repo

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
)

// readCalls finds the targets of a BUILD file, of whatever kind, also those that macros and comprehensions make.
func (t *Repo) readCalls(d *Dir, reader *buildfile.Reader) {
	d.calls = reader.Calls(d.BuildFile, buildfile.Package{
		Glob:   d.glob,
		IsRule: func(kind string) bool { return slices.Contains(buildfile.Kinds, d.Kind(kind)) },
	})
	d.named = map[string]*Rule{}
	for _, c := range d.calls {
		if name := c.Value("name"); name != "" && !c.Expanded {
			d.named[name] = &Rule{Call: c, Dir: d, Name: name, Kind: d.Kind(c.Kind), Ownership: Kept}
		}
		// These can be included, but are not read: outputs within macros, and headers that are excluded.
		for _, name := range slices.Concat(c.Attrs["outs"], c.Attrs["out"]) {
			if !strings.Contains(name, buildfile.Unknown) {
				t.addUnread(d, name)
			}
		}
		if c.Syntax == nil || !buildfile.IsMarked(c.Syntax, "name") {
			for _, name := range slices.Concat(c.Attrs["hdrs"], c.Attrs["textual_hdrs"]) {
				if t.files[path.Join(d.Path, name)] == nil && d.IsOnDisk(name) {
					t.addUnread(d, name)
				}
			}
		}
	}
}

// IsOnDisk is true also of what is excluded, and of a broken symbolic link.
func (d *Dir) IsOnDisk(name string) bool {
	_, err := os.Lstat(filepath.Join(d.Config.RepoRoot, d.Path, name))
	return err == nil
}

// packageFiles lists what a glob sees, which Gazelle's exclusions do not change.
func (d *Dir) packageFiles(deep bool) []string {
	if d.listed[deep] != nil {
		return d.listed[deep]
	}
	var names []string
	var list func(sub string)
	list = func(sub string) {
		entries, _ := os.ReadDir(filepath.Join(d.Config.RepoRoot, d.Path, sub)) // Gazelle reports the failure
		if sub != "" && slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !e.IsDir() && d.Config.IsValidBuildFileName(e.Name()) }) {
			return
		}
		for _, e := range entries {
			if !e.IsDir() {
				names = append(names, path.Join(sub, e.Name()))
			} else if deep && e.Name() != ".git" {
				list(path.Join(sub, e.Name()))
			}
		}
	}
	list("")
	if d.listed == nil {
		d.listed = map[bool][]string{}
	}
	d.listed[deep] = names
	return names
}

func (d *Dir) glob(include, exclude []string) (found []string) {
	if slices.Contains(include, buildfile.Unknown) {
		return []string{buildfile.Unknown}
	}
	deep := slices.ContainsFunc(include, func(pattern string) bool { return strings.Contains(pattern, "/") || pattern == "**" })
	for _, name := range d.packageFiles(deep) {
		matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }
		mayMatch := func(pattern string) bool { return matches(strings.ReplaceAll(pattern, buildfile.Unknown, "*")) }
		if slices.ContainsFunc(include, mayMatch) && !slices.ContainsFunc(exclude, matches) {
			found = append(found, name)
		}
	}
	return found
}

// Label parses a label in d's BUILD file, where a bare name counts as one. ok is false for another repository's.
func (d *Dir) Label(text string) (l label.Label, ok bool) {
	if !buildfile.IsLabel(text) {
		return label.New("", d.Path, text), !strings.Contains(text, buildfile.Unknown)
	}
	// label.Parse is slow, and the same labels come up again and again.
	l, isKnown := d.labels[text]
	if !isKnown {
		l, _ = label.Parse(text) // which gives no label for a bad one
		d.labels[text] = l
	}
	if l.Repo == "@" || l.Repo == d.Config.RepoName {
		l.Repo = ""
	}
	return l.Abs("", d.Path), l.Name != "" && l.Repo == ""
}

// RuleAt returns the target, of whatever kind, that a label in d's BUILD file names, or nil.
func (t *Repo) RuleAt(d *Dir, text string) *Rule {
	if l, ok := d.Label(text); ok && t.dirs[l.Pkg] != nil {
		return t.dirs[l.Pkg].named[l.Name]
	}
	return nil
}

// filesAt returns the files that a value of srcs stands for: itself, or those of a filegroup or a genrule.
func (t *Repo) filesAt(d *Dir, text string, depth int) (files []*File) {
	const maxDepth = 16 // filegroups may name each other
	l, ok := d.Label(text)
	if f := t.files[path.Join(l.Pkg, l.Name)]; ok && f != nil {
		return []*File{f}
	}
	if r := t.RuleAt(d, text); r != nil && depth < maxDepth {
		values := r.Values("outs", "out", "actual")
		if r.Kind == "filegroup" {
			values = r.Values("srcs")
		}
		for _, value := range values {
			files = append(files, t.filesAt(r.Dir, value, depth+1)...)
		}
	}
	return files
}

// addProtoHeaders gives a cc_proto_library the headers that it generates, as if it listed them.
func (t *Repo) addProtoHeaders(r *Rule) {
	attr, suffix := "deps", ".pb.h"
	if r.Kind == "cc_grpc_library" {
		attr, suffix = "srcs", ".grpc.pb.h"
	}
	for _, dep := range r.Values(attr) {
		protos := t.RuleAt(r.Dir, dep)
		if protos == nil {
			continue
		}
		for _, src := range protos.Values("srcs") {
			l, ok := protos.Dir.Label(src)
			if stem, isProto := strings.CutSuffix(l.Name, ".proto"); ok && isProto && t.dirs[l.Pkg] != nil {
				t.addUnread(t.dirs[l.Pkg], stem+suffix)
				r.Attrs["hdrs"] = append(r.Attrs["hdrs"], "//"+l.Pkg+":"+stem+suffix)
			}
		}
	}
}

// DefaultVisibility returns what the package gives its rules, or nil.
func (d *Dir) DefaultVisibility() []string {
	for _, c := range d.calls {
		if c.Kind == "package" {
			return c.Attrs["default_visibility"]
		}
	}
	return nil
}

// MayDeclare reports whether a call in d's BUILD file may make a target or a file of that name.
func (d *Dir) MayDeclare(name string) bool {
	matches := func(pattern string) bool { return pattern != buildfile.Unknown && buildfile.Matches(pattern, name) }
	return slices.ContainsFunc(d.calls, func(c *buildfile.Call) bool {
		return slices.ContainsFunc(c.Attrs["outs"], matches) || slices.ContainsFunc(c.Attrs["out"], matches) ||
			(c.Syntax == nil || c.Expanded) && slices.ContainsFunc(c.Attrs["name"], matches)
	})
}

var plainKind = regexp.MustCompile(`^(cc_(library|binary|test|import|(shared|static|proto|grpc)_library|toolchain\w*)|` +
	`cuda_(library|binary|test|module|objects|import|device_link)|(go|py|sh|java|proto)_(library|binary|test)|` +
	`filegroup|genrule|alias|package|licenses|exports_files|config_setting|test_suite|gazelle|requires_cuda)$`)

// HasUnknownOutputs reports whether d's BUILD file has a call that may make targets or files under any name.
func (d *Dir) HasUnknownOutputs() bool {
	return slices.ContainsFunc(d.calls, func(c *buildfile.Call) bool {
		return !c.Expanded && !plainKind.MatchString(d.Kind(c.Kind)) ||
			slices.Contains(slices.Concat(c.Attrs["name"], c.Attrs["outs"]), buildfile.Unknown)
	})
}
