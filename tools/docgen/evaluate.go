package main

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

// A term is an expression with what its names mean. Only as much is evaluated as the reference shows.
type term struct {
	build.Expr
	file   string
	locals map[string]term
}

func (t term) with(expr build.Expr) term { return term{expr, t.file, t.locals} }

// An evaluator follows names through the module's .bzl files. It keeps its first error and then gives
// empty values, so that its callers need not check each step.
type evaluator struct {
	module fs.FS
	files  map[string]*build.File
	err    error
}

func (e *evaluator) fail(t term, want string) {
	if e.err == nil {
		start, _ := t.Span()
		e.err = fmt.Errorf("%s:%d: cannot read %s as %s; write it more plainly, or extend tools/docgen", t.file, start.Line, build.FormatString(t.Expr), want)
	}
}

func (e *evaluator) statements(file string) []build.Expr {
	if e.files[file] == nil {
		text, err := fs.ReadFile(e.module, file)
		if err == nil {
			e.files[file], err = build.ParseBzl(file, text)
		}
		if err != nil {
			e.err = err
			return nil
		}
	}
	return e.files[file].Stmt
}

// global finds the definition of a name. Bazel's own names and those of other modules have none.
func (e *evaluator) global(file, name string) (term, bool) {
	for _, statement := range e.statements(file) {
		switch s := statement.(type) {
		case *build.AssignExpr:
			if assignedName(s) == name {
				return term{Expr: s.RHS, file: file}, true
			}
		case *build.DefStmt:
			if s.Name == name {
				return term{Expr: s, file: file}, true
			}
		case *build.LoadStmt:
			for i, local := range s.To {
				if local.Name == name && !strings.HasPrefix(s.Module.Value, "@") {
					return e.global(loadedFile(file, s.Module.Value), s.From[i].Name)
				}
			}
		}
	}
	return term{}, false
}

// assignedName gives the first name of a pair, since a provider with `init` comes with its raw constructor.
func assignedName(assignment *build.AssignExpr) string {
	if pair, ok := assignment.LHS.(*build.TupleExpr); ok {
		return build.FormatString(pair.List[0])
	}
	return build.FormatString(assignment.LHS)
}

// docstring splits the statements of a file or a function into its docstring and the rest.
func docstring(statements []build.Expr) (string, []build.Expr) {
	if len(statements) > 0 {
		if doc, ok := statements[0].(*build.StringExpr); ok {
			return doc.Value, statements[1:]
		}
	}
	return "", statements
}

func loadedFile(from, label string) string {
	if name, isRelative := strings.CutPrefix(label, ":"); isRelative {
		return path.Join(path.Dir(from), name)
	}
	return strings.Replace(strings.TrimPrefix(label, "//"), ":", "/", 1)
}

// resolve replaces a name by its value, and a call of a one-statement function by what that returns.
func (e *evaluator) resolve(t term) term {
	switch x := t.Expr.(type) {
	case *build.ParenExpr:
		return e.resolve(t.with(x.X))
	case *build.Ident:
		if value, ok := t.locals[x.Name]; ok {
			return e.resolve(value)
		}
		if value, ok := e.global(t.file, x.Name); ok {
			return e.resolve(value)
		}
	case *build.IndexExpr:
		return e.resolve(e.dict(t.with(x.X))[e.text(t.with(x.Y))])
	case *build.CallExpr:
		callee := e.resolve(t.with(x.X))
		if function, ok := callee.Expr.(*build.DefStmt); ok {
			if _, body := docstring(function.Body); len(body) > 0 {
				if returned, ok := body[0].(*build.ReturnStmt); ok {
					return e.resolve(term{returned.Result, callee.file, e.bind(callee, function, t, x)})
				}
			}
		}
	}
	return t
}

func (e *evaluator) bind(callee term, function *build.DefStmt, caller term, call *build.CallExpr) map[string]term {
	locals := map[string]term{}
	for i, parameter := range function.Params {
		if withDefault, ok := parameter.(*build.AssignExpr); ok {
			parameter = withDefault.LHS
			locals[build.FormatString(parameter)] = callee.with(withDefault.RHS)
		}
		if i < len(call.List) {
			if _, isKeyword := call.List[i].(*build.AssignExpr); !isKeyword {
				locals[build.FormatString(parameter)] = caller.with(call.List[i])
			}
		}
	}
	_, keywords := e.call(caller)
	maps.Copy(locals, keywords)
	return locals
}

// call returns the function's name, such as "attr.string", and the keyword arguments. For anything else it returns "".
func (e *evaluator) call(t term) (string, map[string]term) {
	call, ok := t.Expr.(*build.CallExpr)
	if !ok {
		return "", nil
	}
	keywords := map[string]term{}
	for _, argument := range call.List {
		if keyword, ok := argument.(*build.AssignExpr); ok {
			keywords[build.FormatString(keyword.LHS)] = t.with(keyword.RHS)
		}
	}
	return build.FormatString(call.X), keywords
}
