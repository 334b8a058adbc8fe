package known

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
)

// Module is a module of the Bazel Central Registry whose headers are known.
type Module struct {
	Name string
	// prefixes start the names of its headers.
	prefixes []string
	target   label.Label // with Repo only if that is not the module's own
}

// The modules that can give a program its main.
var (
	GoogleTest = &Module{"googletest", []string{"gtest/", "gmock/"}, label.Label{Name: "gtest"}}
	Benchmark  = &Module{"google_benchmark", []string{"benchmark/benchmark.h"}, label.Label{Name: "benchmark"}}
)

var modules = []*Module{
	GoogleTest, Benchmark,
	{Name: "abseil-cpp", prefixes: []string{"absl/"}},
	{Name: "cutlass", prefixes: []string{"cutlass/", "cute/"}, target: label.Label{Name: "cutlass"}},
	{Name: "eigen", prefixes: []string{"Eigen/", "unsupported/Eigen/"}, target: label.Label{Name: "eigen"}},
	{Name: "fmt", prefixes: []string{"fmt/"}, target: label.Label{Name: "fmt"}},
	{Name: "pybind11_bazel", prefixes: []string{"pybind11/"}, target: label.Label{Repo: "pybind11", Name: "pybind11"}},
	{Name: "rules_python", prefixes: []string{"Python.h"}, target: label.Label{Pkg: "python/cc", Name: "current_py_cc_headers"}},
}

// ModuleOf returns the module that has a header, or nil.
func ModuleOf(header string) *Module {
	for _, m := range modules {
		if slices.ContainsFunc(m.prefixes, func(prefix string) bool { return strings.HasPrefix(header, prefix) }) {
			return m
		}
	}
	return nil
}

// IsModuleLabel reports whether a label is in one of the modules, under its usual name.
func IsModuleLabel(text string) bool {
	return slices.ContainsFunc(modules, func(m *Module) bool { return strings.HasPrefix(text+"//", "@"+m.Name+"//") })
}

// Label returns the target that has a header, or no label if the repository does not depend on the module.
func (m *Module) Label(header string, apparentName func(module string) string) label.Label {
	l, repo := m.target, apparentName(m.Name)
	if repo == "" {
		return label.NoLabel
	}
	if l.Repo = cmp.Or(l.Repo, repo); l.Name == "" {
		l.Pkg, l.Name = path.Dir(header), abseilTarget(header)
	}
	return l
}

// Main returns the target that has a main, or "" if m is nil or the repository does not depend on it.
func (m *Module) Main(apparentName func(module string) string) string {
	if m == nil || apparentName(m.Name) == "" {
		return ""
	}
	return label.New(apparentName(m.Name), "", m.target.Name+"_main").String()
}

// Advice is what to put into MODULE.bazel.
func (m *Module) Advice() string {
	advice := `bazel_dep(name = "` + m.Name + `", version = ...)`
	if m.target.Repo != "" {
		advice += ` and use_repo(use_extension("@` + m.Name + `//:internal_configure.bzl", "internal_configure_extension"), "` + m.target.Repo + `")`
	}
	return advice
}

// Abseil's targets are named after their headers, except for these.
var abseilHeaders = map[string]string{
	"base:base":                       "call_once casts",
	"base:config":                     "options policy_checks",
	"base:core_headers":               "attributes const_init macros optimization port thread_annotations",
	"container:btree":                 "btree_map btree_set",
	"flags:config":                    "usage_config",
	"flags:flag":                      "declare",
	"status:status":                   "status_payload_printer",
	"strings:cord":                    "cord_buffer",
	"strings:strings":                 "ascii charconv escaping has_absl_stringify match numbers str_cat str_join str_replace str_split strip substitute",
	"synchronization:synchronization": "barrier blocking_counter mutex notification",
	"time:time":                       "civil_time clock",
}

func abseilTarget(header string) string {
	dir, stem := path.Base(path.Dir(header)), strings.TrimSuffix(path.Base(header), ".h")
	if dir == "random" && strings.HasSuffix(stem, "_distribution") {
		return "distributions"
	}
	for target, stems := range abseilHeaders {
		if name, ok := strings.CutPrefix(target, dir+":"); ok && slices.Contains(strings.Fields(stems), stem) {
			return name
		}
	}
	return stem
}
