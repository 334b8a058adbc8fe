package layering

import (
	"os"
	"path"
	"slices"
	"strings"
)

// SearchPath holds the directories that a command line names, in the order that compilers search them.
type SearchPath struct {
	quoted, angled []string
}

// SearchPathOf reads a compiler's arguments.
func SearchPathOf(args []string) SearchPath {
	system := values(args, "-isystem")
	// Compilers ignore -I for a system directory.
	plain := slices.DeleteFunc(values(args, "-I"), func(dir string) bool { return slices.Contains(system, dir) })
	return SearchPath{quoted: values(args, "-iquote"), angled: slices.Concat(plain, system, values(args, "-idirafter"))}
}

func values(args []string, flag string) []string {
	var found []string
	for i, arg := range args {
		if value, ok := strings.CutPrefix(arg, flag); ok && value != "" {
			found = append(found, value)
		} else if ok && i+1 < len(args) {
			found = append(found, args[i+1])
		}
	}
	return found
}

// find returns the file for "name" or <name>, or "" for one that only the compiler's own directories have.
func (s SearchPath) find(spelled, includerDir string) string {
	name, dirs := spelled[1:len(spelled)-1], s.angled
	if spelled[0] == '"' {
		dirs = slices.Concat([]string{includerDir}, s.quoted, s.angled)
	}
	for _, dir := range dirs {
		if info, err := os.Stat(path.Join(dir, name)); err == nil && !info.IsDir() {
			return path.Join(dir, name)
		}
	}
	return ""
}
