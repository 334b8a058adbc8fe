package tree

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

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
	// Facts is empty for a file that is generated or refused, or that is Other and included by nothing.
	Facts *scan.File
	// Refused says why the file was not scanned.
	Refused error
	// Shadowed is true of a C++ source that is compiled through a .cu symlink to it.
	Shadowed bool
	// Listings are the existing rules that name the file.
	Listings []Listing

	linkTarget string
}

// IsSource reports whether the suffix is one that is compiled.
func (f *File) IsSource() bool { return f.Role >= C }

// Base returns the file's name.
func (f *File) Base() string { return path.Base(f.Path) }

// Stem returns the file's name without its suffix.
func (f *File) Stem() string { return strings.TrimSuffix(f.Base(), path.Ext(f.Path)) }

// HasCCSuffix reports whether gazelle_cc would claim the file.
func (f *File) HasCCSuffix() bool {
	return f.Role == C || f.Role == CXX || slices.Contains([]string{".h", ".hh", ".hpp", ".hxx"}, path.Ext(f.Path))
}

var noFacts = &scan.File{Branches: 1}

func (t *Tree) addFile(d *Dir, name string, generated bool) {
	f := &File{Path: path.Join(d.Path, name), Dir: d, Role: RoleOf(name), Generated: generated, Facts: noFacts}
	// Editors and macOS leave hidden companions such as .#a.cu and ._a.cu. LICENSE.a.cu is the licence of a.cu.
	if generated || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "LICENSE.") {
		f.Role = Other
	}
	if t.files[f.Path] == nil {
		t.Files, t.files[f.Path] = append(t.Files, f), f
	}
}

// scanFiles scans the files with known suffixes, and then whatever has a name that they include.
func (t *Tree) scanFiles(root string) {
	var batch []*File
	others := map[string][]*File{}
	for _, f := range t.Files {
		if f.Role != Other {
			batch = append(batch, f)
		} else if !f.Generated {
			others[f.Base()] = append(others[f.Base()], f)
		}
	}
	for len(batch) > 0 {
		parallel.Each(batch, func(f *File) {
			f.Refused = f.scan(root)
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
}

func (f *File) scan(root string) error {
	if strings.ContainsAny(f.Path, `:\`) {
		return errors.New("a Bazel label cannot hold a colon or a backslash; rename it")
	}
	name := filepath.Join(root, f.Path)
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
