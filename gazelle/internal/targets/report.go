package targets

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
)

// Warning is a message that matters when any of the packages is updated.
type Warning struct {
	Packages []*repo.Dir
	Text     string
}

func (p *Plan) warn(d *repo.Dir, format string, args ...any) {
	p.warnings = append(p.warnings, Warning{[]*repo.Dir{d.Package}, fmt.Sprintf(format, args...)})
}

// Report explains what will not build and how to change that, and what seems wrong in hand-written rules.
func (p *Plan) Report() []Warning {
	var blind graph.Set[repo.Claim]
	for _, f := range p.repo.Files {
		if f.Refused != nil && (f.Role != repo.Other || p.IsIncluded(f)) && f.Claim == nil && (f.Dir.Settings.Database == nil || f.Command != nil || p.IsIncluded(f)) {
			p.warn(f.Dir, "%s: refused: %v. To silence this, add \"# gazelle:exclude %s\"", f.Path, f.Refused, f.Dir.Package.Relative(f.Path))
		}
		if f.Claim != nil && f.Claim.Blind {
			blind.Add(*f.Claim)
		}
		p.reportFrozenIncludes(f)
	}
	for _, claim := range blind.Items {
		p.warn(claim.Dir, "//%s: Gazelle cannot tell which files the call of %s takes, so it writes no rule for those that no rule lists", claim.Dir.Path, claim.Kind)
	}
	p.reportDatabases()
	p.reportHeaders()
	for _, t := range p.all {
		if t.Existing != nil && t.fixed {
			p.reportHandWritten(t)
		}
		for _, u := range t.units {
			if !t.fixed {
				p.reportUnit(t, u)
			}
		}
	}
	return p.warnings
}

func (p *Plan) reportUnit(t *Target, u *symbols.Unit) {
	switch {
	case u.Blocker != nil && !u.Blocker.Missing:
		p.warn(u.File.Dir, "%s: %s is tagged manual: %s", u.File.Path, t.Label(), u.Blocker.Cause)
	case u.Blocker == nil && u.Rival && t.auxiliary:
		p.warn(u.File.Dir, "%s defines a function that a source beside it defines too, so it has a library of its own, %s", u.File.Path, t.Label())
	}
}

func (p *Plan) reportHandWritten(t *Target) {
	r := t.Existing
	if !t.Editable() {
		return
	}
	if gone := slices.DeleteFunc(r.Values(buildfile.FileAttrs...), func(name string) bool { return !r.IsGone(name) }); len(gone) > 0 {
		p.warn(t.Package, "%s seems stale: it lists %s, which Gazelle cannot find. It is left as it is", t.Label(), listOf(gone, itself))
	}
	if t.toolkit&known.FFTCallbacks != 0 && slices.Contains(r.Deps(), sharedFFT) {
		p.warn(t.Package, "%s is part of a program with cuFFT callbacks, which fail with %s; change that dep to %[2]s_static", t.Label(), sharedFFT)
	}
}

func (p *Plan) reportDisowned(rules []*repo.Rule) {
	w := Warning{}
	// A stale rule has a message of its own, and one that shares a file is surely a person's.
	rules = slices.DeleteFunc(rules, func(r *repo.Rule) bool {
		return slices.ContainsFunc(r.Values(buildfile.FileAttrs...), r.IsGone) || slices.ContainsFunc(r.Files, func(f *repo.File) bool { return len(f.Listings) > 1 })
	})
	for _, r := range rules {
		w.Packages = append(w.Packages, r.Dir)
	}
	w.Text = fmt.Sprintf("Gazelle would write these rules differently, but a person may have written them, so they keep their files: %s. "+
		`To hand one over, put %q after its name; to silence this, put "# keep" above it`,
		listOf(rules, func(r *repo.Rule) string { return labelOf(r.Dir, r.Name) }), buildfile.Mark)
	p.warnings = append(p.warnings, w)
}

func (p *Plan) reportFrozenIncludes(from *repo.File) {
	var seen graph.Set[*repo.File]
	for _, v := range p.Views[from] {
		for _, include := range v.Includes {
			f := include.File
			if f != nil && f.Dir.Package.Frozen && len(f.Listings) == 0 && f.Claim == nil && include.Label.Name == "" && !seen.Has(f) {
				seen.Add(f)
				p.warn(from.Dir, "%s:%d: no rule offers %s, and Gazelle may not write one in //%s; add it to a library there",
					from.Path, include.Line, f.Path, f.Dir.Package.Path)
			}
		}
	}
}

// reportDatabases passes on what the compilation databases could not give.
func (p *Plan) reportDatabases() {
	for _, d := range p.repo.Dirs {
		db := d.Settings.Database
		if db == nil || d.Parent != nil && d.Parent.Settings.Database == db {
			continue
		}
		for _, text := range db.Warnings.Items {
			p.warn(d, "%s: %s", db.Name, text)
		}
		if len(db.Generated.Items) > 0 {
			p.warn(d, "%s: the project's own build generates and compiles %s, which Gazelle leaves out; write a genrule for each that you need",
				db.Name, listOf(db.Generated.Items, itself))
		}
	}
}

func itself(text string) string { return text }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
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
