// Package compilecommands reads a compile_commands.json, in which another build system says which sources it
// compiles and how.
package compilecommands

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// Database is what one file says. Its paths start at the repository's root.
type Database struct {
	Name     string // for messages
	Commands map[string]*Command
	// BuildDirs are the directories of the repository that hold the other build's output.
	BuildDirs []string
	// Generated names the sources and forced includes that the other build writes.
	Generated graph.Set[string]
	Warnings  graph.Set[string]

	// builtDirs are the include directories in the other build's output. One that is not on this machine is "".
	builtDirs graph.Set[string]
}

// Generates reports whether the other build writes a header. Without its output, a name in quotes is taken for one.
func (db *Database) Generates(header string, quoted bool) bool {
	return slices.ContainsFunc(db.builtDirs.Items, func(dir string) bool {
		return dir == "" && quoted || dir != "" && exists(filepath.Join(dir, header))
	})
}

// Command is how one source is compiled.
type Command struct {
	// Flags is the same pointer for all sources whose flags are equal.
	*Flags
	// Target is the other build's name for the library or program, if the object's path shows it.
	Target string
}

type entry struct {
	Directory, File, Output string
	Command                 *string
	Arguments               []string

	position string
}

// Load reads the file, whose sources lie beneath the directory dir of the repository at root.
func Load(file, root, dir string) (*Database, error) {
	db := &Database{Name: file, Commands: map[string]*Command{}}
	if inside, err := filepath.Rel(root, file); err == nil && filepath.IsLocal(inside) {
		db.Name = inside
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w; CMake writes it when given -DCMAKE_EXPORT_COMPILE_COMMANDS=ON", db.Name, errors.Unwrap(err))
	}
	entries, err := parse(db.Name, bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")), filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	places, ok := locate(entries, root, dir, filepath.Dir(file))
	if !ok {
		return nil, fmt.Errorf("%s names no source that exists beneath //%s; put the directive in the BUILD file at the top of the project", db.Name, dir)
	}
	db.BuildDirs = places.buildDirsInRepo()
	interned := map[string]*Flags{}
	for _, e := range entries {
		if err := db.add(e, places, interned); err != nil {
			return nil, fmt.Errorf("%s: %w", e.position, err)
		}
	}
	return db, nil
}

var (
	sourceSuffix = regexp.MustCompile(`\.(cu|cc|cpp|cxx|c\+\+|c)$`)
	otherSuffix  = regexp.MustCompile(`\.([sS]|asm|C|mm?|hip|[fF]\d*)$`)
	windowsPath  = regexp.MustCompile(`^[A-Za-z]:[/\\]`)
	// CMake writes CMakeFiles/NAME.dir/x.o, and Meson NAME.p/x.o.
	targetDir = regexp.MustCompile(`CMakeFiles/[^/]+\.dir/|[^/]+\.p/`)
)

func parse(name string, data []byte, home string) ([]*entry, error) {
	at := func(offset int64) string {
		before := data[:max(min(int(offset), len(data)), 0)]
		return fmt.Sprintf("%s:%d:%d", name, bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n'))
	}
	if bytes.IndexByte(data[:min(len(data), 4)], 0) >= 0 {
		return nil, fmt.Errorf("%s: it is UTF-16 or UTF-32; save it as UTF-8", at(0))
	}
	var raw []json.RawMessage
	if err, syntax := json.Unmarshal(data, &raw), (*json.SyntaxError)(nil); errors.As(err, &syntax) {
		return nil, fmt.Errorf("%s: it is not JSON: %w; have the project's build write it again", at(syntax.Offset-1), err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: it must be a list of commands, in square brackets", at(0))
	}
	var entries []*entry
	line, start, end := 1, 0, 0
	for _, text := range raw {
		// Counting from the previous entry keeps the work linear.
		next := end + bytes.Index(data[end:], text)
		line, start, end = line+bytes.Count(data[start:next], []byte("\n")), next, next+len(text)
		e := &entry{position: fmt.Sprintf("%s:%d:%d", name, line, start-bytes.LastIndexByte(data[:start], '\n'))}
		switch err := json.Unmarshal(text, e); {
		case err != nil:
			return nil, fmt.Errorf(`%s: an entry must be an object in which "directory", "file" and "command" are strings, and "arguments" is a list of strings`, e.position)
		case e.File == "" || e.Directory == "" || e.Command == nil && e.Arguments == nil:
			// Ninja lists its phony targets too, with an empty command and no file.
			if e.Command != nil && *e.Command == "" {
				continue
			}
			return nil, fmt.Errorf(`%s: the entry needs "directory", "file", and either "command" or "arguments"`, e.position)
		case windowsPath.MatchString(e.Directory):
			return nil, fmt.Errorf("%s: the entry is from a build on Windows, whose options do not apply; configure the project on Linux", e.position)
		}
		e.Directory = absolute(home, e.Directory)
		e.File = absolute(e.Directory, e.File)
		if sourceSuffix.MatchString(e.File) || otherSuffix.MatchString(e.File) {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func absolute(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

func (db *Database) add(e *entry, places *places, interned map[string]*Flags) error {
	source, inRepo := places.inRepo(e.File)
	switch {
	case !inRepo && places.isBuilt(e.File):
		db.Generated.Add(path.Base(e.File))
		return nil
	case !inRepo:
		db.Warnings.Add(fmt.Sprintf("%s is not in this repository, so it gets no rule", path.Base(e.File)))
		return nil
	case !sourceSuffix.MatchString(source):
		db.Warnings.Add(fmt.Sprintf("%s is not C, C++ or CUDA, so it gets no rule; add one by hand", source))
		return nil
	}
	t := &translator{entry: e, places: places, db: db}
	if err := t.translate(); err != nil || t.deviceOnly {
		return err
	}
	key := fmt.Sprintf("%#v", t.Flags)
	if interned[key] == nil {
		interned[key] = &t.Flags
	}
	command := &Command{Flags: interned[key]}
	if object := absolute(e.Directory, e.Output); targetDir.MatchString(e.Output) {
		command.Target = object[:strings.LastIndex(object, targetDir.FindString(e.Output))] + targetDir.FindString(e.Output)
	}
	if first := db.Commands[source]; first == nil {
		db.Commands[source] = command
	} else if first.Flags != command.Flags {
		db.Warnings.Add(fmt.Sprintf("%s is compiled more than once, with different flags; its rule has the first", source))
	}
	return nil
}
