// Package depfile reads the Makefile fragments that `cc -MD` writes.
package depfile

import "strings"

var unescape = strings.NewReplacer(`\ `, " ", `\#`, "#", "$$", "$")

// Parse returns the prerequisites of the first rule in text.
func Parse(text string) []string {
	var words []string
	inTargets := true
	for line := range strings.Lines(text) {
		line, continues := strings.CutSuffix(strings.TrimSuffix(line, "\n"), `\`)
		for line != "" {
			var word string
			switch word, line = cutWord(line); {
			case inTargets:
				inTargets = !strings.HasSuffix(word, ":")
			case strings.Contains(word, `\`) || strings.Contains(word, "$"):
				words = append(words, unescape.Replace(word))
			case word != "":
				words = append(words, word)
			}
		}
		if !continues {
			break
		}
	}
	return words
}

// cutWord cuts line at its first space that is not escaped.
func cutWord(line string) (word, rest string) {
	for end := 0; ; end++ {
		at := strings.IndexByte(line[end:], ' ')
		if at < 0 {
			return line, ""
		}
		if end += at; end == 0 || line[end-1] != '\\' {
			return line[:end], line[end+1:]
		}
	}
}
