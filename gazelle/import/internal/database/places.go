package database

import (
	"cmp"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// A move says that what was at theirs, where the database was made, is now at ours.
type move struct{ theirs, ours string }

// places translates the paths of the machine that made the database.
type places struct {
	// The project's own move.
	move
	built []move
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func isBuildDir(dir string) bool {
	return (exists(dir+"/CMakeCache.txt") || exists(dir+"/meson-info")) && !exists(dir+"/CMakeLists.txt")
}

// locate finds where the project was: the start of the paths whose removal leaves most names that exist here.
func locate(entries []*entry, root, home, workingDir string) (*places, bool) {
	var starts graph.Set[string]
	starts.Add(root)
	for _, dir := range []string{home, workingDir} {
		for ; dir != root && project.Within(root, dir); dir = path.Dir(dir) {
			if !isBuildDir(dir) {
				starts.Add(dir)
			}
		}
	}
	votes := map[move]int{}
	for _, e := range entries {
		for top := path.Dir(e.File); top != "/"; top = path.Dir(top) {
			for _, start := range starts.Items {
				if exists(start + e.File[len(top):]) {
					votes[move{top, start}]++
				}
			}
		}
	}
	if len(votes) == 0 {
		return nil, false
	}
	// Of moves that say the same, the deepest is the project's top.
	p := &places{move: slices.MinFunc(slices.Collect(maps.Keys(votes)), func(a, b move) int {
		return cmp.Or(votes[b]-votes[a], len(b.ours)-len(a.ours), len(a.theirs)-len(b.theirs), cmp.Compare(a.theirs+a.ours, b.theirs+b.ours))
	})}
	p.findBuilt(entries, home)
	return p, true
}

// findBuilt takes the directories in which commands ran, as far up as they hold none of the project's own sources.
func (p *places) findBuilt(entries []*entry, home string) {
	holdsSource := map[string]bool{"/": true}
	var ranIn, tops graph.Set[string]
	for _, e := range entries {
		ranIn.Add(e.Directory)
		if file := p.local(e.File); project.Within(p.ours, file) && exists(file) && !p.isInBuildDir(file) {
			for dir := path.Dir(e.File); !holdsSource[dir]; dir = path.Dir(dir) {
				holdsSource[dir] = true
			}
		}
	}
	for _, dir := range ranIn.Items {
		if !holdsSource[dir] {
			for !holdsSource[path.Dir(dir)] && path.Dir(path.Dir(dir)) != "/" && !isBuildDir(p.local(dir)) {
				dir = path.Dir(dir)
			}
			tops.Add(dir)
		}
	}
	for _, dir := range tops.Items {
		here := p.local(dir)
		if !exists(here) && !project.Within(home, p.ours) && len(tops.Items) == 1 {
			here = home // It came along with the database.
		}
		p.built = append(p.built, move{dir, here})
	}
}

func (p *places) isInBuildDir(name string) bool {
	for ; name != p.ours; name = path.Dir(name) {
		if isBuildDir(name) {
			return true
		}
	}
	return false
}

func (p *places) buildDirs() (dirs []string) {
	for _, m := range p.built {
		dirs = append(dirs, m.ours)
	}
	return dirs
}

// local returns where one of their paths is on this machine.
func (p *places) local(theirs string) string {
	for _, m := range append(slices.Clip(p.built), p.move) {
		if project.Within(m.theirs, theirs) {
			return m.ours + theirs[len(m.theirs):]
		}
	}
	return theirs
}
