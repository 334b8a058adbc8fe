package compilecommands

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// places translates the paths of the machine that made the database.
type places struct {
	root string
	// What was at theirs is now at ours, which starts at root.
	theirs, ours string
	// home is the directory that holds the database now.
	home string
	// built holds their directories of build output.
	built []string
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func within(dir, name string) bool {
	return name == dir || strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}

// locate finds where the project was: the start of the paths whose removal leaves most names that exist here.
// It looks beneath dir, and beneath the directories between that and the database.
func locate(entries []*entry, root, dir, home string) (*places, bool) {
	type mapping struct{ theirs, ours string }
	starts := []string{dir}
	for d := home; within(filepath.Join(root, dir), filepath.Dir(d)) && d != "/"; d = filepath.Dir(d) {
		if relative, _ := filepath.Rel(root, d); !isBuildDir(d) { // d is beneath root
			starts = append(starts, relative)
		}
	}
	votes := map[mapping]int{}
	for _, e := range entries {
		for top := path.Dir(e.File); ; top = path.Dir(top) {
			for _, start := range starts {
				if exists(filepath.Join(root, start, e.File[len(top):])) {
					votes[mapping{top, start}]++
				}
			}
			if top == "/" {
				break
			}
		}
		if within(filepath.Join(root, dir), e.File) && exists(e.File) {
			votes[mapping{root, ""}] += 2 // made in this very place
		}
	}
	if len(votes) == 0 {
		return nil, false
	}
	best := slices.MinFunc(slices.Collect(maps.Keys(votes)), func(a, b mapping) int {
		return cmp.Or(votes[b]-votes[a], len(a.theirs)-len(b.theirs), cmp.Compare(a.theirs, b.theirs), cmp.Compare(a.ours, b.ours))
	})
	p := &places{root: root, theirs: best.theirs, ours: best.ours, home: home}
	p.findBuilt(entries)
	return p, true
}

func isBuildDir(dir string) bool {
	return exists(filepath.Join(dir, "CMakeCache.txt")) || exists(filepath.Join(dir, "meson-info"))
}

// findBuilt takes the directories in which commands ran, as far up as they hold none of the project's own sources.
func (p *places) findBuilt(entries []*entry) {
	holdsSource, ranIn := map[string]bool{"/": true}, map[string]bool{}
	for _, e := range entries {
		ranIn[e.Directory] = true
		if name, ok := p.inRepo(e.File); ok && !p.isInBuildDir(name) {
			for dir := path.Dir(e.File); !holdsSource[dir]; dir = path.Dir(dir) {
				holdsSource[dir] = true
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(ranIn)) {
		if holdsSource[dir] {
			continue
		}
		for !holdsSource[path.Dir(dir)] && path.Dir(path.Dir(dir)) != "/" {
			dir = path.Dir(dir)
		}
		if !slices.Contains(p.built, dir) {
			p.built = append(p.built, dir)
		}
	}
}

// isInBuildDir reports whether a path of the repository is in a build directory beneath the project's top.
func (p *places) isInBuildDir(name string) bool {
	for ; name != "." && name != p.ours; name = path.Dir(name) {
		if dir := filepath.Join(p.root, name); isBuildDir(dir) && !exists(filepath.Join(dir, "CMakeLists.txt")) {
			return true
		}
	}
	return false
}

func (p *places) isBuilt(theirs string) bool {
	return slices.ContainsFunc(p.built, func(dir string) bool { return within(dir, theirs) })
}

func (p *places) translate(theirs string) (name string, ok bool) {
	relative, _ := filepath.Rel(p.theirs, theirs) // both are absolute
	name = path.Join(p.ours, relative)
	return name, filepath.IsLocal(name) && exists(filepath.Join(p.root, name))
}

// inRepo returns the path from the repository's root, if the repository has it and the other build did not write it.
func (p *places) inRepo(theirs string) (name string, ok bool) {
	name, ok = p.translate(theirs)
	return name, ok && !p.isInBuildDir(name)
}

func (p *places) buildDirsInRepo() (dirs []string) {
	for _, dir := range p.built {
		if name, ok := p.translate(dir); ok && p.isInBuildDir(name) {
			dirs = append(dirs, name)
		}
	}
	return dirs
}

// onDisk finds a file or directory on this machine: in the repository, where it was, or in a build directory
// that has moved with the database. from is the directory of the command that names it.
func (p *places) onDisk(theirs, from string) (string, bool) {
	if name, ok := p.translate(theirs); ok {
		return filepath.Join(p.root, name), true
	}
	for top := from; top != "/"; top = path.Dir(top) {
		if moved := filepath.Join(p.home, strings.TrimPrefix(theirs, top)); within(top, theirs) && p.isBuilt(top) && exists(moved) {
			return moved, true
		}
	}
	return theirs, exists(theirs)
}
