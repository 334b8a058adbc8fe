package includes

import (
	"maps"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/cond"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

type macros map[string]cond.Macro

// define takes NAME or NAME=VALUE.
func (m macros) define(defines []string) {
	for _, define := range defines {
		name, value, hasValue := strings.Cut(strings.Join(buildfile.Unquote(define), " "), "=")
		m[name] = cond.Macro{Defined: true, Text: graph.If(hasValue, value, "1")}
	}
}

// commandLine returns the macros that are set before the first line of a source.
func commandLine(f *tree.File, cuda bool) macros {
	m, settings := macros{}, f.Dir.Settings
	if cuda {
		maps.Copy(m, known.CUDAMacros)
		m.define(tree.DefinesIn(settings.Copts))
	}
	if f.Role != tree.C {
		m["__cplusplus"] = known.CPlusPlus
	}
	m.define(slices.Concat(tree.DefinesIn(settings.HostCopts), settings.Defines, settings.LocalDefines, f.Macros))
	return m
}

// Defined returns the value that a source's command line gives a macro, or "".
func Defined(f *tree.File, macro string) string { return commandLine(f, false)[macro].Text }

// sharedMacros returns the macros that one file may test after something else has set them. All others,
// include guards among them, stay within their file, which lets a header's View serve every includer.
func sharedMacros(t *tree.Tree) []string {
	var tested graph.Set[string]
	replacements := map[string][]string{}
	home := map[string]*tree.File{} // the one file that mentions a name; nil if several do, or a command line
	mention := func(f *tree.File, names ...string) []string {
		for _, name := range names {
			other, seen := home[name]
			home[name] = graph.If(seen && other != f, nil, f)
		}
		return names
	}
	var settings *tree.Settings
	for _, f := range t.Files {
		if f.Dir.Settings != settings || f.Macros != nil {
			settings = f.Dir.Settings
			for name, m := range commandLine(f, true) {
				replacements[name], home[name] = append(replacements[name], m.Text), nil
			}
		}
		for _, d := range f.Facts.Directives {
			switch {
			case d.Kind == scan.Define || d.Kind == scan.Undef:
				mention(f, d.Name)
				replacements[d.Name] = append(replacements[d.Name], d.Text)
			case !d.Guard && !isSpelling(d.Text):
				tested.Add(mention(f, cond.Names(d.Text)...)...)
			}
		}
	}
	// Testing a macro tests those in its replacement, wherever the test is.
	all := graph.Reachable(tested.Items, func(name string) []string {
		return mention(nil, graph.Flat(graph.Unique(replacements[name]), cond.Names)...)
	})
	return graph.Filter(all, func(name string) bool { return name == "__cplusplus" || home[name] == nil && replacements[name] != nil })
}

func isSpelling(text string) bool {
	return len(text) > 2 && (text[0] == '"' || text[0] == '<')
}
