package cond

import (
	"go/constant"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

type operator struct {
	precedence int
	token      token.Token
}

var operators = map[string]operator{
	"||": {1, token.LOR}, "&&": {2, token.LAND},
	"|": {3, token.OR}, "^": {4, token.XOR}, "&": {5, token.AND},
	"==": {6, token.EQL}, "!=": {6, token.NEQ},
	"<": {7, token.LSS}, ">": {7, token.GTR}, "<=": {7, token.LEQ}, ">=": {7, token.GEQ},
	"<<": {8, token.SHL}, ">>": {8, token.SHR},
	"+": {9, token.ADD}, "-": {9, token.SUB},
	"*": {10, token.MUL}, "/": {10, token.QUO_ASSIGN}, "%": {10, token.REM}, // QUO_ASSIGN divides integers
}

// parser evaluates tokens in which no name is left.
type parser struct {
	tokens []string
	failed bool
}

func (p *parser) take() string {
	if len(p.tokens) == 0 {
		p.failed = true
		return ""
	}
	t := p.tokens[0]
	p.tokens = p.tokens[1:]
	return t
}

func (p *parser) expect(t string) {
	if p.take() != t {
		p.failed = true
	}
}

func (p *parser) conditional() Value {
	test := p.binary(1)
	if len(p.tokens) == 0 || p.tokens[0] != "?" {
		return test
	}
	p.take()
	yes := p.conditional()
	p.expect(":")
	no := p.conditional()
	if test.Doubt != Certain {
		return Value{Doubt: max(test.Doubt, yes.Doubt, no.Doubt)}
	}
	return graph.If(test.N != 0, yes, no)
}

func (p *parser) binary(lowest int) Value {
	left := p.unary()
	for len(p.tokens) > 0 && operators[p.tokens[0]].precedence >= lowest {
		op := operators[p.take()]
		left = apply(left, op.token, p.binary(op.precedence+1))
	}
	return left
}

func (p *parser) unary() Value {
	switch t := p.take(); t {
	case "(":
		value := p.conditional()
		p.expect(")")
		return value
	case "!":
		return apply(p.unary(), token.EQL, Value{})
	case "-":
		return apply(Value{}, token.SUB, p.unary())
	case "~":
		return apply(Value{N: -1}, token.XOR, p.unary())
	case "+":
		return p.unary()
	default:
		if doubt := slices.Index(doubtTokens, t); doubt > 0 {
			return Value{Doubt: Doubt(doubt)}
		}
		n, err := strconv.ParseInt(strings.TrimRight(strings.ReplaceAll(t, "'", ""), "uUlL"), 0, 64)
		p.failed = p.failed || err != nil || t[0] == '\''
		return Value{N: n}
	}
}

func truth(b bool) Value { return Value{N: graph.If[int64](b, 1, 0)} }

func apply(a Value, op token.Token, b Value) Value {
	isTrue := func(v Value) bool { return v.Doubt == Certain && v.N != 0 }
	isFalse := func(v Value) bool { return v.Doubt == Certain && v.N == 0 }
	switch {
	case op == token.LOR && (isTrue(a) || isTrue(b)):
		return truth(true)
	case op == token.LAND && (isFalse(a) || isFalse(b)):
		return truth(false)
	case a.Doubt != Certain || b.Doubt != Certain:
		return Value{Doubt: max(a.Doubt, b.Doubt)}
	}
	x, y := constant.MakeInt64(a.N), constant.MakeInt64(b.N)
	var result constant.Value
	switch op {
	case token.LOR, token.LAND:
		return truth(op == token.LAND)
	case token.EQL, token.NEQ, token.LSS, token.GTR, token.LEQ, token.GEQ:
		return truth(constant.Compare(x, op, y))
	case token.SHL, token.SHR:
		if b.N < 0 || b.N > 63 {
			return Value{Doubt: Unknown}
		}
		result = constant.Shift(x, op, uint(b.N))
	default:
		if b.N == 0 && (op == token.QUO_ASSIGN || op == token.REM) {
			return Value{Doubt: Unknown}
		}
		result = constant.BinaryOp(x, op, y)
	}
	if n, exact := constant.Int64Val(result); exact {
		return Value{N: n}
	}
	return Value{Doubt: Unknown}
}
