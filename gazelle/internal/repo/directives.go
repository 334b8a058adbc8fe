package repo

import (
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

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/compilecommands"
)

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
	"cuda_defines":          list(func(s *Settings) *[]string { return &s.Defines }, define),
	"cuda_local_defines":    list(func(s *Settings) *[]string { return &s.LocalDefines }, define),
	"cuda_copts":            list(func(s *Settings) *[]string { return &s.Copts }, option),
	"cuda_host_copts":       list(func(s *Settings) *[]string { return &s.HostCopts }, option),
	"cuda_linkopts":         list(func(s *Settings) *[]string { return &s.Linkopts }, option),
	"cuda_deps":             list(func(s *Settings) *[]string { return &s.Deps }, dependency),
	"cuda_include_root":     list(func(s *Settings) *[]string { return &s.IncludeRoots }, includeRoot),
	"cuda_system_headers":   list(func(s *Settings) *[]string { return &s.SystemHeaders }, pattern),
	"cuda_visibility":       list(func(s *Settings) *[]string { return &s.Visibility }, dependency),
	"cuda_test_tags":        list(func(s *Settings) *[]string { return &s.TestTags }, tag),
	"cuda_alwayslink":       alwayslink,
	"cuda_supported_archs":  supportedArchs,
	"cuda_compile_commands": compileCommands,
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
func list(field func(*Settings) *[]string, parse func(*Dir, buildfile.Word) (string, error)) directive {
	return func(s *Settings, d *Dir, value string) error {
		words, err := buildfile.Split(value)
		items := make([]string, len(words))
		for i := 0; i < len(words) && err == nil; i++ {
			items[i], err = parse(d, words[i])
		}
		if len(items) > 0 {
			items = slices.Concat(*field(s), items)
		}
		*field(s) = items
		return err
	}
}

var (
	definePattern = regexp.MustCompile(`^[A-Za-z_]\w*(\([\w, .]*\))?(=.*)?$`)
	// A value with \" or '" was escaped for Bazel by whoever wrote it.
	escapedDefine = regexp.MustCompile(`^[^"']*(\\"|'"[^'])`)
	// Bazel would take $X for a Make variable. $(X) is meant as one, and $$ is escaped already.
	dollar = regexp.MustCompile(`\$[$(]?`)
)

// forCompiler quotes a word. A macro's value keeps its quotes, which make it a C string. Other quotes only group.
func forCompiler(word buildfile.Word, isDefine bool) string {
	text := word.Text
	if isDefine && !escapedDefine.MatchString(word.Typed) && !strings.ContainsAny(word.Typed[:1], `"'`) {
		text = strings.ReplaceAll(word.Typed, `\ `, " ")
	}
	return buildfile.Quote(dollar.ReplaceAllStringFunc(text, func(match string) string { return (match + "$")[:2] }))
}

func define(_ *Dir, word buildfile.Word) (string, error) {
	if !definePattern.MatchString(word.Text) {
		return "", fmt.Errorf("%q is not a define; write NAME or NAME=VALUE, without -D, and separate them with spaces", word.Text)
	}
	return forCompiler(word, true), nil
}

var defineOption = regexp.MustCompile(`^(-D)?\w+=`)

func option(_ *Dir, word buildfile.Word) (string, error) {
	return forCompiler(word, defineOption.MatchString(word.Typed)), nil
}

func tag(_ *Dir, word buildfile.Word) (string, error) {
	if strings.Contains(word.Text, ",") {
		return "", fmt.Errorf("%q has a comma; separate the tags with spaces", word.Text)
	}
	return word.Text, nil
}

func alwayslink(s *Settings, d *Dir, value string) error {
	if choice := cmp.Or(strings.ToLower(value), "auto"); oneOf(choice, "auto", "true", "false") == nil {
		s.Alwayslink, s.alwayslinked = choice, nil
		return nil
	}
	for _, word := range strings.Fields(value) {
		if !isFilePattern(word) {
			return errors.New("the value must be one of auto, true, false, or patterns of files such as *_ops.cu")
		}
		s.alwayslinked = append(slices.Clip(s.alwayslinked), fileSetting{dir: d, pattern: word})
	}
	return nil
}

func isFilePattern(word string) bool {
	return doublestar.ValidatePattern(word) && strings.ContainsAny(word, ".*")
}

var archPattern = regexp.MustCompile(`^(sm|compute)_[0-9]+[af]?\+?$`)

func supportedArchs(s *Settings, d *Dir, value string) error {
	words := strings.Fields(value)
	if len(words) == 0 {
		s.archs = nil
		return nil
	}
	if len(words) < 2 || !isFilePattern(words[0]) || slices.ContainsFunc(words[1:], func(arch string) bool { return !archPattern.MatchString(arch) }) {
		return errors.New("write a pattern of files and then their archs, separated by spaces, such as *_sm90.cu sm_90a, or fp8/** sm_89+")
	}
	s.archs = append(slices.Clip(s.archs), fileSetting{d, words[0], words[1:]})
	return nil
}

func compileCommands(s *Settings, d *Dir, value string) (err error) {
	root, file := d.Config.RepoRoot, strings.Trim(value, `"`)
	if fromRoot, ok := strings.CutPrefix(file, "//"); ok {
		file = filepath.Join(root, strings.Replace(fromRoot, ":", "/", 1))
	} else if !filepath.IsAbs(file) {
		file = filepath.Join(root, d.Path, file)
	}
	if s.Database = nil; value != "" {
		s.Database, err = compilecommands.Load(file, root, d.Path)
	}
	return err
}

func dependency(d *Dir, typed buildfile.Word) (string, error) {
	word := typed.Typed
	l, err := label.Parse(word)
	if err != nil || !strings.ContainsAny(word[:1], "@/:") || strings.HasSuffix(word, ",") {
		return "", fmt.Errorf("%q is not a label; write //package:name or @repository//package:name, and separate them with spaces", word)
	}
	return l.Abs("", d.Path).String(), nil
}

func includeRoot(d *Dir, typed buildfile.Word) (string, error) {
	word := typed.Text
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

func pattern(_ *Dir, typed buildfile.Word) (string, error) {
	word := typed.Typed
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
