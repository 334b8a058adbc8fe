// Package treetest loads a tree from text, for the tests of each stage.
package treetest

import (
	"flag"
	"os"
	"testing"
	"testing/fstest"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/resolve"
	"github.com/bazelbuild/bazel-gazelle/walk"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Files maps paths to contents.
type Files map[string]string

// Load writes the files into a directory, and reads it as Gazelle would.
func Load(t *testing.T, files Files) (loaded *tree.Tree) {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	c, flags, contents := config.New(), flag.NewFlagSet("", flag.PanicOnError), fstest.MapFS{"MODULE.bazel": {}}
	for name, content := range files {
		contents[name] = &fstest.MapFile{Data: []byte(content)}
	}
	c.WorkDir = t.TempDir()
	check(os.CopyFS(c.WorkDir, contents))
	configurers := []config.Configurer{&config.CommonConfigurer{}, &walk.Configurer{}, &resolve.Configurer{}}
	for _, configurer := range configurers {
		configurer.RegisterFlags(flags, "update", c)
		check(configurer.CheckFlags(flags, c))
	}
	check(walk.Walk2(c, configurers, []string{c.RepoRoot}, walk.UpdateDirsMode, func(args walk.Walk2FuncArgs) (result walk.Walk2FuncResult) {
		loaded, result.Err = tree.Load(args.Config, args.File)
		return result
	}))
	return loaded
}
