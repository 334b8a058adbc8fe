package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

type entry struct {
	Directory string   `json:"directory"`
	File      string   `json:"file"`
	Arguments []string `json:"arguments"`
}

// An oldEntry keeps its text, since other tools write fields that we do not know.
type oldEntry struct {
	path string
	text json.RawMessage
}

func readDatabase(path string) ([]oldEntry, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(content)) == 0 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var texts []json.RawMessage
	var places []struct{ Directory, File string }
	if err := json.Unmarshal(content, &places); err != nil {
		return nil, fmt.Errorf("%s is not a compilation database (%w), and is unchanged; repair or remove it, or use --output", path, err)
	}
	if err := json.Unmarshal(content, &texts); err != nil {
		return nil, err
	}
	var entries []oldEntry
	for i, place := range places {
		entries = append(entries, oldEntry{within(place.Directory, place.File), texts[i]})
	}
	return entries, nil
}

// mergeInto replaces the database's entries for the same files, and returns how many others it kept.
func mergeInto(path string, entries []entry) (int, error) {
	old, err := readDatabase(path)
	if err != nil {
		return 0, err
	}
	replaced := map[string]bool{}
	for _, e := range entries {
		replaced[resolved(within(e.Directory, e.File))] = true
	}
	var merged []any
	for _, e := range old {
		if !replaced[resolved(e.path)] {
			merged = append(merged, e.text)
		}
	}
	kept := len(merged)
	for _, e := range entries {
		merged = append(merged, e)
	}
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(merged); err != nil {
		return 0, err
	}
	// clangd must never read half a file, nor must that replace the user's.
	if err := renameio.WriteFile(resolved(path), content.Bytes(), 0o644); err != nil {
		return 0, fmt.Errorf("cannot write %s: %w", path, err)
	}
	return kept, nil
}

// resolved follows links: other tools name sources through the execution root, and the database may be a link itself.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
