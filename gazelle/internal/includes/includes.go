// Package includes is the second stage. It follows conditionals and includes as a compiler would, without reading any
// text again, and finds where each include leads.
//
// Walking every source's includes afresh would take quadratic time. Instead a file is evaluated into a View,
// which records the macros that the result depended on and the macros that it set, and which serves every
// later includer that agrees on the former.
package includes

import (
	"fmt"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Graph joins each file, as the compiler sees it, to those that it includes.
type Graph struct {
	*tree.Tree
	// Sources holds each source, sorted by path, and Unused each header that none includes.
	Sources, Unused []*View
	Views           map[*tree.File][]*View
	// Order holds the views that include each other, after those that they include.
	Order [][]*View
	// Count is one more than the highest ID of a view.
	Count int
	// Approximated holds the headers that would have more than MaxViews.
	Approximated graph.Set[*tree.File]
}

// MaxViews bounds the views of a header, which a few macros can multiply without end. Beyond it, the closest serves.
const MaxViews = 64

// Liveness says whether a branch is compiled.
type Liveness uint8

// The degrees of liveness.
const (
	Dead     Liveness = iota
	Optional          // it depends on rdc, so the source builds either way
	Maybe             // it depends on the compiler, the toolkit or the machine
	Live
)

// View is a file as the compiler sees it under some macros.
type View struct {
	ID                int // dense, from 0
	Rank              int // its place in Order
	File              *tree.File
	Branches          []Liveness
	Includes          []Include // those that are not Dead
	Children, Parents []*View

	uses []use // of shared macros, here and in what it includes
}

// Include is an #include that may be compiled.
type Include struct {
	*Header
	From, View *View // that has it, and of Header.File
	Line       int
	Liveness   Liveness
}

// Where gives the file and the line.
func (i Include) Where() string { return fmt.Sprintf("%s:%d", i.From.File.Path, i.Line) }

// Has reports whether a branch may be compiled.
func (v *View) Has(branch scan.Branch) bool { return v.Branches[branch] != Dead }

// Hooks returns those of the given kinds that may be compiled.
func (v *View) Hooks(kinds ...scan.HookKind) []scan.Hook {
	return graph.Filter(v.File.Facts.Hooks, func(h scan.Hook) bool { return slices.Contains(kinds, h.Kind) && v.Has(h.Branch) })
}

// Gather returns, by ID, what own gives for each view, joined with what it gives for all that the view includes.
func Gather[T any](g *Graph, own func(*View) T, join func(a, b T) T) []T {
	all := make([]T, g.Count)
	for _, component := range g.Order {
		var total T
		for _, v := range component {
			total = join(total, own(v))
			for _, child := range v.Children {
				total = join(total, all[child.ID])
			}
		}
		for _, v := range component {
			all[v.ID] = total
		}
	}
	return all
}

// Below returns the views, and all that they include.
func Below(views []*View) []*View {
	return graph.Reachable(views, func(v *View) []*View { return v.Children })
}

// Above returns the views, and all that include them.
func Above(views []*View) []*View {
	return graph.Reachable(views, func(v *View) []*View { return v.Parents })
}

// IsCUDA reports whether a source is CUDA by its suffix or its rule, whatever it holds.
func IsCUDA(f *tree.File) bool { return f.Role == tree.CUDA || f.Role == tree.CXX && f.AsCUDA }

// Follow evaluates every source of a tree. The promoted ones are compiled as CUDA too.
func Follow(t *tree.Tree, promoted map[*tree.File]bool) *Graph {
	g := &Graph{Tree: t, Views: map[*tree.File][]*View{}}
	p := &preprocessor{Graph: g, searcher: newSearcher(t), state: newState(sharedMacros(t)), open: map[*tree.File]*View{}}
	for _, f := range t.Files {
		if f.IsSource() && !f.Shadowed && f.Refused == nil && (f.Pins != nil || !f.IsUnbuilt()) {
			g.Sources = append(g.Sources, p.compile(f, IsCUDA(f) || promoted[f]))
		}
	}
	// The library of a header needs deps even if no source includes it.
	for _, f := range graph.Filter(t.Files, func(f *tree.File) bool { return f.IsHeader() && g.Views[f] == nil }) {
		g.Unused = append(g.Unused, p.compile(f, true))
	}
	g.Order = graph.Components(slices.Concat(g.Sources, g.Unused), func(v *View) []*View { return v.Children })
	for rank, component := range g.Order {
		for _, v := range component {
			v.Rank, v.uses = rank, nil
			for _, child := range v.Children {
				child.Parents = append(child.Parents, v)
			}
		}
	}
	return g
}
