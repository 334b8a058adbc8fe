package scan

import (
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	endOfLine
	identifier
	stringLiteral
	other
)

type token struct {
	text       string
	branch     Branch
	traits     Traits // of a keyword
	kind       tokenKind
	nests      int8 // 1 for an opening bracket, brace or parenthesis, and -1 for a closing one
	startsLine bool
}

func (t token) isName() bool { return t.kind == identifier && t.traits == 0 }

// nesting is nests for one kind of bracket.
func (t token) nesting(opening, closing string) int {
	return graph.If(t.text == opening, 1, 0) - graph.If(t.text == closing, 1, 0)
}

// keywords need not be complete. The plain ones are those that could pass for the name of a function, and the commonest.
var keywords = func() map[string]Traits {
	table := map[string]Traits{}
	for traits, words := range map[Traits]string{
		Device: "__device__ __constant__ __managed__", Host: "__host__", Kernel: "__global__", shared: "__shared__",
		Internal: "static", Template: "template", Implicit: "virtual", external: "extern", friend: "friend", namespace: "namespace",
		Inline:                "inline __inline __inline__ __forceinline__ constexpr consteval",
		typeWord:              "void bool char short int long float double signed unsigned auto decltype",
		decoration:            "const volatile register restrict __restrict __restrict__ __grid_constant__ typename",
		decoration | classKey: "class struct union", decoration | alias: "enum", alias: "typedef using", access: "public private protected",
		keyword: `__attribute__ __declspec alignas __align__ __launch_bounds__ __cluster_dims__ __maxnreg__ noexcept throw
			requires explicit _Pragma static_assert asm __asm__ final operator
			if else for while do return switch case break continue sizeof new delete this true false nullptr`,
	} {
		for _, word := range strings.Fields(words) {
			table[word] = traits
		}
	}
	return table
}()

type lexer struct {
	text        string // what is left
	line        int
	branch      Branch
	atLineStart bool
	inDirective bool // a newline is a token
}

// newLexer drops a byte order mark, ends every line with \n and joins continued lines. The newlines that
// a join removes follow the joined line, so that later lines keep their numbers.
func newLexer(text string) lexer {
	text = strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(text, "\xef\xbb\xbf"), "\r\n", "\n"), "\r", "\n")
	if strings.Contains(text, `\`) {
		joined, owed := make([]byte, 0, len(text)), 0
		for line := range strings.Lines(text) {
			start, continues := strings.CutSuffix(strings.TrimRight(line, " \t\n"), `\`) // compilers allow blanks after it
			joined = append(joined, start...)
			for owed++; owed > 0 && !continues; owed-- {
				joined = append(joined, '\n')
			}
		}
		text = string(joined)
	}
	return lexer{text: text, line: 1, atLineStart: true}
}

// Bytes above ASCII count as letters, which suits UTF-8 and Latin-1 alike.
func isLetter(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '$' || c >= 0x80
}
func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func (l *lexer) peek(ahead int) byte {
	if ahead < len(l.text) {
		return l.text[ahead]
	}
	return 0
}

func (l *lexer) restOfLine() string {
	rest, _, _ := strings.Cut(l.text, "\n")
	return rest
}

// skipPast moves beyond the first occurrence of end that follows an offset, or to the end of the text.
func (l *lexer) skipPast(offset int, end string) {
	skipped, rest, _ := strings.Cut(l.text[offset:], end)
	l.text, l.line = rest, l.line+strings.Count(skipped, "\n")
}

func (l *lexer) skipBlanks() {
	for l.text != "" {
		switch c := l.text[0]; {
		case c == '\n' && !l.inDirective:
			l.text, l.line, l.atLineStart = l.text[1:], l.line+1, true
		case c <= ' ' && c != '\n':
			l.text = l.text[1:]
		case c == '/' && l.peek(1) == '/':
			l.text = l.text[len(l.restOfLine()):]
		case c == '/' && l.peek(1) == '*':
			l.skipPast(2, "*/")
		default:
			return
		}
	}
}

func (l *lexer) next() token {
	l.skipBlanks()
	t, length := token{kind: other, branch: l.branch, startsLine: l.atLineStart}, 1
	switch c := l.peek(0); {
	case l.text == "":
		return token{kind: endOfFile}
	case c == '\n':
		return token{kind: endOfLine}
	case isLetter(c):
		for c = l.peek(length); isLetter(c) || isDigit(c); c = l.peek(length) {
			length++
		}
		t.kind, t.traits = identifier, keywords[l.text[:length]]
		if c == '"' && l.skipRawString(length) {
			return token{kind: other, text: `""`, branch: l.branch}
		}
	case isDigit(c): // an apostrophe may separate digits
		for c = l.peek(length); isLetter(c) || isDigit(c) || c == '.' || c == '\'' && l.peek(length+1) >= '0'; c = l.peek(length) {
			length++
		}
	case c == '(' || c == '[' || c == '{':
		t.nests = 1
	case c == ')' || c == ']' || c == '}':
		t.nests = -1
	case c == '"':
		t.kind, length = stringLiteral, l.quoted()
	case c == '\'':
		length = l.quoted()
	case c == '<' && l.peek(1) == '<' && l.peek(2) == '<':
		length = 3
	case c == ':' && l.peek(1) == ':', c == '-' && l.peek(1) == '>':
		length = 2
	}
	t.text, l.text, l.atLineStart = l.text[:length], l.text[length:], false
	return t
}

// reads reports whether the given tokens come next. It works on a copy.
func (l lexer) reads(texts ...string) bool {
	for len(texts) > 0 && l.next().text == texts[0] {
		texts = texts[1:]
	}
	return len(texts) == 0
}

func (l *lexer) skipRawString(quote int) bool {
	const longestDelimiter = 16
	delimiter, _, ok := strings.Cut(l.text[quote+1:min(len(l.text), quote+2+longestDelimiter)], "(")
	if !ok || strings.ContainsAny(delimiter, " \n\\)") || !strings.Contains(" R LR uR UR u8R ", " "+l.text[:quote]+" ") {
		return false
	}
	l.skipPast(quote, ")"+delimiter+`"`)
	l.atLineStart = false
	return true
}

// quoted returns the length of a literal. It stops at the end of the line, so that an apostrophe in prose hides nothing after it.
func (l *lexer) quoted() int {
	length := 1
	for ; length < len(l.text) && l.text[length] != '\n'; length++ {
		if l.text[length] == l.text[0] {
			return length + 1
		} else if l.text[length] == '\\' && l.peek(length+1) > '\n' {
			length++
		}
	}
	return length
}
