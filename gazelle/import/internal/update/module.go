package update

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/convert"
)

// The versions that rules_fatbin itself depends on, so that naming them changes no version in the build.
var versions = map[string]string{"bazel_skylib": "1.7.1", "rules_cc": "0.1.5"}

// module is a repository's MODULE.bazel.
type module struct {
	path, text string
	// names maps each module that it depends on to its name here.
	names      map[string]string
	hasToolkit bool
}

func readModule(root string) (*module, error) {
	m := &module{path: path.Join(root, "MODULE.bazel"), names: map[string]string{}}
	for files := []string{m.path}; len(files) > 0; files = files[1:] {
		text, _, err := readText(files[0])
		if err != nil {
			return nil, err
		}
		parsed, err := build.ParseModule(files[0], []byte(text))
		if err != nil {
			return nil, err
		}
		m.text = cmp.Or(m.text, text)
		for _, call := range parsed.Rules("") {
			switch call.Kind() {
			case "bazel_dep", "module":
				m.names[call.AttrString("name")] = cmp.Or(call.AttrString("repo_name"), call.AttrString("name"))
			case "use_repo":
				m.hasToolkit = m.hasToolkit || call.Attr("cuda") != nil || strings.Contains(build.FormatString(call.Call), `"cuda"`)
			case "include":
				included := partOf(firstOf(call.Call.List), func(s *build.StringExpr) string { return s.Value })
				files = append(files, path.Join(root, strings.Replace(included, ":", "/", 1)))
			}
		}
	}
	return m, nil
}

func (m *module) nameOf(module string) string {
	if module == "rules_fatbin" {
		// It may have been put in the place of rules_cuda.
		return cmp.Or(m.names[module], m.names["rules_cuda"])
	}
	return m.names[module]
}

// additions returns the lines that the imported files need and the module lacks.
func (m *module) additions(result *convert.Result) (lines []string) {
	for _, name := range sortedKeys(versions) {
		for _, needed := range result.Modules {
			if needed == name && m.names[name] == "" {
				lines = append(lines, fmt.Sprintf("bazel_dep(name = %q, version = %q)", name, versions[name]))
			}
		}
	}
	if result.UsesToolkit && !m.hasToolkit {
		extension := "@" + cmp.Or(m.nameOf("rules_fatbin"), "rules_fatbin") + "//cuda:extensions.bzl"
		lines = append(lines, fmt.Sprintf("\nuse_repo(use_extension(%q, \"toolchain\"), \"cuda\")", extension))
	}
	return lines
}
