package plan

import (
	"slices"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/link"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

func (p *Plan) placeHeaders() {
	headers := p.unownedHeaders()
	// Headers that need CUDA go first, so that the plain ones know which libraries their group has.
	var plain []*tree.File
	for _, f := range headers {
		u := p.Unit(f)
		cuda := p.IsCUDAHeader(f) || p.tree.BesideCC
		switch {
		case p.tree.BesideCC && f.HasCCSuffix() && !f.IsSource() && !p.TakesFromCC(f):
			p.offer(p.library(p.groupOf(f, true), false), f)
		case u != nil && u.Main:
			// In its directory's library, it would pass a program's deps to every other program there.
			p.offer(p.soleLibrary(f, cuda, "_textual"), f)
		case p.roots.strays[f]:
			p.offer(p.soleLibrary(f, cuda, "_header"), f)
		case cuda:
			p.offer(p.library(p.groupOf(f, false), true), f)
		default:
			plain = append(plain, f)
		}
	}
	for _, f := range plain {
		g := p.groupOf(f, false)
		implements := func(t *Target) bool {
			return t != nil && slices.ContainsFunc(p.Implementers[f], func(u *link.Unit) bool { return p.builders[u] == t })
		}
		p.offer(p.library(g, g.cuda != nil && (g.cc == nil || implements(g.cuda) && !implements(g.cc))), f)
	}
}

func (p *Plan) offer(t *Target, header *tree.File) {
	t.headers, p.owners[header] = append(t.headers, header), append(p.owners[header], t)
}

// unownedHeaders returns the headers and included files that no hand-written rule offers or keeps to itself.
func (p *Plan) unownedHeaders() []*tree.File {
	wantedOutside := map[*tree.File]bool{}
	for _, f := range p.tree.Files {
		for _, included := range p.includedBy(f) {
			together := slices.ContainsFunc(included.Listings, func(l tree.Listing) bool {
				return isPrivate(l) && slices.ContainsFunc(f.Listings, func(own tree.Listing) bool { return own.Rule == l.Rule })
			})
			wantedOutside[included] = wantedOutside[included] || !together && included != f
		}
	}
	return slices.DeleteFunc(slices.Clone(p.tree.Files), func(f *tree.File) bool {
		isHeader := (f.Role == tree.Header || f.Role == tree.Fragment) && f.Refused == nil ||
			p.IsIncluded(f) && p.Unit(f) != nil && !p.Unit(f).Compiled
		return p.owners[f] != nil || f.Dir.Package.Frozen || !wantedOutside[f] && (!isHeader || slices.ContainsFunc(f.Listings, isPrivate))
	})
}

func isPrivate(l tree.Listing) bool {
	return !l.Public && l.Rule.Ownership != tree.Generated && l.Rule.Kind != "filegroup"
}

// includedBy returns the files of the tree that f includes directly, in any of its views.
func (p *Plan) includedBy(f *tree.File) []*tree.File {
	var files graph.Set[*tree.File]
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
func (p *Plan) TakesFromCC(f *tree.File) bool {
	return f.Shadowed || p.Unit(f) != nil && p.Unit(f).CUDA || p.roots.strays[f] && !p.IsIncluded(f)
}
