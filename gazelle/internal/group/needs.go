package group

import (
	"slices"

	"github.com/bazelbuild/bazel-gazelle/label"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Reason says why a group needs a file, from the surest to the least sure.
type Reason uint8

// The reasons.
const (
	ByPath    Reason = iota // it includes the file by a name that can mean no other
	BySearch                // it includes a file of that name
	ByCall                  // it uses what the source defines
	ByGuess                 // the same, but another source has a definition too
	Companion               // a dep of it calls the source, and cannot depend on it
	Perhaps                 // the source implements a header that it includes, or lies beside its program
)

// IsInclude tells the need for a header from the need for a definition.
func (r Reason) IsInclude() bool { return r <= BySearch }

// Need is a file that a group needs, and the libraries that could each supply it.
type Need struct {
	File   *tree.File
	Reason Reason
	From   []*Group
}

func (s *Set) findNeeds() {
	for _, g := range s.Groups {
		g.Needs = s.needsOf(g)
	}
}

func (s *Set) needsOf(g *Group) (needs []Need) {
	var sources, headers graph.Set[*tree.File]
	headers.Add(slices.Concat(g.Headers, g.Private)...)
	need := func(f *tree.File, why Reason) {
		from, seen := s.builders[f], &sources
		if why.IsInclude() {
			from, seen = s.owners[f], &headers
		}
		if seen.Has(f) || slices.Contains(from, g) {
			return
		}
		seen.Add(f)
		from = graph.Filter(graph.Map(from, (*Group).Entry), func(dep *Group) bool {
			return dep.IsLibrary() && (g.Cycle == nil || dep.Cycle != g.Cycle || g.IsFixed())
		})
		if from != nil {
			needs = append(needs, Need{f, why, from})
		}
	}
	s.eachNeed(g, need)
	for i := 0; i < len(needs); i++ {
		if dep := needs[i].From[0]; dep.Cycle != nil && dep.Cycle.Top == dep && g.Cycle != dep.Cycle {
			for _, f := range dep.Cycle.companions {
				need(f, Companion)
			}
		}
	}
	return needs
}

func (s *Set) eachNeed(g *Group, need func(*tree.File, Reason)) {
	if g.Kind == "filegroup" {
		return
	}
	for _, f := range g.Files() {
		for _, i := range s.Includes(f) {
			if i.File != nil && i.Label == label.NoLabel && !s.defers(g, i) {
				need(i.File, graph.If(i.Quoted && !i.Searched, ByPath, BySearch))
			}
		}
	}
	for _, u := range g.Module {
		need(u.File, ByCall)
	}
	for _, u := range g.Units {
		for _, f := range s.deferred[u] {
			need(f, BySearch)
		}
		// A generated source whose text is not known is likely to include the headers beside it.
		for i := 0; i < len(u.Dir.RegularFiles) && u.IsUnread() && !g.IsFixed(); i++ {
			need(u.Dir.Child(u.Dir.RegularFiles[i]), BySearch)
		}
		for _, used := range u.Uses.Items {
			if g.Kind != "cuda_module" {
				need(used.File, graph.If(u.Guessed.Has(used), ByGuess, ByCall))
			}
		}
	}
	if g.Rule != nil || g.Kind == "cuda_module" {
		return // whoever wrote a rule has chosen among implementations
	}
	for _, u := range g.Units {
		for _, other := range slices.Concat(u.Implementers.Items, s.neighboursOf(g, u)) {
			need(other.File, Perhaps)
		}
	}
}

// neighboursOf returns a source of each library that a program may need although no name shows it.
func (s *Set) neighboursOf(g *Group, u *symbols.Unit) (sources []*symbols.Unit) {
	isOpaque := func(u *symbols.Unit) bool {
		return u.IsUnread() || slices.ContainsFunc(u.Facts.Symbols, func(s scan.Symbol) bool { return s.Kind == scan.Expansion && s.Name != "" })
	}
	if !g.IsProgram() {
		return nil
	}
	for _, library := range s.neighbours[s.keyOf(u.File, true).dir] {
		if library.Units != nil && (!library.IsCUDA() || !isCPUOnly(u) || slices.ContainsFunc(library.Units, isOpaque)) {
			sources = append(sources, library.Units[0])
		}
	}
	return sources
}

// Owners returns the libraries that offer a header.
func (s *Set) Owners(header *tree.File) []*Group { return s.owners[header] }
