package buildfile

import (
	"errors"
	"strings"
)

// Word is one argument of a command line.
type Word struct {
	Typed string // with its quotes and backslashes
	Text  string // as a program receives it
}

// Split divides text as Bazel does an item of copts: like a shell, but with no expansion and no operators.
// A shell's parser does not serve, since it refuses -DF(x)=x and forgets how a word was typed.
func Split(text string) ([]Word, error) {
	var (
		words []Word
		word  []byte
		quote byte
		start = -1
	)
	for i := 0; i <= len(text); i++ {
		if i == len(text) || quote == 0 && text[i] <= ' ' {
			if start >= 0 {
				words = append(words, Word{text[start:i], string(word)})
			}
			word, start = word[:0], -1
			continue
		}
		if start < 0 {
			start = i
		}
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && (quote == 0 || quote == '"' && strings.IndexByte("\"\\$`", text[i+1]) >= 0):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		default:
			word = append(word, c)
		}
	}
	if quote != 0 {
		return nil, errors.New("a quote is not closed")
	}
	return words, nil
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `'`, `\'`, " ", `\ `, "\t", "\\\t")

// Quote returns the item of copts or defines that Bazel turns into word, after it has expanded Make variables.
func Quote(word string) string { return escaper.Replace(word) }

// Unquote returns the words that an item of copts or defines stands for.
func Unquote(item string) []string {
	if !strings.ContainsAny(item, "\\\"' \t") {
		return []string{item}
	}
	words, _ := Split(item) // Bazel reports an open quote
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
	}
	return texts
}
