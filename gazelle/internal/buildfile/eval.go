package buildfile

import (
	"maps"

	"github.com/bazelbuild/buildtools/build"
)

func (in *reading) each(vars, over build.Expr, s scope, do func()) {
	all := in.eval(over, s)
	items := all.items
	if items == nil && all.depth <= 1 {
		for _, text := range all.texts {
			items = append(items, value{texts: []string{text}})
		}
	} else if items == nil {
		items = []value{all.element(unknown)}
	}
	for _, item := range items {
		build.Walk(vars, func(e build.Expr, _ []build.Expr) {
			if name, ok := e.(*build.Ident); ok {
				delete(s, name.Name)
			}
		})
		s.add(vars, item)
		do()
	}
}

func (in *reading) evalAll(list []build.Expr, s scope) []value {
	values := make([]value, 0, len(list))
	for _, e := range list {
		if !marked(e.Comment()) {
			values = append(values, in.eval(e, s))
		}
	}
	return values
}

func (in *reading) eval(e build.Expr, s scope) value {
	if in.steps++; in.steps > 2*maxSteps {
		return unknown
	}
	switch e := e.(type) {
	case nil, *build.CommentBlock:
		return value{}
	case *build.StringExpr:
		return value{texts: []string{e.Value}}
	case *build.LiteralExpr:
		return value{texts: []string{e.Token}}
	case *build.Ident:
		if v, ok := s[e.Name]; ok || e.Name == "None" {
			return v
		} else if e.Name == "True" || e.Name == "False" {
			return value{texts: []string{e.Name}}
		}
	case *build.ListExpr:
		return listOf(in.evalAll(e.List, s)...)
	case *build.TupleExpr:
		return listOf(in.evalAll(e.List, s)...)
	case *build.DictExpr:
		return in.evalDict(e, s)
	case *build.ParenExpr:
		return in.eval(e.X, s)
	case *build.ConditionalExpr:
		return union(in.eval(e.Then, s), in.eval(e.Else, s))
	case *build.IndexExpr:
		return in.eval(e.X, s).element(in.eval(e.Y, s))
	case *build.DotExpr:
		return in.eval(e.X, s).element(value{texts: []string{e.Name}})
	case *build.SliceExpr:
		return trimmed(in.eval(e.X, s))
	case *build.BinaryExpr:
		x, y := in.eval(e.X, s), in.eval(e.Y, s)
		if e.Op == "%" {
			return format(x, y)
		} else if e.Op == "+" && min(x.depth, y.depth) == 0 && x.texts != nil && y.texts != nil && x.items == nil && y.items == nil {
			return concatenate(x, y)
		}
		return union(x, y)
	case *build.KeyValueExpr:
		return listOf(in.eval(e.Key, s), in.eval(e.Value, s))
	case *build.Comprehension:
		return listOf(in.comprehend(e.Body, e.Clauses, maps.Clone(s))...)
	case *build.CallExpr:
		return in.evalCall(e, s)
	}
	return unknown
}

// evalDict makes the items pairs, which serves a loop over items().
func (in *reading) evalDict(e *build.DictExpr, s scope) value {
	var pairs []value
	fields := scope{}
	for _, entry := range e.List {
		key, v := in.eval(entry.Key, s), in.eval(entry.Value, s)
		pairs = append(pairs, listOf(key, v))
		for _, text := range key.texts {
			fields[text] = v
		}
	}
	dict := listOf(pairs...)
	if _, vague := fields[Unknown]; !vague && len(fields) > 0 {
		dict.fields = fields
	}
	return dict
}

func (in *reading) comprehend(body build.Expr, clauses []build.Expr, s scope) (items []value) {
	if len(clauses) == 0 {
		return []value{in.eval(body, s)}
	}
	if loop, ok := clauses[0].(*build.ForClause); ok {
		in.each(loop.Vars, loop.X, s, func() { items = append(items, in.comprehend(body, clauses[1:], s)...) })
		return items
	}
	return in.comprehend(body, clauses[1:], s)
}

func (in *reading) evalCall(e *build.CallExpr, s scope) value {
	var positional []value
	named := scope{}
	for _, arg := range e.List {
		if keyword, ok := arg.(*build.AssignExpr); ok {
			named[keyword.LHS.(*build.Ident).Name] = in.eval(keyword.RHS, s)
		} else if spread, ok := arg.(*build.UnaryExpr); ok && spread.Op == "**" {
			more := in.eval(spread.X, s)
			if maps.Copy(named, more.fields); more.fields == nil && more.texts != nil {
				named["srcs"], named["deps"] = union(named["srcs"], unknown), union(named["deps"], unknown)
			}
		} else {
			positional = append(positional, in.eval(arg, s))
		}
	}
	arg := func(i int) value { return union(positional[min(i, len(positional)):min(i+1, len(positional))]...) }
	kind := kindOf(e)
	switch kind {
	case "glob":
		if in.Glob != nil {
			return value{texts: in.Glob(union(arg(0), named["include"]).texts, union(arg(1), named["exclude"]).texts), depth: 1}
		}
	case "select", "selects.with_or":
		if len(positional) > 0 && positional[0].items != nil {
			var arms value
			for _, pair := range positional[0].items {
				arms = union(append([]value{arms}, pair.items[min(1, len(pair.items)):]...)...)
			}
			return arms
		}
		return arg(0)
	case "dict", "struct":
		return union(arg(0), record(named))
	case "sorted", "reversed", "list", "tuple", "str", "Label", "if_linux", "if_windows":
		return union(positional...)
	case "zip", "enumerate":
		return listOf(union(positional...), unknown)
	}
	if method, ok := e.X.(*build.DotExpr); ok {
		object := in.eval(method.X, s)
		switch method.Name {
		case "format":
			args := listOf(positional...)
			args.fields = named
			return format(object, args)
		case "append", "extend", "update":
			s.add(method.X, union(append(positional, record(named))...))
			return value{}
		case "items", "keys", "values":
			return object
		case "get", "pop":
			return union(object.element(arg(0)), arg(1))
		case "replace", "removesuffix", "removeprefix", "split", "rsplit", "partition", "rpartition":
			return union(trimmed(object), concatenate(trimmed(object), arg(1)))
		}
	}
	return in.call(kind, in.eval(e.X, s).function, positional, named)
}
