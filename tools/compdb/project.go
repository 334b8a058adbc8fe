package main

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// A target is what it takes to parse some files. Its paths are as actions see them, or absolute.
type target struct {
	// isCUDA is false for a C++ library that only holds CUDA headers.
	isCUDA                      bool
	files                       []string
	archs                       []string
	options                     map[options.Origin][]string
	defines                     []string
	quoteDirs, dirs, systemDirs []string
	toolkitDirs                 []string
	toolkitVersion              string
}

type project struct {
	workspace string
	// execRoot is empty if nothing was analysed.
	execRoot   string
	targets    []*target
	incomplete bool
}

// toolkit returns a target that knows the toolkit, or nil.
func (p *project) toolkit() *target {
	for _, t := range p.targets {
		if t.toolkitVersion != "" {
			return t
		}
	}
	return nil
}

// supportDir is beside clangd's own cache, which version control should ignore already.
func (p *project) supportDir(elem ...string) string {
	return filepath.Join(p.workspace, ".cache", "rules_fatbin", filepath.Join(elem...))
}

// locate makes an action's path valid from the workspace, whatever Bazel's convenience links are called.
func (p *project) locate(path string) string {
	switch first, _, _ := strings.Cut(path, "/"); {
	case p.execRoot == "":
		return path
	case first == "external":
		// The links in the execution root last only until a build that does not need them.
		return filepath.Join(p.execRoot, "..", "..", path)
	case first == "bazel-out" || first == "..":
		return filepath.Join(p.execRoot, path)
	}
	return path
}

var (
	sourceSuffixes = strings.Fields(".cu .cc .cpp .cxx .c++ .C")
	headerSuffixes = strings.Fields(".cuh .h .hh .hpp .hxx .h++ .H .cuhpp")
)

// entries gives each file one entry. clangd would otherwise lend a header the command of some C++ source.
func (p *project) entries(view string) ([]entry, error) {
	if len(p.targets) == 0 {
		return nil, nil
	}
	toolkitFlags, err := p.prepareToolkit()
	if err != nil {
		return nil, err
	}
	byFile := map[string]entry{}
	// A CUDA target knows more about a file than a C++ library that has it too.
	for _, wantCUDA := range []bool{true, false} {
		for _, t := range p.targets {
			if t.isCUDA != wantCUDA {
				continue
			}
			flags, err := p.flags(t, view)
			if err != nil {
				return nil, err
			}
			for _, file := range t.files {
				isHeader := slices.Contains(headerSuffixes, filepath.Ext(file))
				if _, done := byFile[file]; done || !isHeader && !slices.Contains(sourceSuffixes, filepath.Ext(file)) {
					continue
				}
				args := slices.Concat([]string{"clang++", "-x", "cuda"}, flags, toolkitFlags)
				if isHeader {
					args = append(args, "-Wno-pragma-once-outside-header", "-Wno-unused-function", "-Wno-unused-const-variable")
				}
				byFile[file] = entry{Directory: p.workspace, File: file, Arguments: append(args, "-c", file)}
			}
		}
	}
	return slices.SortedFunc(maps.Values(byFile), func(a, b entry) int { return strings.Compare(a.File, b.File) }), nil
}
