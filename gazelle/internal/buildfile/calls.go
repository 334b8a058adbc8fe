package buildfile

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"
)

// Call is a call of a rule or a macro, in a BUILD file or in a macro that it calls.
type Call struct {
	Kind string
	// Syntax is nil inside a macro or a comprehension.
	Syntax *rule.Rule
	// Attrs holds every string that each argument may hold, without those that carry the mark. Parts may be Unknown.
	Attrs map[string][]string
	// Expanded is true of a macro whose own calls are listed too.
	Expanded bool
	// Unread is true of a macro of this repository whose file could not be read.
	Unread bool
}

// Value returns an argument that is one known string, or "".
func (c *Call) Value(attr string) string {
	if values := c.Attrs[attr]; len(values) == 1 && !strings.Contains(values[0], Unknown) {
		return values[0]
	}
	return ""
}

// Reader finds the calls in BUILD files. It does not run Starlark: it takes every branch of a condition and
// every arm of a select, and so finds all that a file may do, at the price of some things that it does not.
type Reader struct {
	Root    string
	modules map[string]scope
}

// scope holds the variables and functions of a file or a call.
type scope map[string]value

type function struct {
	*build.DefStmt // nil if its file could not be read
	globals        scope
}

// Package is what reading a BUILD file needs from its directory.
type Package struct {
	Glob func(include, exclude []string) []string
	// IsRule is true of the kinds that are taken for rules even if a macro defines them.
	IsRule func(kind string) bool
}

// reading is the evaluation of one file.
type reading struct {
	*Reader
	Package
	calls []*Call
	depth int
	steps int
}

// Calls returns the calls that a BUILD file makes.
func (r *Reader) Calls(f *rule.File, pkg Package) []*Call {
	in, globals := &reading{Reader: r, Package: pkg}, scope{}
	rules := map[int]*rule.Rule{}
	for _, syntax := range f.Rules {
		rules[syntax.Index()] = syntax
	}
	for i, statement := range f.File.Stmt {
		in.steps = 0
		in.run([]build.Expr{statement}, globals, f.Pkg)
		// A call is listed after those in its arguments and its body.
		if last := len(in.calls) - 1; rules[i] != nil && last >= 0 && in.calls[last].Kind == kindOf(statement.(*build.CallExpr)) {
			in.calls[last].Syntax = rules[i]
		}
	}
	return in.calls
}

func kindOf(call *build.CallExpr) string {
	if name, ok := call.X.(*build.Ident); ok {
		return name.Name
	}
	return strings.TrimPrefix(build.FormatString(call.X), "native.")
}

// run returns what the statements may return.
func (in *reading) run(statements []build.Expr, s scope, pkg string) (result value) {
	for _, statement := range statements {
		switch statement := statement.(type) {
		case *build.LoadStmt:
			in.load(statement, s, pkg)
		case *build.DefStmt:
			s[statement.Name] = value{function: &function{statement, s}}
		case *build.AssignExpr:
			s.add(statement.LHS, in.eval(statement.RHS, s))
		case *build.IfStmt:
			result = union(result, in.run(statement.True, s, pkg), in.run(statement.False, s, pkg))
		case *build.ForStmt:
			in.each(statement.Vars, statement.X, s, func() { result = union(result, in.run(statement.Body, s, pkg)) })
		case *build.ReturnStmt:
			result = union(result, in.eval(statement.Result, s))
		default:
			in.eval(statement, s)
		}
	}
	return result
}

func (in *reading) load(statement *build.LoadStmt, s scope, pkg string) {
	l, err := label.Parse(statement.Module.Value)
	if err != nil || l.Repo != "" && l.Repo != "@" {
		return
	}
	l = l.Abs("", pkg)
	name := path.Join(l.Pkg, l.Name)
	if _, tried := in.modules[name]; !tried {
		if in.modules == nil {
			in.modules = map[string]scope{}
		}
		in.modules[name] = nil
		data, _ := os.ReadFile(filepath.Join(in.Root, name)) // what is not read defines nothing
		if file, err := build.ParseBzl(name, data); err == nil {
			in.modules[name] = scope{}
			(&reading{Reader: in.Reader}).run(file.Stmt, in.modules[name], l.Pkg)
		}
	}
	for i, from := range statement.From {
		loaded, ok := in.modules[name][from.Name]
		if !ok {
			loaded = unknown
			loaded.function = &function{}
		}
		s[statement.To[i].Name] = loaded
	}
}

// call notes a call, and returns what it may return.
func (in *reading) call(kind string, f *function, positional []value, named scope) value {
	const maxDepth = 16
	call, result := &Call{Kind: kind, Attrs: make(map[string][]string, len(named))}, unknown
	for attr, v := range named {
		call.Attrs[attr] = v.texts
	}
	for _, v := range positional {
		call.Attrs[""] = append(call.Attrs[""], v.texts...)
	}
	switch {
	case f == nil || in.IsRule != nil && in.IsRule(kind):
	case f.DefStmt == nil || in.depth == maxDepth || in.steps > maxSteps:
		call.Unread = true
	default:
		in.depth++
		call.Expanded, result = true, in.run(f.Body, in.bind(f, positional, named), "")
		in.depth--
	}
	in.calls = append(in.calls, call)
	return result
}

func (in *reading) bind(f *function, positional []value, named scope) scope {
	locals, rest := maps.Clone(f.globals), maps.Clone(named)
	for i, param := range f.Params {
		name, stars := build.GetParamName(param)
		given, isNamed := rest[name]
		delete(rest, name)
		switch byDefault, hasDefault := param.(*build.AssignExpr); {
		case stars == "**":
			given = record(rest)
		case stars == "*":
			given = listOf(positional[min(i, len(positional)):]...)
		case isNamed:
		case i < len(positional):
			given = positional[i]
		case hasDefault:
			given = in.eval(byDefault.RHS, f.globals)
		}
		locals[name] = given
	}
	return locals
}
