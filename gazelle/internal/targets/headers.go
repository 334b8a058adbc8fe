package targets

import (
	"path"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
)

func (p *Plan) placeHeaders() {
	headers := p.unownedHeaders()
	// Headers that need CUDA go first, so that the plain ones know which libraries their group has.
	var plain []*repo.File
	for _, f := range headers {
		u := p.Unit(f)
		cuda := p.IsCUDAHeader(f) && f.Dir.Settings.Database == nil || f.Dir.BesideCC
		// Where version 0.1.0 put a header it stays, since a rule that is Unsure may not lose it.
		unsure := slices.IndexFunc(f.Listings, func(l repo.Listing) bool { return l.Rule.Unsure })
		switch {
		case f.Dir.BesideCC && f.HasCCSuffix() && !f.IsSource() && !p.TakesFromCC(f):
			p.offer(p.library(p.groupOf(f, true, class{}), false), f)
		case u != nil && u.Main:
			// In its directory's library, it would pass a program's deps to every other program there.
			p.offer(p.soleLibrary(f, cuda, "_textual"), f)
		case p.roots.strays[f]:
			p.offer(p.soleLibrary(f, cuda, "_header"), f)
		case unsure >= 0 && f.Dir.Settings.Database == nil:
			p.offer(p.library(p.groupOf(f, false, class{}), f.Listings[unsure].Rule.Kind == "cuda_library"), f)
		case cuda:
			p.offer(p.library(p.groupOf(f, false, class{}), true), f)
		default:
			plain = append(plain, f)
		}
	}
	cpuOnly := p.cpuOnlyViews()
	for _, f := range plain {
		g := p.groupOf(f, false, class{})
		implements := func(t *Target) bool {
			return t != nil && slices.ContainsFunc(p.Implementers[f], func(u *symbols.Unit) bool { return p.builders[u] == t })
		}
		// Code for the CPU alone must not come to depend on CUDA for a header's sake.
		paired := f.Dir.Holds(f.Stem() + ".cu")
		merged := slices.ContainsFunc(f.Listings, func(l repo.Listing) bool { return l.Rule.Kind == "filegroup" })
		hasPlain := g.cc != nil && len(g.cc.units) > 0 || !paired && !merged && slices.ContainsFunc(p.Views[f], cpuOnly.Has)
		p.offer(p.library(g, g.cuda != nil && (!hasPlain || implements(g.cuda) && !implements(g.cc))), f)
	}
}

func (p *Plan) cpuOnlyViews() *graph.Set[*preprocess.View] {
	var roots, ofCUDA []*preprocess.View
	for _, f := range p.repo.Files {
		if path.Ext(f.Path) == ".cuh" {
			ofCUDA = append(ofCUDA, slices.DeleteFunc(slices.Clone(p.Views[f]), func(v *preprocess.View) bool { return !p.IsPlain(v) })...)
		}
	}
	var includeCUDA graph.Set[*symbols.Unit]
	includeCUDA.Add(p.Including(ofCUDA)...)
	for _, u := range p.Units {
		if u.Compiled && isCPUOnly(u) && !includeCUDA.Has(u) {
			roots = append(roots, u.View)
		}
	}
	views := &graph.Set[*preprocess.View]{}
	views.Add(graph.Reachable(roots, (*preprocess.View).Included)...)
	return views
}

func isCPUOnly(u *symbols.Unit) bool {
	isCUDA := func(other *symbols.Unit) bool { return other.CUDA }
	mentionsCUDA := slices.ContainsFunc(u.File.Facts.Directives, func(d scan.Directive) bool { return strings.Contains(d.Text, "__CUDA") })
	return !u.CUDA && !mentionsCUDA && u.Needs&^known.OpenMP == 0 && !slices.ContainsFunc(u.Uses.Items, isCUDA) && !slices.ContainsFunc(u.Implementers.Items, isCUDA)
}

// deferCUDAHeaders finds where a plain library's header includes a CUDA library's only for CUDA sources, as under
// #ifdef __CUDACC__. Those sources then depend on the CUDA library themselves, and the plain one stays plain.
func (p *Plan) deferCUDAHeaders() {
	p.deferred = map[*symbols.Unit][]*repo.File{}
	for _, t := range p.all {
		for _, f := range t.headers {
			for _, v := range p.Views[f] {
				for _, include := range v.Includes {
					if p.defers(t, v, include.File) {
						for _, u := range p.Including([]*preprocess.View{v}) {
							p.deferred[u] = append(p.deferred[u], include.File)
						}
					}
				}
			}
		}
	}
}

func (p *Plan) defers(t *Target, v *preprocess.View, included *repo.File) bool {
	return t.Kind == "cc_library" && !p.IsPlain(v) && slices.ContainsFunc(p.owners[included], (*Target).isCUDA) &&
		(len(t.units) > 0 || slices.ContainsFunc(p.Views[v.File], p.IsPlain))
}

func (p *Plan) offer(t *Target, header *repo.File) {
	t.headers, p.owners[header] = append(t.headers, header), append(p.owners[header], t)
}

// unownedHeaders returns the headers and included files that no hand-written rule offers or keeps to itself.
func (p *Plan) unownedHeaders() []*repo.File {
	wantedOutside, inUse := map[*repo.File]bool{}, map[*repo.Dir]bool{}
	for _, f := range p.repo.Files {
		inUse[f.Dir] = inUse[f.Dir] || p.Views[f] != nil || f.Dir.Settings.Database == nil
		for _, included := range p.includedBy(f) {
			together := slices.ContainsFunc(included.Listings, func(l repo.Listing) bool {
				return isPrivate(l) && slices.ContainsFunc(f.Listings, func(own repo.Listing) bool { return own.Rule == l.Rule })
			})
			// A hand-written rule may have the header by a way that Gazelle cannot see.
			together = together || slices.ContainsFunc(included.Listings, isPrivate) && (f.Claim != nil || slices.ContainsFunc(f.Listings, isByHand))
			wantedOutside[included] = wantedOutside[included] || !together && included != f
		}
	}
	return slices.DeleteFunc(slices.Clone(p.repo.Files), func(f *repo.File) bool {
		isHeader := (f.Role == repo.Header || f.Role == repo.Fragment) && f.Refused == nil && inUse[f.Dir] ||
			p.IsIncluded(f) && p.Unit(f) != nil && !p.Unit(f).Compiled
		return p.owners[f] != nil || f.Dir.Package.Frozen || f.Claim != nil || !wantedOutside[f] && (!isHeader || slices.ContainsFunc(f.Listings, isPrivate))
	})
}

func isByHand(l repo.Listing) bool { return l.Rule.Ownership != repo.Generated }

func isPrivate(l repo.Listing) bool {
	return !l.Public && l.Rule.Ownership != repo.Generated && l.Rule.Kind != "filegroup"
}

// includedBy returns the files of the tree that f includes directly, in any of its views.
func (p *Plan) includedBy(f *repo.File) []*repo.File {
	var files graph.Set[*repo.File]
	for _, v := range p.Views[f] {
		for _, include := range v.Includes {
			if include.File != nil {
				files.Add(include.File)
			}
		}
	}
	return files.Items
}

// TakesFromCC reports whether a file must leave the rule that gazelle_cc puts it in: C++ that is compiled as
// CUDA, or an unused header that would hide one of the system's.
func (p *Plan) TakesFromCC(f *repo.File) bool {
	return f.Shadowed || p.Unit(f) != nil && p.Unit(f).CUDA || p.roots.strays[f] && !p.IsIncluded(f)
}
