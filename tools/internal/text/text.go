// Package text formats what the tools print to a terminal.
package text

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// LineWidth is the width that the tools keep to where they can.
const LineWidth = 100

// A Table aligns its cells. The last column is never padded, so that one long name widens nothing.
type Table struct {
	Align string // For each column but the last, 'l' or 'r'.
	rows  [][]string
}

// Add appends a row.
func (t *Table) Add(cells ...string) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = Printable(cell)
	}
	t.rows = append(t.rows, row)
}

// Write prints the rows, indented.
func (t *Table) Write(out io.Writer) {
	const widestPadding = 40
	widths := make([]int, len(t.Align))
	for _, row := range t.rows {
		for column := range widths {
			widths[column] = max(widths[column], min(len(row[column]), widestPadding))
		}
	}
	for _, row := range t.rows {
		var line strings.Builder
		for column, width := range widths {
			if t.Align[column] == 'l' {
				width = -width
			}
			fmt.Fprintf(&line, "  %*s", width, row[column])
		}
		fmt.Fprintln(out, strings.TrimRight(line.String()+"  "+row[len(widths)], " "))
	}
}

// Printable keeps a name in a file from sending commands to the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '?'
	}, text)
}

// Wrap joins items with a separator and a space, into lines of at most width bytes where it can.
func Wrap(items []string, separator string, width int) []string {
	var lines []string
	for i, item := range items {
		if i < len(items)-1 {
			item += separator
		}
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(" ")+len(item) <= width {
			lines[last] += " " + item
		} else {
			lines = append(lines, item)
		}
	}
	return lines
}

// ByteSize gives a size in the largest binary unit that it fills.
func ByteSize(bytes uint64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	size, units := float64(bytes)/1024, "KMG"
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.1f %ciB", size, units[0])
}

// Counted gives a number and a noun that has a regular plural.
func Counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}
