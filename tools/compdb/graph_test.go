package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

func TestAttributesReachThroughGroupsAndRepositories(t *testing.T) {
	rules, err := decodeAll[*rule](strings.NewReader(`
		{"name": "@@//app:lib", "ruleClass": "cuda_library", "attribute": [
			{"name": "srcs", "stringListValue": ["@@//app:group", "@@//app:generated.cu"]},
			{"name": "deps", "stringListValue": ["@@//third_party:alias", "@@//app:lib"]},
			{"name": "local_defines", "selectorList": {"elements": [{"entries": [
				{"label": "@@//:debug", "stringListValue": ["DEBUG"]},
				{"label": "@@//conditions:default", "stringListValue": ["NAME=\\\"x\\\""]}]}]}}]}
		{"name": "@@//app:group", "ruleClass": "filegroup", "attribute": [{"name": "srcs", "stringListValue": ["@@//app:a.cu"]}]}
		{"name": "@@//third_party:alias", "ruleClass": "alias", "attribute": [{"name": "actual", "stringValue": "@@dep+//lib:lib"}]}
		{"name": "@@dep+//lib:lib", "ruleClass": "cc_library", "location": "/base/external/dep+/lib/BUILD:1:11", "attribute": [
			{"name": "defines", "stringListValue": ["DEP"]},
			{"name": "local_defines", "stringListValue": ["HIDDEN"]},
			{"name": "includes", "stringListValue": ["include"]},
			{"name": "strip_include_prefix", "stringValue": "/api"}]}`))
	must(t, err)
	graph := ruleGraph{project: &project{workspace: t.TempDir()}, rules: map[string]*rule{}}
	must(t, writeFiles(graph.workspace, map[string]string{"app/a.cu": ""}))
	for _, r := range rules {
		graph.rules[r.Name] = r
	}
	for _, r := range rules {
		must(t, graph.describe(r))
	}
	want := []*target{{
		isCUDA:     true,
		files:      []string{"app/a.cu"},
		options:    map[options.Origin][]string{options.Copts: nil, options.HostCopts: nil},
		defines:    []string{`NAME="x"`, `BAZEL_CURRENT_REPOSITORY=""`, "DEP"},
		quoteDirs:  []string{".", "/base/external/dep+", "bazel-bin"},
		dirs:       []string{"/base/external/dep+/api"},
		systemDirs: []string{"/base/external/dep+/lib/include"},
	}}
	if diff := cmp.Diff(want, graph.targets, cmp.AllowUnexported(target{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
