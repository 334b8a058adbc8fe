package scan

import "strings"

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	endOfLine
	identifier
	number
	stringLiteral
	charLiteral
	punctuation
)

type token struct {
	text       string
	branch     Branch
	kind       tokenKind
	startsLine bool
}

type lexer struct {
	text        string
	offset      int
	line        int
	atLineStart bool
	inDirective bool // a newline is a token
}

func newLexer(text string) lexer {
	return lexer{text: text, line: 1, atLineStart: true}
}

// Bytes above ASCII count as letters, which suits UTF-8 and Latin-1 alike.
func isLetter(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '$' || c >= 0x80
}
func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func (l *lexer) peek(ahead int) byte {
	if l.offset+ahead < len(l.text) {
		return l.text[l.offset+ahead]
	}
	return 0
}

// skipPast moves beyond the next occurrence of end, or to the end of the text.
func (l *lexer) skipPast(end string) {
	rest := l.text[l.offset:]
	if i := strings.Index(rest, end); i >= 0 {
		rest = rest[:i+len(end)]
	}
	l.line += strings.Count(rest, "\n")
	l.offset += len(rest)
}

func (l *lexer) restOfLine() string {
	rest, _, _ := strings.Cut(l.text[l.offset:], "\n")
	return rest
}

func (l *lexer) skipBlanks() {
	for l.offset < len(l.text) {
		switch c := l.text[l.offset]; {
		case c == '\n':
			if l.inDirective {
				return
			}
			l.line++
			l.offset++
			l.atLineStart = true
		case c <= ' ':
			l.offset++
		case c == '/' && l.peek(1) == '/':
			l.offset += len(l.restOfLine())
		case c == '/' && l.peek(1) == '*':
			l.offset += 2
			l.skipPast("*/")
		default:
			return
		}
	}
}

func (l *lexer) next() token {
	l.skipBlanks()
	if l.offset == len(l.text) {
		return token{kind: endOfFile}
	}
	start, startsLine := l.offset, l.atLineStart
	l.atLineStart = false
	kind := punctuation
	switch c := l.text[start]; {
	case c == '\n':
		return token{kind: endOfLine}
	case isLetter(c):
		kind = l.word()
	case isDigit(c):
		kind = number
		l.number()
	case c == '"':
		kind = stringLiteral
		l.quoted(c)
	case c == '\'':
		kind = charLiteral
		l.quoted(c)
	case c == '<' && l.peek(1) == '<' && l.peek(2) == '<':
		l.offset += 3
	case c == ':' && l.peek(1) == ':', c == '-' && l.peek(1) == '>':
		l.offset += 2
	default:
		l.offset++
	}
	return token{text: l.text[start:l.offset], kind: kind, startsLine: startsLine}
}

// word reads an identifier, or the raw string that it is the prefix of.
func (l *lexer) word() tokenKind {
	start := l.offset
	for l.offset < len(l.text) && (isLetter(l.text[l.offset]) || isDigit(l.text[l.offset])) {
		l.offset++
	}
	if l.peek(0) != '"' {
		return identifier
	}
	switch l.text[start:l.offset] {
	case "R", "LR", "uR", "UR", "u8R":
		const longestDelimiter = 16
		opening := l.text[l.offset+1 : min(len(l.text), l.offset+2+longestDelimiter)]
		if delimiter, _, ok := strings.Cut(opening, "("); ok && !strings.ContainsAny(delimiter, " \n\\)") {
			l.skipPast(")" + delimiter + `"`)
			return stringLiteral
		}
	}
	return identifier
}

func (l *lexer) number() {
	for {
		c := l.peek(0)
		separator := c == '\'' && (isDigit(l.peek(1)) || isLetter(l.peek(1)))
		if !isDigit(c) && !isLetter(c) && c != '.' && !separator {
			return
		}
		l.offset++
	}
}

// quoted stops at the end of the line, so that an apostrophe in prose hides nothing after it.
func (l *lexer) quoted(quote byte) {
	for l.offset++; l.offset < len(l.text) && l.text[l.offset] != '\n'; l.offset++ {
		switch l.text[l.offset] {
		case quote:
			l.offset++
			return
		case '\\':
			if l.offset+1 < len(l.text) && l.peek(1) != '\n' {
				l.offset++
			}
		}
	}
}
