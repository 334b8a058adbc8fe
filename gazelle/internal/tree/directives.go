package tree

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
)

// A directive changes the settings of the directory whose BUILD file holds it.
type directive func(s *Settings, d *Dir, value string) error

var directives = map[string]directive{
	"cuda_scope": func(s *Settings, _ *Dir, value string) error {
		s.Scope = value
		return oneOf(value, "all", "cuda", "listed")
	},
	"cuda_submodules": func(s *Settings, _ *Dir, value string) error {
		s.InSubmodules = strings.EqualFold(value, "true")
		return oneOf(strings.ToLower(value), "true", "false")
	},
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
	"cuda_defines":         list(func(s *Settings) *[]string { return &s.Defines }, define),
	"cuda_local_defines":   list(func(s *Settings) *[]string { return &s.LocalDefines }, define),
	"cuda_copts":           list(func(s *Settings) *[]string { return &s.Copts }, option),
	"cuda_host_copts":      list(func(s *Settings) *[]string { return &s.HostCopts }, option),
	"cuda_linkopts":        list(func(s *Settings) *[]string { return &s.Linkopts }, option),
	"cuda_deps":            list(func(s *Settings) *[]string { return &s.Deps }, dependency),
	"cuda_include_root":    list(func(s *Settings) *[]string { return &s.IncludeRoots }, includeRoot),
	"cuda_system_headers":  list(func(s *Settings) *[]string { return &s.systemHeaders }, headerPattern),
	"cuda_unbuilt":         list(func(s *Settings) *[]string { return &s.unbuilt }, filePattern),
	"cuda_visibility":      list(func(s *Settings) *[]string { return &s.Visibility }, dependency),
	"cuda_test_tags":       list(func(s *Settings) *[]string { return &s.TestTags }, tag),
	"cuda_alwayslink":      alwayslink,
	"cuda_supported_archs": supportedArchs,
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
			if typed := words[i].Typed; err == nil && strings.HasSuffix(typed, ",") && !strings.HasSuffix(typed, "=,") {
				err = fmt.Errorf("%q ends with a comma; separate the values with spaces", typed)
			}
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

// filePattern returns a pattern from the root. One without a slash matches a file's name in any directory.
func filePattern(d *Dir, word buildfile.Word) (string, error) {
	if !doublestar.ValidatePattern(word.Text) || !strings.ContainsAny(word.Text, ".*") {
		return "", fmt.Errorf("%q is not a pattern of files, such as *_ops.cu or old/**", word.Text)
	}
	if !strings.Contains(word.Text, "/") {
		return "**/" + word.Text, nil
	}
	return path.Join(wildcard.ReplaceAllString(d.Path, `\$0`), word.Text), nil
}

var wildcard = regexp.MustCompile(`[][*?{}]`)

func alwayslink(s *Settings, d *Dir, value string) error {
	if choice := cmp.Or(strings.ToLower(value), "auto"); oneOf(choice, "auto", "true", "false") == nil {
		s.Alwayslink, s.alwayslinked = choice, nil
	} else if list(func(s *Settings) *[]string { return &s.alwayslinked }, filePattern)(s, d, value) != nil {
		return errors.New("the value must be one of auto, true, false, or patterns of files such as *_ops.cu")
	}
	return nil
}

var archPattern = regexp.MustCompile(`^(sm|compute)_[0-9]+[af]?\+?$`)

func supportedArchs(s *Settings, d *Dir, value string) error {
	words := strings.Fields(value)
	if len(words) == 0 {
		s.archs = nil
		return nil
	}
	files, err := filePattern(d, buildfile.Word{Text: words[0]})
	if err != nil || len(words) < 2 || slices.ContainsFunc(words[1:], func(arch string) bool { return !archPattern.MatchString(arch) }) {
		return errors.New("write a pattern of files and then their archs, separated by spaces, such as *_sm90.cu sm_90a, or fp8/** sm_89+")
	}
	s.archs = append(slices.Clip(s.archs), files+"\n"+strings.Join(words[1:], " "))
	return nil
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
	return path.Join("/", root)[1:], nil
}

func headerPattern(_ *Dir, typed buildfile.Word) (string, error) {
	word := typed.Typed
	if !doublestar.ValidatePattern(word) || strings.ContainsAny(word, `<>"`) {
		return "", fmt.Errorf("%q is not a pattern; write a name such as mpi.h or GL/*, without brackets or quotes", word)
	}
	return word, nil
}

// withoutComment cuts a value at the first # that starts a word outside quotes.
func withoutComment(value string) string {
	for i := range len(value) {
		if value[i] == '#' && (i == 0 || value[i-1] <= ' ') {
			if _, err := buildfile.Split(value[:i]); err == nil {
				return strings.TrimSpace(value[:i])
			}
		}
	}
	return value
}

var errDatabase = errors.New("Gazelle no longer reads a compilation database. Import the project once with " + //nolint:staticcheck // A name.
	"`bazel run @rules_fatbin//gazelle:import -- BUILD_DIR`, and delete this directive")

// applyDirectives gives d settings of its own.
func (d *Dir) applyDirectives() error {
	var errs []error
	settings := *d.Settings
	d.Settings = &settings
	for _, given := range d.File.Directives {
		var err error
		switch apply := directives[given.Key]; {
		case apply != nil:
			err = apply(&settings, d, withoutComment(given.Value))
		case given.Key == "ignore":
			d.Frozen = true
		case given.Key == "cc_group":
			settings.CCGroup = given.Value
		case given.Key == "generation_mode":
			settings.updateOnly = given.Value == "update_only"
		case given.Key == "cuda_compile_commands":
			err = errDatabase
		case strings.HasPrefix(given.Key, "cuda_"):
			err = fmt.Errorf("there is no such directive; there are %s", strings.Join(DirectiveNames(), ", "))
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: gazelle:%s: %w", d.FilePath(), strings.TrimSpace(given.Key+" "+given.Value), err))
		}
	}
	return errors.Join(errs...)
}

// FilePath returns the path of the BUILD file, which must exist.
func (d *Dir) FilePath() string { return path.Join(d.Path, filepath.Base(d.File.Path)) }
