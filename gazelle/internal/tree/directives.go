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
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// directives returns, by name, the functions that change the settings of d.
func (d *Dir) directives() map[string]func(value string) error {
	s := d.Settings
	return map[string]func(string) error{
		"cuda_scope":           choice(&s.Scope, "all", "cuda", "listed"),
		"cuda_submodules":      choice(&s.submodules, "true", "false"),
		"cuda_group":           d.group,
		"cuda_rdc":             choice(&s.RDC, "auto", "true", "false"),
		"cuda_defines":         list(&s.Defines, define, aDefine),
		"cuda_local_defines":   list(&s.LocalDefines, define, aDefine),
		"cuda_copts":           list(&s.Copts, option, ""),
		"cuda_host_copts":      list(&s.HostCopts, option, ""),
		"cuda_linkopts":        list(&s.Linkopts, option, ""),
		"cuda_deps":            list(&s.Deps, d.dependency, aLabel),
		"cuda_visibility":      list(&s.Visibility, d.dependency, aLabel),
		"cuda_include_root":    list(&s.IncludeRoots, d.includeRoot, aDirectory),
		"cuda_system_headers":  list(&s.systemHeaders, headerPattern, "a pattern; write a name such as mpi.h or GL/*, without brackets or quotes"),
		"cuda_unbuilt":         list(&s.unbuilt, d.filePattern, "a pattern of files, such as *_ops.cu or old/**"),
		"cuda_test_tags":       list(&s.TestTags, tag, "one tag, since it has a comma; separate the tags with spaces"),
		"cuda_alwayslink":      d.alwayslink,
		"cuda_supported_archs": d.supportedArchs,
	}
}

const (
	aDefine    = "a define; write NAME or NAME=VALUE, without -D, and separate them with spaces"
	aLabel     = "a label; write //package:name or @repository//package:name, and separate them with spaces"
	aDirectory = "a directory of this repository; give a path from this BUILD file, or //path from the root"
)

// DirectiveNames lists the directives of the language.
func DirectiveNames() []string {
	return slices.Sorted(maps.Keys((&Dir{Settings: &defaults}).directives()))
}

func choice(field *string, choices ...string) func(string) error {
	return func(value string) error {
		if !slices.Contains(choices, strings.ToLower(value)) {
			return fmt.Errorf("the value must be one of %s", strings.Join(choices, ", "))
		}
		*field = strings.ToLower(value)
		return nil
	}
}

// list makes a directive that adds its words to an inherited list, or empties the list if it has none.
func list(field *[]string, parse func(buildfile.Word) (item string, ok bool), expected string) func(string) error {
	return func(value string) error {
		words, err := buildfile.Split(value)
		if words == nil {
			*field = nil
		}
		*field = slices.Clip(*field) // the parent's settings share it
		for _, word := range words {
			item, ok := parse(word)
			if !ok {
				return fmt.Errorf("%q is not %s", word.Text, expected)
			} else if strings.HasSuffix(word.Typed, ",") && !strings.HasSuffix(word.Typed, "=,") {
				return fmt.Errorf("%q ends with a comma; separate the values with spaces", word.Typed)
			}
			*field = append(*field, item)
		}
		return err
	}
}

var (
	definePattern = regexp.MustCompile(`^[A-Za-z_]\w*(\([\w, .]*\))?(=.*)?$`)
	defineOption  = regexp.MustCompile(`^(-D)?\w+=`)
	archList      = regexp.MustCompile(`^((sm|compute)_[0-9]+[af]?\+?( |$))+$`)
	wildcard      = regexp.MustCompile(`[][*?{}]`)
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

func define(word buildfile.Word) (string, bool) {
	return forCompiler(word, true), definePattern.MatchString(word.Text)
}

func option(word buildfile.Word) (string, bool) {
	return forCompiler(word, defineOption.MatchString(word.Typed)), true
}

func tag(word buildfile.Word) (string, bool) { return word.Text, !strings.Contains(word.Text, ",") }

func headerPattern(word buildfile.Word) (string, bool) {
	return word.Typed, doublestar.ValidatePattern(word.Typed) && !strings.ContainsAny(word.Typed, `<>"`)
}

// filePattern returns a pattern from the root. One without a slash matches a file's name in any directory.
func (d *Dir) filePattern(word buildfile.Word) (string, bool) {
	start := graph.If(strings.Contains(word.Text, "/"), wildcard.ReplaceAllString(d.Path, `\$0`), "**")
	return path.Join(start, word.Text), doublestar.ValidatePattern(word.Text) && strings.ContainsAny(word.Text, ".*")
}

func (d *Dir) dependency(word buildfile.Word) (string, bool) {
	l, err := label.Parse(word.Typed)
	return l.Abs("", d.Path).String(), err == nil && buildfile.IsLabel(word.Typed) && !strings.HasSuffix(word.Typed, ",")
}

func (d *Dir) includeRoot(word buildfile.Word) (string, bool) {
	root := path.Join(d.Path, word.Text)
	if fromRoot, ok := strings.CutPrefix(word.Text, "//"); ok {
		root = path.Join(".", fromRoot)
	}
	info, err := os.Stat(filepath.Join(d.Config.RepoRoot, root))
	return path.Join("/", root)[1:], filepath.IsLocal(root) && err == nil && info.IsDir()
}

func (d *Dir) group(value string) error {
	err := choice(&d.Settings.Group, "directory", "pair", "subtree")(value)
	d.Settings.Subtree = graph.If(d.Settings.Group == "subtree", d, nil)
	return err
}

func (d *Dir) alwayslink(value string) error {
	s := d.Settings
	if choice(&s.Alwayslink, "auto", "true", "false")(cmp.Or(value, "auto")) == nil {
		s.alwayslinked = nil
	} else if list(&s.alwayslinked, d.filePattern, "")(value) != nil {
		return errors.New("the value must be one of auto, true, false, or patterns of files such as *_ops.cu")
	}
	return nil
}

func (d *Dir) supportedArchs(value string) error {
	s, words := d.Settings, strings.Fields(value)
	if len(words) == 0 {
		s.archs = nil
		return nil
	}
	files, ok := d.filePattern(buildfile.Word{Text: words[0]})
	archs := strings.Join(words[1:], " ")
	if !ok || !archList.MatchString(archs) {
		return errors.New("write a pattern of files and then their archs, separated by spaces, such as *_sm90.cu sm_90a, or fp8/** sm_89+")
	}
	s.archs = append(slices.Clip(s.archs), files+"\n"+archs)
	return nil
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
	directives := d.directives()
	for _, given := range d.File.Directives {
		var err error
		switch apply := directives[given.Key]; {
		case apply != nil:
			err = apply(withoutComment(given.Value))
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
