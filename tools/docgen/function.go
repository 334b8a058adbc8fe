package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

var (
	docSection  = regexp.MustCompile(`(?m)^    (Args|Returns):\n`)
	docArgument = regexp.MustCompile(`(?m)^      ([*\w]+): (.*(?:\n        .*)*)`)
)

func (w *writer) function(name string, definition term, function *build.DefStmt) {
	doc, _ := docstring(function.Body)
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
	if len(parameters) > 0 && strings.HasPrefix(parameters[len(parameters)-1], "**") {
		w.macroAttributes(definition, parameters)
	}
}

// The C++ rules are not in this module, so the reference names only their most used attributes.
var ccRules = map[string]string{
	"cc_binary": "`args`, `env`, `linkopts`, `linkshared` and `linkstatic`",
	"cc_test":   "`args`, `env`, `linkopts`, `linkstatic`, `shard_count`, `size` and `timeout`",
}

// macroAttributes lists the attributes of the rule of this module that a macro instantiates, if there is one, less its own parameters.
// A macro that picks arguments with `{... if key in NAMES}` gives that rule only those.
func (w *writer) macroAttributes(macro term, parameters []string) {
	var attrs map[string]term
	var picked []string
	var ccRule string
	w.walkCalled(macro, map[build.Expr]bool{}, func(t term, parents []build.Expr) {
		switch x := t.Expr.(type) {
		case *build.Ident:
			if kind, keywords := w.call(w.resolve(t)); kind == "rule" {
				attrs = w.dict(keywords["attrs"])
			} else if ccRules[x.Name] != "" {
				ccRule = x.Name
			}
		case *build.BinaryExpr:
			if x.Op == "in" && slices.ContainsFunc(parents, isIfClause) {
				picked = append(picked, w.list(t.with(x.Y))...)
			}
		}
	})
	if attrs == nil {
		return
	}
	for _, parameter := range parameters {
		delete(attrs, strings.Fields(parameter)[0])
	}
	if picked != nil {
		maps.DeleteFunc(attrs, func(name string, _ term) bool { return !slices.Contains(picked, name) })
	}
	w.attributes(attrs)
	if ccRule != "" {
		fmt.Fprintf(w, "\nAll other attributes are those of [`%[1]s`](https://bazel.build/reference/be/c-cpp#%[1]s), such as %s.\n", ccRule, ccRules[ccRule])
	}
}

func isIfClause(expr build.Expr) bool {
	_, ok := expr.(*build.IfClause)
	return ok
}

// walkCalled visits each expression of a function, and of the functions that it names.
func (e *evaluator) walkCalled(function term, seen map[build.Expr]bool, visit func(t term, parents []build.Expr)) {
	seen[function.Expr] = true
	build.Walk(function.Expr, func(expr build.Expr, parents []build.Expr) {
		visit(function.with(expr), parents)
		if name, ok := expr.(*build.Ident); ok {
			callee := e.resolve(function.with(name))
			if _, ok := callee.Expr.(*build.DefStmt); ok && !seen[callee.Expr] {
				e.walkCalled(callee, seen, visit)
			}
		}
	})
}
