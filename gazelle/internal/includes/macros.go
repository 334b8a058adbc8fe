package includes

import (
	"maps"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/cond"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

type macros map[string]cond.Macro

// define takes NAME or NAME=VALUE.
func (m macros) define(defines []string) {
	for _, define := range defines {
		name, value, hasValue := strings.Cut(strings.Join(buildfile.Unquote(define), " "), "=")
		if !hasValue {
			value = "1"
		}
		m[name] = cond.Macro{Defined: true, Text: value}
	}
}

func (m macros) defineFlags(flags []string) {
	for _, flag := range flags {
		if define, ok := strings.CutPrefix(flag, "-D"); ok {
			m.define([]string{define})
		}
	}
}

// commandLine returns the macros that are set before the first line of a source.
func commandLine(f *tree.File, cuda bool) macros {
	m := macros{}
	if cuda {
		m = maps.Clone(known.CUDAMacros)
	}
	if f.Role != tree.C {
		m["__cplusplus"] = known.CPlusPlus
	}
	settings := f.Dir.Settings
	if cuda {
		m.defineFlags(settings.Copts)
	}
	m.defineFlags(settings.HostCopts)
	m.define(settings.Defines)
	m.define(settings.LocalDefines)
	m.define(f.Macros)
	return m
}

// Defined returns the value that a source's command line gives a macro, or "".
func Defined(f *tree.File, macro string) string { return commandLine(f, false)[macro].Text }

// sharedMacros returns the macros that one file may test after something else has set them. All others,
// include guards among them, stay within their file, which lets a header's View serve every includer.
func sharedMacros(t *tree.Tree) map[string]bool {
	type usage struct {
		tester, definer *tree.File
		several         bool // files, counting the command line as one
		replacements    []string
	}
	usages := map[string]*usage{}
	note := func(name string, f *tree.File) *usage {
		if usages[name] == nil {
			usages[name] = &usage{}
		}
		u := usages[name]
		u.several = u.several || f == nil || u.tester != nil && u.tester != f || u.definer != nil && u.definer != f
		return u
	}
	var pending []string
	test := func(text string, f *tree.File) {
		for name := range cond.Names(text) {
			u := note(name, f)
			if u.tester == nil {
				pending = append(pending, name)
			}
			u.tester = f
		}
	}
	var lastSettings *tree.Settings
	for name := range known.CUDAMacros {
		note(name, nil)
	}
	note("__cplusplus", nil)
	for _, f := range t.Files {
		if f.Dir.Settings != lastSettings || f.Macros != nil {
			lastSettings = f.Dir.Settings
			for name, m := range commandLine(f, true) {
				if u := note(name, nil); len(u.replacements) == 0 || u.replacements[len(u.replacements)-1] != m.Text {
					u.replacements = append(u.replacements, m.Text)
				}
			}
		}
		for _, d := range f.Facts.Directives {
			switch {
			case d.Kind == scan.Define || d.Kind == scan.Undef:
				u := note(d.Name, f)
				u.definer, u.replacements = f, append(u.replacements, d.Text)
			case d.Kind == scan.Include && !isSpelling(d.Text), (d.Kind == scan.If || d.Kind == scan.Elif) && !d.Guard:
				test(d.Text, f)
			}
		}
	}
	// Testing a macro tests those in its replacement, wherever the test is.
	for len(pending) > 0 {
		u := usages[pending[0]]
		pending = pending[1:]
		for _, replacement := range u.replacements {
			test(replacement, u.tester)
			for name := range cond.Names(replacement) {
				usages[name].several = true
			}
		}
	}
	shared := map[string]bool{}
	for name, u := range usages {
		if u.tester != nil && u.several && len(u.replacements) > 0 {
			shared[name] = true
		}
	}
	return shared
}

func isSpelling(text string) bool {
	return len(text) > 2 && (text[0] == '"' || text[0] == '<')
}
