package repo

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/compilecommands"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/parallel"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
)

// Role is what a file's suffix says that it is.
type Role uint8

// The roles.
const (
	Other Role = iota // matters only if something includes or loads it
	Header
	Fragment // a header that does not stand alone
	C
	CXX
	CUDA
)

// RoleOf classifies a file name.
func RoleOf(name string) Role {
	if strings.HasSuffix(name, ".cu.cc") || strings.HasSuffix(name, ".cu.cpp") {
		return CUDA
	}
	switch path.Ext(name) {
	case ".cu":
		return CUDA
	case ".cc", ".cpp", ".cxx", ".c++":
		return CXX
	case ".c":
		return C
	case ".cuh", ".h", ".hh", ".hpp", ".hxx", ".h++", ".H":
		return Header
	case ".inl", ".inc", ".ipp", ".tpp", ".tcc", ".txx", ".cuinl":
		return Fragment
	}
	return Other
}

// File is a file of the repository, or one that a rule generates.
type File struct {
	Path      string
	Dir       *Dir
	Role      Role
	Generated bool
	// Facts is empty for a file that is refused, or that is Other and included by nothing. A generated source
	// has those of its template, if it has one.
	Facts *scan.File
	// Refused says why the file was not scanned.
	Refused error
	// Shadowed is true of a C++ source that is compiled through a .cu symlink to it.
	Shadowed bool
	// Listings are the existing rules that name the file.
	Listings []Listing
	// Claim is set if it gets no rule, because something that Gazelle cannot read may have it.
	Claim *Claim
	// Command is how the project's own build compiles it, if a directive says so.
	Command *compilecommands.Command

	linkTarget string
}

// IsSource reports whether the suffix is one that is compiled.
func (f *File) IsSource() bool { return f.Role >= C }

// Base returns the file's name.
func (f *File) Base() string { return path.Base(f.Path) }

// Stem returns the file's name without its suffix.
func (f *File) Stem() string { return stemOf(f.Path) }

func stemOf(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(path.Base(name), path.Ext(name)), ".cu")
}

// IsUnread reports whether nothing is known of the file's contents.
func (f *File) IsUnread() bool { return f.Facts == noFacts }

// HasCCSuffix reports whether gazelle_cc would claim the file.
func (f *File) HasCCSuffix() bool {
	return !f.Generated && slices.Contains([]string{".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx"}, path.Ext(f.Path))
}

var noFacts = &scan.File{Branches: 1}

func (t *Repo) addUnread(d *Dir, name string) {
	if t.files[path.Join(d.Path, name)] == nil {
		t.addFile(d, name, true)
		t.files[path.Join(d.Path, name)].Role = Other
	}
}

func (t *Repo) addFile(d *Dir, name string, generated bool) {
	f := &File{Path: path.Join(d.Path, name), Dir: d, Role: RoleOf(name), Generated: generated, Facts: noFacts}
	if db := d.Settings.Database; db != nil {
		f.Command = db.Commands[f.Path]
	}
	// Editors and macOS leave hidden companions such as .#a.cu and ._a.cu. LICENSE.a.cu is the licence of a.cu.
	if generated && f.Role != CUDA || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "LICENSE.") {
		f.Role = Other
	}
	if t.files[f.Path] == nil {
		t.Files, t.files[f.Path] = append(t.Files, f), f
	}
}

// scanFiles scans the files with known suffixes, and then whatever has a name that they include.
func (t *Repo) scanFiles(root string) {
	var batch []*File
	others := map[string][]*File{}
	for _, f := range t.Files {
		switch {
		case f.Generated && f.Role == CUDA && t.templateOf(f) != nil:
			batch = append(batch, f)
		case f.Generated:
		case f.Role != Other:
			batch = append(batch, f)
		default:
			others[f.Base()] = append(others[f.Base()], f)
		}
	}
	for len(batch) > 0 {
		parallel.Each(batch, func(f *File) {
			if f.Generated {
				_ = f.scan(root, t.templateOf(f).Path) // without its template, the source is only less well known
				return
			}
			f.Refused = f.scan(root, f.Path)
			if pathError := (*fs.PathError)(nil); errors.As(f.Refused, &pathError) {
				f.Refused = pathError.Err // the message names the file already
			}
		})
		var included []*File
		for _, f := range batch {
			if target := t.files[f.linkTarget]; target != nil && f.Role == CUDA && (target.Role == CXX || target.Role == C) {
				target.Shadowed = true
			}
			for _, d := range f.Facts.Directives {
				if d.Kind == scan.Include {
					name := path.Base(strings.Trim(d.Text, `<>"`))
					included = append(included, others[name]...)
					delete(others, name)
				}
			}
		}
		batch = included
	}
	facts := make([]*scan.File, len(t.Files))
	for i, f := range t.Files {
		facts[i] = f.Facts
	}
	scan.AddMacroInstances(facts)
}

// templateOf returns the input of a genrule from which it writes a source, such as k.cu.in, or nil.
func (t *Repo) templateOf(f *File) *File {
	var found []*File
	for _, c := range f.Dir.calls {
		if slices.Contains(c.Attrs["outs"], f.Dir.Relative(f.Path)) {
			for _, src := range c.Attrs["srcs"] {
				found = append(found, t.filesAt(f.Dir, src, 0)...)
			}
		}
	}
	found = slices.DeleteFunc(found, func(in *File) bool { return in.Generated || !templateName.MatchString(in.Path) })
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

var templateName = regexp.MustCompile(`\.(cu|in|tpl|tmpl|template|jinja|j2)$`)

func (f *File) scan(root, source string) error {
	if strings.ContainsAny(f.Path, `:\`) {
		return errors.New("a Bazel label cannot hold a colon or a backslash; rename it")
	}
	name := filepath.Join(root, source)
	info, err := os.Lstat(name)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if name, err = filepath.EvalSymlinks(name); err != nil {
			return errors.New("it is a broken symbolic link")
		}
		f.linkTarget = strings.TrimPrefix(filepath.ToSlash(name), filepath.ToSlash(root)+"/")
		info, err = os.Stat(name)
	}
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	case info.Size() > scan.MaxSize:
		return scan.ErrTooLarge
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	facts, err := scan.Source(data)
	if err == nil {
		f.Facts = facts
	}
	return err
}
