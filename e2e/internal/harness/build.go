package harness

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/recorder"
)

// A Build is a build that succeeded. Its files last until the next build in the workspace.
type Build struct {
	Result
	pair  Pair
	files map[string][]string
}

// Build builds targets, which must succeed. The arguments may include flags.
func (b Bazel) Build(t testing.TB, args ...string) *Build {
	t.Helper()
	// The events name each target's outputs, which saves a query.
	events := filepath.Join(t.TempDir(), "events.json")
	result := b.Run(t, "build", append([]string{"--build_event_json_file=" + events}, args...)...)
	return &Build{Result: result, pair: b.Pair, files: b.Workspace.outputs(readJSONStream[buildEvent](t, events))}
}

// Files gives the absolute paths of the default outputs of a target that was built, such as "//names:kernels".
func (b *Build) Files(t testing.TB, label string) []string {
	t.Helper()
	if !strings.Contains(label, ":") {
		label += ":" + filepath.Base(label)
	}
	files, ok := b.files[label]
	if !ok {
		t.Fatalf("%s is not among the targets built: %v", label, slices.Sorted(maps.Keys(b.files)))
	}
	return files
}

// File is Files for a target that has one output.
func (b *Build) File(t testing.TB, label string) string {
	t.Helper()
	files := b.Files(t, label)
	if len(files) != 1 {
		t.Fatalf("%s has the outputs %v, want one", label, files)
	}
	return files[0]
}

// Record runs a program that was built over the recording runtime. It must exit with 0.
func (b *Build) Record(t testing.TB, label string, args ...string) *recorder.Recording {
	t.Helper()
	return b.pair.Record(t, b.File(t, label), args...)
}

// Record runs any program over the recording runtime. It must exit with 0.
func (p Pair) Record(t testing.TB, path string, args ...string) *recorder.Recording {
	t.Helper()
	recording, err := recorder.Record(recorder.Program{Path: path, Args: args, Toolkit: p.Toolkit(t)})
	if err != nil {
		t.Fatal(err)
	}
	if recording.ExitCode != 0 {
		t.Fatalf("%s exited with %d:\n%s", path, recording.ExitCode, recording.Output)
	}
	return recording
}

// A buildEvent is the part of the Build Event Protocol that leads from a target to its files.
type buildEvent struct {
	ID struct {
		NamedSet        struct{ ID string }
		TargetCompleted struct{ Label, Aspect string }
	}
	NamedSetOfFiles fileSet
	Completed       struct {
		OutputGroup []struct {
			Name string
			fileSet
		}
	}
}

type fileSet struct {
	Files []struct {
		Name       string
		PathPrefix []string
	}
	FileSets []struct{ ID string }
}

func (w *Workspace) outputs(events []buildEvent) map[string][]string {
	sets := map[string][]string{}
	flatten := func(set fileSet) (paths []string) {
		for _, file := range set.Files {
			paths = append(paths, w.ExecPath(filepath.Join(filepath.Join(file.PathPrefix...), file.Name)))
		}
		for _, child := range set.FileSets {
			paths = append(paths, sets[child.ID]...) // The protocol sends a set before any use of it.
		}
		return paths
	}
	outputs := map[string][]string{}
	for _, event := range events {
		if id := event.ID.NamedSet.ID; id != "" {
			sets[id] = flatten(event.NamedSetOfFiles)
		}
		if target := event.ID.TargetCompleted; target.Label != "" && target.Aspect == "" {
			outputs[target.Label] = nil
			for _, group := range event.Completed.OutputGroup {
				if group.Name == "default" {
					outputs[target.Label] = flatten(group.fileSet)
				}
			}
		}
	}
	return outputs
}

// readJSONStream reads a file of JSON values that follow one another.
func readJSONStream[T any](t testing.TB, path string) []T {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	var values []T
	for decoder := json.NewDecoder(file); decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		values = append(values, value)
	}
	return values
}
