package update

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/convert"
	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/calls"
)

// readPackage finds what is the user's in a BUILD file. A file with nothing of theirs need not stay.
func (t *Tree) readPackage(f *file, reader *calls.Reader) {
	handOverGenerators(f)
	dir, imported := path.Dir(f.path), byKey(f.base.Stmt)
	users := &build.File{Type: build.TypeBuild, Stmt: slices.DeleteFunc(slices.Clone(f.now.Stmt), func(s build.Expr) bool {
		return imported[statementKey(s)] != nil || hasMark(s, convert.Mark)
	})}
	made, failure := reader.Read(calls.Package{
		Path: t.shown(dir), Content: build.FormatWithoutRewriting(users),
		Glob: func(include, exclude []string) []string { return t.glob(dir, include, exclude) }, IsRule: func(string) bool { return false },
	})
	if failure != nil {
		t.notes = append(t.notes, fmt.Sprintf("In %s, %s could not be run, so the files that it generates are not known: %v", t.shown(f.path), failure.Macro, failure.Err))
	}
	for _, call := range made {
		for _, name := range slices.Concat(call.Attrs["srcs"], call.Attrs["hdrs"], call.Attrs["textual_hdrs"], call.Attrs["data"]) {
			if file := path.Join(dir, name); !buildfile.IsLabel(name) && project.Within(dir, file) {
				for t.listed[file] = true; len(path.Dir(file)) > len(dir); file = path.Dir(file) {
					t.Occupied[path.Dir(file)] = true
				}
			}
		}
		outputs := slices.Concat(call.Attrs["outs"], call.Attrs["out"])
		t.Packages[dir] = slices.Concat(t.Packages[dir], call.Attrs["name"], outputs)
		for _, output := range outputs {
			if !strings.Contains(output, calls.Unknown) {
				t.Outputs = append(t.Outputs, path.Join(dir, strings.TrimPrefix(output, ":")))
			}
		}
	}
	// The merge edits its file, so it gets a copy.
	trial, _ := parse(f.path, string(build.FormatWithoutRewriting(f.now))) // It was printed from a valid file.
	left := &file{path: f.path, now: trial, base: f.base, usedBefore: f.usedBefore}
	new(merger).file(left, &build.File{})
	if f.wasWritten && len(left.now.Stmt) == 0 && !t.needsAlias(dir) {
		delete(t.Packages, dir)
	}
}

func (t *Tree) glob(dir string, include, exclude []string) (names []string) {
	for _, file := range t.FilesBeneath(dir) {
		name, pkg := file[len(dir)+1:], path.Dir(file)
		for t.buildFiles[pkg] == "" && pkg != dir {
			pkg = path.Dir(pkg)
		}
		matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }
		if pkg == dir && slices.ContainsFunc(include, matches) && !slices.ContainsFunc(exclude, matches) {
			names = append(names, name)
		}
	}
	return names
}

// handOverGenerators makes a placeholder that the user has filled in one of their own rules.
func handOverGenerators(f *file) {
	now := byKey(f.now.Stmt)
	f.base.Stmt = slices.DeleteFunc(f.base.Stmt, func(base build.Expr) bool {
		ours, isCall := now[statementKey(base)].(*build.CallExpr)
		isPlaceholder := func(e build.Expr) bool {
			call, isCall := e.(*build.CallExpr)
			return isCall && strings.Contains(build.NewRule(call).AttrString("cmd"), convert.Placeholder)
		}
		if !isCall || !isPlaceholder(base) || isPlaceholder(ours) {
			return false
		}
		rule := build.NewRule(ours)
		if slices.Equal(rule.AttrStrings("tags"), []string{"manual"}) {
			rule.DelAttr("tags")
		}
		ours.Before = slices.DeleteFunc(ours.Before, func(c build.Comment) bool {
			return slices.ContainsFunc(base.Comment().Before, func(b build.Comment) bool { return b.Token == c.Token })
		})
		removeMark(rule.AttrDefn("name"), convert.Mark)
		return true
	})
}
