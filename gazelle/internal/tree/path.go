package tree

import (
	"sort"
	"strings"
)

// Parent returns the directory of a clean path; "" is the root.
func Parent(path string) string {
	return path[:max(strings.LastIndexByte(path, '/'), 0)]
}

// Contains reports whether path is dir or lies beneath it.
func Contains(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return dir == "" || ok && (rest == "" || rest[0] == '/')
}

// Beneath returns the items that lie beneath dir. They must be sorted by path.
func Beneath[T any](items []T, path func(T) string, dir string) []T {
	if dir == "" {
		return items
	}
	from := func(prefix string) int {
		return sort.Search(len(items), func(i int) bool { return path(items[i]) >= prefix })
	}
	return items[from(dir+"/"):from(dir+"0")] // '0' is the character after '/'
}

// Nearest returns the items beneath the closest ancestor of dir that has any. They must be sorted by path.
func Nearest[T any](items []T, path func(T) string, dir string) []T {
	for ; dir != "" && len(items) > 1; dir = Parent(dir) {
		if near := Beneath(items, path, dir); len(near) > 0 {
			return near
		}
	}
	return items
}

// TargetName replaces the characters that would make a target awkward to name in a shell.
func TargetName(name string) string {
	return strings.Map(func(r rune) rune {
		if r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '0' && r <= '9' || strings.ContainsRune("_-+.", r) {
			return r
		}
		return '_'
	}, name)
}
