package group

import (
	"path"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

func (s *Set) findStrays() {
	s.Strays, s.Crowded = map[*tree.File]bool{}, map[string]bool{}
	roots, sought := map[string]bool{}, map[*tree.File]bool{}
	preferred := map[string]bool{} // to the toolkit, by cuda_include_root
	for _, include := range s.Searches {
		ofToolkit := known.IsToolkitHeader(include.Name)
		roots[include.Root], preferred[include.Root] = true, preferred[include.Root] || ofToolkit
		sought[include.File] = sought[include.File] || ofToolkit || known.IsSystemHeader(include.Name)
	}
	for _, f := range s.Files {
		for root := f.Dir; root != nil && f.Role == tree.Header && !sought[f]; root = root.Parent {
			if !roots[root.Path] {
				continue
			}
			if name := root.Relative(f.Path); known.IsSystemHeader(name) || !preferred[root.Path] && known.IsToolkitHeader(name) {
				s.Strays[f], s.Crowded[root.Path] = true, true
			}
		}
	}
}

func (s *Set) placeHeaders() {
	// Headers that need CUDA go first, so that the plain ones know which libraries their directory has.
	var plain []*tree.File
	for _, f := range s.unownedHeaders() {
		switch u, cuda := s.Unit(f), s.IsCUDAHeader(f) || f.Dir.BesideCC; {
		case s.isForeign(f) && !f.IsSource():
			s.offer(s.library(s.keyOf(f, false)), f)
		case u != nil && u.Main:
			// In its directory's library, it would pass a program's deps to every other program there.
			s.offer(s.sole(f, kind(cuda, "library"), "_textual"), f)
		case s.Strays[f]:
			s.offer(s.sole(f, kind(cuda, "library"), "_header"), f)
		case cuda:
			s.offer(s.library(s.keyOf(f, true)), f)
		default:
			plain = append(plain, f)
		}
	}
	cpuOnly := s.cpuOnlyFiles()
	for _, f := range plain {
		cuda, cc := s.libraries[s.keyOf(f, true)], s.libraries[s.keyOf(f, false)]
		implements := func(g *Group) bool {
			return slices.ContainsFunc(s.Implementers[f], func(u *symbols.Unit) bool { return slices.Contains(s.builders[u.File], g) })
		}
		// Code for the CPU alone must not come to depend on CUDA for a header's sake.
		hasPlain := cc != nil && cc.Units != nil || cpuOnly.Has(f) && !f.Dir.Holds(f.Stem()+".cu")
		s.offer(s.library(s.keyOf(f, cuda != nil && (!hasPlain || implements(cuda) && !implements(cc)))), f)
	}
}

// unownedHeaders returns the headers and included files that no rule of the user's offers or keeps to itself.
func (s *Set) unownedHeaders() []*tree.File {
	wanted := map[*tree.File]bool{}
	for _, f := range s.scope.Items {
		for _, included := range s.Included(f) {
			// One rule of the user's may have another's private header by a way that Gazelle cannot see.
			wanted[included] = wanted[included] || included != f && (included.Pins == nil || f.Pins == nil || included.Tracked != nil)
		}
	}
	return graph.Filter(s.Files, func(f *tree.File) bool {
		u := s.Unit(f)
		isHeader := f.IsHeader() && f.Refused == nil || u != nil && !u.Compiled && s.IsIncluded(f)
		return s.owners[f] == nil && f.Withheld == "" && s.scope.Has(f) && (wanted[f] || isHeader && f.Pins == nil)
	})
}

// cpuOnlyFiles returns what is included by sources that have nothing to do with CUDA.
func (s *Set) cpuOnlyFiles() (files graph.Set[*tree.File]) {
	cuh := graph.Flat(graph.Filter(s.Files, func(f *tree.File) bool { return path.Ext(f.Path) == ".cuh" }), func(f *tree.File) []*includes.View { return s.Seen[f] })
	var includeCUDA graph.Set[*symbols.Unit]
	includeCUDA.Add(s.Including(graph.Filter(cuh, s.IsPlain)...)...)
	for _, v := range includes.Below(s.ViewsOf(func(u *symbols.Unit) bool { return u.Compiled && !includeCUDA.Has(u) && isCPUOnly(u) })) {
		files.Add(v.File)
	}
	return files
}

func isCPUOnly(u *symbols.Unit) bool {
	return !u.CUDA && u.Needs&^known.OpenMP == 0 && !slices.ContainsFunc(u.Needed(), func(other *symbols.Unit) bool { return other.CUDA }) &&
		!slices.ContainsFunc(u.Facts.Directives, func(d scan.Directive) bool { return strings.Contains(d.Text, "__CUDA") })
}

// deferCUDAHeaders finds where a plain library's header includes a CUDA library's only for CUDA sources, as under
// #ifdef __CUDACC__. Those sources then depend on the CUDA library themselves, and the plain one stays plain.
func (s *Set) deferCUDAHeaders() {
	from := map[*tree.File][]*includes.View{}
	for _, g := range s.Groups {
		for _, f := range g.Headers {
			for _, include := range graph.Filter(s.Includes(f), func(i includes.Include) bool { return s.defers(g, i) }) {
				from[include.File] = append(from[include.File], include.From)
			}
		}
	}
	s.deferred = map[*symbols.Unit][]*tree.File{}
	for _, header := range s.Files {
		for _, u := range s.Including(from[header]...) {
			s.deferred[u] = append(s.deferred[u], header)
		}
	}
}

func (s *Set) defers(g *Group, i includes.Include) bool {
	return g.Kind == "cc_library" && s.inCUDALibrary.Has(i.File) && !s.IsPlain(i.From) &&
		(g.Units != nil || slices.ContainsFunc(s.Seen[i.From.File], s.IsPlain))
}
