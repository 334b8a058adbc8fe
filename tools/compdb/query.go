package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// query describes the targets from their attributes alone, which needs no toolchain.
//
// It asks for one level of dependencies at a time. The query function deps() would load the implicit ones
// too, and so fetch toolkits and tools.
func query(client bazel, patterns []string, workspace string) (*project, error) {
	graph := ruleGraph{project: &project{workspace: workspace}, rules: map[string]*rule{}}
	asked := map[string]bool{}
	for len(patterns) > 0 {
		rules, incomplete, err := queryRules(client, patterns)
		if err != nil {
			return nil, err
		}
		graph.incomplete = graph.incomplete || incomplete
		for _, r := range rules {
			graph.rules[r.Name] = r
		}
		patterns = nil
		for _, r := range rules {
			for _, label := range graph.wantedBy(r) {
				if graph.rules[label] == nil && !asked[label] {
					asked[label], patterns = true, append(patterns, label)
				}
			}
		}
	}
	for _, label := range slices.Sorted(maps.Keys(graph.rules)) {
		if err := graph.describe(graph.rules[label]); err != nil {
			return nil, fmt.Errorf("%s: %w", label, err)
		}
	}
	return graph.project, nil
}

// wantedBy returns the labels that may lead to a rule's files or include directories.
func (g ruleGraph) wantedBy(r *rule) []string {
	// Other rules were perhaps only matched by //..., and their dependencies may be costly to fetch.
	if !r.isCUDA() && !r.isCpp() && !r.isGroup() {
		return nil
	}
	labels := r.getAll("deps", "implementation_deps", "actual")
	if repository, _, _ := splitLabel(r.Name); repository == "" {
		labels = append(labels, r.getAll("srcs", "hdrs", "textual_hdrs")...)
	}
	return slices.DeleteFunc(labels, func(label string) bool {
		// The names of the toolkit's repositories start with this module's.
		_, isFile := g.sourceFile(label)
		return isFile || rulesRepository != "@@" && strings.HasPrefix(label, rulesRepository)
	})
}

// sourceFile returns the path of a label, if it is that of a file in the workspace.
func (g ruleGraph) sourceFile(label string) (string, bool) {
	repository, pkg, name := splitLabel(label)
	file := path.Join(pkg, name)
	info, err := os.Stat(within(g.workspace, file))
	return file, repository == "" && err == nil && !info.IsDir()
}

func queryRules(client bazel, patterns []string) (rules []*rule, incomplete bool, err error) {
	var expression strings.Builder
	for _, pattern := range patterns {
		if excluded, ok := strings.CutPrefix(pattern, "-"); ok {
			expression.WriteString(` - "` + excluded + `"`)
		} else {
			expression.WriteString(` + "` + pattern + `"`)
		}
	}
	// The expression may be too long for a command line.
	file, err := os.CreateTemp("", "compdb-query")
	if err != nil {
		return nil, false, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := fmt.Fprintf(file, "kind(rule, set()%s)", &expression); err != nil {
		return nil, false, err
	}
	stdout, incomplete, err := client.run(queryPartial, "query", "--keep_going", "--consistent_labels", "--ui_event_filters=-info", "--noshow_progress",
		"--output=streamed_jsonproto", "--noproto:flatten_selects", "--noproto:rule_inputs_and_outputs", "--query_file="+file.Name())
	if err != nil {
		return nil, false, err
	}
	results, err := decodeAll[struct{ Rule *rule }](bytes.NewReader(stdout))
	for _, result := range results {
		if result.Rule != nil {
			rules = append(rules, result.Rule)
		}
	}
	return rules, incomplete, err
}
