package gazelle_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const moduleFile = `bazel_dep(name = "rules_cc", version = "0.1.5")
bazel_dep(name = "rules_fatbin", version = "0.2.0")
`

// files maps paths to contents.
type files map[string]string

// workspace is a module in a temporary directory.
type workspace struct {
	testing.TB
	dir string
	env []string
}

func newWorkspace(t testing.TB, contents files) workspace {
	w := workspace{TB: t, dir: t.TempDir()}
	w.write(files{"MODULE.bazel": moduleFile})
	w.write(contents)
	return w
}

func (w workspace) check(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w workspace) write(contents files) {
	for name, content := range contents {
		w.check(os.MkdirAll(filepath.Dir(w.path(name)), 0o777))
		w.check(os.WriteFile(w.path(name), []byte(content), 0o666))
	}
}

func (w workspace) read(name string) string {
	w.Helper()
	content, err := os.ReadFile(w.path(name))
	w.check(err)
	return string(content)
}

func (w workspace) replace(name, old, replacement string) {
	w.Helper()
	content := w.read(name)
	if !strings.Contains(content, old) {
		w.Fatalf("%s lacks %q:\n%s", name, old, content)
	}
	w.write(files{name: strings.Replace(content, old, replacement, 1)})
}

func (w workspace) remove(names ...string) {
	for _, name := range names {
		w.check(os.Remove(w.path(name)))
	}
}

func readTree(t testing.TB, dir string, wanted func(name string) bool) files {
	contents := files{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !wanted(name) {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		contents[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

func (w workspace) buildFiles() files {
	return readTree(w, w.dir, func(name string) bool { return strings.Contains(path.Base(name), "BUILD") })
}

// command runs with no toolkit, and no other program, to be found.
func (w workspace) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = w.dir, append([]string{"PATH=", "HOME=" + w.dir}, w.env...)
	return command
}

func (w workspace) try(args ...string) (output string, ok bool) {
	text, err := w.command(gazelleBinary, args...).CombinedOutput()
	if exit := (*exec.ExitError)(nil); !errors.As(err, &exit) {
		w.check(err)
	}
	return string(text), err == nil
}

// generate runs Gazelle, and again to see that the second run changes nothing. It returns the messages.
func (w workspace) generate(args ...string) string {
	w.Helper()
	output, ok := w.try(args...)
	first := w.buildFiles()
	again, okAgain := w.try(args...)
	if !ok || !okAgain {
		w.Fatalf("Gazelle failed:\n%s%s", output, again)
	}
	if diff := cmp.Diff(first, w.buildFiles()); diff != "" {
		w.Errorf("the second run changed files:\n%s", diff)
	}
	return output
}

// rules returns every rule by its label.
func (w workspace) rules() map[string]*rule.Rule {
	rules := map[string]*rule.Rule{}
	for name, content := range w.buildFiles() {
		pkg := strings.TrimSuffix(path.Dir(name), ".")
		file, err := rule.LoadData(name, pkg, []byte(content))
		w.check(err)
		for _, r := range file.Rules {
			key := label.New("", pkg, r.Name()).String()
			if rules[key] != nil {
				w.Errorf("two rules are called %s", key)
			}
			rules[key] = r
		}
	}
	return rules
}

// expect checks lines of the form "LABEL ATTRIBUTE VALUE...", where kind counts as an attribute. The values
// are all that the attribute holds, in any order. A line with only a label says that there is no such rule.
func (w workspace) expect(lines ...string) {
	w.Helper()
	rules := w.rules()
	for _, line := range lines {
		words := strings.Fields(line)
		r := rules[words[0]]
		if (r == nil) != (len(words) == 1) {
			w.Errorf("want %q, but the files are:\n%s", line, w.dump())
		}
		if r == nil || len(words) == 1 {
			continue
		}
		if diff := cmp.Diff(words[2:], values(r, words[1]), cmpopts.EquateEmpty(), cmpopts.SortSlices(func(a, b string) bool { return a < b })); diff != "" {
			w.Errorf("%s (-want +got):\n%s\n%s", line, diff, w.dump())
		}
	}
}

func values(r *rule.Rule, attr string) []string {
	switch {
	case attr == "kind":
		return []string{r.Kind()}
	case r.AttrString(attr) != "":
		return []string{r.AttrString(attr)}
	case r.Attr(attr) != nil && r.AttrStrings(attr) == nil:
		return []string{build.FormatString(r.Attr(attr))}
	}
	return r.AttrStrings(attr)
}

func (w workspace) dump() string {
	var all []string
	for name, content := range w.buildFiles() {
		all = append(all, "-- "+name+"\n"+content)
	}
	slices.Sort(all)
	return strings.Join(all, "")
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// scenario is a tree, with what Gazelle must make of it and say about it.
type scenario struct {
	files    files
	env      []string
	want     []string // for expect
	messages []string // if nil, Gazelle must be silent
	unsaid   string
}

func runScenarios(t *testing.T, scenarios map[string]scenario) {
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, s.files)
			w.env = s.env
			output := w.generate()
			w.expect(s.want...)
			if wantText(t, output, s.messages...); s.messages == nil && output != "" || s.unsaid != "" && strings.Contains(output, s.unsaid) {
				t.Errorf("unexpected messages:\n%s", output)
			}
		})
	}
}

func (w workspace) symlink(target, name string) { w.check(os.Symlink(target, w.path(name))) }
