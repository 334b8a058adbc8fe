package reconcile

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Writer applies a plan's edits to the BUILD files that Gazelle holds in memory.
type Writer struct {
	*Plan
	// Updated holds the packages that were asked for, and Changed the targets that differ from their rules, anywhere.
	Updated map[*tree.Dir]bool
	Changed map[*Target]bool

	rules   map[*Target]*rule.Rule
	touched map[*tree.Dir]bool
}

// NewWriter returns a writer that has done nothing yet.
func NewWriter(p *Plan) *Writer {
	return &Writer{p, map[*tree.Dir]bool{}, map[*Target]bool{}, map[*Target]*rule.Rule{}, map[*tree.Dir]bool{}}
}

// WriteFiles gives a package its rules, their lists of files and their loads. It returns the new rules, which
// Gazelle adds, and one that exists and is yet to be completed, or nil.
func (w *Writer) WriteFiles(d *tree.Dir, c *config.Config) (created []*rule.Rule, existing *rule.Rule) {
	w.Updated[d] = true
	var used, dropped []string
	for _, s := range w.Stale[d] {
		if s.Deleted {
			afterHeader(d.File)
			s.Syntax.Delete()
			dropped = append(dropped, s.Syntax.Kind())
		}
		w.touched[d] = s.Deleted || w.StaleEdit(s).Apply(s.Syntax) || w.touched[d]
	}
	for _, t := range w.ByDir[d] {
		r := w.start(t)
		switch {
		case r == nil || !t.IsEditable():
			continue
		case t.Old == nil:
			created, used = append(created, r), append(used, t.Kind)
			continue
		case t.Old.Kind != t.Kind || r.Kind() == t.Kind && d.MappedKind(t.Kind) != t.Kind:
			dropped, w.Changed[t] = append(dropped, r.Kind()), true
			r.SetKind(d.MappedKind(t.Kind))
		}
		if existing = r; t.Rule == nil && r.Kind() == d.MappedKind(t.Kind) {
			used = append(used, t.Kind)
		}
	}
	if dropped != nil {
		dropLoads(d.File, dropped)
	}
	for _, kind := range graph.Unique(used) {
		w.touched[d] = addLoad(d, c, kind) || w.touched[d]
	}
	return created, existing
}

// start returns a target's rule with its files, or nil if that is not to be edited.
func (w *Writer) start(t *Target) *rule.Rule {
	r := t.Syntax()
	if t.isNew() {
		r = t.NewRule()
	}
	if r == nil || !t.IsEditable() && (t.Dir.Frozen || r.ShouldKeep() || t.Dir.Settings.Scope != "listed") {
		return nil
	}
	w.rules[t], w.Changed[t] = r, w.FileEdit(t).Apply(r) || t.Old == nil || t.Old.Kind != t.Kind
	return r
}

// WriteAttributes completes the rules. It does so outside this run too, where nothing is saved, to see what would change.
func (w *Writer) WriteAttributes(index Index, blockers map[*Target]*symbols.Blocker) {
	for _, t := range w.Targets {
		if !w.Updated[t.Dir] {
			w.start(t)
		}
		if r := w.rules[t]; r != nil && t.IsEditable() {
			w.Changed[t] = w.Edit(t, index, blockers[t]).Apply(r) || w.Changed[t]
		}
		w.touched[t.Dir] = w.touched[t.Dir] || w.Changed[t]
	}
	for d := range w.Updated {
		// Gazelle saves a file whose formatted text differs from what it read. If no other language runs, a file
		// in which this one has changed nothing is therefore left as it is.
		others := slices.ContainsFunc(slices.Collect(maps.Keys(d.Config.Exts)), func(key string) bool {
			return !strings.HasPrefix(key, "_") && (len(d.Config.Langs) == 0 || slices.Contains(d.Config.Langs, key))
		})
		if d.File != nil && !w.touched[d] && !others && len(d.Config.KindMap) == 0 {
			d.File.Content = d.File.Format()
		}
	}
}

// addLoad loads a kind in a file that has a rule of Gazelle's. Gazelle would do so in every file that uses the kind, and
// above the first comment.
func addLoad(d *tree.Dir, c *config.Config, kind string) (added bool) {
	apparent := c.ModuleToApparentName
	from := "@" + cmp.Or(apparent("rules_fatbin"), apparent("rules_cuda"), "rules_fatbin") + "//cuda:defs.bzl" // they may override that module
	if !slices.Contains(tree.CUDAKinds, kind) {
		from = "@" + apparent("rules_cc") + "//cc:defs.bzl"
	}
	name := d.MappedKind(kind)
	for _, mapped := range d.Config.KindMap {
		if mapped.KindName == name {
			from = mapped.KindLoad
		}
	}
	switch {
	case name == "filegroup" || strings.HasPrefix(from, "@//cc:"):
		// A module that does not depend on rules_cc cannot load from it, and before Bazel 9 need not.
	case d.File == nil && name == kind:
		// The file does not exist yet. Mapping the kind to itself has Gazelle load it there.
		c.KindMap = maps.Collect(maps.All(c.KindMap))
		c.KindMap[kind] = config.MappedKind{FromKind: kind, KindName: kind, KindLoad: from}
	case d.File != nil && !slices.ContainsFunc(d.File.Loads, func(l *rule.Load) bool { return l.Has(name) }):
		i := slices.IndexFunc(d.File.Loads, func(l *rule.Load) bool { return l.Name() == from })
		if i < 0 {
			load, at := rule.NewLoad(from), afterHeader(d.File)
			load.Insert(d.File, at)
			i = len(d.File.Loads) - 1
		}
		d.File.Loads[i].Add(name)
		return true
	}
	return false
}

var headerText = regexp.MustCompile(`(?i)copyright|licen[sc]e|gazelle:`)

// afterHeader returns the index of the first statement. A licence or directive that is attached to it becomes a block
// of its own, so that it stays on top and outlives the statement.
func afterHeader(f *rule.File) (index int) {
	f.Sync()
	for ; index < len(f.File.Stmt); index++ {
		switch statement := f.File.Stmt[index].(type) {
		case *build.CommentBlock, *build.StringExpr:
		default:
			comments, end := statement.Comment(), 0
			for i, c := range comments.Before {
				if headerText.MatchString(c.Token) {
					end = i + 1
				}
			}
			if end == 0 || rule.ShouldKeep(&build.CommentBlock{Comments: build.Comments{Before: comments.Before[:end:end]}}) {
				return index
			}
			f.File.Stmt = slices.Insert(f.File.Stmt, index, build.Expr(&build.CommentBlock{Comments: build.Comments{After: comments.Before[:end:end]}}))
			comments.Before = comments.Before[end:]
			f.Sync()
		}
	}
	return index
}

// dropLoads removes the loads of those of the kinds that nothing uses any more.
func dropLoads(f *rule.File, kinds []string) {
	afterHeader(f)
	for _, statement := range f.File.Stmt {
		build.Walk(statement, func(e build.Expr, _ []build.Expr) {
			if _, isLoad := statement.(*build.LoadStmt); !isLoad {
				kinds = slices.DeleteFunc(kinds, func(kind string) bool { id, ok := e.(*build.Ident); return ok && id.Name == kind })
			}
		})
	}
	for _, load := range f.Loads {
		for _, kind := range kinds {
			if load.Remove(kind); load.IsEmpty() {
				load.Delete()
			}
		}
	}
	f.Sync()
}

// Offer returns the library that has a header, by its path or as the toolkit's, or "".
func (p *Plan) Offer(header string) string {
	if owners := p.Owners(p.File(header)); owners != nil {
		return p.byGroup[owners[0].Entry()].Label
	}
	return ToolkitLabel(header)
}
