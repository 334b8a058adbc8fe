// Package report is the last stage. It says what will not build, what Gazelle could not write and what it took away,
// in one message for each cause.
package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/calls"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/group"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/reconcile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Run is the outcome of a run of Gazelle.
type Run struct {
	*reconcile.Writer
	Index    reconcile.Index
	Blockers map[*reconcile.Target]*symbols.Blocker

	messages []string
	// families holds the prefixes that several missing headers have and no other, such as vtk.
	families map[string]bool
}

// Messages returns those that concern the packages that were updated.
func Messages(r Run) []string {
	r.files()
	targets := graph.Filter(r.Targets, func(t *reconcile.Target) bool { return r.Updated[t.Dir] && !t.Foreign })
	slices.SortFunc(targets, func(a, b *reconcile.Target) int { return strings.Compare(a.Label, b.Label) })
	r.groups(targets)
	r.blocked(targets)
	r.unwritten(targets)
	r.hiddenByCC(targets)
	r.outside(targets)
	return r.messages
}

func (r *Run) say(format string, args ...any) {
	r.messages = append(r.messages, fmt.Sprintf(format, args...))
}

// by sorts items into lists of equal key, in the order of each list's first item.
func by[T any](items []T, key func(T) string) [][]T {
	var keys graph.Set[string]
	lists := graph.By(items, func(item T) string {
		k := key(item)
		keys.Add(k)
		return k
	})
	return graph.Map(keys.Items, func(k string) []T { return lists[k] })
}

// list keeps a message readable when there are hundreds of items.
func list(items []string) string {
	const shown = 8
	if items = graph.Unique(items); len(items) > shown {
		items = append(items[:shown], fmt.Sprintf("and %d more", len(items)-shown))
	}
	return strings.Join(items, ", ")
}

func labels(targets []*reconcile.Target) string {
	return list(graph.Map(targets, func(t *reconcile.Target) string { return t.Label }))
}

func paths(files []*tree.File) string {
	return list(graph.Map(files, func(f *tree.File) string { return f.Path }))
}

func count(n int, noun string) string {
	return fmt.Sprint(n, " ", noun, graph.If(n == 1, "", "s"))
}

func (r *Run) files() {
	here := func(f *tree.File) bool { return r.Updated[f.Dir.Package] }
	hidden := map[*tree.Dir]bool{}
	for _, f := range graph.Filter(r.Files, here) {
		asked := f.Dir.Settings.Scope == "all" && f.Role != tree.Other || f.Role == tree.CUDA
		if f.Refused != nil && f.Withheld == "" && (asked || r.IsIncluded(f) && f.Pins == nil) {
			r.say(`%s: refused: %v. To silence this, add "# gazelle:exclude %s"`, f.Path, f.Refused, f.Dir.Package.Relative(f.Path))
		}
		hidden[f.Dir.Package] = hidden[f.Dir.Package] || asked && f.Pins == nil && f.Tracked == nil
	}
	for _, d := range r.Dirs {
		if failure := d.Opaque; failure != nil && r.Updated[d] && (hidden[d] || errors.Is(failure.Err, calls.ErrBudget)) {
			where := d.FilePath() + graph.If(failure.Line > 0, fmt.Sprint(":", failure.Line), "")
			r.say("%s: Gazelle cannot tell which files %s takes, so it writes no new rule in //%s: %v", where, failure.Macro, d.Path, failure.Err)
		}
	}
	if files := graph.Filter(r.Approximated.Items, func(f *tree.File) bool { return here(f) && r.IsInScope(f) }); files != nil {
		r.say("These headers are included under more than %d sets of macros, so a dep that only a further set needs may be missing: %s", includes.MaxViews, paths(files))
	}
	if files := graph.Filter(r.Homeless, here); files != nil {
		r.say(`These files are in no rule, and Gazelle cannot tell which they belong to: %s. List them, or name them in "# gazelle:cuda_unbuilt"`, paths(files))
	}
}

// groups explains the rules that a reader would not expect, and those that are gone.
func (r *Run) groups(targets []*reconcile.Target) {
	const explained = 4
	cycles := graph.Filter(r.Cycles, func(c *group.Cycle) bool { return len(graph.Unique(c.Merged)) > 1 && r.Updated[c.Top.Dir] })
	for _, c := range cycles[:min(len(cycles), explained)] {
		r.say("%s include or call each other, so they are merged into one library in //%s", list(slices.Sorted(slices.Values(c.Merged))), c.Top.Dir.Path)
	}
	if len(cycles) > explained {
		r.say("These are merged for the same reason: %s", list(graph.Map(cycles[explained:], func(c *group.Cycle) string { return r.TargetOf(c.Top).Label })))
	}
	apart := graph.Filter(targets, func(t *reconcile.Target) bool {
		return t.Rule == nil && t.Auxiliary && t.Units != nil && t.Units[0].Rival != nil && r.Blockers[t] == nil
	})
	for _, rivals := range by(apart, func(t *reconcile.Target) string { return t.Dir.Path }) {
		u := rivals[0].Units[0]
		r.say("%s defines a function that %s defines too, so such sources have libraries of their own: %s", u.Path, u.Rival.Path, labels(rivals))
	}
	linked := map[*reconcile.Target]bool{}
	for _, t := range r.Targets {
		for _, dep := range t.Deps {
			linked[dep.Target] = true
		}
	}
	if lone := graph.Filter(targets, func(t *reconcile.Target) bool {
		return t.Old == nil && t.IsLibrary() && !linked[t] && r.Blockers[t] == nil && slices.ContainsFunc(t.Units, (*symbols.Unit).MakesClass)
	}); lone != nil {
		r.say(`Nothing links %s, whose classes macros write and may register. If a program needs them, name them with "# gazelle:cuda_deps LABEL"`, labels(lone))
	}
	for _, t := range graph.Filter(targets, func(t *reconcile.Target) bool { return t.Renamed != "" }) {
		r.say("%s keeps its name and your edits, and now builds %s in the place of %s", t.Label, t.Units[0].Base(), t.Renamed)
	}
	for _, d := range graph.Filter(r.Dirs, func(d *tree.Dir) bool { return r.Updated[d] }) {
		for _, s := range r.Stale[d] {
			if s.Deleted && s.Edits != nil {
				r.say("%s has no files left and is deleted, and with it: %s", s.Label(), strings.Join(s.Edits, "; "))
			} else if s.NamedBy != nil && (s.Kind != "filegroup" || s.Files == nil) && s.Kind != "cuda_device_link" {
				r.say("%s has no files left. It stays because %s names it", s.Label(), s.NamedBy.Label())
			}
		}
	}
}

func (r *Run) unwritten(targets []*reconcile.Target) {
	for _, t := range targets {
		for _, same := range by(t.Unwritten, func(u reconcile.Unwritten) string { return u.Why }) {
			what := list(graph.Map(same, func(u reconcile.Unwritten) string { return u.What }))
			r.say("%s seems to need %s, but %s", t.Label, what, cmp.Or(same[0].Why, "Gazelle cannot edit it. Add that by hand"))
		}
		if t.Rule == nil || !t.IsEditable() || !t.IsInScope() {
			continue
		}
		if gone := graph.Filter(t.Rule.Values(buildfile.FileAttrs...), t.Rule.IsGone); gone != nil {
			r.say(`%s seems stale: it lists %s, which Gazelle cannot find. To have it follow the sources, put %q after its name`, t.Label, list(gone), buildfile.Mark)
		}
	}
}

// hiddenByCC names the sources that CUDA rules need and cannot get from gazelle_cc.
func (r *Run) hiddenByCC(targets []*reconcile.Target) {
	var files []*tree.File
	var users []*reconcile.Target
	for _, t := range targets {
		for _, dep := range t.Deps {
			if dep.Foreign && r.Index.Library(dep.For) == "" {
				files, users = append(files, dep.For), append(users, t)
			}
		}
	}
	if files != nil {
		r.say(`gazelle_cc puts %s in no library, so these lack a dep: %s. Move such files out of the tests, or turn it off there with "# gazelle:lang cuda"`,
			paths(files), labels(users))
	}
}

// outside names the packages that were not asked for, and must change for those that were to build.
func (r *Run) outside(targets []*reconcile.Target) {
	related := graph.Reachable(targets, r.Edges)
	for _, t := range r.Targets {
		if t.Old != nil && slices.ContainsFunc(t.Old.Deps, func(dep *tree.Rule) bool { return r.Updated[dep.Dir] }) {
			related = append(related, t)
		}
	}
	if behind := graph.Filter(related, func(t *reconcile.Target) bool { return r.Changed[t] && !r.Updated[t.Dir] }); behind != nil {
		r.say("%s must change too, outside the directories of this run. Run Gazelle there, or on the whole repository", labels(behind))
	}
}
