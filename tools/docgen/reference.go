package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

const heading = "<!-- Generated from the docstrings by `tools/dev generate`. -->\n\n# Reference\n"

type writer struct {
	evaluator
	strings.Builder
}

// reference describes every public name of the files, in the order in which they export them.
func reference(module fs.FS, files ...string) (string, error) {
	w := &writer{evaluator: evaluator{module: module, files: map[string]*build.File{}}}
	w.WriteString(heading)
	for _, file := range files {
		fmt.Fprintf(w, "\n## `@rules_fatbin//%s:%s`\n", path.Dir(file), path.Base(file))
		for _, statement := range w.statements(file) {
			switch s := statement.(type) {
			case *build.AssignExpr:
				w.export(assignedName(s), term{Expr: s.RHS, file: file}, commentAbove(s))
			case *build.DefStmt:
				w.export(s.Name, term{Expr: s, file: file}, "")
			}
		}
	}
	return w.String(), w.err
}

func commentAbove(expr build.Expr) string {
	var lines []string
	for _, comment := range expr.Comment().Before {
		lines = append(lines, strings.TrimPrefix(strings.TrimPrefix(comment.Token, "#"), " "))
	}
	return strings.Join(lines, "\n")
}

// export describes one name. A constant or a struct has no docstring, so the comment above it serves.
func (w *writer) export(name string, value term, comment string) {
	if strings.HasPrefix(name, "_") {
		return
	}
	publicFile := value.file
	value = w.resolve(value)
	if function, ok := value.Expr.(*build.DefStmt); ok {
		w.function(name, value, function)
		return
	}
	switch kind, keywords := w.call(value); kind {
	case "rule", "aspect":
		w.section(name, value, w.text(keywords["doc"]))
		w.attributes(w.dict(keywords["attrs"]))
	case "provider":
		if arguments := value.Expr.(*build.CallExpr).List; len(arguments) > 0 && keywords["doc"].Expr == nil {
			keywords["doc"] = value.with(arguments[0])
		}
		w.section(name, value, w.text(keywords["doc"]))
		w.WriteString("\n| Field | Meaning |\n|---|---|\n")
		fields := w.dict(keywords["fields"])
		for _, field := range slices.Sorted(maps.Keys(fields)) {
			w.row("`"+field+"`", w.text(fields[field]))
		}
	case "module_extension":
		w.section(name, value, w.text(keywords["doc"]))
		tags := w.dict(keywords["tag_classes"])
		for _, tag := range slices.Sorted(maps.Keys(tags)) {
			_, keywords := w.call(w.resolve(tags[tag]))
			w.section(name+"."+tag, tags[tag], w.text(keywords["doc"]))
			w.attributes(w.dict(keywords["attrs"]))
		}
	case "struct":
		fileDoc, _ := docstring(w.statements(publicFile))
		w.section(name, value, cmp.Or(comment, fileDoc))
		for _, field := range slices.Sorted(maps.Keys(keywords)) {
			// A field that is not a function has no docstring, so the struct's own text describes it.
			if !strings.Contains(comment, "`"+name+"."+field+"`") {
				w.export(name+"."+field, keywords[field], "")
			}
		}
	default:
		w.section(name, value, comment)
	}
}

// indentation is that of a docstring in a function. An example that is indented further stays so.
var indentation = regexp.MustCompile(`(?m)^ {1,4}`)

func (w *writer) section(name string, definition term, doc string) {
	w.needDoc(name, definition, doc)
	fmt.Fprintf(w, "\n### %s\n\n%s\n", name, strings.TrimSpace(indentation.ReplaceAllString(doc, "")))
}

func (w *writer) needDoc(name string, definition term, doc string) {
	if doc == "" && w.err == nil {
		w.err = fmt.Errorf("%s: %s is public and has no documentation; write some", definition.file, name)
	}
}

// attributes writes a table. Those whose doc starts with "Ignored" are only named, in a sentence after it.
func (w *writer) attributes(all map[string]term) {
	var ignored []string
	header := "\n| Attribute | Type | Meaning |\n|---|---|---|\n"
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if strings.HasPrefix(name, "_") {
			continue
		}
		kind, keywords := w.call(w.resolve(all[name]))
		doc := w.text(keywords["doc"])
		w.needDoc(name, all[name], doc)
		if strings.HasPrefix(doc, "Ignored") {
			ignored = append(ignored, "`"+name+"`")
			continue
		}
		w.WriteString(header)
		header = ""
		if mandatory, ok := keywords["mandatory"]; ok && build.FormatString(mandatory.Expr) == "True" {
			doc += " Required."
		}
		if value, ok := keywords["default"]; ok {
			doc += " Default: `" + build.FormatString(w.resolve(value).Expr) + "`."
		}
		w.row("`"+name+"`", strings.ReplaceAll(strings.TrimPrefix(kind, "attr."), "_", " "), doc)
	}
	if len(ignored) > 0 {
		fmt.Fprintf(w, "\nThese attributes are accepted and have no effect: %s.\n", strings.Join(ignored, ", "))
	}
}

func (w *writer) row(cells ...string) {
	for _, cell := range cells {
		w.WriteString("| " + strings.ReplaceAll(oneLine(cell), "|", `\|`) + " ")
	}
	w.WriteString("|\n")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
