// Package repo loads the repository: its directories with their directives, its C, C++ and CUDA files with
// their facts, and the rules that its BUILD files already have.
//
// It loads all of it even when Gazelle updates one directory, because what a rule needs can depend on any
// other file: a library needs rdc when a source elsewhere calls its device functions.
package repo

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/resolve"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/bazel-gazelle/walk"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
)

// Language is the name under which Gazelle knows the extension.
const Language = "cuda"

// CCLanguage is gazelle_cc's name, and its key in a configuration.
const CCLanguage = "cc"

// Repo is the repository.
type Repo struct {
	Dirs  []*Dir  // parents first
	Files []*File // sorted by path

	hasCC bool
	dirs  map[string]*Dir
	files map[string]*File
}

// Dir is a directory that is not excluded.
type Dir struct {
	Path      string // "" for the root
	Parent    *Dir
	Config    *config.Config
	Settings  *Settings
	BuildFile *rule.File // nil if there is none
	// Package is the directory whose BUILD file lists this one's files.
	Package *Dir
	// Frozen is true where Gazelle writes no rules of this language.
	Frozen bool
	// BesideCC is true where gazelle_cc runs too, and owns the cc_* rules. CCGroup is its cc_group directive.
	BesideCC bool
	CCGroup  string
	// Rules are those for C++ and CUDA.
	Rules []*Rule

	Subdirs, FileNames, Generated []string

	calls      []*buildfile.Call
	named      map[string]*Rule       // of every kind
	listed     map[bool][]string      // by packageFiles
	labels     map[string]label.Label // shared by all directories
	updateOnly bool
	enclosed   bool // a BUILD file above names a file here, so a BUILD file here would break it
}

// Load reads the repository through Gazelle's walk, so that exclude, follow and .bazelignore apply.
// root is the configuration of the root directory.
func Load(root *config.Config, rootFile *rule.File, hasCC bool) (*Repo, error) {
	t := &Repo{hasCC: hasCC, dirs: map[string]*Dir{}, files: map[string]*File{}}
	top := &Dir{labels: map[string]label.Label{}, Config: root, BuildFile: rootFile, Settings: &Settings{Group: "directory", RDC: "auto", Alwayslink: "auto"}}
	if err := t.loadDir(top); err != nil {
		return nil, err
	}
	reader := &buildfile.Reader{Root: root.RepoRoot}
	for _, d := range t.Dirs {
		if d.BuildFile != nil {
			t.readCalls(d, reader)
		}
	}
	for _, d := range t.Dirs {
		for _, c := range d.calls {
			if r := d.named[c.Value("name")]; r != nil && r.IsProto() {
				t.addProtoHeaders(r)
			}
		}
	}
	slices.SortFunc(t.Files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	t.scanFiles(root.RepoRoot)
	for _, d := range t.Dirs {
		t.readRules(d)
	}
	for _, d := range t.Dirs {
		for _, c := range d.calls {
			t.claimFiles(d, c)
		}
	}
	for _, d := range t.Dirs {
		d.Package = d
		if d.Parent != nil && d.BuildFile == nil && (d.enclosed || d.updateOnly || d.Settings.Subtree != nil && !t.ccWillWrite(d)) {
			d.Package = d.Parent.Package
		}
	}
	return t, nil
}

// ccWillWrite reports whether gazelle_cc is about to give a directory a BUILD file.
func (t *Repo) ccWillWrite(d *Dir) bool {
	return d.BesideCC && slices.ContainsFunc(d.FileNames, func(name string) bool {
		return t.files[path.Join(d.Path, name)].HasCCSuffix()
	})
}

func (t *Repo) loadDir(d *Dir) error {
	// Gazelle reports an unreadable directory or BUILD file itself, and then writes nothing.
	info, _ := walk.GetDirInfo(d.Path)
	d.Subdirs, d.FileNames, d.Generated = info.Subdirs, info.RegularFiles, info.GenFiles
	if d.Parent != nil {
		d.BuildFile = info.File
	}
	t.Dirs, t.dirs[d.Path] = append(t.Dirs, d), d
	var errs []error
	if d.BuildFile != nil && len(d.BuildFile.Directives) > 0 {
		d.applyGazelleDirectives()
		errs = append(errs, d.applyDirectives())
	}
	runs := func(language string) bool {
		return len(d.Config.Langs) == 0 || slices.Contains(d.Config.Langs, language)
	}
	d.Frozen, d.BesideCC = d.Frozen || !runs(Language), t.hasCC && runs(CCLanguage)
	if db := d.Settings.Database; db != nil {
		d.Subdirs = slices.DeleteFunc(slices.Clone(d.Subdirs), func(name string) bool { return slices.Contains(db.BuildDirs, path.Join(d.Path, name)) })
	}
	for _, name := range d.FileNames {
		t.addFile(d, name, false)
	}
	for _, name := range d.Generated {
		t.addFile(d, name, true)
	}
	for _, name := range d.Subdirs {
		sub := &Dir{Path: path.Join(d.Path, name), Parent: d, Config: d.Config, Settings: d.Settings, updateOnly: d.updateOnly, CCGroup: d.CCGroup, labels: d.labels}
		errs = append(errs, t.loadDir(sub))
	}
	return errors.Join(errs...)
}

// applyGazelleDirectives runs ahead of Gazelle, which configures a directory only when its walk gets there.
func (d *Dir) applyGazelleDirectives() {
	if d.Parent != nil {
		d.Config = d.Config.Clone()
		d.Config.AliasMap = maps.Clone(d.Config.AliasMap)
		(&config.CommonConfigurer{}).Configure(d.Config, d.Path, d.BuildFile)
		(&resolve.Configurer{}).Configure(d.Config, d.Path, d.BuildFile)
	}
	for _, given := range d.BuildFile.Directives {
		switch given.Key {
		case "ignore":
			d.Frozen = true
		case "cc_group":
			d.CCGroup = given.Value
		case "generation_mode":
			d.updateOnly = given.Value == "update_only"
		}
	}
}

// Dir returns the directory at a path, or nil.
func (t *Repo) Dir(path string) *Dir { return t.dirs[path] }

// File returns the file at a path, or nil.
func (t *Repo) File(path string) *File { return t.files[path] }

// Name is what the directory's library is called. The root's does not depend on where it is checked out.
func (d *Dir) Name() string {
	if d.Path == "" {
		return "lib"
	}
	return TargetName(path.Base(d.Path))
}

// Relative returns the path of a file or directory beneath d, from d.
func (d *Dir) Relative(beneath string) string {
	return strings.TrimPrefix(strings.TrimPrefix(beneath, d.Path), "/")
}

// Holds reports whether the directory has a file, generated file or subdirectory of that name.
func (d *Dir) Holds(name string) bool {
	_, isFile := slices.BinarySearch(d.FileNames, name)
	_, isDir := slices.BinarySearch(d.Subdirs, name)
	return isFile || isDir || slices.Contains(d.Generated, name)
}
