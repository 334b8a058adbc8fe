package calls

import (
	"errors"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Each BUILD file and each .bzl file has maxSteps. The interpreter has no limit on memory, so building a value costs
// steps too: one for every bytesPerStep.
const (
	maxSteps     = 4_000_000
	spareSteps   = 20_000
	bytesPerStep = 32
	bytesPerItem = 16
)

// ErrBudget is the failure of a file that takes too long or too much memory.
var ErrBudget = errors.New("it needs more than 4 million steps or 128 MB")

func newThread() *starlark.Thread {
	thread := &starlark.Thread{Print: func(*starlark.Thread, string) {}}
	thread.SetMaxExecutionSteps(maxSteps)
	return thread
}

const chargeName = "charge for" // no Starlark file can spell it

// charge returns its first argument, after charging for a copy of it. With a second one, the first is a factor.
var charge = starlark.NewBuiltin(chargeName, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	bytes := max(starlark.Len(args[0]), 0) * bytesPerItem
	if text, ok := args[0].(starlark.String); ok {
		bytes = len(text)
	} else if factor, ok := args[0].(starlark.Int); ok && len(args) > 1 {
		times, _ := starlark.AsInt32(factor) // Starlark itself refuses a larger one
		bytes = max(times, 0) * bytesPerItem
	}
	thread.Steps += uint64(bytes / bytesPerStep)
	return args[0], nil
})

// meter has an operator or a call charge for its operands, before it can build anything from them.
func meter(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.BinaryExpr:
		switch node.Op {
		case syntax.STAR:
			node.X, node.Y = charged(node.X, &syntax.ListExpr{}), charged(node.Y, &syntax.ListExpr{})
		case syntax.PLUS, syntax.PERCENT, syntax.PIPE:
			node.X, node.Y = charged(node.X), charged(node.Y)
		}
	case *syntax.AssignStmt:
		if node.Op != syntax.EQ {
			node.RHS = charged(node.RHS)
		}
	case *syntax.CallExpr:
		// A function of the repository pays for what it does with its arguments, so only Starlark's own are left.
		if id, ok := node.Fn.(*syntax.Ident); ok && (!starlark.Universe.Has(id.Name) || id.Name == "len" || id.Name == "type") {
			return
		}
		for i, arg := range node.Args {
			switch arg.(type) {
			case *syntax.Ident, *syntax.CallExpr, *syntax.IndexExpr, *syntax.DotExpr:
				node.Args[i] = charged(arg)
			}
		}
	}
}

func charged(args ...syntax.Expr) syntax.Expr {
	at := syntax.Start(args[0])
	return &syntax.CallExpr{Fn: &syntax.Ident{NamePos: at, Name: chargeName}, Lparen: at, Args: args, Rparen: at}
}
