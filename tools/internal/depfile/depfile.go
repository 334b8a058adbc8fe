// Package depfile reads the Makefile fragments that `cc -MD` writes.
package depfile

import "strings"

// Parse returns the prerequisites of the first rule in text.
func Parse(text string) []string {
	var words []string
	var word strings.Builder
	inTargets := true
	end := func() {
		if word.Len() > 0 && !inTargets {
			words = append(words, word.String())
		}
		word.Reset()
	}
	for i := 0; i < len(text); i++ {
		c, next := text[i], byte('\n')
		if i+1 < len(text) {
			next = text[i+1]
		}
		switch {
		case c == '\\' && next == '\n':
			end()
			i++
		case c == '\\' && (next == ' ' || next == '#'), c == '$' && next == '$':
			word.WriteByte(next)
			i++
		case c == ':' && inTargets && (next == ' ' || next == '\n'):
			end()
			inTargets = false
		case c == ' ' || c == '\t':
			end()
		case c == '\n':
			end()
			return words
		default:
			word.WriteByte(c)
		}
	}
	end()
	return words
}
