package main

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

const lineWidth = 100

// A table aligns its cells. The last column is never padded, so that one long name widens nothing.
type table struct {
	align string // For each column but the last, 'l' or 'r'.
	rows  [][]string
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, convert(cells, printable)) }

func (t *table) write(out io.Writer) {
	const widestPadding = 40
	widths := make([]int, len(t.align))
	for _, row := range t.rows {
		for column := range widths {
			widths[column] = max(widths[column], min(len(row[column]), widestPadding))
		}
	}
	for _, row := range t.rows {
		var line strings.Builder
		for column, width := range widths {
			if t.align[column] == 'l' {
				width = -width
			}
			fmt.Fprintf(&line, "  %*s", width, row[column])
		}
		fmt.Fprintln(out, strings.TrimRight(line.String()+"  "+row[len(widths)], " "))
	}
}

// printable keeps a name in a file from sending commands to the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '?'
	}, text)
}

// wrap joins items with commas, into lines of at most width bytes where it can.
func wrap(items []string, width int) []string {
	var lines []string
	for i, item := range items {
		if i < len(items)-1 {
			item += ","
		}
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(" ")+len(item) <= width {
			lines[last] += " " + item
		} else {
			lines = append(lines, item)
		}
	}
	return lines
}

func byteSize(bytes uint64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	size, units := float64(bytes)/1024, "KMG"
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.1f %ciB", size, units[0])
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}
