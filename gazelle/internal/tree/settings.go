package tree

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Settings are the directives in force in a directory.
type Settings struct {
	Scope string // "all", "cuda" or "listed"
	Group string // "directory", "pair" or "subtree"
	// Subtree is the directory that asked for Group "subtree".
	Subtree         *Dir
	RDC, Alwayslink string // "auto", "true" or "false"

	// These are quoted for a BUILD file.
	Defines, LocalDefines      []string
	Copts, HostCopts, Linkopts []string

	Deps, Visibility []string // absolute labels
	TestTags         []string
	IncludeRoots     []string // from the repository root
	CCGroup          string   // gazelle_cc's directive

	// These are patterns. Each of archs is followed by a line with the archs.
	systemHeaders, alwayslinked, unbuilt, archs []string
	submodules                                  string
	updateOnly                                  bool
}

var defaults = Settings{Scope: "all", Group: "directory", RDC: "auto", Alwayslink: "auto"}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

// IsSystemHeader reports whether a directive says that the build machine has the header.
func (s *Settings) IsSystemHeader(name string) bool { return matchesAny(s.systemHeaders, name) }

// IsUnbuilt reports whether a directive says that the file gets no rule.
func (f *File) IsUnbuilt() bool { return matchesAny(f.Dir.Settings.unbuilt, f.Path) }

// IsAlwayslinked reports whether a directive asks that every program take the source's object.
func (f *File) IsAlwayslinked() bool {
	return f.Dir.Settings.Alwayslink == "true" || matchesAny(f.Dir.Settings.alwayslinked, f.Path)
}

// SupportedArchs returns the archs that the last matching directive gives a source.
func (f *File) SupportedArchs() []string {
	for _, setting := range slices.Backward(f.Dir.Settings.archs) {
		if pattern, archs, _ := strings.Cut(setting, "\n"); doublestar.MatchUnvalidated(pattern, f.Path) {
			return strings.Fields(archs)
		}
	}
	return nil
}
