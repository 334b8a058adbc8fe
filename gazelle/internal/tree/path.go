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

// Located is a file, or something that belongs to one.
type Located interface{ location() string }

func (f *File) location() string { return f.Path }

// Between returns the items from one path up to another. Here and below, the items must be sorted by path.
func Between[T Located](items []T, from, to string) []T {
	index := func(path string) int {
		return sort.Search(len(items), func(i int) bool { return items[i].location() >= path })
	}
	return items[index(from):index(to)]
}

// Beneath returns the items that lie beneath dir.
func Beneath[T Located](items []T, dir string) []T {
	if dir == "" {
		return items
	}
	return Between(items, dir+"/", dir+"0") // '0' is the character after '/'
}

// Nearest returns the items beneath the closest ancestor of dir that has any.
func Nearest[T Located](items []T, dir string) []T {
	for ; len(items) > 1; dir = Parent(dir) {
		if found := Beneath(items, dir); len(found) > 0 {
			return found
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
