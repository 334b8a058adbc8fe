package tree

import (
	"path"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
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

var roles = map[string]Role{
	".cu": CUDA, ".c": C, ".cc": CXX, ".cpp": CXX, ".cxx": CXX, ".c++": CXX,
	".cuh": Header, ".h": Header, ".hh": Header, ".hpp": Header, ".hxx": Header, ".h++": Header, ".H": Header,
	".inl": Fragment, ".inc": Fragment, ".ipp": Fragment, ".tpp": Fragment, ".tcc": Fragment, ".txx": Fragment, ".cuinl": Fragment,
}

// RoleOf classifies a file name.
func RoleOf(name string) Role {
	// Editors and macOS leave hidden companions such as .#a.cu and ._a.cu. LICENSE.a.cu is the licence of a.cu.
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "LICENSE.") {
		return Other
	}
	return graph.If(strings.HasSuffix(name, ".cu.cc") || strings.HasSuffix(name, ".cu.cpp"), CUDA, roles[path.Ext(name)])
}

// File is a file of the repository, or one that a rule generates.
type File struct {
	Path      string
	Dir       *Dir
	Role      Role
	Generated bool
	// Template is what a generated source is written from, if that is known.
	Template *File
	// Instances is true if it stands for all the sources of a cuda_instances, and has that rule's name.
	Instances bool
	// Facts is empty for a file that is refused, or that is Other and included by nothing.
	Facts *scan.File
	// Refused says why the file was not scanned.
	Refused error
	// Shadowed is true of a C++ source that is compiled through a .cu symlink to it.
	Shadowed bool

	// Pins are the user's rules that list the file.
	Pins []Pin
	// Withheld says why Gazelle may not put it into a rule, in words that follow "which". It is mostly empty.
	Withheld string
	Listing

	rules      []*Rule // whoever owns them
	linkTarget string
}

// Pin is the mention of a file in a rule whose files Gazelle may not choose.
type Pin struct {
	Rule   *Rule
	Public bool // in hdrs or textual_hdrs
}

// Listing is what the rules that list a file say of it, whoever owns them.
type Listing struct {
	// Macros are on its command line, and Exported on that of its includers too. Each is NAME or NAME=VALUE.
	Macros, Exported []string
	// IncludeNames are those that strip_include_prefix and include_prefix give a header.
	IncludeNames []string
	// Program is "binary" or "test" if such a rule compiles it.
	Program string
	// AsCUDA, AsObject and AsModule say how someone has chosen to compile it, and AsHeader that they have not.
	AsCUDA, AsObject, AsModule, AsHeader bool
	// Vouched is true if someone has given its rule what it needs from outside the repository.
	Vouched bool
	// Tracked is the rule of Gazelle's that has it, or nil.
	Tracked *Rule
}

// IsSource reports whether the suffix is one that is compiled.
func (f *File) IsSource() bool { return f.Role >= C }

// IsHeader reports whether the suffix is one that is only included.
func (f *File) IsHeader() bool { return f.Role == Header || f.Role == Fragment }

// Base returns the file's name.
func (f *File) Base() string { return path.Base(f.Path) }

// Stem returns the file's name without its suffix.
func (f *File) Stem() string { return stemOf(f.Path) }

func stemOf(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(path.Base(name), path.Ext(name)), ".cu")
}

// IsUnread reports whether nothing is known of the file's contents.
func (f *File) IsUnread() bool { return f.Facts == noFacts }

// IsOffered reports whether a rule of the user's has the file as a public header.
func (f *File) IsOffered() bool {
	return slices.ContainsFunc(f.Pins, func(p Pin) bool { return p.Public })
}

// CCSuffixes are those of the files that gazelle_cc claims.
var CCSuffixes = []string{".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx"}

// HasCCSuffix reports whether gazelle_cc would claim a file.
func HasCCSuffix(name string) bool { return slices.Contains(CCSuffixes, path.Ext(name)) }

var noFacts = &scan.File{Branches: 1}

// add returns the new file, or nil if there is one of that name.
func (d *Dir) add(name string, role Role) *File {
	t, f := d.tree, &File{Path: path.Join(d.Path, name), Dir: d, Role: role, Facts: noFacts}
	if t.files[f.Path] != nil {
		return nil
	}
	t.Files, t.files[f.Path] = append(t.Files, f), f
	return f
}
