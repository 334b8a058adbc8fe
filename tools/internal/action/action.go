// Package action gives each of the builder's verbs a scratch directory, outputs that appear only when
// all of them are complete, and a way to run tools whose messages reach the user unchanged.
package action

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Action is one run of the builder.
type Action struct {
	// Stderr receives what the tools print.
	Stderr io.Writer
	// Verbose prints each command before it runs, and its time afterwards.
	Verbose bool
	// Threads is the number that Bazel has reserved for the action.
	Threads int

	ctx     context.Context
	root    string
	scratch string
	outputs []string
	// empty has the outputs that are empty on purpose.
	empty []string
}

// Begin makes the scratch directory beside output. There a rename into place is atomic, no other action
// can collide with it, and its name, should a tool record it, is the same in every build.
func Begin(ctx context.Context, output string, stderr io.Writer) (*Action, error) {
	root, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return nil, err
	}
	a := &Action{Stderr: stderr, ctx: ctx, root: root, scratch: output + ".scratch"}
	// A killed run outside the sandbox may have left one.
	if err := os.RemoveAll(a.scratch); err != nil {
		return nil, err
	}
	return a, os.MkdirAll(a.scratch, 0o777)
}

// Scratch returns the path of name in the scratch directory.
func (a *Action) Scratch(name string) string {
	return filepath.Join(a.scratch, name)
}

// Abs makes a path absolute, for tools that run in another directory.
func (a *Action) Abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(a.root, path)
}

// AbsNamed returns flags with each of the files made absolute, where a flag is that file or ends in "=" and that file.
func (a *Action) AbsNamed(flags, files []string) []string {
	flags = slices.Clone(flags)
	for i, flag := range flags {
		for _, file := range files {
			if name, found := strings.CutSuffix(flag, file); found && (name == "" || strings.HasSuffix(name, "=")) {
				flags[i] = name + a.Abs(file)
			}
		}
	}
	return flags
}

// Alias makes path available in the scratch directory as name. NVIDIA's tools split file names at
// commas, so they are given plain names.
func (a *Action) Alias(path, name string) error {
	if err := os.MkdirAll(filepath.Dir(a.Scratch(name)), 0o777); err != nil {
		return err
	}
	return os.Symlink(a.Abs(path), a.Scratch(name))
}

var plainPath = regexp.MustCompile(`^[\w./+-]+$`)

// PlainTemp makes a directory whose name a shell, and a tool that splits at commas, leave alone.
// The scratch directory has the target's name in it, so it will not do. The caller removes it.
func PlainTemp() (string, error) {
	parent := os.TempDir()
	if !plainPath.MatchString(parent) {
		parent = "/tmp"
	}
	return os.MkdirTemp(parent, "rules_fatbin")
}

// Output returns where to write what Commit will move to path.
func (a *Action) Output(path string) string {
	if !slices.Contains(a.outputs, path) {
		a.outputs = append(a.outputs, path)
	}
	return a.staged(slices.Index(a.outputs, path))
}

func (a *Action) staged(index int) string {
	return a.Scratch(fmt.Sprintf("out%d%s", index, filepath.Ext(a.outputs[index])))
}

// Empty makes path an empty output, which Commit does not check.
func (a *Action) Empty(path string) error {
	a.empty = append(a.empty, path)
	return os.WriteFile(a.Output(path), nil, 0o666)
}

// Commit moves the outputs into place, or none of them if one is missing or fails check, or the action was interrupted.
func (a *Action) Commit(check func(path string) error) error {
	if err := a.ctx.Err(); err != nil {
		return fmt.Errorf("interrupted: %w", err)
	}
	// Not every format shows that it was cut short, and not every tool reports a failed write.
	if err := os.WriteFile(a.Scratch("room"), make([]byte, 1<<13), 0o666); err != nil {
		return fmt.Errorf("the outputs may be incomplete, since nothing more can be written beside them: %w", err)
	}
	for i, path := range a.outputs {
		if _, err := os.Stat(a.staged(i)); err != nil {
			return fmt.Errorf("no tool wrote %s", path)
		}
		if err := check(a.staged(i)); err != nil && !slices.Contains(a.empty, path) {
			return fmt.Errorf("a tool reported success, and wrote %s, but %w; the disk may be full", path, err)
		}
	}
	for i, path := range a.outputs {
		if err := os.Rename(a.staged(i), path); err != nil {
			return err
		}
	}
	return nil
}

// Close removes the scratch directory and any output that was not committed.
func (a *Action) Close() error {
	return os.RemoveAll(a.scratch)
}
