package includes

import (
	"regexp"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/cond"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

type preprocessor struct {
	*Graph
	*searcher
	*state
	open map[*tree.File]*View // being evaluated
}

// compile returns the view of a file that nothing includes.
func (p *preprocessor) compile(f *tree.File, cuda bool) *View {
	p.begin(commandLine(f, cuda))
	return p.view(f, true)
}

// view evaluates f under the current macros, or finds that it already has, and makes f's definitions.
func (p *preprocessor) view(f *tree.File, exact bool) *View {
	if v := p.open[f]; v != nil {
		return v // headers that include each other
	}
	views := p.Views[f]
	i := slices.IndexFunc(views, func(v *View) bool { return p.differences(v.uses, 1) == 0 })
	if i < 0 && len(views) >= MaxViews && !exact {
		counts := graph.Map(views, func(v *View) int { return p.differences(v.uses, len(v.uses)) })
		i = slices.Index(counts, slices.Min(counts))
		p.Approximated.Add(f)
	}
	if i >= 0 {
		p.record(views[i].uses...)
		return views[i]
	}
	v := &View{ID: p.Count, File: f, Branches: make([]Liveness, f.Facts.Branches)}
	p.Count++
	p.open[f] = v
	e := evaluation{preprocessor: p, view: v, start: len(p.log), local: macros{}, arm: arm{Live, cond.Certain}}
	e.run()
	delete(p.open, f)
	uses := p.fold(e.start)
	for i, u := range uses {
		if u.fallback == 0 && u.left != none && p.definitions[u.left].header == f {
			uses[i].fallback = u.left
		}
	}
	v.uses, p.Views[f] = slices.Clone(uses), append(p.Views[f], v)
	return v
}

// arm is the branch that evaluation is in. doubt passes to the macros that it defines.
type arm struct {
	liveness Liveness
	doubt    cond.Doubt
}

type conditional struct {
	outer arm
	taken bool       // an earlier arm is certain to be compiled
	doubt cond.Doubt // of the conditions so far
}

// evaluation fills in one View.
type evaluation struct {
	*preprocessor
	arm
	view         *View
	start        int // of its part of the log
	local        macros
	conditionals []conditional
}

func (e *evaluation) run() {
	e.view.Branches[0] = Live
	e.inheritDefines()
	for _, d := range e.view.File.Facts.Directives {
		switch {
		case d.Kind == scan.If:
			e.conditionals = append(e.conditionals, conditional{outer: e.arm})
			e.enter(d)
		case d.Kind == scan.Elif:
			e.enter(d)
		case d.Kind == scan.Endif:
			last := len(e.conditionals) - 1
			e.arm, e.conditionals = e.conditionals[last].outer, e.conditionals[:last]
		case e.liveness == Dead:
		case d.Kind == scan.Include:
			e.include(d)
		default:
			e.define(d)
		}
	}
}

// inheritDefines gives an includer the defines of the header's library, as Bazel will.
func (e *evaluation) inheritDefines() {
	inherited := macros{}
	inherited.define(slices.Concat(e.view.File.Dir.Settings.Defines, e.view.File.Exported))
	for name, m := range inherited {
		if _, shared := e.names[name]; shared && !e.Macro(name).Defined {
			e.set(name, definition{Macro: m})
		}
	}
}

func (e *evaluation) enter(d scan.Directive) {
	c := &e.conditionals[len(e.conditionals)-1]
	e.arm = arm{Dead, cond.Certain}
	if c.outer.liveness != Dead && !c.taken {
		value := cond.Value{N: 1}
		if !d.Guard && d.Text != "1" {
			value = cond.Eval(d.Text, e)
		}
		c.doubt = max(c.doubt, value.Doubt)
		if value.Doubt != cond.Certain || value.N != 0 {
			c.taken = value.Doubt == cond.Certain
			e.arm = arm{c.outer.liveness, max(c.outer.doubt, c.doubt)}
			if c.doubt >= cond.Unknown {
				e.liveness = min(e.liveness, graph.If(c.doubt == cond.OnRDC, Optional, Maybe))
			}
		}
	}
	e.view.Branches[d.Branch] = e.liveness
}

func (e *evaluation) define(d scan.Directive) {
	m := cond.Macro{Defined: d.Kind == scan.Define, Text: d.Text, Params: d.Params}
	e.set(d.Name, definition{m, graph.If(m.Defined && e.view.File.Facts.Once, e.view.File, nil)})
}

func (e *evaluation) set(name string, d definition) {
	d.Doubt = e.doubt
	if number, shared := e.names[name]; shared {
		e.record(use{name: number, found: none, left: e.number(d)})
	} else {
		e.local[name] = d.Macro
	}
}

// Macro implements cond.Env.
func (e *evaluation) Macro(name string) cond.Macro {
	m := e.local[name]
	if number, shared := e.names[name]; shared {
		m = e.definitions[e.current[number]].Macro
		e.record(use{name: number, found: e.current[number], left: none})
	}
	if m == (cond.Macro{}) {
		return known.Macro(name)
	}
	return m
}

// HasInclude implements cond.Env.
func (e *evaluation) HasInclude(spelling string) bool {
	if !isSpelling(spelling) {
		return false
	}
	h := e.locate(spelling)
	return h.Found() && !h.Needs.IsSeparateProduct()
}

func (e *evaluation) locate(spelling string) *Header {
	f := e.view.File
	key := searchKey{from: f.Dir, spelling: spelling, generated: f.Generated}
	if f.Instances && f.Template != nil { // that rule lets its sources see what lies beside the template
		key.from, key.generated = f.Template.Dir, false
	}
	h := e.find(key)
	if h.File == e.view.File && h.Searched {
		// A header that includes its own name mostly means another of that name, outside the repository.
		return &Header{Name: h.Name, System: true}
	}
	return h
}

var word = regexp.MustCompile(`"[^"]*"|\w+`)

// expand replaces the macros in a computed include. They count within brackets too, as in Thrust's <SYSTEM_ROOT/sort.h>.
func (e *evaluation) expand(text string, expanding []string) string {
	const maxDepth, maxLength = 8, 4096
	length := 0
	return word.ReplaceAllStringFunc(text, func(name string) string {
		m := e.Macro(name)
		isPlain := m.Defined && m.Params == "" && m != known.Macro(name) // "linux" is no macro under -std=c++17
		if isPlain && !slices.Contains(expanding, name) && len(expanding) < maxDepth && length < maxLength {
			name = e.expand(m.Text, append(expanding, name))
		}
		length += len(name)
		return name
	})
}

func (e *evaluation) include(d scan.Directive) {
	spelling := d.Text
	if !isSpelling(spelling) {
		spelling = e.expand(spelling, nil)
	}
	if !isSpelling(spelling) {
		return
	}
	include := Include{Header: e.locate(spelling), From: e.view, Line: d.Line, Liveness: e.liveness}
	if include.File != nil {
		start := len(e.log)
		include.View = e.preprocessor.view(include.File, false)
		e.view.Children = append(e.view.Children, include.View)
		if e.doubt != cond.Certain {
			for i, u := range e.log[start:] {
				e.log[start+i].left = e.doubted(u.left, e.doubt)
			}
			e.fold(e.start)
		}
	}
	e.view.Includes = append(e.view.Includes, include)
}
