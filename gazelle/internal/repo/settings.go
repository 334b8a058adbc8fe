package repo

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/compilecommands"
)

// Settings are the directives in force in a directory.
type Settings struct {
	Group string // "directory", "pair" or "subtree"
	// Subtree is the directory that asked for Group "subtree".
	Subtree *Dir
	RDC     string // "auto", "true" or "false"

	// These are quoted for a BUILD file.
	Defines, LocalDefines      []string
	Copts, HostCopts, Linkopts []string

	Deps, Visibility []string // absolute labels
	TestTags         []string
	IncludeRoots     []string // from the repository root
	SystemHeaders    []string // patterns

	Alwayslink          string // "auto", "true" or "false"
	alwayslinked, archs []fileSetting
	Database            *compilecommands.Database
}

// fileSetting holds for the files that match a pattern, which starts at dir if it has a slash.
type fileSetting struct {
	dir     *Dir
	pattern string
	values  []string
}

func (s fileSetting) matches(f *File) bool {
	if strings.Contains(s.pattern, "/") {
		return doublestar.MatchUnvalidated(s.pattern, s.dir.Relative(f.Path))
	}
	return doublestar.MatchUnvalidated(s.pattern, f.Base())
}

// SupportedArchs returns the archs that the last matching directive gives a source.
func (f *File) SupportedArchs() []string {
	for _, setting := range slices.Backward(f.Dir.Settings.archs) {
		if setting.matches(f) {
			return setting.values
		}
	}
	return nil
}

// IsAlwayslinked reports whether a directive asks that every program take the source's object.
func (f *File) IsAlwayslinked() bool {
	return f.Dir.Settings.Alwayslink == "true" || slices.ContainsFunc(f.Dir.Settings.alwayslinked, func(s fileSetting) bool { return s.matches(f) })
}

// IsSystemHeader reports whether a directive says that the build machine has the header.
func (s *Settings) IsSystemHeader(name string) bool {
	return slices.ContainsFunc(s.SystemHeaders, func(p string) bool { return doublestar.MatchUnvalidated(p, name) })
}
