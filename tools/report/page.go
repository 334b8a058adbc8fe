package main

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageStyle template.CSS
	//go:embed page/page.js
	pageScript template.JS
)

// pageData is what page.js draws. A large build has 100,000 steps, so each is a row of numbers, and its names are indexes into Names.
type pageData struct {
	Names []string `json:"names"`
	// Target, source, arch, kind, start and duration in milliseconds, lane, outcome, and peak in megabytes.
	Steps [][9]int64 `json:"steps"`
	Chain []int      `json:"chain"`
	// Target, source, arch and bytes.
	Sizes [][4]int64 `json:"sizes"`

	indexes map[string]int64
}

func (d *pageData) index(name string) int64 {
	i, found := d.indexes[name]
	if !found {
		i = int64(len(d.Names))
		d.Names, d.indexes[name] = append(d.Names, name), i
	}
	return i
}

func (s *step) outcome() string {
	switch {
	case s.failed:
		return "failed"
	case s.cached:
		return "cached"
	}
	return "ran"
}

func (r *report) writePage(out io.Writer) error {
	d := &pageData{Chain: r.chain, indexes: map[string]int64{}}
	for i, s := range r.steps {
		d.Steps = append(d.Steps, [...]int64{
			d.index(s.target), d.index(s.source), d.index(s.arch), d.index(s.kind),
			max(s.start.Sub(r.start).Milliseconds(), 0), s.duration.Milliseconds(), int64(r.lanes[i]), d.index(s.outcome()), int64(s.memory.peak),
		})
	}
	for _, s := range r.sizes {
		d.Sizes = append(d.Sizes, [...]int64{d.index(s.target), d.index(s.source), d.index(s.arch), int64(s.bytes)})
	}
	return template.Must(template.New("page").Parse(pageHTML)).Execute(out, map[string]any{
		"Title": r.title, "Summary": r.summary(), "Advice": slices.Concat(r.advice...), "SizesTitle": r.sizesTitle,
		"Data": d, "Style": pageStyle, "Script": pageScript,
	})
}
