// Package buildfile edits rules in place and saves BUILD files.
//
// Gazelle's own merge either overwrites an attribute or never updates it. That does not suit copts, tags or
// rdc, which both people and Gazelle set. Here a value that Gazelle wrote to such an attribute carries the
// comment "# generated", and only such values are ever removed.
package buildfile

import (
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"
)

// Kinds are the kinds of rule that the language writes.
var Kinds = []string{
	"cuda_library", "cuda_binary", "cuda_test", "cuda_module", "cc_library", "cc_binary", "cc_test", "filegroup",
}

const mark = "# generated"

func isMark(c build.Comment) bool {
	return c.Token == mark || strings.HasPrefix(c.Token, mark+":")
}

func marked(comments *build.Comments) bool {
	return comments != nil && slices.ContainsFunc(comments.Suffix, isMark)
}

func markWith(note string) build.Comment {
	if note == "" {
		return build.Comment{Token: mark}
	}
	return build.Comment{Token: mark + ": " + note}
}

// IsMarked reports whether Gazelle wrote an attribute that has one value.
func IsMarked(r *rule.Rule, attr string) bool {
	return r.Attr(attr) != nil && (marked(r.AttrComments(attr)) || marked(r.Attr(attr).Comment()))
}

// SetMarked adds or removes the mark on an attribute that has one value.
func SetMarked(r *rule.Rule, attr string, on bool) {
	if IsMarked(r, attr) == on {
		return
	}
	for _, comments := range []*build.Comments{r.Attr(attr).Comment(), r.AttrComments(attr)} {
		comments.Suffix = slices.DeleteFunc(comments.Suffix, isMark)
	}
	if comments := r.AttrComments(attr); on {
		comments.Suffix = append(comments.Suffix, markWith(""))
	}
}

// Unmarked returns the strings of a list that Gazelle did not mark.
func Unmarked(f *rule.File, r *rule.Rule, attr string) []string {
	var values []string
	WalkValues(f, r.Attr(attr), func(s *build.StringExpr) {
		if !marked(s.Comment()) {
			values = append(values, s.Value)
		}
	}, func(rule.GlobValue) {})
	return values
}

// IsLabel tells a label from a file name.
func IsLabel(value string) bool {
	return strings.HasPrefix(value, ":") || strings.HasPrefix(value, "//") || strings.HasPrefix(value, "@")
}

// WalkValues visits the strings and globs that an attribute may hold: in lists, sums, every arm of a
// select, and variables of the same file.
func WalkValues(f *rule.File, value build.Expr, visit func(*build.StringExpr), visitGlob func(rule.GlobValue)) {
	walk := func(e build.Expr) { WalkValues(f, e, visit, visitGlob) }
	switch value := value.(type) {
	case *build.StringExpr:
		visit(value)
	case *build.ListExpr:
		for _, item := range value.List {
			walk(item)
		}
	case *build.BinaryExpr:
		walk(value.X)
		walk(value.Y)
	case *build.DictExpr:
		for _, arm := range value.List {
			walk(arm.Value)
		}
	case *build.CallExpr:
		if glob, ok := rule.ParseGlobExpr(value); ok {
			visitGlob(glob)
		} else if len(value.List) > 0 {
			walk(value.List[0])
		}
	case *build.Ident:
		for _, statement := range f.File.Stmt {
			assignment, ok := statement.(*build.AssignExpr)
			if !ok || build.FormatString(assignment.LHS) != value.Name {
				continue
			}
			// Only an assignment that ends before the use, so that X = X + [...] cannot loop.
			if _, end := assignment.Span(); end.Byte < value.NamePos.Byte {
				walk(assignment.RHS)
			}
		}
	}
}
