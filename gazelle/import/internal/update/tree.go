// Package update reads a repository for the import, and writes the import's result into it without losing an edit.
//
// The lock file holds what the last import wrote. Whatever differs from that is the user's, so a new import changes only
// what the other build changed. Nothing else reads the lock file.
package update

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/convert"
	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/calls"
)

const (
	lockName    = "imported.lock"
	lockVersion = 1
	buildName   = "BUILD.bazel"
)

// lock is the content of the lock file. Its paths start at the project's top.
type lock struct {
	Comment string `json:"comment"`
	Version int    `json:"version"`
	// Files has the lines of each file as the import made it, and Copies the SHA-256 of each file that it copied.
	Files  map[string][]string `json:"files"`
	Copies map[string]string   `json:"copies,omitempty"`
}

// A file is a BUILD file or the .bzl file, now and as the last import made it. Either may be empty.
type file struct {
	path      string
	now, base *build.File
	// wasWritten is set if the import has a hand in the file.
	wasWritten bool
	// usedBefore has the names that the file used when it was read.
	usedBefore map[string]bool
}

// Tree is a repository before the import.
type Tree struct {
	convert.Repository
	project *project.Project
	lock    lock
	// buildFiles has the path of each package's BUILD file, and files those that are open.
	buildFiles map[string]string
	files      map[string]*file
	module     *module
	former     []*formerRule
	// listed has the files that the user's own rules take.
	listed map[string]bool
	notes  []string
}

// Open reads the repository of a project.
func Open(p *project.Project) (*Tree, error) {
	t := &Tree{project: p, buildFiles: map[string]string{}, files: map[string]*file{}, listed: map[string]bool{}}
	t.Packages, t.Lists, t.Occupied = map[string][]string{}, map[string][]string{}, map[string]bool{}
	var err error
	if t.module, err = readModule(p.Root); err != nil {
		return nil, err
	}
	t.ModuleName = t.module.nameOf
	if err := errors.Join(t.readLock(), t.walk()); err != nil {
		return nil, err
	}
	for _, dir := range sortedKeys(t.buildFiles) {
		if t.Packages[dir] = nil; project.Within(p.SourceDir, dir) || t.lock.Files[t.lockKey(t.buildFiles[dir])] != nil {
			if _, err := t.open(t.buildFiles[dir]); err != nil {
				return nil, err
			}
		}
	}
	t.removeFormerRules()
	reader := &calls.Reader{Root: p.Root}
	for _, name := range sortedKeys(t.files) {
		t.readPackage(t.files[name], reader)
	}
	return t, t.readLists()
}

func (t *Tree) lockPath() string { return path.Join(t.project.SourceDir, lockName) }

func (t *Tree) bzlPath() string { return path.Join(t.project.SourceDir, convert.BzlName) }

// lockKey is the same for both names of a BUILD file.
func (t *Tree) lockKey(name string) string {
	key, _ := filepath.Rel(t.project.SourceDir, name) // Both are absolute.
	if path.Base(key) == "BUILD" {
		return key + ".bazel"
	}
	return key
}

// shown returns a path for a message.
func (t *Tree) shown(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, t.project.Root), "/")
}

// readText returns a file's text without a BOM or CRLF. A file that is not there is empty.
func readText(name string) (text string, exists bool, err error) {
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"), true, err
}

func (t *Tree) readLock() error {
	text, exists, err := readText(t.lockPath())
	if err != nil || !exists {
		return err
	}
	if err := json.Unmarshal([]byte(text), &t.lock); err != nil {
		return fmt.Errorf("%s is damaged: %w. Restore it; or delete it, and the import will only add to the rules", t.lockPath(), err)
	} else if t.lock.Version != lockVersion {
		return fmt.Errorf("%s has version %d, and this import reads version %d. Use a newer rules_fatbin", t.lockPath(), t.lock.Version, lockVersion)
	}
	return nil
}

var submodulePath = regexp.MustCompile(`(?m)^\s*path\s*=\s*(.*\S)`)

func (t *Tree) walk() error {
	p := t.project
	ignored, _, err := readText(path.Join(p.Root, ".bazelignore"))
	if err != nil {
		return err
	}
	ignoredDirs := strings.Split(strings.ReplaceAll(ignored+"\n", "/\n", "\n"), "\n")
	// With the slash, the root may be a symbolic link.
	err = filepath.WalkDir(p.Root+"/", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name = path.Clean(name)
		switch dir, base := path.Dir(name), entry.Name(); {
		case base == ".git":
			t.Submodules = append(t.Submodules, dir)
		case base == ".gitmodules":
			text, _, err := readText(name)
			for _, found := range submodulePath.FindAllStringSubmatch(text, -1) {
				t.Submodules = append(t.Submodules, path.Join(dir, found[1]))
			}
			return err
		case entry.IsDir():
		case base == buildName || base == "BUILD" && t.buildFiles[dir] == "":
			t.buildFiles[dir] = name
		default:
			t.Files = append(t.Files, name)
		}
		if entry.IsDir() && name != p.Root && (entry.Name() == ".git" || p.BuildDirOf(name) != "" || slices.Contains(ignoredDirs, t.shown(name))) {
			return fs.SkipDir
		}
		return nil
	})
	slices.Sort(t.Files)
	// A project that is itself a submodule gets its BUILD files all the same.
	t.Submodules = slices.DeleteFunc(t.Submodules, func(dir string) bool { return project.Within(dir, p.SourceDir) })
	return err
}

func parse(name, text string) (*build.File, error) {
	if path.Ext(name) == ".bzl" {
		return build.ParseBzl(name, []byte(text))
	}
	return build.ParseBuild(name, []byte(text))
}

func (t *Tree) open(name string) (*file, error) {
	if t.files[name] != nil {
		return t.files[name], nil
	}
	f := &file{path: name}
	text, exists, err := readText(name)
	if err != nil {
		return nil, err
	}
	if f.now, err = parse(name, text); err != nil {
		return nil, fmt.Errorf("%w. Correct it, and import again", err)
	}
	lines, wasWritten := t.lock.Files[t.lockKey(name)]
	if !exists {
		lines = nil // Deleting a file is the way to get it afresh.
	}
	if f.base, err = parse(name, strings.Join(lines, "\n")); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", t.lockPath(), err)
	}
	f.wasWritten, f.usedBefore, t.files[name] = wasWritten, usedNames(f.now), f
	return f, nil
}

func (t *Tree) readLists() error {
	f, err := t.open(t.bzlPath())
	if err != nil {
		return err
	}
	for _, statement := range slices.Concat(f.now.Stmt, f.base.Stmt) {
		if assign, ok := statement.(*build.AssignExpr); ok {
			t.Lists[build.FormatString(assign.LHS)] = append([]string{}, build.Strings(assign.RHS)...)
		}
	}
	return nil
}
