package update

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
	"github.com/google/renameio/v2"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/convert"
	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
)

func (t *Tree) buildPath(dir string) string {
	return cmp.Or(t.buildFiles[dir], path.Join(dir, buildName))
}

// changes maps each file to write to its content, or to nil if it is to go.
type changes map[string][]byte

// Write merges the result into the tree, and adds to its summary. It writes only when it has worked out every file.
func (t *Tree) Write(result *convert.Result) error {
	next := lock{
		Comment: "What the last import wrote. The next one reads it to tell your edits from its own. Delete it when you import no more.",
		Version: lockVersion, Files: map[string][]string{}, Copies: map[string]string{},
	}
	wanted := map[string]string{}
	for dir, text := range result.Packages {
		wanted[t.buildPath(dir)] = text
		if _, err := t.open(t.buildPath(dir)); err != nil {
			return err
		}
	}
	loaded := map[string]bool{}
	for _, name := range sortedKeys(t.files) {
		if name != t.bzlPath() {
			if err := t.merge(t.files[name], wanted[name], nil, &next); err != nil {
				return err
			}
			for used := range usedNames(t.files[name].now) {
				loaded[used] = true
			}
		}
	}
	if err := t.merge(t.files[t.bzlPath()], result.Bzl, loaded, &next); err != nil {
		return err
	}
	t.succeedFormerRules(result)
	if twice := slices.DeleteFunc(sortedKeys(result.RuleOf), func(source string) bool { return !t.listed[source] }); len(twice) > 0 {
		t.notes = append(t.notes, fmt.Sprintf("Rules of your own list %d of the imported sources too, such as %s. Delete those that you no longer need.", len(twice), t.shown(twice[0])))
	}

	all := changes{}
	for name, f := range t.files {
		_, isPackage := t.Packages[path.Dir(name)]
		if len(f.now.Stmt) == 0 && f.wasWritten && (!isPackage || name == t.bzlPath()) {
			all[name] = nil
		} else if f.wasWritten {
			all[name] = build.Format(f.now)
		}
	}
	if err := t.copy(result.Copies, all, &next); err != nil {
		return err
	}
	if err := t.configure(result, all); err != nil {
		return err
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	if err := encoder.Encode(next); err != nil {
		return err
	}
	result.Summary.Review.Add(t.notes...)
	if err := all.apply(); err != nil {
		return err
	}
	// Last, so that an import which is cut short can be run again.
	return changes{t.lockPath(): encoded.Bytes()}.apply()
}

func (t *Tree) merge(f *file, text string, needed map[string]bool, into *lock) error {
	if text == "" && !f.wasWritten {
		return nil
	}
	draft, err := parse(f.path, text)
	if err != nil {
		return fmt.Errorf("the import made a file that is not valid, which is a fault of its own: %w", err)
	}
	// Formatting sorts some lists, and the merge must see them as a file has them.
	text = string(build.Format(draft))
	next, _ := parse(f.path, text) // It was printed from a valid file.
	if text != "" {
		into.Files[t.lockKey(f.path)] = strings.Split(text, "\n")
	}
	dropJoinedSources(f.now, next)
	m := &merger{needed: needed}
	m.file(f, next)
	for _, conflict := range m.conflicts {
		t.notes = append(t.notes, fmt.Sprintf("In %s, %s.", t.shown(f.path), conflict))
	}
	f.wasWritten = true
	return nil
}

// dropJoinedSources takes back each source that Gazelle added to a rule and that the other build now compiles, maybe in another.
func dropJoinedSources(now, next *build.File) {
	compiled := map[string]bool{}
	for _, r := range next.Rules("") {
		for _, source := range r.AttrStrings("srcs") {
			compiled[source] = true
		}
	}
	for _, r := range now.Rules("") {
		if list, ok := r.Attr("srcs").(*build.ListExpr); ok && hasMark(r.Call, convert.Mark) {
			list.List = slices.DeleteFunc(list.List, func(e build.Expr) bool {
				return hasMark(e, buildfile.Mark) && compiled[partOf(e, func(s *build.StringExpr) string { return s.Value })]
			})
		}
	}
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// copy refreshes the copies of generated files, except for those that the user has edited.
func (t *Tree) copy(copies map[string]string, all changes, into *lock) error {
	for key, sum := range t.lock.Copies {
		if _, err := os.Stat(path.Join(t.project.SourceDir, key)); err == nil {
			into.Copies[key] = sum
		}
	}
	for _, name := range sortedKeys(copies) {
		content, err := os.ReadFile(copies[name])
		if err != nil {
			return err
		}
		key := t.lockKey(name)
		if old, err := os.ReadFile(name); err != nil || digest(old) == t.lock.Copies[key] {
			all[name] = append([]byte{}, content...)
		} else if !bytes.Equal(old, content) && digest(content) != t.lock.Copies[key] {
			t.notes = append(t.notes, fmt.Sprintf("%s stays as you edited it, although the project now generates it differently. Delete it to get the new one.", t.shown(name)))
		}
		into.Copies[key] = digest(content)
	}
	return nil
}

// configure gives MODULE.bazel what the rules load, and hides the other build's output, which may hold BUILD files.
func (t *Tree) configure(result *convert.Result, all changes) error {
	p := t.project
	if lines := t.module.additions(result); len(lines) > 0 {
		all[t.module.path] = withLines(t.module.text, append([]string{""}, lines...))
		t.notes = append(t.notes, "MODULE.bazel now has the modules that the rules load.")
	}
	name := path.Join(p.Root, ".bazelignore")
	text, _, err := readText(name)
	var dirs []string
	for _, dir := range p.BuildDirs {
		if _, err := os.Stat(dir); err == nil && project.Within(p.Root, dir) && dir != p.Root && !slices.Contains(strings.Split(text, "\n"), t.shown(dir)) {
			dirs = append(dirs, t.shown(dir))
		}
	}
	if len(dirs) > 0 {
		all[name] = withLines(text, dirs)
	}
	return err
}

func withLines(text string, lines []string) []byte {
	joined := strings.TrimRight(text, "\n") + "\n" + strings.Join(lines, "\n") + "\n"
	return []byte(strings.TrimLeft(strings.ReplaceAll(joined, "\n\n\nuse_repo", "\n\nuse_repo"), "\n"))
}

func (all changes) apply() error {
	for _, name := range sortedKeys(all) {
		old, err := os.ReadFile(name)
		switch content := all[name]; {
		case content == nil:
			err = os.RemoveAll(name)
			os.Remove(path.Dir(name)) // Only an empty directory goes.
		case err != nil || !bytes.Equal(old, content):
			if err = os.MkdirAll(path.Dir(name), 0o777); err == nil {
				err = renameio.WriteFile(name, content, 0o666, renameio.WithExistingPermissions())
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
