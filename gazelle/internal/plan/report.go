package plan

import (
	"fmt"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/link"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// report explains what will not build, and how to change that.
func (p *Plan) report() {
	for _, f := range p.tree.Files {
		if f.Refused != nil && (f.Role != tree.Other || p.IsIncluded(f)) {
			p.warn(f.Dir, "%s: refused: %v. To silence this, add \"# gazelle:exclude %s\"", f.Path, f.Refused, f.Dir.Package.Relative(f.Path))
		}
		var messages graph.Set[string]
		for _, v := range p.Views[f] {
			for _, include := range v.Includes {
				messages.Add(p.includeProblem(f, include))
			}
		}
		for _, message := range messages.Items {
			if message != "" {
				p.warn(f.Dir, "%s", message)
			}
		}
	}
	for _, t := range p.all {
		for _, u := range t.units {
			if !t.fixed {
				p.reportUnit(t, u)
			}
		}
	}
}

func (p *Plan) reportUnit(t *Target, u *link.Unit) {
	switch {
	case u.Blocker != nil && u.Blocker.Missing:
		p.warn(u.File.Dir, "%s: %s is tagged manual: %s. Name its library with \"# gazelle:resolve cuda %s LABEL\", "+
			"or, if it is installed, add \"# gazelle:cuda_system_headers %[4]s\"", u.File.Path, labelOf(t.Package, t.Name), u.Blocker.Cause, u.Blocker.Need)
	case u.Blocker != nil:
		p.warn(u.File.Dir, "%s: %s is tagged manual: %s", u.File.Path, labelOf(t.Package, t.Name), u.Blocker.Cause)
	case u.Rival && t.auxiliary:
		p.warn(u.File.Dir, "%s defines a function that a source beside it defines too, so it has a library of its own, %s",
			u.File.Path, labelOf(t.Package, t.Name))
	}
}

func (p *Plan) includeProblem(from *tree.File, include preprocess.Include) string {
	if include.File != nil && include.File.Dir.Package.Frozen && len(include.File.Listings) == 0 && include.Label.Name == "" {
		return fmt.Sprintf("%s:%d: no rule offers %s, and Gazelle may not write one in //%s; add it to a library there",
			from.Path, include.Line, include.File.Path, include.File.Dir.Package.Path)
	}
	if len(include.Candidates) == 0 {
		return ""
	}
	paths := listOf(include.Candidates, func(f *tree.File) string { return f.Path })
	return fmt.Sprintf("%s:%d: %s is ambiguous between %s. Choose with a directive such as \"# gazelle:cuda_include_root //%s\" "+
		"or \"# gazelle:resolve cuda %[3]s LABEL\"",
		from.Path, include.Line, include.Name, paths, preprocess.RootOf(include.Candidates[0], include.Name))
}

// listOf keeps a message readable when there are hundreds of items.
func listOf[T any](items []T, name func(T) string) string {
	const shown = 12
	var names []string
	for _, item := range items[:min(len(items), shown)] {
		names = append(names, name(item))
	}
	if len(items) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(items)-shown))
	}
	return strings.Join(names, ", ")
}
