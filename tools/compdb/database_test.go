package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestMergeKeepsWhatIsNotOurs(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("a.cu", nil, 0o666))
	must(t, os.Symlink(".", "execroot"))
	must(t, os.WriteFile("real.json", []byte(`[
		{"directory": "execroot", "file": "a.cu", "command": "nvcc"},
		{"directory": ".", "file": "b.cc", "command": "g++ -DA=<1>", "output": "b.o", "extra": [1]}]`), 0o600))
	must(t, os.Symlink("real.json", "link.json"))

	for range 2 {
		kept, err := mergeInto("link.json", []entry{{".", "a.cu", []string{"clang++"}}})
		if must(t, err); kept != 1 {
			t.Errorf("kept %d entries, want 1", kept)
		}
	}
	content, err := os.ReadFile("real.json")
	must(t, err)
	var got []map[string]any
	must(t, json.Unmarshal(content, &got))
	want := []map[string]any{
		{"directory": ".", "file": "b.cc", "command": "g++ -DA=<1>", "output": "b.o", "extra": []any{1.0}},
		{"directory": ".", "file": "a.cu", "arguments": []any{"clang++"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if info, err := os.Stat("real.json"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the mode was not kept: %v, %v", info, err)
	}
}

func TestMergeLeavesOtherFilesAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, content := range []string{`[{"file": "a.cc"`, `{"file": "a.cc"}`, `[1]`, "notes"} {
		must(t, os.WriteFile("db.json", []byte(content), 0o666))
		_, err := mergeInto("db.json", []entry{{".", "a.cu", nil}})
		after, _ := os.ReadFile("db.json")
		if err == nil || !strings.Contains(err.Error(), "not a compilation database") || string(after) != content {
			t.Errorf("%s became %s, with the error %v", content, after, err)
		}
	}
}
