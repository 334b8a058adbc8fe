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
	v2Module      = "github.com/bazel-contrib/bazel-gazelle/v2"
	ownModule     = "github.com/rules-fatbin/rules_fatbin"
	// The program exists only in an overlay, at this place in the module.
	programDir = "gazelle/internal/testbinary/overlay"
)

// languages takes the place of Gazelle's langs.go. langsFile fills in what depends on the version.
const languages = `package main

import (
	%q
	golang "` + gazelleModule + `/language/go"
	cuda "` + ownModule + `/gazelle"
	"` + ownModule + `/gazelle/internal/fakecc"
	"` + ownModule + `/gazelle/internal/fakecc/last"
)

func init() {
	languages = append(languages, golang.%s(), %s(fakecc.NewLanguage()), %[3]s(cuda.NewLanguage()), %[3]s(last.NewLanguage()))
}
`

func langsFile(original []byte) []byte {
	if bytes.Contains(original, []byte("/v2/language")) { // from 0.55, a language needs an adapter
		return fmt.Appendf(nil, languages, v2Module+"/compat", "NewV2", "compat.LanguageV2")
	}
	text := fmt.Appendf(nil, languages, gazelleModule+"/language", "NewLanguage", "language.Language")
	if bytes.Contains(original, []byte("var languages")) { // later versions declare it in main.go
		text = append(text, "var languages []language.Language"...)
	}
	return text
}

// Build writes the program into dir and returns its path. Like the gazelle_binary rule, it compiles Gazelle's own
// main package with another list of languages: Go's, the stand-in for gazelle_cc, and this one.
// version is Gazelle's, such as v0.55.0, or "" for the one in go.mod.
func Build(dir, version string) (string, error) {
	modfile, err := modfileFor(dir, version)
	if err != nil {
		return "", err
	}
	listed, err := goCommand("", "list", modfile, "-m", "-f", "{{.Dir}}", gazelleModule, ownModule)
	if err != nil {
		return "", err
	}
	gazelleDir, ownDir, _ := strings.Cut(strings.TrimSpace(listed), "\n")
	replace := map[string]string{}
	// The main package imports an internal one, which must come along.
	for from, to := range map[string]string{"cmd/gazelle": "", "internal/wspace": "wspace"} {
		files, _ := filepath.Glob(filepath.Join(gazelleDir, from, "*.go")) // the pattern is well formed
		for _, file := range files {
			if strings.HasSuffix(file, "_test.go") {
				continue
			}
			text, err := os.ReadFile(file)
			if err != nil {
				return "", err
			}
			text = bytes.ReplaceAll(text, []byte(gazelleModule+"/internal/wspace"), []byte(ownModule+"/"+programDir+"/wspace"))
			if filepath.Base(file) == "langs.go" {
				text = langsFile(text)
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
		_, err = goCommand(ownDir, "build", modfile, "-mod=mod", "-buildvcs=false", "-overlay", overlay, "-o", program, "./"+programDir)
	}
	return program, err
}

// sameCommit holds the version of Gazelle's second module for each release whose go.mod names one that it cannot compile with.
var sameCommit = map[string][]string{"v0.55.0": {v2Module + "@v2.0.0-beta.3"}}

// modfileFor copies go.mod and go.sum into dir with that version of Gazelle, and returns the flag that selects them.
func modfileFor(dir, version string) (flag string, err error) {
	own, err := goCommand("", "env", "GOMOD")
	for _, suffix := range []string{".mod", ".sum"} {
		var text []byte
		if err == nil {
			text, err = os.ReadFile(strings.TrimSuffix(strings.TrimSpace(own), ".mod") + suffix)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, "go"+suffix), text, 0o666)
		}
	}
	flag = "-modfile=" + filepath.Join(dir, "go.mod")
	if err == nil && version != "" {
		_, err = goCommand("", append([]string{"get", flag, gazelleModule + "@" + version}, sameCommit[version]...)...)
	}
	return flag, err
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
