package targets

import (
	"slices"

	"github.com/bazelbuild/bazel-gazelle/label"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
)

// Resolved returns the labels that gazelle_cc gets for a Foreign target by asking about each include.
func (p *Plan) Resolved(t *Target, foreign ForeignLabel) (labels []string) {
	for _, f := range t.Files() {
		for _, v := range p.Views[f] {
			for _, include := range v.Includes {
				if include.Label != label.NoLabel || include.File == nil {
					labels = append(labels, ToolkitLabel(include.Name))
				} else if owners := p.owners[include.File]; len(owners) > 0 && !owners[0].Foreign {
					if owners[0].isIndexed() {
						labels = append(labels, owners[0].entry().Label())
					}
				} else if !include.Searched {
					labels = append(labels, foreign(include.File))
				}
			}
		}
	}
	return labels
}

// isIndexed is false of a library that a macro makes, or of a kind that no language has.
func (t *Target) isIndexed() bool {
	return slices.Contains(buildfile.Kinds, t.Kind) && (t.Existing == nil || t.Existing.Syntax != nil)
}

// ToolkitLabel returns the one target of the toolkit that best stands for a header, or "".
func ToolkitLabel(header string) string {
	needs, _ := known.ToolkitHeader(header)
	if names := needs.Targets(false); len(names) > 0 {
		return label.New("cuda", "", names[len(names)-1]).String()
	}
	return ""
}

// Offers returns the names by which the headers of a planned library are included, or nil for any other label.
func (p *Plan) Offers(text string) (names []string) {
	if p.spellings == nil {
		p.spellings = map[*repo.File][]string{}
		for _, s := range p.roots.searches {
			if !slices.Contains(p.spellings[s.File], s.Name) && s.Name != s.File.Path {
				p.spellings[s.File] = append(p.spellings[s.File], s.Name)
			}
		}
	}
	t := p.byLabel[text]
	if t == nil || !t.isLibrary() {
		return nil
	}
	for _, f := range t.headers {
		if owners := p.owners[f]; len(owners) > 0 && owners[0].Foreign {
			continue // listed only to break a cycle
		}
		names = append(append(names, f.Path), p.spellings[f]...)
		if t.Existing != nil && t.Existing.IncludeName(f) != "" {
			names = append(names, t.Existing.IncludeName(f))
		}
	}
	return names
}

// Entry returns the label that dependents name in the stead of a library's, which differs within a cycle.
func (p *Plan) Entry(text string) string {
	if t := p.byLabel[text]; t != nil {
		return t.entry().Label()
	}
	return text
}

// LookUp resolves the headers that are not in the repository by what other languages have put in Gazelle's index.
func (p *Plan) LookUp(find func(from *repo.Dir, name string) label.Label) {
	changed := false
	for _, f := range p.repo.Files {
		for _, v := range p.Views[f] {
			for _, include := range v.Includes {
				if !include.Found() && len(include.Candidates) == 0 {
					include.Label = find(f.Dir, include.Name)
					changed = changed || include.Found() || include.Expected
					include.Expected = include.Expected && include.Found()
				}
			}
		}
	}
	if changed {
		p.Reblock()
	}
}
