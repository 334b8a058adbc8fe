package options

import (
	"errors"
	"strings"
)

// splitAtOptions splits a value only where another option starts, so that "-Wall,-Wextra" is two
// options, and "-fsanitize=address,undefined" and "-DF=f(1,2)" are one each.
func splitAtOptions(value, separators string) []string {
	var pieces []string
	start := 0
	for i := 0; i < len(value); i++ {
		rest := strings.TrimLeft(value[i:], separators)
		if len(rest) < len(value[i:]) && startsOption(rest) {
			if i > start {
				pieces = append(pieces, value[start:i])
			}
			start = len(value) - len(rest)
			i = start
		}
	}
	if start < len(value) {
		pieces = append(pieces, value[start:])
	}
	return pieces
}

func startsOption(text string) bool {
	name := strings.TrimPrefix(strings.TrimPrefix(text, "-"), "-")
	return name != text && name != "" && 'a' <= name[0]|0x20 && name[0]|0x20 <= 'z'
}

// splitHostOptions splits the value of -Xcompiler.
func splitHostOptions(value string) []string {
	value = strings.TrimLeft(value, ", ")
	if strings.HasPrefix(value, "-Wa,") || strings.HasPrefix(value, "-Wl,") || strings.HasPrefix(value, "-Wp,") {
		return []string{value}
	}
	var words []string
	for _, piece := range splitAtOptions(value, ", ") {
		// The value may follow in the same piece, as in "-isystem,dir" or "--param a=1".
		end := strings.IndexAny(piece, ", ")
		if m, found := hostTable().match([]string{piece[:max(end, 0)]}); found && m.length == 2 {
			words = append(words, piece[:end], strings.TrimLeft(piece[end:], ", "))
		} else {
			words = append(words, piece)
		}
	}
	return words
}

// splitToolOptions splits the value of -Xptxas and its kin as nvcc does.
func splitToolOptions(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })
}

// ResponseFileWords reads a file of options as gcc, clang and nvcc do. The error continues a sentence about the file.
func ResponseFileWords(text string) ([]string, error) {
	if strings.Contains(text, "\x00") {
		return nil, errors.New("is not text; if it is UTF-16, save it as UTF-8")
	}
	return quotedWords(strings.TrimPrefix(text, "\ufeff"), true)
}

// ShellWords reads a file of arguments that Bazel wrote in its "shell" format, the one that can hold a line break.
func ShellWords(text string) ([]string, error) { return quotedWords(text, false) }

func quotedWords(text string, escapesInSingleQuotes bool) ([]string, error) {
	var words []string
	var word []byte
	var quote byte
	started := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && (quote != '\'' || escapesInSingleQuotes):
			i++
			word, started = append(word, text[i]), true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, started = c, true
		case quote == 0 && (c == ' ' || '\t' <= c && c <= '\r'):
			if started {
				words = append(words, string(word))
			}
			word, started = word[:0], false
		default:
			word, started = append(word, c), true
		}
	}
	if quote != 0 {
		return nil, errors.New("has a quote that is not closed")
	}
	if started {
		words = append(words, string(word))
	}
	return words, nil
}
