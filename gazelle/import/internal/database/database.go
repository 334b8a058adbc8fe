// Package database reads a project from a compile_commands.json.
//
// A database has each source's flags, and at best its target's name in the object's path. It says nothing of links,
// of tests or of what is public.
package database

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
)

type entry struct {
	Directory, File, Output string
	Command                 *string
	Arguments               []string

	number int
}

// Read reads a database whose sources are in the repository at root. It may come from another directory or machine.
// The project is looked for at the root, in the directories above the database, and in workingDir.
func Read(file, root, workingDir string) (*project.Project, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	entries, err := parse(bytes.TrimPrefix(data, []byte("\ufeff")), filepath.Dir(file))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	places, found := locate(entries, root, filepath.Dir(file), workingDir)
	if !found {
		return nil, fmt.Errorf("%s names no source that is in %s. Run the import in the project's top directory", file, root)
	}
	p := &project.Project{
		Name: path.Base(places.ours), Root: root, SourceDir: places.ours, BuildDirs: places.buildDirs(), Promised: map[string]bool{},
		SystemIncludeDirs: []string{"/usr/include", "/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include/aarch64-linux-gnu"},
	}
	var units []*unit
	for _, e := range entries {
		u, err := readCommand(e, places)
		if err != nil {
			return nil, fmt.Errorf("%s: in entry %d, for %s, %w", file, e.number, e.File, err)
		} else if u.DeviceOnly {
			p.Skipped = append(p.Skipped, path.Base(e.File)+" is compiled to device code alone. Write a cuda_module for it.")
		} else {
			units = append(units, u)
			p.Promised[u.Sources[0]] = !exists(u.Sources[0]) && project.Within(p.SourceDir, u.Sources[0])
			p.ClangForCUDA, p.Optimized = p.ClangForCUDA || u.byClang, p.Optimized || u.optimized
		}
	}
	makeTargets(p, units)
	return p, nil
}

var windowsPath = regexp.MustCompile(`^[A-Za-z]:[/\\]`)

func parse(data []byte, home string) ([]*entry, error) {
	if bytes.IndexByte(data[:min(len(data), 4)], 0) >= 0 {
		return nil, errors.New("it is not UTF-8 text. Give a compile_commands.json in UTF-8, or a CMake build directory")
	}
	var all []*entry
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch err := json.Unmarshal(data, &all); {
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("%s, it is not JSON: %w. Have the project's build write it again", position(data, syntax.Offset), err)
	case errors.As(err, &mistyped):
		return nil, fmt.Errorf(`%s, it is not a list of objects in which "directory", "file" and "command" are strings, and "arguments" is a list of strings`,
			position(data, mistyped.Offset))
	case err != nil:
		return nil, err
	}
	var entries []*entry
	for i, e := range all {
		switch {
		case e != nil && e.Command != nil && *e.Command == "":
			// Ninja lists its phony targets too.
			continue
		case e == nil || e.File == "" || e.Directory == "" || e.Command == nil && e.Arguments == nil:
			return nil, fmt.Errorf(`entry %d needs "directory", "file", and either "command" or "arguments"`, i+1)
		case windowsPath.MatchString(e.Directory):
			return nil, errors.New("it is from a build on Windows, whose options do not apply. Configure the project on Linux")
		}
		e.number, e.Directory = i+1, project.Absolute(home, e.Directory)
		if e.File = project.Absolute(e.Directory, e.File); project.LanguageOf(e.File) != "" {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func position(data []byte, offset int64) string {
	before := data[:max(min(int(offset)-1, len(data)), 0)]
	return fmt.Sprintf("at line %d, column %d", bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n'))
}
