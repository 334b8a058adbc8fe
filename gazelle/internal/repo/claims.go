package repo

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
)

// A macro of another repository with such a name may compile the source that its target is named after.
var compilingKind = regexp.MustCompile(`cc_|cuda|gpu|kernel`)

// claimFiles notes what a call does to files, beyond listing them in a rule: it keeps new packages away from
// every file that it names, and Gazelle's rules away from those that it may compile.
func (t *Repo) claimFiles(d *Dir, c *buildfile.Call) {
	kind, r := d.Kind(c.Kind), d.named[c.Value("name")]
	compiles := c.Unread || compilingKind.MatchString(kind)
	for attr, values := range c.Attrs {
		listsFiles := slices.Contains(buildfile.FileAttrs, attr) || attr == "src" || attr == ""
		if attr == "name" {
			continue
		} else if r != nil && r.Call == c && r.Ownership == Generated && listsFiles {
			values = buildfile.KeptValues(c.Syntax, attr)
		}
		for _, value := range values {
			names := []string{value}
			if strings.Contains(value, buildfile.Unknown) {
				if !strings.Contains(value, "/") && (!listsFiles || !compiles && RoleOf(value) == Other) {
					continue
				}
				names = slices.DeleteFunc(slices.Clone(d.packageFiles(true)), func(name string) bool { return !buildfile.Matches(value, name) })
			}
			for _, name := range names {
				t.enclose(d, name)
				for _, f := range t.filesAt(d, name, 0) {
					if !c.Expanded && mayOwn(kind, attr, listsFiles, f) {
						f.claim(d, c, value == buildfile.Unknown)
					}
				}
			}
		}
	}
	if c.Expanded || !compiles || plainKind.MatchString(kind) || c.Attrs["srcs"] != nil || c.Attrs["src"] != nil {
		return
	}
	// Nothing says which files the macro takes. One of this repository may glob them all.
	for _, name := range d.packageFiles(c.Unread) {
		if f := t.files[path.Join(d.Path, name)]; f != nil && (c.Unread || f.Stem() == c.Value("name")) {
			t.enclose(d, name)
			f.claim(d, c, c.Unread)
		}
	}
}

var copyingKind = regexp.MustCompile(`^(genrule|sh_|py_|pkg_)`)

func mayOwn(kind, attr string, listsFiles bool, f *File) bool {
	switch {
	case slices.Contains(strings.Split(f.Dir.Path, "/"), "testdata"):
		return true
	case kind == "filegroup" || kind == "exports_files" || kind == "alias" || attr == "outs" || attr == "out":
		return false
	}
	return f.IsSource() || listsFiles && !copyingKind.MatchString(kind)
}

// Claim says that a call which Gazelle cannot fully read may own a file.
type Claim struct {
	Dir  *Dir
	Kind string
	// Blind is true if the call does not name the file, but may take any.
	Blind bool
}

func (f *File) claim(d *Dir, c *buildfile.Call, blind bool) {
	// A file that Gazelle's rule has already is not taken from it on a suspicion.
	if len(f.Listings) == 0 && f.Role != Other && (f.Claim == nil || f.Claim.Blind && !blind) {
		f.Claim = &Claim{d, c.Kind, blind}
	}
}

// enclose keeps BUILD files out of the directories between a package and a file of it.
func (t *Repo) enclose(from *Dir, text string) {
	l, ok := from.Label(text)
	pkg := t.dirs[l.Pkg]
	name := path.Join(l.Pkg, l.Name)
	if !ok || pkg == nil || !strings.Contains(l.Name, "/") || t.files[name] == nil && (t.dirs[name] != nil || !pkg.IsOnDisk(l.Name)) {
		return
	}
	for sub := Parent(l.Name); sub != ""; sub = Parent(sub) {
		if d := t.dirs[path.Join(l.Pkg, sub)]; d != nil {
			d.enclosed = true
		}
	}
}
