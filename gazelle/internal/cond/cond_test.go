package cond

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

type env map[string]Macro

func (e env) Macro(name string) Macro     { return e[name] }
func (env) HasInclude(header string) bool { return header == "<sys/yes.h>" }

var macros = env{
	"TWO": {Defined: true, Text: "1 + 1"}, "EMPTY": {Defined: true}, "SELF": {Defined: true, Text: "SELF + 1"},
	"VERSION": {Defined: true, Params: "(a, b)", Text: "((a) * 100 + (b))"},
	"BOMB":    {Defined: true, Params: "(x)", Text: "BOMB(x x)"},
	"ARCH":    {Doubt: PerPass}, "MAYBE": {Doubt: Unknown}, "GCC": {Defined: true, Text: UnknownValue},
}

func TestEval(t *testing.T) {
	for want, conditions := range map[Value][]string{
		{N: 1}: {
			"defined EMPTY", "defined(TWO) && !defined NONE", "TWO * 2 == 3", "SELF", "true", "0x10 == 020 && 1'000UL > 0b11", "-1 < 0",
			"VERSION(1, VERSION(0, 2)) == 102", "1 || MAYBE", "1 || 1 / 0", "defined GCC", "__has_include(<sys/yes.h>)", "defined(__has_include)",
			"0 ? MAYBE : 1",
		},
		{}:               {"NONE", "defined NONE", "0 && ARCH", "MAYBE && 0", `__has_include("no.h")`, "VERSION"},
		{Doubt: PerPass}: {"defined ARCH", "ARCH >= 800 && TWO"},
		{Doubt: Unknown}: {"GCC > 4", "MAYBE || ARCH", "__has_feature(x)", "1 / 0", "1 +", "EMPTY", "(1", "BOMB(1)", "1 << 64", strings.Repeat("!", 1e5) + "1"},
	} {
		for _, condition := range conditions {
			if got := Eval(condition, macros); got != want {
				t.Errorf("%.50s: got %+v, want %+v", condition, got, want)
			}
		}
	}
}

// expression returns random text with no more parentheses than C needs, its value, and its lowest precedence.
func expression(r *rand.Rand, depth int) (text string, value int64, precedence int) {
	if depth == 0 {
		n := r.Int64N(9)
		return fmt.Sprint(n), n, 99
	}
	left, a, leftPrecedence := expression(r, r.IntN(depth))
	right, b, rightPrecedence := expression(r, r.IntN(depth))
	choices := []struct {
		text       string
		precedence int
		value      int64
	}{
		{"*", 8, a * b}, {"+", 7, a + b}, {"-", 7, a - b}, {"<", 6, truth(a < b).N}, {"==", 5, truth(a == b).N}, {"&", 4, a & b},
		{"^", 3, a ^ b}, {"|", 2, a | b}, {"&&", 1, truth(a != 0 && b != 0).N}, {"||", 0, truth(a != 0 || b != 0).N},
	}
	op := choices[r.IntN(len(choices))]
	if leftPrecedence < op.precedence {
		left = "(" + left + ")"
	}
	if rightPrecedence <= op.precedence {
		right = "(" + right + ")"
	}
	return left + op.text + right, op.value, op.precedence
}

func TestRandomExpressions(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		text, want, _ := expression(r, 4)
		if got := Eval(text, macros); got != (Value{N: want}) {
			t.Fatalf("%s: got %+v, want %d", text, got, want)
		}
		// A result that is certain with an unknown in it must be the result for any value of that unknown.
		if got := Eval(strings.ReplaceAll(text, "3", "MAYBE"), macros); got.Doubt == Certain && got.N != want {
			t.Fatalf("%s with 3 unknown: got %+v, want %d", text, got, want)
		}
	}
}

func TestSurvivesShuffledTokens(t *testing.T) {
	words := strings.Fields("( ) , ? : ! - / % << && 0 1 ' \" defined __has_include TWO VERSION SELF ARCH")
	r := rand.New(rand.NewPCG(2, 0))
	for range 5000 {
		text := ""
		for range r.IntN(8) {
			text += words[r.IntN(len(words))] + " "
		}
		if got := Eval(text, macros); got.Doubt == PerPass && !strings.Contains(text, "ARCH") {
			t.Fatalf("%s: got %+v", text, got)
		}
	}
}
