package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/text"
)

// These keep the report to one screen, whatever the size of the build. The page has the rest.
const (
	screenRows  = 3
	screenItems = 7
)

func (r *report) writeScreen(out io.Writer) {
	writeWrapped(out, "", strings.Fields(strings.Join(r.summary(), " ")), "")
	if len(r.steps) == 0 {
		return
	}
	r.writeChain(out)
	r.writeSlowest(out, "targets", byTarget)
	r.writeSlowest(out, "sources", func(s *step) string { return s.source })
	fmt.Fprintln(out)
	r.writeTotals(out, "Steps:  ", func(s *step) string { return s.kind })
	r.writeTotals(out, "Archs:  ", func(s *step) string { return s.arch })
	r.writeCached(out)
	r.writeSizes(out)

	if len(r.advice) > 0 {
		fmt.Fprintln(out, "\nAdvice")
	}
	for _, kind := range r.advice {
		words := strings.Fields(kind[0].Edit + " " + kind[0].Reason)
		if len(kind) > 1 {
			words = append(words, fmt.Sprintf("The page has %d more like this.", len(kind)-1))
		}
		writeWrapped(out, "  - ", words, "")
	}
}

// writeWrapped indents the later lines as far as the heading is long.
func writeWrapped(out io.Writer, heading string, items []string, separator string) {
	for _, line := range text.Wrap(items, separator, text.LineWidth-len(heading)) {
		fmt.Fprintln(out, heading+text.Printable(line))
		heading = strings.Repeat(" ", len(heading))
	}
}

func (r *report) writeChain(out io.Writer) {
	slowest := slices.Clone(r.chain)
	slices.SortStableFunc(slowest, func(i, j int) int { return cmp.Compare(r.steps[j].duration, r.steps[i].duration) })
	slowest = firstOf(slowest, screenRows+1)
	slices.Sort(slowest)

	fmt.Fprintf(out, "\nThe longest chain: the slowest of its %s, in order\n", text.Counted(len(r.chain), "action"))
	table := text.Table{Align: "rl"}
	for _, i := range slowest {
		table.Add(seconds(r.steps[i].duration), r.steps[i].kind, r.steps[i].subject())
	}
	table.Write(out)
}

func (r *report) writeSlowest(out io.Writer, plural string, name func(*step) string) {
	groups := r.groupBy(name)
	if len(groups) == 0 {
		return
	}
	fmt.Fprintf(out, "The slowest %s, of %d\n", plural, len(groups))
	table := text.Table{Align: "rr"}
	for _, g := range firstOf(groups, screenRows) {
		table.Add(seconds(g.time), fmt.Sprintf("%d%%", 100*g.time.Milliseconds()/max(r.work.Milliseconds(), 1)), g.name)
	}
	table.Write(out)
}

func writeItems(out io.Writer, heading string, items []string) {
	if len(items) > screenItems {
		items = append(items[:screenItems-1], fmt.Sprintf("and %d more", len(items)-screenItems+1))
	}
	writeWrapped(out, heading, items, ",")
}

func (r *report) writeTotals(out io.Writer, heading string, name func(*step) string) {
	var items []string
	for _, g := range r.groupBy(name) {
		items = append(items, g.name+" "+seconds(g.time))
	}
	writeItems(out, heading, items)
}

func (r *report) writeCached(out io.Writer) {
	var items []string
	for _, g := range r.groupBy(func(s *step) string { return s.kind }) {
		if ran := slices.DeleteFunc(slices.Clone(g.steps), func(s *step) bool { return s.cached }); len(ran) < len(g.steps) {
			items = append(items, fmt.Sprintf("%s %d of %d", g.name, len(g.steps)-len(ran), len(g.steps)))
		}
	}
	writeItems(out, "Cached: ", items)
}

func (r *report) writeSizes(out io.Writer) {
	if len(r.sizes) == 0 {
		return
	}
	total := sharesBy(r.sizes, func(size) string { return "" })[0].bytes
	fmt.Fprintf(out, "\n%s: %s\n", text.Printable(r.sizesTitle), text.ByteSize(total))
	table := text.Table{Align: "rr"}
	for _, s := range firstOf(sharesBy(r.sizes, func(s size) string { return s.source + " of " + s.target }), screenRows) {
		table.Add(text.ByteSize(s.bytes), fmt.Sprintf("%d%%", 100*s.bytes/max(total, 1)), s.name)
	}
	table.Write(out)
	var items []string
	for _, s := range sharesBy(r.sizes, func(s size) string { return s.arch }) {
		items = append(items, s.name+" "+text.ByteSize(s.bytes))
	}
	writeItems(out, "  ", items)
}
