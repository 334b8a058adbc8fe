package main

import (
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
			if export, ok := statement.(*build.AssignExpr); ok {
				w.export(file, export)
			}
		}
	}
	return w.String(), w.err
}

func (w *writer) export(file string, export *build.AssignExpr) {
	name, value := build.FormatString(export.LHS), w.resolve(term{Expr: export.RHS, file: file})
	if function, ok := value.Expr.(*build.DefStmt); ok {
		w.function(name, value, function)
		return
	}
	switch kind, keywords := w.call(value); kind {
	case "rule":
		w.section(name, value, w.text(keywords["doc"]))
		w.attributes(keywords["attrs"])
	case "provider":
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
			w.attributes(keywords["attrs"])
		}
	default: // A constant has no docstring, so the comment above it serves.
		var lines []string
		for _, comment := range export.Comment().Before {
			lines = append(lines, strings.TrimPrefix(comment.Token, "# "))
		}
		w.section(name, value, strings.Join(lines, "\n"))
	}
}

func (w *writer) section(name string, definition term, doc string) {
	w.needDoc(name, definition, doc)
	fmt.Fprintf(w, "\n### %s\n\n%s\n", name, strings.TrimSpace(indentation.ReplaceAllString(doc, "")))
}

func (w *writer) needDoc(name string, definition term, doc string) {
	if doc == "" && w.err == nil {
		w.err = fmt.Errorf("%s: %s is public and has no documentation; write some", definition.file, name)
	}
}

func (w *writer) attributes(attrs term) {
	w.WriteString("\n| Attribute | Type | Meaning |\n|---|---|---|\n")
	all := w.dict(attrs)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if strings.HasPrefix(name, "_") {
			continue
		}
		kind, keywords := w.call(w.resolve(all[name]))
		doc := w.text(keywords["doc"])
		w.needDoc(name, all[name], doc)
		if mandatory, ok := keywords["mandatory"]; ok && build.FormatString(mandatory.Expr) == "True" {
			doc += " Required."
		}
		if value, ok := keywords["default"]; ok {
			doc += " Default: `" + build.FormatString(w.resolve(value).Expr) + "`."
		}
		w.row("`"+name+"`", strings.ReplaceAll(strings.TrimPrefix(kind, "attr."), "_", " "), doc)
	}
}

var (
	indentation = regexp.MustCompile(`(?m)^ +`)
	docSection  = regexp.MustCompile(`(?m)^    (Args|Returns):\n`)
	docArgument = regexp.MustCompile(`(?m)^      ([*\w]+): (.*(?:\n        .*)*)`)
)

func (w *writer) function(name string, definition term, function *build.DefStmt) {
	var doc string
	if docstring, ok := function.Body[0].(*build.StringExpr); ok {
		doc = docstring.Value
	}
	parts := docSection.Split(doc, -1)
	w.section(name, definition, parts[0])

	var parameters []string
	for _, parameter := range function.Params {
		parameters = append(parameters, build.FormatString(parameter))
	}
	fmt.Fprintf(w, "\n    %s(%s)\n", name, strings.Join(parameters, ", "))
	for i, title := range docSection.FindAllStringSubmatch(doc, -1) {
		if title[1] == "Returns" {
			fmt.Fprintf(w, "\nReturns: %s\n", oneLine(parts[i+1]))
			continue
		}
		w.WriteString("\n| Parameter | Meaning |\n|---|---|\n")
		for _, argument := range docArgument.FindAllStringSubmatch(parts[i+1], -1) {
			w.row("`"+argument[1]+"`", argument[2])
		}
	}
}

func (w *writer) row(cells ...string) {
	for _, cell := range cells {
		w.WriteString("| " + strings.ReplaceAll(oneLine(cell), "|", `\|`) + " ")
	}
	w.WriteString("|\n")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
