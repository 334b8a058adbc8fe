// Package tree is the first stage. It loads the repository: its directories with their directives, its files with the
// facts that scan finds in them, and what its BUILD files already say of each file.
//
// It loads all of it even when Gazelle updates one directory, because what a rule needs can depend on any
// other file: a library needs rdc when a source elsewhere calls its device functions.
package tree

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/resolve"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/bazel-gazelle/walk"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/calls"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// The names under which Gazelle knows this language and gazelle_cc.
const (
	Language   = "cuda"
	CCLanguage = "cc"
)

// Tree is the repository.
type Tree struct {
	Dirs  []*Dir  // parents first
	Files []*File // sorted by path
	Rules []*Rule

	dirs   map[string]*Dir
	files  map[string]*File
	labels map[string]label.Label // parsing one is slow, and the same come up again and again
}

// Dir is a directory that is not excluded.
type Dir struct {
	walk.DirInfo
	Path     string // "" for the root
	Parent   *Dir
	Config   *config.Config
	Settings *Settings
	// Package is the directory whose BUILD file lists this one's files.
	Package *Dir
	// Submodule is the top of the git submodule that holds it, unless a directive lets Gazelle write there.
	Submodule *Dir
	// Frozen is true where Gazelle changes nothing, and BesideCC where gazelle_cc runs too and owns the cc_* rules.
	Frozen, BesideCC bool
	// Rules holds every call that the BUILD file makes.
	Rules []*Rule
	// Opaque is set if that may not be all, or if a rule may take files that it does not name.
	Opaque *calls.Failure

	tree     *Tree
	named    map[string]*Rule
	defaults map[string][]string
	enclosed bool // a BUILD file above names a file here, so a BUILD file here would break it
}

// Load reads the repository through Gazelle's walk, so that exclude, follow and .bazelignore apply.
// root and rootFile are those that Gazelle gave Configure: it reads that file twice, and saves only this copy.
func Load(root *config.Config, rootFile *rule.File) (*Tree, error) {
	t := &Tree{dirs: map[string]*Dir{}, files: map[string]*File{}, labels: map[string]label.Label{}}
	if err := t.loadDir(&Dir{Config: clone(root), Settings: &defaults}, rootFile, submodules(root.RepoRoot)); err != nil {
		return nil, err
	}
	waitForScans := startScanning(graph.Filter(t.Files, func(f *File) bool { return f.Role != Other }))
	reader := &calls.Reader{Root: root.RepoRoot, RepoName: root.RepoName}
	for _, d := range t.Dirs {
		d.readRules(reader)
		t.Rules = append(t.Rules, d.Rules...)
	}
	waitForScans()
	for _, r := range t.Rules {
		r.declareFiles()
	}
	slices.SortFunc(t.Files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	t.scanRest()
	for _, step := range []func(*Rule){(*Rule).listFiles, (*Rule).claimFiles} {
		for _, r := range t.Rules {
			step(r)
		}
	}
	for _, d := range t.Dirs {
		d.choosePackage()
	}
	for _, f := range t.Files {
		f.withhold()
	}
	return t, nil
}

func clone(c *config.Config) *config.Config {
	c = c.Clone()
	c.AliasMap = maps.Clone(c.AliasMap) // which Clone shares
	return c
}

var submodulePath = regexp.MustCompile(`(?m)^\s*path\s*=\s*"?(.*?)/?"?\s*$`)

func submodules(root string) (paths []string) {
	content, _ := os.ReadFile(filepath.Join(root, ".gitmodules")) // most repositories have none
	for _, match := range submodulePath.FindAllSubmatch(content, -1) {
		paths = append(paths, string(match[1]))
	}
	return paths
}

func (t *Tree) loadDir(d *Dir, file *rule.File, submodules []string) error {
	// Gazelle reports an unreadable directory or BUILD file itself, and then writes nothing.
	d.DirInfo, _ = walk.GetDirInfo(d.Path)
	d.File = cmp.Or(file, d.File)
	d.tree, t.Dirs, t.dirs[d.Path] = t, append(t.Dirs, d), d
	var errs []error
	// Bazel and Gazelle end a comment only at \n, so such a file's first comment hides all the rest.
	if d.File != nil && bytes.Contains(d.File.Content, []byte("\r")) && !bytes.Contains(d.File.Content, []byte("\n")) {
		errs = append(errs, fmt.Errorf("%s: its lines end in a carriage return alone; save it with LF or CRLF", d.FilePath()))
	}
	if d.File != nil && len(d.File.Directives) > 0 {
		if d.Parent != nil {
			// Gazelle configures a directory only when its walk gets there.
			d.Config = clone(d.Config)
			(&config.CommonConfigurer{}).Configure(d.Config, d.Path, d.File)
			(&resolve.Configurer{}).Configure(d.Config, d.Path, d.File)
		}
		errs = append(errs, d.applyDirectives())
	}
	if d.Settings.submodules == "true" {
		d.Submodule = nil
	} else if d.Parent != nil && (d.IsOnDisk(".git") || slices.Contains(submodules, d.Path)) {
		d.Submodule = d
	}
	runs := func(language string) bool {
		return len(d.Config.Langs) == 0 || slices.Contains(d.Config.Langs, language)
	}
	d.Frozen = d.Frozen || !runs(Language) || d.Submodule != nil && d.File != nil
	d.BesideCC = d.Config.Exts[CCLanguage] != nil && runs(CCLanguage)
	for _, name := range d.RegularFiles {
		d.add(name, RoleOf(name))
	}
	for _, name := range d.Subdirs {
		sub := &Dir{Path: path.Join(d.Path, name), Parent: d, Config: d.Config, Settings: d.Settings, Submodule: d.Submodule}
		errs = append(errs, t.loadDir(sub, nil, submodules))
	}
	return errors.Join(errs...)
}

func (d *Dir) choosePackage() {
	d.Package = d
	if d.Parent == nil || d.File != nil {
		return
	}
	ccWillWrite := d.BesideCC && slices.ContainsFunc(d.RegularFiles, HasCCSuffix)
	inSubtree := d.Settings.Subtree != nil && !ccWillWrite
	if d.enclosed || inSubtree || d.Settings.updateOnly || d.Submodule != nil || d.Parent.Package.Opaque != nil {
		d.Package = d.Parent.Package
	}
}

// Dir returns the directory at a path, or nil.
func (t *Tree) Dir(path string) *Dir { return t.dirs[path] }

// File returns the file at a path, or nil.
func (t *Tree) File(path string) *File { return t.files[path] }

// Root returns the top of the repository.
func (d *Dir) Root() *Dir { return d.tree.Dirs[0] }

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

// Child returns the file at a path from d, or nil.
func (d *Dir) Child(name string) *File { return d.tree.files[path.Join(d.Path, name)] }

// HoldsCCTests is true where gazelle_cc puts every file into a test, headers too.
func (d *Dir) HoldsCCTests() bool {
	return slices.ContainsFunc(strings.Split(d.Path, "/"), func(name string) bool { return name == "test" || name == "tests" })
}

// Holds reports whether the directory has a file, generated file or subdirectory of that name.
func (d *Dir) Holds(name string) bool {
	return d.Child(name) != nil || slices.Contains(d.Subdirs, name)
}

// IsOnDisk is true also of what is excluded, and of a broken symbolic link.
func (d *Dir) IsOnDisk(name string) bool {
	_, err := os.Lstat(filepath.Join(d.Config.RepoRoot, d.Path, name))
	return err == nil
}

// Syntax returns the calls at the top of the BUILD file, if there is one.
func (d *Dir) Syntax() []*rule.Rule {
	if d.File == nil {
		return nil
	}
	return d.File.Rules
}
