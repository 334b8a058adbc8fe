// Package includes resolves a target's include directories, and finds the headers that a compiler did not read.
package includes

import (
	"path"
	"slices"
	"strings"
)

// anyConfiguration stands for the configuration in the directory of generated headers. Bazel's path
// mapping rewrites the paths of files but not strings, so the rules send directories in this form.
const anyConfiguration = "bazel-out/*/"

// Resolve returns dirs, with a generated directory once for every configuration that one of files comes from.
func Resolve(dirs, files []string) []string {
	roots := outputRoots(files)
	var resolved []string
	for _, dir := range dirs {
		rest, generated := strings.CutPrefix(dir, anyConfiguration)
		if !generated {
			resolved = append(resolved, dir)
			continue
		}
		for _, root := range roots {
			resolved = append(resolved, root+rest)
		}
	}
	return resolved
}

func outputRoots(files []string) []string {
	var roots []string
	for _, file := range files {
		rest, generated := strings.CutPrefix(file, "bazel-out/")
		if !generated {
			continue
		}
		root := file[:len(file)-len(rest)+strings.IndexByte(rest, '/')+1]
		if !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

// Unused returns the headers that are not among the files read. A header may be a generated directory.
// A file that was read under an absolute path keeps every header with the same base name in use:
// compilers may resolve symbolic links, and a header wrongly called unused means stale output.
func Unused(headers, read []string) []string {
	if len(headers) == 0 {
		return nil
	}
	used := make(map[string]bool, len(read))
	resolvedNames := map[string]bool{}
	for _, file := range read {
		// Thousands of headers share a few directories, so each walk ends at one that was seen.
		for file = path.Clean(file); file != "" && !used[file]; {
			used[file] = true
			if path.IsAbs(file) {
				resolvedNames[path.Base(file)] = true
			}
			file = file[:max(strings.LastIndexByte(file, '/'), 0)]
		}
	}
	var unused []string
	for _, header := range headers {
		if !used[header] && !resolvedNames[path.Base(header)] {
			unused = append(unused, header)
		}
	}
	return unused
}
