package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/reconcile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// blocked says why rules are tagged manual, and what would let them build.
func (r *Run) blocked(targets []*reconcile.Target) {
	var broken []includes.Include
	for _, f := range graph.Filter(r.Files, r.IsInScope) {
		broken = append(broken, graph.Filter(r.Includes(f), func(i includes.Include) bool {
			return symbols.IsBroken(i, func(h *includes.Header) bool { return r.Index.Header(h) != "" })
		})...)
	}
	r.findFamilies(broken)
	sites := graph.By(broken, r.causeOf)
	manual := graph.Filter(targets, func(t *reconcile.Target) bool { return r.Blockers[t] != nil })
	for _, same := range by(manual, func(t *reconcile.Target) string {
		if b := r.Blockers[t]; b.Include != nil {
			return r.causeOf(*b.Include)
		}
		return r.Blockers[t].Cause
	}) {
		b, leaves := r.Blockers[same[0]], fmt.Sprintf("That leaves %s tagged manual: %s", count(len(same), "target"), labels(same))
		if b.Include == nil {
			r.say("%s. %s", b.Cause, leaves)
		} else {
			r.say("%s. %s. %s", problem(*b.Include, sites[r.causeOf(*b.Include)]), leaves, r.remedy(*b.Include))
		}
	}
	r.offerExclusions(manual)
}

func (r *Run) offerExclusions(manual []*reconcile.Target) {
	// A directory can be excluded if nothing that builds is in it or beneath it, or depends on what is.
	building := graph.Filter(r.Targets, func(t *reconcile.Target) bool { return r.Blockers[t] == nil && (t.Units != nil || t.Rule != nil) })
	works := map[*tree.Dir]bool{r.Dirs[0]: true}
	for _, t := range graph.Reachable(building, r.Edges) {
		for d := t.Dir; d != nil && !works[d]; d = d.Parent {
			works[d] = true
		}
	}
	lost := map[*tree.Dir]bool{}
	for _, t := range manual {
		lost[t.Dir] = lost[t.Dir] || !works[t.Dir] && t.Units != nil
	}
	var lines []string
	for _, d := range r.Dirs {
		if lost[d.Parent] {
			lost[d] = true
		} else if lost[d] {
			lines = append(lines, `"# gazelle:exclude `+d.Path+`"`)
		}
	}
	if lines != nil {
		r.say("No source of these directories can be built. To leave them out, add to the root's BUILD file: %s", list(lines))
	}
}

// problem says what is wrong with an include, and with the others that have the same remedy.
func problem(first includes.Include, all []includes.Include) string {
	switch {
	case first.File != nil:
		return fmt.Sprintf("%s includes %s, which %s", first.Where(), first.Name, cmp.Or(first.File.Withheld, "was not read"))
	case first.Candidates != nil:
		others := graph.Filter(graph.Map(all, func(i includes.Include) string { return i.Name }), func(name string) bool { return name != first.Name })
		return fmt.Sprintf("%s: %s is ambiguous between %s", first.Where(), first.Name, paths(first.Candidates)) +
			graph.If(others != nil, ". The same choice settles "+list(others), "")
	}
	names := graph.Map(by(append([]includes.Include{first}, all...), func(i includes.Include) string { return i.Name }), func(same []includes.Include) string {
		files := graph.Unique(graph.Map(same, func(i includes.Include) *tree.File { return i.From.File }))
		return fmt.Sprintf("%s (in %s)", same[0].Name, count(len(files), "file"))
	})
	text := fmt.Sprintf("%s includes %s, which is found nowhere", first.Where(), names[0])
	if len(names) > 1 {
		text += ", and neither is " + list(names[1:])
	}
	return text
}

// causeOf is the same for the includes that one edit would mend.
func (r *Run) causeOf(i includes.Include) string {
	if i.Candidates != nil {
		return likeliestRoot(i)
	}
	return r.remedy(i)
}

// likeliestRoot returns the directory that would settle an ambiguous include: the highest of the nearest.
func likeliestRoot(i includes.Include) string {
	highest := slices.MinFunc(tree.Nearest(i.Candidates, i.From.File.Dir.Path), func(a, b *tree.File) int { return strings.Count(a.Path, "/") - strings.Count(b.Path, "/") })
	return "//" + includes.RootOf(highest, i.Name)
}

var familyName = regexp.MustCompile(`^([a-z]+|Q)[A-Z][^/]*$`)

// familyOf returns the prefix of a name such as vtkCamera.h or QDialog, or "".
func familyOf(name string) string {
	if match := familyName.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return ""
}

func (r *Run) findFamilies(broken []includes.Include) {
	const several = 3
	r.families = map[string]bool{}
	for family, names := range graph.By(graph.Unique(graph.Map(broken, func(i includes.Include) string { return i.Name })), familyOf) {
		if family != "" && len(names) >= several {
			r.families[family] = true
		}
	}
	for _, f := range r.Files {
		if len(r.families) == 0 {
			return
		}
		for _, i := range graph.Filter(r.Includes(f), func(i includes.Include) bool { return i.Found() }) {
			delete(r.families, familyOf(i.Name)) // a directive would take that header too
		}
	}
}

var torchDirs = []string{"ATen", "c10", "torch"}

func (r *Run) remedy(i includes.Include) string {
	dir, _, nested := strings.Cut(i.Name, "/")
	pattern, installed, resolve := "^"+regexp.QuoteMeta(i.Name)+"$", i.Name, `"# gazelle:resolve cuda `+i.Name+` LABEL"`
	switch from := i.From.File.Dir; {
	case i.Candidates != nil:
		return `Choose with a directive such as "# gazelle:cuda_include_root ` + likeliestRoot(i) + `" or ` + resolve
	case i.File != nil:
		return "Name its library with " + resolve
	case i.Module != nil:
		return "Add " + i.Module.Advice() + " to MODULE.bazel"
	case strings.HasSuffix(i.Name, ".pb.h"):
		return "Write a cc_proto_library for its .proto file"
	case i.Quoted && from.IsOnDisk(i.Name) || from.Root().IsOnDisk(i.Name):
		return "It is excluded from Gazelle; name its library with " + resolve
	case nested && slices.Contains(torchDirs, dir):
		return `Name its library with "# gazelle:resolve_regexp cuda ^(` + strings.Join(torchDirs, "|") + `)/.* LABEL"`
	case nested && dir != "..":
		pattern, installed = "^"+regexp.QuoteMeta(dir)+"/.*", dir+"/**"
	case r.families[familyOf(i.Name)]:
		pattern, installed = "^"+familyOf(i.Name)+"[A-Z][^/]*$", familyOf(i.Name)+"[A-Z]*"
	}
	return fmt.Sprintf(`Name its library with "# gazelle:resolve_regexp cuda %s LABEL", or, if it is installed, add "# gazelle:cuda_system_headers %s"`, pattern, installed)
}
