package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/bazelbuild/buildtools/build"
	"github.com/google/go-cmp/cmp"
)

// A repo is a directory with a project. The tests that need the real CMake and Bazel are in e2e/importing.
type repo struct {
	*testing.T
	root string
}

var fileMarker = regexp.MustCompile(`(?m)^-- (.+) --\n`)

// newRepo takes a text in which a line "-- path --" starts each file.
func newRepo(t *testing.T, files string) repo {
	r := repo{t, filepath.Join(t.TempDir(), "proj")}
	r.write("MODULE.bazel", `bazel_dep(name = "rules_fatbin")`)
	contents := fileMarker.Split(files, -1)
	for i, marker := range fileMarker.FindAllStringSubmatch(files, -1) {
		r.write(marker[1], contents[i+1])
	}
	return r
}

func (r repo) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r repo) write(name, content string) {
	r.Helper()
	r.must(os.MkdirAll(filepath.Dir(filepath.Join(r.root, name)), 0o777))
	r.must(os.WriteFile(filepath.Join(r.root, name), []byte(content), 0o666))
}

// files returns the content of every file.
func (r repo) files() map[string]string {
	all, tree := map[string]string{}, os.DirFS(r.root)
	r.must(fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = fs.ReadFile(tree, name)
			all[name] = string(data)
		}
		return err
	}))
	return all
}

func (r repo) edit(name, old, new string) {
	r.Helper()
	text := r.files()[name]
	r.expect(name, text, old)
	r.write(name, strings.Replace(text, old, new, 1))
}

// database writes cc.json, as from a build of /src in /src/b. Each line is a command that ends with its source.
func (r repo) database(commands string) {
	var entries []map[string]string
	for command := range strings.SplitSeq(strings.TrimSpace(commands), "\n") {
		entries = append(entries, map[string]string{"directory": "/src/b", "command": command, "file": command[strings.LastIndex(command, " ")+1:]})
	}
	data, err := json.Marshal(entries)
	r.must(err)
	r.write("cc.json", string(data))
}

func (r repo) try(args ...string) (string, error) {
	var out strings.Builder
	err := run(args, r.root, "", &out)
	return out.String(), err
}

// imports returns the summary, and checks that a second import changes nothing.
func (r repo) imports(flags ...string) string {
	r.Helper()
	summary, err := r.try(append(flags, "cc.json")...)
	r.must(err)
	first := r.files()
	_, err = r.try(append(flags, "cc.json")...)
	r.must(err)
	if diff := cmp.Diff(first, r.files()); diff != "" {
		r.Errorf("a second import changed files:\n%s", diff)
	}
	return summary
}

var layout = strings.NewReplacer("[ ", "[", ", ]", "]", "( ", "(", ", )", ")", "{ ", "{", ", }", "}", " # imported", "")

func oneLine(text string) string { return layout.Replace(strings.Join(strings.Fields(text), " ")) }

// text returns a file, or for a label the rule, on one line. It is "" if there is none.
func (r repo) text(name string) string {
	pkg, target, isLabel := strings.Cut(strings.TrimPrefix(name, "//"), ":")
	if !isLabel {
		return oneLine(r.files()[name])
	}
	file, err := build.ParseBuild(name, []byte(r.files()[filepath.Join(pkg, "BUILD.bazel")]))
	r.must(err)
	if rule := file.RuleNamed(target); rule != nil {
		return oneLine(build.FormatString(rule.Call))
	}
	return ""
}

// expect checks that a text has each part, and lacks those that start with "!".
func (r repo) expect(name, text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if absent, isNegated := strings.CutPrefix(part, "!"); isNegated == strings.Contains(text, absent) {
			r.Errorf("want %s in %s:\n%s", part, name, text)
		}
	}
}

// expectAll takes the parts for files and labels. No parts mean that there is no such thing.
func (r repo) expectAll(want map[string][]string) {
	r.Helper()
	for name, parts := range want {
		if text := r.text(name); (text == "") != (parts == nil) {
			r.Errorf("%s is %q, want %q", name, text, parts)
		} else {
			r.expect(name, text, parts...)
		}
	}
}

func TestBadInputWritesNothing(t *testing.T) {
	const good = `[{"directory": "/src", "file": "a.cc", "command": "c++ -c a.cc"}]`
	for want, c := range map[string]struct{ files, args string }{
		"at line 2, column 2, it is not JSON":       {"-- cc.json --\n[\n{]", "cc.json"},
		"it is not a list of objects":               {"-- cc.json --\n{\"version\": 3}", "cc.json"},
		"entry 1 needs":                             {"-- cc.json --\n[null]", "cc.json"},
		"not UTF-8":                                 {"-- cc.json --\n\xff\xfe[\x00]\x00", "cc.json"},
		"names no source that is in":                {"-- cc.json --\n" + strings.ReplaceAll(good, "a.cc", "other.cc"), "cc.json"},
		"from a build on Windows":                   {"-- cc.json --\n" + strings.ReplaceAll(good, "/src", "C:/src"), "cc.json"},
		"a quote is not closed":                     {"-- cc.json --\n" + strings.ReplaceAll(good, "-c", "'"), "cc.json"},
		"a response file cannot be read":            {"-- cc.json --\n" + strings.ReplaceAll(good, "-c", "@flags"), "cc.json"},
		"includes itself":                           {"-- flags --\n@flags\n-- cc.json --\n" + strings.ReplaceAll(good, "-c", "@flags"), "cc.json"},
		"names no library or program":               {"-- cc.json --\n" + good, "cc.json -targets=nope"},
		"write it as in gtest=":                     {"-- cc.json --\n" + good, "-replace=gtest cc.json"},
		"neither a target nor a library":            {"-- cc.json --\n" + good, "-replace=z=@zlib cc.json"},
		"Correct it, and import again":              {"-- BUILD --\ncc_library(\n-- cc.json --\n" + good, "cc.json"},
		"imported.lock is damaged":                  {"-- imported.lock --\n<<<<\n-- cc.json --\n" + good, "cc.json"},
		"has version 2":                             {"-- imported.lock --\n{\"version\": 2}\n-- cc.json --\n" + good, "cc.json"},
		"is not a configured CMake build directory": {"-- CMakeLists.txt --\n", "."},
		"is not that of a configured project":       {"-- b/CMakeCache.txt --\nhello\n", "b"},
		"a build directory that has moved": {
			"-- b/CMakeCache.txt --\nCMAKE_CACHEFILE_DIR:INTERNAL=/src/b\nCMAKE_HOME_DIRECTORY:INTERNAL=/src\nCMAKE_PROJECT_NAME:STATIC=p\n", "b"},
		"Name a CMake build directory": {"", "nothing"},
		"usage:":                       {"", ""},
	} {
		r := newRepo(t, "-- a.cc --\n"+c.files)
		before := r.files()
		if _, err := r.try(strings.Fields(c.args)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if diff := cmp.Diff(before, r.files()); diff != "" {
			t.Errorf("%s, and files changed:\n%s", want, diff)
		}
	}
}
