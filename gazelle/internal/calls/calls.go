// Package calls runs a BUILD file in a Starlark interpreter, over stubs of Bazel's rules, and lists the targets that
// it makes. Macros of the repository are run too. Whatever comes from another repository is a vague value.
package calls

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/bazelbuild/bazel-gazelle/label"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Unknown stands for any text within a string.
const Unknown = "\x00"

// Call is a call of a rule, or of another repository's macro.
type Call struct {
	Kind string
	// Attrs holds every string that each argument may hold, under any arm of a select. Parts may be Unknown.
	Attrs map[string][]string
	// InMacro is false of a call that the BUILD file makes itself.
	InMacro bool
}

// Failure is a statement of a BUILD file that could not be run, and so may make any target from any file.
type Failure struct {
	Line  int
	Macro string
	Err   error
}

// Package is a BUILD file with what it needs from its directory.
type Package struct {
	Path    string
	Content []byte
	Glob    func(include, exclude []string) []string
	// IsRule is true of the names that are taken for rules even if a macro defines them.
	IsRule func(name string) bool
}

// Reader reads the BUILD files of a repository, one at a time, and each .bzl file once.
type Reader struct {
	Root, RepoName string
	modules        map[string]*module

	pkg    Package
	thread *starlark.Thread
	calls  []*Call
	named  map[string]*Call
	// answer is what a condition on a vague value gives, and asked is set when one is met.
	answer, asked bool
}

type module struct {
	globals starlark.StringDict
	err     error
}

var dialect = &syntax.FileOptions{Set: true, GlobalReassign: true}

// Read returns the calls that a BUILD file makes, and its first failure or nil. It goes on after a failure.
func (r *Reader) Read(pkg Package) (calls []*Call, failure *Failure) {
	r.pkg, r.thread, r.calls, r.named = pkg, newThread(), nil, map[string]*Call{}
	file, err := dialect.Parse(path.Join(pkg.Path, "BUILD"), pkg.Content, 0)
	if err != nil {
		return nil, &Failure{Line: 1, Macro: "the file", Err: err}
	}
	globals := starlark.StringDict{chargeName: charge}
	for _, statement := range file.Stmts {
		if load, ok := statement.(*syntax.LoadStmt); ok {
			r.load(load, pkg.Path, globals, pkg.IsRule)
			continue
		}
		if err := r.run(file.Path, statement, globals); err != nil {
			if r.thread.Steps >= maxSteps {
				// The rules that follow must still be seen, and a macro among them gets next to nothing.
				err = ErrBudget
				r.thread = newThread()
				r.thread.Steps = maxSteps - spareSteps
			}
			failure = cmp.Or(failure, &Failure{int(syntax.Start(statement).Line), firstCallee(statement), err})
		}
	}
	return r.calls, failure
}

// run runs a call whose macro asks about a vague value twice, so that it makes the targets of both answers.
func (r *Reader) run(name string, statement syntax.Stmt, globals starlark.StringDict) error {
	r.prepare(statement, globals)
	chunk := &syntax.File{Path: name, Stmts: []syntax.Stmt{statement}, Options: dialect}
	r.answer, r.asked = true, false
	err := starlark.ExecREPLChunk(chunk, r.thread, globals)
	if _, isCall := statement.(*syntax.ExprStmt); isCall && r.asked {
		if r.answer = false; starlark.ExecREPLChunk(chunk, r.thread, globals) == nil {
			return nil
		}
	}
	return err
}

// prepare meters a statement, and makes a stub for each name in it that is not defined, such as cc_library.
func (r *Reader) prepare(statement syntax.Stmt, names starlark.StringDict) {
	syntax.Walk(statement, func(node syntax.Node) bool {
		if id, ok := node.(*syntax.Ident); ok && !names.Has(id.Name) && !starlark.Universe.Has(id.Name) {
			names[id.Name] = r.stub(id.Name)
		}
		meter(node)
		return true
	})
}

func (r *Reader) load(statement *syntax.LoadStmt, pkg string, names starlark.StringDict, isRule func(string) bool) {
	l, err := label.Parse(statement.ModuleName())
	here := err == nil && (l.Repo == "" || l.Repo == "@" || l.Repo == r.RepoName)
	for i, from := range statement.From {
		to := statement.To[i].Name
		if !here || isRule(to) {
			names[to] = r.stub(from.Name)
			continue
		}
		m := r.module(l.Abs("", pkg))
		if names[to] = m.globals[from.Name]; names[to] == nil {
			names[to] = &vague{reader: r, open: true, err: cmp.Or(m.err, fmt.Errorf("%s has no %s", l, from.Name))}
		}
	}
}

func (r *Reader) module(l label.Label) *module {
	// Label() resolves against the package of the file that calls it, so the file goes by its label.
	name := "//" + l.Pkg + ":" + l.Name
	if r.modules == nil {
		r.modules = map[string]*module{}
	}
	if r.modules[name] == nil {
		m := &module{err: fmt.Errorf("%s loads itself", name)}
		r.modules[name] = m
		m.globals, m.err = r.runModule(name, l)
	}
	return r.modules[name]
}

func (r *Reader) runModule(name string, l label.Label) (starlark.StringDict, error) {
	content, err := os.ReadFile(filepath.Join(r.Root, l.Pkg, l.Name))
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, errors.Unwrap(err))
	}
	file, err := dialect.Parse(name, content, 0)
	if err != nil {
		return nil, err
	}
	names, statements := starlark.StringDict{chargeName: charge}, file.Stmts
	file.Stmts = nil
	for _, statement := range statements {
		if load, ok := statement.(*syntax.LoadStmt); ok {
			r.load(load, l.Pkg, names, func(string) bool { return false })
		} else {
			r.prepare(statement, names)
			file.Stmts = append(file.Stmts, statement)
		}
	}
	program, err := starlark.FileProgram(file, names.Has)
	if err != nil {
		return nil, err
	}
	thread := newThread()
	globals, err := program.Init(thread, names)
	globals.Freeze()
	for global, value := range globals {
		if v, ok := value.(*vague); ok && v.kind == "" {
			v.kind = global // as Bazel names a rule
		}
	}
	if thread.Steps >= maxSteps {
		err = ErrBudget
	}
	return globals, err
}

func firstCallee(statement syntax.Stmt) string {
	name := ""
	syntax.Walk(statement, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && name == "" {
			if id, ok := call.Fn.(*syntax.Ident); ok && id.Name != chargeName {
				name = "the call of " + id.Name
			}
		}
		return true
	})
	return cmp.Or(name, "this statement")
}
