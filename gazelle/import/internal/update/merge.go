package update

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"
)

// A merger applies to a file, as it is now, the changes from its base to the next text. Where the user changed the same
// thing, theirs stays.
type merger struct {
	// needed has names of the .bzl file that must stay, because a BUILD file loads them.
	needed map[string]bool
	// conflicts describes each change that was not made.
	conflicts []string
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// statementKey identifies a statement that the import may write, and is "" for any other.
func statementKey(statement build.Expr) string {
	switch s := statement.(type) {
	case *build.CallExpr:
		if r := build.NewRule(s); r.ExplicitName() != "" {
			return ":" + r.ExplicitName()
		} else if r.Kind() == "exports_files" && len(s.List) == 1 {
			return r.Kind()
		}
	case *build.AssignExpr:
		return build.FormatString(s.LHS)
	case *build.DefStmt:
		return s.Name
	case *build.StringExpr:
		return "the docstring"
	}
	return ""
}

func byKey(statements []build.Expr) map[string]build.Expr {
	index := map[string]build.Expr{}
	for _, s := range statements {
		if key := statementKey(s); key != "" && index[key] == nil {
			index[key] = s
		}
	}
	return index
}

// valueOf returns a text that is equal for expressions that differ only in layout and comments.
func valueOf(e build.Expr) string {
	if e == nil {
		return ""
	}
	var text strings.Builder
	build.Walk(e, func(part build.Expr, above []build.Expr) {
		fmt.Fprintf(&text, "%d %T ", len(above), part)
		switch p := part.(type) {
		case *build.StringExpr:
			fmt.Fprintf(&text, "%q", p.Value)
		case *build.Ident:
			text.WriteString(p.Name)
		case *build.LiteralExpr:
			text.WriteString(p.Token)
		case *build.BinaryExpr:
			text.WriteString(p.Op)
		case *build.DotExpr:
			text.WriteString(p.Name)
		}
	})
	return text.String()
}

// isUnedited counts a comment as an edit.
func isUnedited(now, base build.Expr) bool {
	print := func(e build.Expr) string {
		return string(build.FormatWithoutRewriting(&build.File{Type: build.TypeBuild, Stmt: []build.Expr{e}}))
	}
	return now != nil && base != nil && print(now) == print(base)
}

func (m *merger) file(f *file, next *build.File) {
	mergeDirectives(f, next)
	base, wanted, now := byKey(f.base.Stmt), byKey(next.Stmt), byKey(f.now.Stmt)
	var statements []build.Expr
	for _, s := range f.now.Stmt {
		key := statementKey(s)
		switch {
		case key == "" || now[key] != s || base[key] == nil && wanted[key] == nil || rule.ShouldKeep(s) || wanted[key] == nil && m.needed[key]:
			statements = append(statements, s)
		case wanted[key] != nil:
			statements = append(statements, m.value(key, s, base[key], wanted[key]))
		case !isUnedited(s, base[key]):
			m.conflicts = append(m.conflicts, key+" is no longer imported. It stays, because you edited it")
			statements = append(statements, s)
		}
	}
	for _, s := range next.Stmt {
		// What was in the base and is gone, the user deleted.
		if key := statementKey(s); key != "" && now[key] == nil && base[key] == nil {
			statements = append(statements, s)
		}
	}
	f.now.Stmt = statements
	mergeLoads(f, next)
}

// value merges one expression, of which only base may be nil. where names it in a conflict.
func (m *merger) value(where string, now, base, next build.Expr) build.Expr {
	switch {
	case rule.ShouldKeep(now):
		return now
	case isUnedited(now, base):
		return next
	case valueOf(now) == valueOf(next) || valueOf(base) == valueOf(next):
		return now
	}
	switch n := now.(type) {
	case *build.AssignExpr:
		if w, ok := next.(*build.AssignExpr); ok {
			n.RHS = m.value(where, n.RHS, partOf(base, func(b *build.AssignExpr) build.Expr { return b.RHS }), w.RHS)
			return n
		}
	case *build.KeyValueExpr:
		if w, ok := next.(*build.KeyValueExpr); ok {
			n.Value = m.value(where, n.Value, partOf(base, func(b *build.KeyValueExpr) build.Expr { return b.Value }), w.Value)
			return n
		}
	case *build.DictExpr:
		if w, ok := next.(*build.DictExpr); ok {
			merged := m.items(where, entriesOf(n), partOf(base, entriesOf), entriesOf(w))
			n.List = nil
			for _, entry := range merged {
				n.List = append(n.List, entry.Expr.(*build.KeyValueExpr))
			}
			return n
		}
	case *build.CallExpr:
		if w, ok := next.(*build.CallExpr); ok && (statementKey(n) != "" || valueOf(n.X) == valueOf(w.X)) {
			n.X = m.value(where, n.X, partOf(base, func(b *build.CallExpr) build.Expr { return b.X }), w.X)
			merged := m.items(where, argumentsOf(n), partOf(base, argumentsOf), argumentsOf(w))
			n.List = nil
			for _, argument := range merged {
				n.List = append(n.List, argument.Expr)
			}
			return n
		}
	}
	if isSum(now) && isSum(next) {
		return sumOf(m.items(where, termsOf(now), termsOf(base), termsOf(next)))
	}
	m.conflicts = append(m.conflicts, fmt.Sprintf("%s would now be %s. It stays as you edited it", where, strings.Join(strings.Fields(build.FormatString(next)), " ")))
	return now
}

// partOf returns a part of an expression, or nothing if the expression is of another type.
func partOf[T build.Expr, P any](e build.Expr, part func(T) P) (none P) {
	if typed, ok := e.(T); ok {
		return part(typed)
	}
	return none
}

// An item is an argument, an entry of a dict, or a term of a sum of lists. The items of a literal list count as terms.
type item struct {
	build.Expr
	key    string
	inList bool
}

func argumentsOf(call *build.CallExpr) (items []item) {
	for i, argument := range call.List {
		key := fmt.Sprint(i)
		if named, ok := argument.(*build.AssignExpr); ok {
			key = "'s " + build.FormatString(named.LHS)
		}
		items = append(items, item{Expr: argument, key: key})
	}
	return items
}

func entriesOf(dict *build.DictExpr) (items []item) {
	for _, entry := range dict.List {
		items = append(items, item{Expr: entry, key: valueOf(entry.Key)})
	}
	return items
}

// isSum reports whether an expression may be a list, or a sum of them.
func isSum(e build.Expr) bool {
	switch e := e.(type) {
	case *build.ListExpr, *build.CallExpr:
		return true
	case *build.Ident:
		return e.Name == strings.ToUpper(e.Name)
	case *build.BinaryExpr:
		return e.Op == "+"
	}
	return false
}

func termsOf(e build.Expr) []item {
	var items []item
	seen := map[string]int{}
	add := func(e build.Expr, key string, inList bool) {
		seen[key]++
		items = append(items, item{e, fmt.Sprint(key, " ", seen[key]), inList})
	}
	var visit func(build.Expr)
	visit = func(e build.Expr) {
		if sum, ok := e.(*build.BinaryExpr); ok && sum.Op == "+" {
			visit(sum.X)
			visit(sum.Y)
		} else if list, ok := e.(*build.ListExpr); ok {
			for _, element := range list.List {
				add(element, "in a list: "+valueOf(element), true)
			}
		} else if call, ok := e.(*build.CallExpr); ok {
			add(e, valueOf(call.X)+partOf(firstOf(call.List), firstKey), false)
		} else if e != nil {
			add(e, valueOf(e), false)
		}
	}
	visit(e)
	return items
}

func firstOf(list []build.Expr) build.Expr {
	if len(list) == 0 {
		return nil
	}
	return list[0]
}

// firstKey tells one select() from another.
func firstKey(dict *build.DictExpr) string {
	if len(dict.List) == 0 {
		return ""
	}
	return valueOf(dict.List[0].Key)
}

func sumOf(items []item) build.Expr {
	var terms []build.Expr
	var list *build.ListExpr
	for _, each := range items {
		if !each.inList {
			terms, list = append(terms, each.Expr), nil
			continue
		} else if list == nil {
			list = &build.ListExpr{}
			terms = append(terms, list)
		}
		list.List = append(list.List, each.Expr)
		list.ForceMultiLine = len(list.List) > 1 || len(each.Comment().Before)+len(each.Comment().Suffix) > 0
	}
	if len(terms) == 0 {
		return &build.ListExpr{}
	}
	sum := terms[0]
	for _, term := range terms[1:] {
		sum = &build.BinaryExpr{X: sum, Op: "+", Y: term}
	}
	return sum
}

// items merges a sequence. A new item goes after the one that it follows in next.
func (m *merger) items(where string, now, base, next []item) (merged []item) {
	index := func(items []item) map[string]build.Expr {
		byKey := map[string]build.Expr{}
		for _, each := range items {
			byKey[each.key] = each.Expr
		}
		return byKey
	}
	inNow, inBase, inNext := index(now), index(base), index(next)
	after, anchor := map[string][]item{}, ""
	for _, each := range next {
		old, isArgument := inBase[each.key].(*build.AssignExpr)
		switch {
		case inNow[each.key] != nil:
			anchor = each.key
		case inBase[each.key] == nil:
			after[anchor] = append(after[anchor], each)
		case isArgument && isSum(old.RHS):
			// The user deleted the attribute, and so its old items only.
			if added := m.items(where, nil, termsOf(old.RHS), termsOf(each.Expr.(*build.AssignExpr).RHS)); len(added) > 0 {
				after[anchor] = append(after[anchor], item{Expr: &build.AssignExpr{LHS: old.LHS, Op: "=", RHS: sumOf(added)}})
			}
		}
	}
	merged = after[""]
	for _, each := range now {
		name := where
		if strings.HasPrefix(each.key, "'s ") {
			name += each.key
		}
		old, isArgument := inBase[each.key].(*build.AssignExpr)
		switch {
		case inNext[each.key] != nil:
			each.Expr = m.value(name, each.Expr, inBase[each.key], inNext[each.key])
		case inBase[each.key] == nil || rule.ShouldKeep(each.Expr):
		case valueOf(each.Expr) == valueOf(inBase[each.key]):
			each.Expr = nil
		case isArgument && isSum(old.RHS):
			// The attribute is no longer imported, and keeps what the user added.
			argument := each.Expr.(*build.AssignExpr)
			argument.RHS = m.value(name, argument.RHS, old.RHS, &build.ListExpr{})
		}
		if each.Expr != nil {
			merged = append(merged, each)
		}
		merged = append(merged, after[each.key]...)
	}
	return merged
}
