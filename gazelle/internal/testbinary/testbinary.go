// Package testbinary builds a Gazelle that has this language, for tests that run outside Bazel.
package testbinary

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	gazelleModule = "github.com/bazelbuild/bazel-gazelle"
	ownModule     = "github.com/rules-fatbin/rules_fatbin"
	// The program exists only in an overlay, at this place in the module.
	programDir = "gazelle/internal/testbinary/overlay"
)

const languages = `package main

import (
	"` + gazelleModule + `/language"
	golang "` + gazelleModule + `/language/go"
	cuda "` + ownModule + `/gazelle"
	"` + ownModule + `/gazelle/internal/fakecc"
)

var languages = []language.Language{golang.NewLanguage(), fakecc.NewLanguage(), cuda.NewLanguage()}
`

// Build writes the program into dir and returns its path. Like the gazelle_binary rule, it compiles Gazelle's own
// main package with another list of languages: Go's, the stand-in for gazelle_cc, and this one.
func Build(dir string) (string, error) {
	listed, err := goCommand("", "list", "-m", "-f", "{{.Dir}}", gazelleModule, ownModule)
	if err != nil {
		return "", err
	}
	gazelleDir, ownDir, _ := strings.Cut(strings.TrimSpace(listed), "\n")
	replace := map[string]string{}
	// The main package imports an internal one, which must come along.
	for from, to := range map[string]string{"cmd/gazelle": "", "internal/wspace": "wspace"} {
		files, _ := filepath.Glob(filepath.Join(gazelleDir, from, "*.go")) // the pattern is well formed
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				return "", err
			}
			text = bytes.ReplaceAll(text, []byte(gazelleModule+"/internal/wspace"), []byte(ownModule+"/"+programDir+"/wspace"))
			if filepath.Base(file) == "langs.go" {
				text = []byte(languages)
			}
			copied := filepath.Join(dir, "overlay-"+to+filepath.Base(file))
			if err := os.WriteFile(copied, text, 0o666); err != nil {
				return "", err
			}
			replace[filepath.Join(ownDir, programDir, to, filepath.Base(file))] = copied
		}
	}
	overlay, program := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "gazelle")
	text, err := json.Marshal(map[string]any{"Replace": replace})
	if err == nil {
		err = os.WriteFile(overlay, text, 0o666)
	}
	if err == nil {
		_, err = goCommand(ownDir, "build", "-buildvcs=false", "-overlay", overlay, "-o", program, "./"+programDir)
	}
	return program, err
}

func goCommand(dir string, args ...string) (string, error) {
	command := exec.Command("go", args...)
	var stderr bytes.Buffer
	command.Dir, command.Stderr = dir, &stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return string(output), nil
}
