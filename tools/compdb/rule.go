package main

import (
	"path"
	"slices"
	"strings"
)

// A rule is a target as `bazel query --output=streamed_jsonproto` gives it.
type rule struct {
	Name, RuleClass, Location string
	Attribute                 []attribute
}

type attribute struct {
	Name         string
	value        // Set unless there is a select().
	SelectorList struct {
		Elements []struct {
			Entries []struct {
				Label string
				value
			}
		}
	}
}

type value struct {
	StringValue     string
	StringListValue []string
}

func (v value) items() []string {
	if v.StringValue != "" {
		return []string{v.StringValue}
	}
	return v.StringListValue
}

// get joins the values of attributes. With no configuration to go by, a select() gives its default.
func (r *rule) get(names ...string) []string {
	return r.values(names, func(condition string) bool { return strings.HasSuffix(condition, "//conditions:default") })
}

// getAll takes every branch of a select(), which does no harm for files and dependencies.
func (r *rule) getAll(names ...string) []string {
	return r.values(names, func(string) bool { return true })
}

func (r *rule) values(names []string, taken func(condition string) bool) []string {
	var items []string
	for _, name := range names {
		at := slices.IndexFunc(r.Attribute, func(a attribute) bool { return a.Name == name })
		if at < 0 {
			continue
		}
		items = append(items, r.Attribute[at].items()...)
		for _, element := range r.Attribute[at].SelectorList.Elements {
			for _, branch := range element.Entries {
				if taken(branch.Label) {
					items = append(items, branch.items()...)
				}
			}
		}
	}
	return items
}

func (r *rule) isCUDA() bool {
	return slices.Contains([]string{"cuda_library", "cuda_module", "cuda_objects", "cuda_program_code"}, r.RuleClass)
}

func (r *rule) isCpp() bool { return strings.HasPrefix(r.RuleClass, "cc_") }

func (r *rule) isGroup() bool { return r.RuleClass == "filegroup" || r.RuleClass == "alias" }

// splitLabel returns a label's repository, which is empty for the main one, its package and its name.
func splitLabel(label string) (repository, pkg, name string) {
	repository, rest, _ := strings.Cut(label, "//")
	pkg, name, _ = strings.Cut(rest, ":")
	return strings.TrimLeft(repository, "@"), pkg, name
}

// directories returns the root of the rule's repository and its package's directory.
func (r *rule) directories() (root, pkgDir string) {
	repository, pkg, _ := splitLabel(r.Name)
	if repository == "" {
		return ".", path.Join(".", pkg)
	}
	// The location is "BUILD file:line:column".
	pkgDir = path.Dir(r.Location)
	return path.Clean(strings.TrimSuffix(pkgDir, pkg)), pkgDir
}
