package targets

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/preprocess"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
)

// lack is a group of missing headers that one remedy would supply.
type lack struct {
	sites  map[string][]symbols.Site
	names  []string
	manual graph.Set[*Target]
}

// reportHeaders gives one message for each ambiguous header, and one for each library that is missing.
func (p *Plan) reportHeaders() {
	names, sites := p.Problems()
	var remedies graph.Set[string]
	lacks := map[string]*lack{}
	for _, name := range names {
		var views []*preprocess.View
		for _, s := range sites[name] {
			views = append(views, s.From)
		}
		s := sites[name][0]
		if len(s.Candidates) > 0 {
			p.warn(s.From.File.Dir, "%s: %s is ambiguous between %s. Choose with a directive such as \"# gazelle:cuda_include_root //%s\" "+
				"or \"# gazelle:resolve cuda %[2]s LABEL\"",
				s.Where(), name, listOf(s.Candidates, func(f *repo.File) string { return f.Path }), preprocess.RootOf(s.Candidates[0], name))
		}
		var manual []*Target
		for _, u := range p.Including(views) {
			if t := p.builders[u]; s.IsMissing() && t != nil && !t.fixed && u.Blocker != nil {
				manual = append(manual, t)
			}
		}
		if remedy := p.remedy(s); manual != nil {
			if remedies.Add(remedy); lacks[remedy] == nil {
				lacks[remedy] = &lack{sites: sites}
			}
			lacks[remedy].names = append(lacks[remedy].names, name)
			lacks[remedy].manual.Add(manual...)
		}
	}
	for _, remedy := range remedies.Items {
		p.reportLack(lacks[remedy], remedy)
	}
}

func (p *Plan) reportLack(l *lack, remedy string) {
	for _, t := range p.all {
		if b := t.blocker(); b != nil && b.Missing && !t.fixed && slices.Contains(l.names, b.Need) {
			l.manual.Add(t)
		}
	}
	counted := func(name string) string {
		var files graph.Set[*repo.File]
		for _, s := range l.sites[name] {
			files.Add(s.From.File)
		}
		return fmt.Sprintf("%s (in %s)", name, count(len(files.Items), "file"))
	}
	w := Warning{Text: fmt.Sprintf("%s includes %s, which is found nowhere", l.sites[l.names[0]][0].Where(), counted(l.names[0]))}
	if len(l.names) > 1 {
		w.Text += ", and neither is " + listOf(l.names[1:], counted)
	}
	w.Text += fmt.Sprintf(". That leaves %s tagged manual: %s. %s", count(len(l.manual.Items), "target"), listOf(l.manual.Items, (*Target).Label), remedy)
	for _, t := range l.manual.Items {
		w.Packages = append(w.Packages, t.Package)
	}
	p.warnings = append(p.warnings, w)
}

var torchDirs = []string{"ATen", "c10", "torch"}

func (p *Plan) remedy(s symbols.Site) string {
	dir, _, nested := strings.Cut(s.Name, "/")
	pattern, installed := "^"+regexp.QuoteMeta(s.Name)+"$", s.Name
	from := s.From.File.Dir
	switch db := from.Settings.Database; {
	case s.Module != nil:
		return "Add " + s.Module.Advice() + " to MODULE.bazel"
	case db != nil && db.Generates(s.Name, s.Quoted):
		return "The build that made " + db.Name + " generates such headers; write a genrule for each, or copy it into an include directory"
	case strings.HasSuffix(s.Name, ".pb.h"):
		return "Write a cc_proto_library for its .proto file"
	case s.Quoted && from.IsOnDisk(s.Name) || p.repo.Dirs[0].IsOnDisk(s.Name):
		return `It is excluded from Gazelle; name its library with "# gazelle:resolve cuda ` + s.Name + ` LABEL"`
	case nested && slices.Contains(torchDirs, dir):
		return `Name its library with "# gazelle:resolve_regexp cuda ^(` + strings.Join(torchDirs, "|") + `)/.* LABEL"`
	case nested && dir != "..":
		pattern, installed = "^"+regexp.QuoteMeta(dir)+"/.*", dir+"/**"
	}
	return fmt.Sprintf(`Name its library with "# gazelle:resolve_regexp cuda %s LABEL", or, if it is installed, add "# gazelle:cuda_system_headers %s"`, pattern, installed)
}
