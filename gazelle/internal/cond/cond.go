// Package cond evaluates the condition of an #if when some macros are not known until the build.
package cond

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// Doubt says how far a value can be trusted. A result is as doubtful as what decided it.
type Doubt uint8

// The degrees of doubt.
const (
	Certain Doubt = iota
	// PerPass is for a value that differs between the host and device passes of one compile, so that
	// both arms of a conditional are compiled.
	PerPass
	// Unknown is for a value that depends on the compiler, the toolkit or the machine.
	Unknown
	// OnRDC is for a value that depends on whether the device code is relocatable.
	OnRDC
)

// Value is the result of an expression. N means nothing unless Doubt is Certain.
type Value struct {
	N     int64
	Doubt Doubt
}

// Macro is the state of one name. The zero value is a name that is certainly not defined.
type Macro struct {
	Defined bool
	// Doubt covers whether the macro is defined at all. One that is surely defined, to an unknown value,
	// has UnknownValue as its Text.
	Doubt  Doubt
	Text   string
	Params string // with its parentheses; empty unless the macro is function-like
}

// UnknownValue is a replacement that evaluates to an Unknown value.
const UnknownValue = "@"

// Env supplies what a condition refers to.
type Env interface {
	Macro(name string) Macro
	// HasInclude answers __has_include. The header comes with its quotes or brackets.
	HasInclude(header string) bool
}

// Eval evaluates a condition. One that it cannot parse is Unknown.
func Eval(condition string, env Env) Value {
	e := expander{env: env, budget: maxTokens}
	e.expand(tokenize(condition), nil)
	if e.budget >= 0 {
		p := parser{tokens: e.out}
		if value := p.conditional(); !p.failed && len(p.tokens) == 0 {
			return value
		}
	}
	return Value{Doubt: graph.If(slices.Contains(e.out, doubtTokens[OnRDC]), OnRDC, Unknown)}
}

// Names returns the identifiers in a condition or a replacement.
func Names(text string) []string { return graph.Filter(tokenize(text), isName) }

var tokenPattern = regexp.MustCompile(`[\w$][\w$']*|"[^"]*"|'(?:\\.|[^'])*'|&&|\|\||<<|>>|[<>=!]=|\S`)

func tokenize(text string) []string {
	// Most conditions come from #ifdef, and need no regular expression.
	if name, ok := strings.CutPrefix(text, "defined "); ok && !strings.ContainsAny(name, " &|()") {
		return []string{"defined", name}
	}
	return tokenPattern.FindAllString(text, -1)
}

func isName(t string) bool {
	return t != "" && (t[0]|0x20 >= 'a' && t[0]|0x20 <= 'z' || t[0] == '_' || t[0] == '$')
}

// Macros can expand exponentially. The limit also bounds the parser's recursion.
const maxTokens = 10000

// doubtTokens stand for the values that are not Certain.
var doubtTokens = []string{PerPass: "@pass", Unknown: UnknownValue, OnRDC: "@rdc"}

type expander struct {
	env    Env
	out    []string
	budget int
}

func (e *expander) emit(truth bool, doubt Doubt) {
	if doubt != Certain {
		e.out = append(e.out, doubtTokens[doubt])
	} else {
		e.out = append(e.out, graph.If(truth, "1", "0"))
	}
}

func (e *expander) expand(tokens, expanding []string) {
	if e.budget -= len(tokens) + len(expanding); e.budget < 0 {
		return
	}
	for len(tokens) > 0 {
		t := tokens[0]
		if tokens = tokens[1:]; !isName(t) {
			e.out = append(e.out, t)
			continue
		}
		args, rest, called := arguments(tokens)
		switch {
		case t == "defined" && called:
			e.defined(strings.Join(args[0], ""))
		case t == "defined" && len(tokens) > 0:
			e.defined(tokens[0])
			rest = tokens[1:]
		case t == "__has_include" && called:
			e.emit(e.env.HasInclude(strings.Join(args[0], "")), Certain)
		default:
			e.replace(t, args, expanding)
		}
		tokens = rest
	}
}

func (e *expander) defined(name string) {
	m := e.env.Macro(name)
	e.emit(m.Defined || name == "__has_include", m.Doubt)
}

func (e *expander) replace(name string, args [][]string, expanding []string) {
	m := e.env.Macro(name)
	switch {
	case m.Doubt != Certain:
		e.emit(false, m.Doubt)
	case args != nil && m.Params == "":
		e.emit(false, Unknown) // __has_feature(x), or a macro from a header outside the tree
	case !m.Defined || slices.Contains(expanding, name) || m.Params != "" && args == nil:
		e.emit(name == "true", Certain)
	default:
		params := Names(m.Params)
		var body []string
		for _, t := range tokenize(m.Text) {
			if i := slices.Index(params, t); i >= 0 && i < len(args) && len(body) <= maxTokens {
				body = append(body, args[i]...)
			} else {
				body = append(body, t)
			}
		}
		if m.Params == "" { // a function-like macro may be called again in its own arguments
			expanding = append(expanding, name)
		}
		e.expand(body, expanding)
	}
}

// arguments splits a leading parenthesised list at its commas.
func arguments(tokens []string) (args [][]string, rest []string, ok bool) {
	if len(tokens) == 0 || tokens[0] != "(" {
		return nil, tokens, false
	}
	depth, start := 0, 1
	for i, t := range tokens {
		switch t {
		case "(":
			depth++
		case ")":
			if depth--; depth == 0 {
				return append(args, tokens[start:i]), tokens[i+1:], true
			}
		case ",":
			if depth == 1 {
				args, start = append(args, tokens[start:i]), i+1
			}
		}
	}
	return nil, tokens, false
}
