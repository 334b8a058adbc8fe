package update

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/convert"
	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// A formerRule is one that Gazelle generated for sources which the import now takes over.
type formerRule struct {
	*build.Rule
	file    *file
	label   label.Label
	sources []string
	// isNamed is set if a rule that stays has its label.
	isNamed bool
}

const formerDirective = directivePrefix + "cuda_compile_commands"

var stringLiteral = regexp.MustCompile(`"([^"\n]*)"`)

// labelsIn returns whatever may be a label in the text of a package's BUILD file.
func labelsIn(text, pkg string) (labels []label.Label) {
	for _, found := range stringLiteral.FindAllStringSubmatch(text, -1) {
		if l, err := label.Parse(found[1]); err == nil && buildfile.IsLabel(found[1]) {
			labels = append(labels, l.Abs("", pkg))
		}
	}
	return labels
}

// removeFormerRules takes out Gazelle's rules for the project's sources, and all its rules beneath a cuda_compile_commands.
// A rule without sources stays if another names it.
func (t *Tree) removeFormerRules() {
	compiled := map[string]bool{}
	for _, target := range t.project.Targets {
		for _, g := range target.Groups {
			for _, source := range g.Sources {
				compiled[source] = true
			}
		}
	}
	var fromDatabase []string
	for _, f := range t.files {
		removeDirectives(f.now, func(line string) bool {
			if !strings.HasPrefix(line, formerDirective) {
				return false
			}
			fromDatabase, f.wasWritten = append(fromDatabase, path.Dir(f.path)), true
			return true
		})
	}
	byLabel, isFormer := map[label.Label]*formerRule{}, map[build.Expr]bool{}
	for _, name := range sortedKeys(t.files) {
		f, dir := t.files[name], path.Dir(name)
		for _, r := range f.now.Rules("") {
			former := &formerRule{Rule: r, file: f, label: label.New("", t.shown(dir), r.Name())}
			for _, source := range r.AttrStrings("srcs") {
				if project.LanguageOf(source) != "" {
					former.sources = append(former.sources, path.Join(dir, strings.TrimPrefix(source, ":")))
				}
			}
			isTakenOver := slices.ContainsFunc(former.sources, func(source string) bool { return compiled[source] }) ||
				slices.ContainsFunc(fromDatabase, func(top string) bool { return project.Within(top, dir) })
			if isTakenOver && hasMark(r.Call, buildfile.Mark) && !rule.ShouldKeep(r.Call) {
				t.former, byLabel[former.label], isFormer[r.Call] = append(t.former, former), former, true
			}
		}
	}
	if len(t.former) == 0 {
		return
	}
	var named []label.Label
	for dir, name := range t.buildFiles {
		text, _, _ := readText(name) // What cannot be read names nothing.
		if f := t.files[name]; f != nil {
			others := slices.DeleteFunc(slices.Clone(f.now.Stmt), func(s build.Expr) bool { return isFormer[s] })
			text = string(build.FormatWithoutRewriting(&build.File{Stmt: others}))
		}
		named = append(named, labelsIn(text, t.shown(dir))...)
	}
	graph.Reachable(named, func(l label.Label) []label.Label {
		former := byLabel[l]
		if former == nil {
			return nil
		} else if former.isNamed = true; len(former.sources) > 0 {
			return nil
		}
		isFormer[former.Call] = false
		return labelsIn(build.FormatString(former.Call), l.Pkg)
	})
	t.former = slices.DeleteFunc(t.former, func(former *formerRule) bool { return !isFormer[former.Call] })
	for _, former := range t.former {
		f := former.file
		if i := slices.Index(f.now.Stmt, build.Expr(former.Call)); len(former.Call.Before) > 0 {
			f.now.Stmt[i] = &build.CommentBlock{Comments: build.Comments{After: former.Call.Before}}
		} else {
			f.now.Stmt = slices.Delete(f.now.Stmt, i, i+1)
		}
		f.wasWritten = true
	}
}

func (t *Tree) needsAlias(dir string) bool {
	return slices.ContainsFunc(t.former, func(former *formerRule) bool { return former.isNamed && path.Dir(former.file.path) == dir })
}

// ruleAt returns the rule that a label names in an open BUILD file, or nil.
func (t *Tree) ruleAt(text string) (*build.Rule, string) {
	l, err := label.Parse(text)
	if f := t.files[t.buildPath(path.Join(t.project.Root, l.Pkg))]; err == nil && f != nil {
		if call, ok := byKey(f.now.Stmt)[":"+l.Name].(*build.CallExpr); ok {
			return build.NewRule(call), l.Pkg
		}
	}
	return nil, ""
}

// succeedFormerRules moves the user's edits to the rules that now have the sources, and leaves an alias for a label that is still in use.
func (t *Tree) succeedFormerRules(result *convert.Result) {
	var asked graph.Set[string]
	for _, f := range t.files {
		for _, line := range directivesOf(f.now) {
			asked.Add(buildfile.Unquote(line)...)
			asked.Add(strings.Fields(line)...)
		}
	}
	for _, former := range t.former {
		var successors graph.Set[string]
		actual := ""
		for _, source := range former.sources {
			if result.RuleOf[source] != "" {
				successors.Add(result.RuleOf[source])
				actual = result.TargetOf[source]
			}
		}
		edits := former.edits(&asked)
		for _, successor := range successors.Items {
			if r, pkg := t.ruleAt(successor); r != nil {
				former.addEdits(r, pkg, edits)
			}
		}
		if len(successors.Items) == 0 && len(edits) > 0 {
			var lost []string
			for _, name := range sortedKeys(edits) {
				lost = append(lost, name+" = "+strings.Join(strings.Fields(build.FormatString(edits[name])), " "))
			}
			t.notes = append(t.notes, fmt.Sprintf("%s is gone, and no rule has your edits to it: %s.", former.label, strings.Join(lost, ", ")))
		}
		if taken, _ := t.ruleAt(former.label.String()); taken != nil || !former.isNamed {
			continue
		} else if actual == "" {
			t.notes = append(t.notes, fmt.Sprintf("%s is gone, since its sources are not imported, and a rule of yours names it. Import its target with -targets.", former.label))
			continue
		}
		alias, _ := parse("", fmt.Sprintf("alias(\nname = %q,\nactual = %q,\nvisibility = [\"//visibility:public\"],\n)", former.Name(), actual)) // It is valid.
		former.file.now.Stmt = append(former.file.now.Stmt, alias.Stmt...)
	}
	if len(t.former) > 0 {
		t.notes = append(t.notes, fmt.Sprintf("The imported rules replace %d that Gazelle generated. They have your edits, and a label that your own rules use is an alias.", len(t.former)))
	}
}

// edits returns the values that the user wrote, or asked for in a directive.
func (former *formerRule) edits(asked *graph.Set[string]) map[string]build.Expr {
	edits := map[string]build.Expr{}
	for _, name := range former.AttrKeys() {
		attribute := former.AttrDefn(name)
		if name == "name" || hasMark(attribute, buildfile.Mark) && len(build.Strings(attribute.RHS)) == 0 {
			continue
		} else if !isSum(attribute.RHS) {
			edits[name] = attribute.RHS
			continue
		}
		terms := slices.DeleteFunc(termsOf(attribute.RHS), func(term item) bool {
			text := partOf(term.Expr, func(s *build.StringExpr) string { return s.Value })
			isMarked := hasMark(term.Expr, buildfile.Mark) || hasMark(attribute, buildfile.Mark)
			removeMark(term.Expr, buildfile.Mark)
			switch {
			case text == "" || rule.ShouldKeep(term.Expr) || asked.Has(text) || asked.Has(strings.Join(buildfile.Unquote(text), " ")):
				return false
			case name == "deps":
				// These had no marks. Gazelle found the project's and the toolkit's.
				return !strings.HasPrefix(text, "@") || strings.HasPrefix(text, "@cuda//")
			}
			return isMarked || slices.Contains([]string{"srcs", "hdrs", "textual_hdrs"}, name) || text == "//visibility:public"
		})
		if len(terms) > 0 {
			edits[name] = sumOf(terms)
		}
	}
	return edits
}

// addEdits gives a rule in the package pkg some of the former rule's values.
func (former *formerRule) addEdits(r *build.Rule, pkg string, edits map[string]build.Expr) {
	for _, name := range sortedKeys(edits) {
		copied, _ := parse("", "_ = "+build.FormatString(edits[name])) // It was printed from a valid expression.
		value := copied.Stmt[0].(*build.AssignExpr).RHS
		if slices.Contains([]string{"srcs", "hdrs", "textual_hdrs", "deps", "data"}, name) && pkg != former.label.Pkg {
			for _, term := range termsOf(value) {
				if s, ok := term.Expr.(*build.StringExpr); ok {
					if l, err := label.Parse(s.Value); err == nil {
						s.Value = l.Abs("", former.label.Pkg).String()
					}
				}
			}
		}
		if old := r.Attr(name); old != nil && name != "visibility" && isSum(old) && isSum(value) {
			has := termsOf(old)
			value = sumOf(append(has, slices.DeleteFunc(termsOf(value), func(term item) bool {
				return term.inList && slices.ContainsFunc(has, func(other item) bool { return other.key == term.key })
			})...))
		}
		r.SetAttr(name, value)
	}
}
