package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

func (e *evaluator) text(t term) string {
	switch t = e.resolve(t); x := t.Expr.(type) {
	case nil:
		return ""
	case *build.StringExpr:
		return x.Value
	case *build.BinaryExpr:
		if x.Op == "+" {
			return e.text(t.with(x.X)) + e.text(t.with(x.Y))
		}
	}
	e.fail(t, "a string")
	return ""
}

func (e *evaluator) dict(t term) map[string]term {
	entries := map[string]term{}
	switch t = e.resolve(t); x := t.Expr.(type) {
	case nil:
		return entries
	case *build.DictExpr:
		for _, entry := range x.List {
			entries[e.text(t.with(entry.Key))] = t.with(entry.Value)
		}
		return entries
	case *build.BinaryExpr:
		if x.Op == "|" {
			entries = e.dict(t.with(x.X))
			maps.Copy(entries, e.dict(t.with(x.Y)))
			return entries
		}
	case *build.Comprehension:
		// Private attributes, which the reference leaves out.
		if entry, ok := x.Body.(*build.KeyValueExpr); ok && strings.HasPrefix(build.FormatString(entry.Key), `"_`) {
			return entries
		}
		entry, isDict := x.Body.(*build.KeyValueExpr)
		if loop, ok := x.Clauses[0].(*build.ForClause); ok && isDict && len(x.Clauses) == 1 {
			for _, item := range e.list(t.with(loop.X)) {
				turn := term{file: t.file, locals: map[string]term{}}
				maps.Copy(turn.locals, t.locals)
				turn.locals[build.FormatString(loop.Vars)] = t.with(&build.StringExpr{Value: item})
				entries[e.text(turn.with(entry.Key))] = turn.with(entry.Value)
			}
			return entries
		}
	}
	e.fail(t, "a dict")
	return entries
}

// list reads a list of strings. A dict gives its keys, as it does in Starlark.
func (e *evaluator) list(t term) (items []string) {
	switch t = e.resolve(t); x := t.Expr.(type) {
	case *build.ListExpr:
		for _, item := range x.List {
			items = append(items, e.text(t.with(item)))
		}
		return items
	case *build.BinaryExpr:
		if x.Op == "+" {
			return append(e.list(t.with(x.X)), e.list(t.with(x.Y))...)
		}
	case *build.CallExpr:
		if build.FormatString(x.X) == "list" && len(x.List) == 1 {
			return e.list(t.with(x.List[0]))
		}
	}
	return slices.Sorted(maps.Keys(e.dict(t)))
}
