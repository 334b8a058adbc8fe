package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// buildEvent is the part of the Build Event Protocol that leads to the aspect's files.
type buildEvent struct {
	WorkspaceInfo   struct{ LocalExecRoot string }
	NamedSetOfFiles struct {
		Files []struct {
			Name       string
			PathPrefix []string
		}
	}
}

// analyse has cuda/private/editor_aspect.bzl describe the targets, which also builds their generated headers.
// It changes no build setting, so Bazel keeps its analysis of the user's own builds.
func analyse(client bazel, patterns, buildFlags []string, workspace string) (*project, error) {
	log, err := os.CreateTemp("", "compdb-events")
	if err != nil {
		return nil, err
	}
	defer os.Remove(log.Name())
	defer log.Close()
	_, incomplete, err := client.run(buildFailed, slices.Concat([]string{"build"}, buildFlags, []string{
		"--aspects=" + rulesRepository + "//cuda/private:editor_aspect.bzl%editor_aspect", "--output_groups=cuda_compdb",
		"--keep_going", "--norun_validations", "--skip_incompatible_explicit_targets", "--show_result=0",
		"--remote_download_outputs=toplevel", "--build_event_json_file=" + log.Name(), "--",
	}, patterns)...)
	if err != nil {
		return nil, err
	}
	// Bazel may have replaced the file.
	written, err := os.Open(log.Name())
	if err != nil {
		return nil, err
	}
	defer written.Close()
	events, err := decodeAll[buildEvent](written)
	if err != nil {
		return nil, err
	}
	found := &project{workspace: workspace, incomplete: incomplete}
	var descriptions []string
	for _, event := range events {
		if root := event.WorkspaceInfo.LocalExecRoot; root != "" {
			found.execRoot = root
		}
		for _, file := range event.NamedSetOfFiles.Files {
			if strings.HasSuffix(file.Name, ".cuda_compdb") {
				descriptions = append(descriptions, filepath.Join(append(file.PathPrefix, file.Name)...))
			}
		}
	}
	slices.Sort(descriptions)
	for _, path := range slices.Compact(descriptions) {
		text, err := os.ReadFile(filepath.Join(found.execRoot, path))
		if err != nil {
			return nil, err
		}
		described, err := parseDescription(string(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		found.targets = append(found.targets, described)
	}
	return found, nil
}

func parseDescription(text string) (*target, error) {
	t := &target{options: map[options.Origin][]string{}}
	var version []string
	lists := map[string]*[]string{
		"file": &t.files, "arch": &t.archs, "define": &t.defines,
		"iquote": &t.quoteDirs, "include": &t.dirs, "isystem": &t.systemDirs,
		"toolkit-include": &t.toolkitDirs, "toolkit-version": &version,
	}
	words, err := options.ShellWords(text)
	if err != nil {
		return nil, fmt.Errorf("the description %w", err)
	}
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		if origin, isOption := strings.CutPrefix(key, "option\t"); isOption {
			t.options[options.Origin(origin)] = append(t.options[options.Origin(origin)], value)
		} else if lists[key] != nil {
			*lists[key] = append(*lists[key], value)
		} else {
			return nil, fmt.Errorf("cannot read %q; compdb must come from the same release as the rules", word)
		}
	}
	t.toolkitVersion, t.isCUDA = strings.Join(version, ""), len(version) > 0
	return t, nil
}
