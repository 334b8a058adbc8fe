package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// ruleGraph works out from attributes what analysis would have: each target's files, macros and include directories.
type ruleGraph struct {
	*project
	rules map[string]*rule
}

// walk visits each label once, and then the labels that next gives for it if it is a rule's.
func (g ruleGraph) walk(labels []string, next func(*rule) []string) []string {
	var reached []string
	seen := map[string]bool{}
	for ; len(labels) > 0; labels = labels[1:] {
		if label := labels[0]; !seen[label] {
			seen[label], reached = true, append(reached, label)
			if r := g.rules[label]; r != nil {
				labels = append(labels, next(r)...)
			}
		}
	}
	return reached
}

func (g ruleGraph) describe(r *rule) error {
	t := &target{isCUDA: r.isCUDA()}
	if t.files = g.sourceFiles(r); len(t.files) == 0 {
		return nil
	}
	t.options = map[options.Origin][]string{options.Copts: words(r.get("copts", "cxxopts")), options.HostCopts: words(r.get("host_copts"))}
	for _, label := range r.get("precompiled_header") {
		if file, ok := g.sourceFile(label); ok {
			t.options[options.Precompiled] = []string{"-include", file}
		}
	}
	t.defines = append(words(r.get("local_defines", "host_local_defines")), `BAZEL_CURRENT_REPOSITORY=""`)
	_, pkgDir := r.directories()
	for _, dir := range r.get("local_includes") {
		t.dirs = append(t.dirs, path.Join(pkgDir, dir))
	}
	visible := append([]string{r.Name}, r.getAll("implementation_deps")...)
	for _, label := range g.walk(visible, func(dep *rule) []string { return dep.getAll("deps", "actual") }) {
		if dep := g.rules[label]; dep != nil {
			if err := g.inherit(t, dep); err != nil {
				return err
			}
		}
	}
	// Generated headers are there if the user has built them.
	t.quoteDirs = append(t.quoteDirs, "bazel-bin")
	g.targets = append(g.targets, t)
	return nil
}

func (g ruleGraph) sourceFiles(r *rule) []string {
	if !r.isCUDA() && !r.isCpp() {
		return nil
	}
	var files []string
	for _, label := range g.walk(r.getAll("srcs", "hdrs", "textual_hdrs"), func(group *rule) []string {
		if group.isGroup() {
			return group.getAll("srcs", "actual")
		}
		return nil
	}) {
		if file, ok := g.sourceFile(label); ok && (r.isCUDA() || path.Ext(file) == ".cu" || path.Ext(file) == ".cuh") {
			files = append(files, file)
		}
	}
	return files
}

// inherit adds the macros and include directories that dep gives its dependents.
func (g ruleGraph) inherit(t *target, dep *rule) error {
	root, pkgDir := dep.directories()
	if !slices.Contains(t.quoteDirs, root) {
		t.quoteDirs = append(t.quoteDirs, root)
	}
	t.defines = append(t.defines, words(dep.get("defines", "host_defines"))...)
	for _, dir := range dep.get("includes") {
		t.systemDirs = append(t.systemDirs, path.Join(pkgDir, dir))
	}
	strip, prefix := strings.Join(dep.get("strip_include_prefix"), ""), strings.Join(dep.get("include_prefix"), "")
	stripped := path.Join(pkgDir, strip)
	if path.IsAbs(strip) {
		stripped = path.Join(root, strip)
	}
	if prefix != "" {
		dir, err := g.linkUnderPrefix(within(g.workspace, stripped), prefix)
		t.dirs = append(t.dirs, dir)
		return err
	} else if strip != "" {
		t.dirs = append(t.dirs, stripped)
	}
	return nil
}

const dontFollow = "DONT_FOLLOW_SYMLINKS_WHEN_TRAVERSING_THIS_DIRECTORY_VIA_A_RECURSIVE_TARGET_PATTERN"

// linkUnderPrefix returns a directory in which prefix leads to dir.
func (g ruleGraph) linkUnderPrefix(dir, prefix string) (string, error) {
	root := g.supportDir("prefixes", fmt.Sprintf("%.8x", sha256.Sum256([]byte(dir+"\x00"+prefix))))
	link := path.Join(root, path.Clean("/"+prefix))
	// Without this file Bazel would follow the link in search of packages.
	if err := writeFiles(path.Dir(link), map[string]string{dontFollow: ""}); err != nil {
		return "", err
	}
	if err := os.Symlink(dir, link); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return root, nil
}

// words splits options as Bazel does. Those that only analysis could expand keep their place, as text.
func words(options []string) []string {
	var all []string
	for _, option := range options {
		parser := shellwords.NewParser()
		split, err := parser.Parse(option)
		if err != nil || parser.Position >= 0 {
			split = []string{option}
		}
		all = append(all, split...)
	}
	return all
}
