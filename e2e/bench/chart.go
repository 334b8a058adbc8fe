package main

import (
	"fmt"
	"slices"
	"strings"
)

// chart draws the rules' ratio for each row and compiler, against a line for the stock compiler.
func chart(comparisons []comparison) string {
	const labels, unit, barHeight, gap, top = 290, 330.0, 14, 12, 58
	colours := []string{"#2a6fb0", "#d9822b"}
	shown := slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return row == instancesSum || row == kernelEdit })
	rowHeight := barHeight*len(comparisons) + gap
	height := top + rowHeight*len(shown) + 16

	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="760" height="%d" font-family="sans-serif" font-size="13" fill="#222">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="10" y="20" font-weight="bold">Time with rules_fatbin over that of one stock compiler run per source, for six archs (less is better)</text>
<line x1="%[2]g" x2="%[2]g" y1="%[3]d" y2="%[4]d" stroke="#888" stroke-dasharray="4 3"/>
<text x="%[2]g" y="44" text-anchor="middle">stock = 1</text>
`, height, labels+unit, top-8, height-16)
	for i, c := range comparisons {
		fmt.Fprintf(&svg, "<rect x=\"%d\" y=\"33\" width=\"12\" height=\"12\" fill=\"%s\"/><text x=\"%d\" y=\"44\">%s</text>\n",
			labels+70*i, colours[i%len(colours)], labels+70*i+17, c.compiler)
	}
	for r, row := range shown {
		y := top + r*rowHeight
		fmt.Fprintf(&svg, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n", labels-10, y+(rowHeight-gap)/2+4, row)
		for i, c := range comparisons {
			ratio := c.columns[0].seconds[row] / c.stock[row]
			fmt.Fprintf(&svg, "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/><text x=\"%.1f\" y=\"%d\" font-size=\"11\">%.2f</text>\n",
				labels, y+i*barHeight, max(ratio*unit, 1), barHeight-2, colours[i%len(colours)], labels+ratio*unit+6, y+i*barHeight+10, ratio)
		}
	}
	return svg.String() + "</svg>\n"
}
