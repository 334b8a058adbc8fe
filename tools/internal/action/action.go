// Package action gives each of the builder's verbs a scratch directory, outputs that appear only when
// all of them are complete, and a way to run tools whose messages reach the user unchanged.
package action

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Action is one run of the builder.
type Action struct {
	// Stderr receives what the tools print.
	Stderr io.Writer
	// Verbose prints each command before it runs, and its time afterwards.
	Verbose bool

	ctx     context.Context
	root    string
	scratch string
	outputs []string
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

// Alias makes path available in the scratch directory as name. NVIDIA's tools split file names at
// commas, so they are given plain names.
func (a *Action) Alias(path, name string) error {
	if err := os.MkdirAll(filepath.Dir(a.Scratch(name)), 0o777); err != nil {
		return err
	}
	return os.Symlink(a.Abs(path), a.Scratch(name))
}

// Output returns where to write what Commit will move to path.
func (a *Action) Output(path string) string {
	a.outputs = append(a.outputs, path)
	return a.staged(len(a.outputs) - 1)
}

func (a *Action) staged(index int) string {
	return a.Scratch(fmt.Sprintf("out%d%s", index, filepath.Ext(a.outputs[index])))
}

// Commit moves the outputs into place, or none of them if one is missing or the action was interrupted.
func (a *Action) Commit() error {
	if err := a.ctx.Err(); err != nil {
		return fmt.Errorf("interrupted: %w", err)
	}
	for i, path := range a.outputs {
		if _, err := os.Stat(a.staged(i)); err != nil {
			return fmt.Errorf("no tool wrote %s", path)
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
