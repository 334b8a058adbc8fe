package main

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestArguments(t *testing.T) {
	got, err := parseArgs(strings.Fields("//a/... --view device -//a/b:c :d --no-toolkit -- --config=gpu -c opt"))
	must(t, err)
	want := arguments{
		view: "device", output: "compile_commands.json", bazel: "bazel", noToolkit: true,
		patterns: []string{"//a/...", "-//a/b:c", ":d"}, buildFlags: []string{"--config=gpu", "-c", "opt"},
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(arguments{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestMistakes(t *testing.T) {
	t.Setenv("BUILD_WORKSPACE_DIRECTORY", t.TempDir())
	for args, want := range map[string]string{
		"--view=gpu":                  "give host, device or an arch",
		"--config=gpu":                "go after a second --",
		"-":                           "neither an option nor a target",
		"--bazel=/nonexistent/bazel":  "name it with --bazel=PATH",
		"--bazel=false --no-toolkit":  "bazel query failed",
		"--bazel=true //empty/...":    "found no CUDA file in //empty/...",
		"--output=/ --bazel=whatever": "is a directory",
	} {
		if err := run(strings.Fields(args), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", args, err, want)
		}
	}
}
