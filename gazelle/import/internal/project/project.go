// Package project describes another build system's project, whichever kind of input it was read from.
// All its paths are absolute, and are those of this machine.
package project

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/commandline"
)

// Project is one configuration of a project.
type Project struct {
	Name string
	// Root is the root of the Bazel repository, and SourceDir the top of the project, at or beneath it.
	Root, SourceDir string
	// BuildDirs hold the other build's output. They need not exist.
	BuildDirs []string
	Targets   []*Target
	Tests     []Test
	// HasLinks is false if the input does not say which targets use which.
	HasLinks bool
	// Optimized and ClangForCUDA say how the project was configured.
	Optimized, ClangForCUDA bool
	// Inputs are the files that configuring read, which include the templates.
	Inputs []string
	// Promised are files that the build generates, although they may not exist yet.
	Promised map[string]bool
	// SystemIncludeDirs and SystemLibraryDirs are searched without being named.
	SystemIncludeDirs, SystemLibraryDirs []string
	// Generate has the other build write the files that some targets need. It is nil if that cannot be done.
	Generate func(targets []*Target) error
	// Skipped has a sentence for each thing that the model cannot hold.
	Skipped []string
}

// Kind is what a target makes.
type Kind int

// The kinds.
const (
	Static Kind = iota
	// Objects is a library of which its users take every object.
	Objects
	// Interface is a library without sources.
	Interface
	Shared
	// Plugin is a shared library that nothing links.
	Plugin
	Program
)

// IsLinked reports whether a linker makes the target.
func (k Kind) IsLinked() bool { return k >= Shared }

// Target is a library or a program.
type Target struct {
	Name string
	Kind Kind
	// Dir is where the project declares it.
	Dir    string
	Groups []*Group
	// Objects are prebuilt object files among its sources.
	Objects []string
	// Public is what its dependents compile with, including what it passes on from its own deps.
	Public Usage
	// Deps are all the project's libraries that a link of it needs. Named are those of them that the project names for it.
	Deps, Named []*Target
	// PassesOn are those that a link of a shared library's dependent needs too.
	PassesOn []*Target
	// Link is the rest of its link's command line.
	Link []string
	// Soname is the name by which a shared library is loaded, and OtherNames are its other file names.
	Soname     string
	OtherNames []string
	// Optional targets are not built unless asked for.
	Optional, Installed bool
	// WholeArchive is set if some link takes all its objects, and SealsDeviceCode if a static library does its own device link.
	WholeArchive, SealsDeviceCode bool
}

// Usage is what a library asks of the compiles that use it.
type Usage struct{ Defines, IncludeDirs []string }

// The languages that Bazel compiles, by CMake's names.
const (
	C        = "C"
	CXX      = "CXX"
	CUDA     = "CUDA"
	Assembly = "ASM"
)

// Group is those sources of a target that have one language and the same flags.
type Group struct {
	Language string
	Sources  []string
	commandline.Flags
}

// Test is one run of a program.
type Test struct {
	Name    string
	Program *Target
	Args    []string
	// Env has NAME=VALUE.
	Env, Labels []string
	// Obstacle says why Bazel cannot run it as the other build does, if so.
	Obstacle string
}

// Within reports whether name is dir, or is beneath it.
func Within(dir, name string) bool {
	return name == dir || strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}

// Absolute returns name as seen from dir.
func Absolute(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// CommonDir returns the deepest directory that holds all of some directories.
func CommonDir(dirs ...string) string {
	common := dirs[0]
	for _, dir := range dirs {
		for !Within(common, dir) {
			common = path.Dir(common)
		}
	}
	return common
}

// BuildDirOf returns the build directory that holds a file, or "". The sources may themselves lie in a build directory.
func (p *Project) BuildDirOf(name string) string {
	i := slices.IndexFunc(p.BuildDirs, func(dir string) bool {
		return Within(dir, name) && (!Within(dir, p.SourceDir) || !Within(p.SourceDir, name))
	})
	if i < 0 {
		return ""
	}
	return p.BuildDirs[i]
}

// IsGenerated reports whether the other build writes a file, or into a directory.
func (p *Project) IsGenerated(name string) bool { return p.Promised[name] || p.BuildDirOf(name) != "" }

// IsSource reports whether a file or directory belongs to the repository.
func (p *Project) IsSource(name string) bool { return Within(p.Root, name) && !p.IsGenerated(name) }

// LanguageOf returns the language that a file's suffix stands for, or "".
func LanguageOf(file string) string {
	switch path.Ext(file) {
	case ".c":
		return C
	case ".cc", ".cpp", ".cxx", ".c++", ".C":
		return CXX
	case ".cu":
		return CUDA
	case ".s", ".S", ".asm":
		return Assembly
	}
	return ""
}

// An absolute path starts an option's value, or follows a quote or a separator.
var absolutePath = regexp.MustCompile(`(^|^-[A-Za-z]+|[=,"' :;])(/[\w.][^,"' :;]*)`)

// ReplacePaths gives each absolute path in an option or a macro to replace. A path that is a whole string literal may have spaces.
func ReplacePaths(word string, replace func(path string) string) string {
	if name, value, found := strings.Cut(word, `="/`); found && strings.Index(value, `"`) == len(value)-1 && value != "" {
		return name + `="` + replace("/"+value[:len(value)-1]) + `"`
	}
	return absolutePath.ReplaceAllStringFunc(word, func(match string) string {
		parts := absolutePath.FindStringSubmatch(match)
		return parts[1] + replace(parts[2])
	})
}
