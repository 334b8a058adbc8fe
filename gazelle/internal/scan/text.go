package scan

import (
	"bytes"
	"strings"
)

// isWide recognises UTF-16 and UTF-32 by a byte order mark, or by the NULs that pad their first characters.
func isWide(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) ||
		bytes.Count(data[:min(len(data), 4)], []byte{0}) >= 2
}

// logicalLines drops a byte order mark, ends every line with \n and joins continued lines. The newlines that
// a join removes follow the joined line, so that later lines keep their numbers.
func logicalLines(data []byte) string {
	text := strings.TrimPrefix(string(data), "\xef\xbb\xbf")
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	if !strings.Contains(text, `\`) {
		return text
	}
	var joined strings.Builder
	joined.Grow(len(text) + 1)
	owed := 0
	for line := range strings.Lines(text) {
		owed++
		// Compilers allow blanks after the backslash.
		if start, continues := strings.CutSuffix(strings.TrimRight(line, " \t\n"), `\`); continues {
			joined.WriteString(start)
			continue
		}
		joined.WriteString(strings.TrimSuffix(line, "\n"))
		for ; owed > 0; owed-- {
			joined.WriteByte('\n')
		}
	}
	return joined.String()
}
