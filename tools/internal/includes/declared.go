package includes

import (
	"os"
	"path"
	"slices"
	"strings"
)

// Undeclared returns the files that were read and are neither among the declared files nor beneath one of the
// directories. Without a sandbox a compiler finds such a file, and Bazel would not notice an edit to it.
func Undeclared(read, declared, directories []string) []string {
	known := map[string]bool{}
	for _, name := range slices.Concat(declared, directories) {
		known[path.Clean(name)] = true
	}
	var undeclared []string
	var identities []os.FileInfo
	for _, file := range read {
		if isWithin(path.Clean(file), known) {
			continue
		}
		// gcc resolves the links in a system header's path, so a declared file may come back under another name.
		if path.IsAbs(file) && identities == nil {
			identities = statAll(slices.Concat(declared, directories))
		}
		isAlias := path.IsAbs(file) && isWithinAny(file, identities)
		if !isAlias && !slices.Contains(undeclared, path.Clean(file)) {
			undeclared = append(undeclared, path.Clean(file))
		}
	}
	return undeclared
}

func isWithin(file string, known map[string]bool) bool {
	for ; file != ""; file = file[:max(strings.LastIndexByte(file, '/'), 0)] {
		if known[file] {
			return true
		}
	}
	return false
}

func statAll(names []string) []os.FileInfo {
	var infos []os.FileInfo
	for _, name := range names {
		if info, err := os.Stat(name); err == nil {
			infos = append(infos, info)
		}
	}
	return infos
}

func isWithinAny(file string, identities []os.FileInfo) bool {
	for ; file != "/"; file = path.Dir(file) {
		info, err := os.Stat(file)
		if err == nil && slices.ContainsFunc(identities, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			return true
		}
	}
	return false
}
