package layering

import (
	"os"
	"path"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// SearchPath holds the directories that a command line names, in the order that compilers search them.
type SearchPath struct {
	quoted, angled []string
}

// SearchPathOf reads a compiler's options.
func SearchPathOf(all options.List) SearchPath {
	system := all.Named("-isystem").Values()
	// Compilers ignore -I for a system directory.
	plain := slices.DeleteFunc(all.Named("-I").Values(), func(dir string) bool { return slices.Contains(system, dir) })
	return SearchPath{quoted: all.Named("-iquote").Values(), angled: slices.Concat(plain, system, all.Named("-idirafter").Values())}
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
