package tree

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bmatcuk/doublestar/v4"
)

// Settings are the directives in force in a directory.
type Settings struct {
	Group string // "directory", "pair" or "subtree"
	// Subtree is the directory that asked for Group "subtree".
	Subtree *Dir
	RDC     string // "auto", "true" or "false"

	Defines, LocalDefines      []string
	Copts, HostCopts, Linkopts []string
	Deps                       []string // absolute labels
	IncludeRoots               []string // from the repository root
	SystemHeaders              []string // patterns
}

// A directive changes the settings of the directory whose BUILD file holds it.
type directive func(s *Settings, d *Dir, value string) error

var directives = map[string]directive{
	"cuda_group": func(s *Settings, d *Dir, value string) error {
		s.Group, s.Subtree = value, nil
		if value == "subtree" {
			s.Subtree = d
		}
		return oneOf(value, "directory", "pair", "subtree")
	},
	"cuda_rdc": func(s *Settings, _ *Dir, value string) error {
		s.RDC = strings.ToLower(value)
		return oneOf(s.RDC, "auto", "true", "false")
	},
	"cuda_defines":        list(func(s *Settings) *[]string { return &s.Defines }, define),
	"cuda_local_defines":  list(func(s *Settings) *[]string { return &s.LocalDefines }, define),
	"cuda_copts":          list(func(s *Settings) *[]string { return &s.Copts }, nil),
	"cuda_host_copts":     list(func(s *Settings) *[]string { return &s.HostCopts }, nil),
	"cuda_linkopts":       list(func(s *Settings) *[]string { return &s.Linkopts }, nil),
	"cuda_deps":           list(func(s *Settings) *[]string { return &s.Deps }, dependency),
	"cuda_include_root":   list(func(s *Settings) *[]string { return &s.IncludeRoots }, includeRoot),
	"cuda_system_headers": list(func(s *Settings) *[]string { return &s.SystemHeaders }, pattern),
}

// DirectiveNames lists the directives of the language.
func DirectiveNames() []string {
	return slices.Sorted(maps.Keys(directives))
}

func oneOf(value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("the value must be one of %s", strings.Join(choices, ", "))
}

// list makes a directive that adds its words to an inherited list, or empties the list if it has none.
func list(field func(*Settings) *[]string, parse func(d *Dir, word string) (string, error)) directive {
	return func(s *Settings, d *Dir, value string) (err error) {
		words := strings.Fields(value)
		for i := 0; i < len(words) && parse != nil && err == nil; i++ {
			words[i], err = parse(d, words[i])
		}
		if len(words) > 0 {
			words = slices.Concat(*field(s), words)
		}
		*field(s) = words
		return err
	}
}

var definePattern = regexp.MustCompile(`^[A-Za-z_]\w*(=.*)?$`)

func define(_ *Dir, word string) (string, error) {
	if !definePattern.MatchString(word) {
		return "", fmt.Errorf("%q is not a define; write NAME or NAME=VALUE, without -D, and separate them with spaces", word)
	}
	return word, nil
}

func dependency(d *Dir, word string) (string, error) {
	l, err := label.Parse(word)
	if err != nil || !strings.ContainsAny(word[:1], "@/:") || strings.HasSuffix(word, ",") {
		return "", fmt.Errorf("%q is not a label; write //package:name or @repository//package:name, and separate them with spaces", word)
	}
	return l.Abs("", d.Path).String(), nil
}

func includeRoot(d *Dir, word string) (string, error) {
	root := path.Join(d.Path, word)
	if fromRoot, ok := strings.CutPrefix(word, "//"); ok {
		root = path.Join(".", fromRoot)
	}
	info, err := os.Stat(filepath.Join(d.Config.RepoRoot, root))
	if !filepath.IsLocal(root) || err != nil || !info.IsDir() {
		return "", fmt.Errorf("%q is not a directory of this repository; give a path from this BUILD file, or //path from the root", word)
	}
	if root == "." {
		return "", nil
	}
	return root, nil
}

func pattern(_ *Dir, word string) (string, error) {
	if !doublestar.ValidatePattern(word) || strings.ContainsAny(word, `<>"`) {
		return "", fmt.Errorf("%q is not a pattern; write a name such as mpi.h or GL/*, without brackets or quotes", word)
	}
	return word, nil
}

// applyDirectives gives d settings of its own if its BUILD file has any of the language's directives.
func (d *Dir) applyDirectives() error {
	var errs []error
	for _, given := range d.BuildFile.Directives {
		if !strings.HasPrefix(given.Key, "cuda_") {
			continue
		}
		settings := *d.Settings
		var err error
		if apply, ok := directives[given.Key]; ok {
			err = apply(&settings, d, given.Value)
		} else {
			err = fmt.Errorf("there is no such directive; there are %s", strings.Join(DirectiveNames(), ", "))
		}
		if err != nil {
			file := path.Join(d.Path, filepath.Base(d.BuildFile.Path))
			errs = append(errs, fmt.Errorf("%s: gazelle:%s: %w", file, strings.TrimSpace(given.Key+" "+given.Value), err))
		}
		d.Settings = &settings
	}
	return errors.Join(errs...)
}

// IsSystemHeader reports whether a directive says that the build machine has the header.
func (s *Settings) IsSystemHeader(name string) bool {
	return slices.ContainsFunc(s.SystemHeaders, func(p string) bool { return doublestar.MatchUnvalidated(p, name) })
}
