package convert

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

const (
	rootIncludeRule = "root_include_dir"
	includeFunction = "include_flags"
	rulesCC         = "rules_cc"
	skylib          = "bazel_skylib"
)

const includeFunctionText = `def include_flags(dirs):
    """Returns -I for directories of this repository, which is not at the top of a build that uses it as a module."""
    root = Label("//:all").workspace_root or "."
    return [
        "-I$(BINDIR)/" + root + dir.removeprefix("$(BINDIR)") if dir.startswith("$(BINDIR)") else "-I" + root + "/" + dir
        for dir in dirs
    ]

`

const rootIncludeRuleText = `def _root_include_dir_impl(ctx):
    dirs = depset([ctx.label.workspace_root or "."])
    return [CcInfo(compilation_context = cc_common.create_compilation_context(includes = dirs))]

root_include_dir = rule(
    doc = "Makes the repository's root an include directory of its dependents, which cc_library refuses to do.",
    implementation = _root_include_dir_impl,
    provides = [CcInfo],
)
`

// moduleLabel returns a label in a module, under the name that the repository has for it or will get.
func (c *converter) moduleLabel(module, rest string) string {
	c.result.Modules = unique(c.result.Modules, []string{module})
	return "@" + cmp.Or(c.repo.ModuleName(module), module) + rest
}

func (c *converter) rulesLabel(rest string) string { return c.moduleLabel("rules_fatbin", rest) }

// fileOfKind returns the .bzl file that defines a kind of rule, or "" for a built-in one.
func (c *converter) fileOfKind(kind string) string {
	switch {
	case strings.HasPrefix(kind, "cc_"):
		return c.moduleLabel(rulesCC, "//cc:"+kind+".bzl")
	case strings.HasPrefix(kind, "cuda_"):
		return c.rulesLabel("//cuda:defs.bzl")
	case kind == "expand_template" || kind == "copy_file":
		return c.moduleLabel(skylib, "//rules:"+kind+".bzl")
	case kind == "native_test":
		return c.moduleLabel(skylib, "//rules:native_binary.bzl")
	case kind == rootIncludeRule:
		return c.layout.label(c.SourceDir, BzlName)
	}
	return ""
}

// A name of the .bzl file starts a term. Strings are matched too, so that nothing inside one is taken for a name.
var bzlNameOrString = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'[^']*'|[A-Z_][A-Z0-9_]*\b|` + includeFunction)

// writeFiles renders the rules.
func (c *converter) writeFiles() {
	constants := c.shareFlags()
	bodies, loads := map[string]*strings.Builder{}, map[string]map[string]*graph.Set[string]{}
	open := func(pkg string) *strings.Builder {
		if bodies[pkg] == nil {
			bodies[pkg], loads[pkg] = &strings.Builder{}, map[string]*graph.Set[string]{}
		}
		return bodies[pkg]
	}
	open(c.SourceDir)
	for pkg, files := range c.layout.exports {
		fmt.Fprintf(open(pkg), "exports_files(%s)\n\n", listText(slices.Sorted(slices.Values(files.Items))))
	}
	usesIncludeFunction := false
	for _, r := range c.rules {
		text := r.text()
		open(r.pkg).WriteString(text)
		c.result.UsesToolkit = c.result.UsesToolkit || strings.Contains(text, `"@cuda//`)
		if file := c.fileOfKind(r.kind); file != "" {
			addTo(loads[r.pkg], file, r.kind)
		}
		for _, lists := range r.flags {
			for _, list := range lists {
				for _, name := range bzlNameOrString.FindAllString(list.text+" "+list.wrap, -1) {
					if name[0] != '"' && name[0] != '\'' {
						addTo(loads[r.pkg], c.layout.label(c.SourceDir, BzlName), name)
						usesIncludeFunction = usesIncludeFunction || name == includeFunction
					}
				}
			}
		}
	}
	unbuilt := c.layout.unbuilt()
	var unbuiltNames []string
	for _, pkg := range sortedKeys(unbuilt) {
		open(pkg)
		for _, pattern := range unbuilt[pkg] {
			unbuiltNames = append(unbuiltNames, path.Base(strings.Trim(pattern, `"`)))
		}
	}
	if len(unbuiltNames) > 0 {
		c.result.Summary.Review.Add(fmt.Sprintf("No imported target compiles %s. The directive cuda_unbuilt keeps Gazelle from adding such sources.", few(unbuiltNames)))
	}
	for pkg, body := range bodies {
		var text strings.Builder
		for _, file := range sortedKeys(loads[pkg]) {
			fmt.Fprintf(&text, "load(%s, \"%s\")\n", quote(file), strings.Join(loads[pkg][file].Items, `", "`))
		}
		c.result.Packages[pkg] = text.String() + "\n" + c.directives(pkg) + wrapped("# gazelle:cuda_unbuilt", unbuilt[pkg]) + "\n" + body.String()
	}
	c.writeBzl(constants, usesIncludeFunction)
}

// directives has Gazelle add new sources to the rules, and write none of its own.
func (c *converter) directives(pkg string) (text string) {
	if pkg == c.SourceDir {
		text = "# gazelle:cuda_scope listed\n"
		for _, dir := range c.BuildDirs {
			if _, err := os.Stat(dir); err == nil && project.Within(pkg, dir) && dir != pkg {
				text += "# gazelle:exclude " + dir[len(pkg)+1:] + "\n"
			}
		}
	}
	return text
}

func (c *converter) writeBzl(constants map[string][]string, usesIncludeFunction bool) {
	var loads, body strings.Builder
	for _, name := range sortedKeys(constants) {
		fmt.Fprintf(&body, "%s = %s\n\n", name, listText(constants[name]))
	}
	if usesIncludeFunction {
		body.WriteString(includeFunctionText)
	}
	if c.layout.rootIncludeDir != nil {
		fmt.Fprintf(&loads, "load(%q, \"cc_common\")\nload(%q, \"CcInfo\")\n\n",
			c.moduleLabel(rulesCC, "//cc/common:cc_common.bzl"), c.moduleLabel(rulesCC, "//cc/common:cc_info.bzl"))
		body.WriteString(rootIncludeRuleText)
	}
	if body.Len() > 0 {
		c.result.Bzl = "\"\"\"What the project's rules have in common.\"\"\"\n\n" + loads.String() + body.String()
	}
}
