// Package ship writes the directory of a cuda_package: programs and shared libraries side by side, which find each other
// there, and beside each the data that Bazel would give it.
package ship

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
)

// A Target is one program or shared library that the user named.
type Target struct {
	Label, Path string
	// Runfiles has the path of each by its place in the tree, such as _main/data/table.bin.
	Runfiles map[string]string
	// RepoMapping is the file by which Bazel's runfiles libraries look up repositories, if there is one.
	RepoMapping string
}

// A Package says what to ship.
type Package struct {
	Targets    []Target
	WithNVIDIA bool
	// Provided has patterns for the libraries that the destination has.
	Provided []string
}

// Bazel gathers the libraries that a program links under a directory with this prefix. The toolkit's have two directories there.
const (
	solibPrefix      = "_solib_"
	toolkitDirectory = "cuda_toolkit"
	compatDirectory  = "cuda_compat"
)

var (
	ofTheSystem = []string{
		"ld-linux-*", "libc.so.6", "libdl.so.2", "libgcc_s.so.1", "libm.so.6", "libmvec.so.1", "libpthread.so.0", "libresolv.so.2",
		"librt.so.1", "libstdc++.so.6", "libutil.so.1",
	}
	ofTheDriver = []string{"libcuda.so*", "libnvcuvid.so*", "libnvidia-*", "libnvoptix.so*"}
)

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// A file is a target's own, or one of its runfiles.
type file struct {
	*linkage // Nil for data.
	path     string
	target   *Target
	runfile  string
}

func (f file) isTarget() bool { return f.runfile == "" }

// solibDirectory is empty unless Bazel has put the file among the libraries that programs link.
func (f file) solibDirectory() string {
	if _, inRepository, _ := strings.Cut(f.runfile, "/"); !strings.HasPrefix(inRepository, solibPrefix) {
		return ""
	}
	return path.Base(path.Dir(f.runfile))
}

func (f file) isNVIDIAs() bool {
	return f.solibDirectory() == toolkitDirectory || f.solibDirectory() == compatDirectory
}

func (f file) topName() string {
	if f.isLibrary {
		return cmp.Or(f.soname, filepath.Base(f.path))
	}
	return filepath.Base(f.path)
}

// layout has each file by its place in the package.
type layout struct {
	Package
	places map[string]file
	// needed has the names that any file asks the loader for, and leftOut those of the libraries that are elsewhere on purpose.
	needed, leftOut map[string]bool
}

// Write fills the directory.
func (p Package) Write(directory string) error {
	for _, pattern := range p.Provided {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("provided_libraries has %q, which is not a name or a pattern such as \"libtorch*.so\"", pattern)
		}
	}
	l := layout{Package: p, places: map[string]file{}, needed: map[string]bool{}, leftOut: map[string]bool{}}
	for i := range p.Targets {
		own, err := l.read(file{path: p.Targets[i].Path, target: &p.Targets[i]})
		if err != nil {
			return err
		} else if own.linkage == nil {
			return fmt.Errorf("targets has %s, whose file %s is neither a program nor a shared library. "+
				"Put a library under a cuda_device_link with linkshared = True, and other files into a program's data", own.target.Label, own.path)
		} else if own.isLibrary && matches(ofTheDriver, own.topName()) {
			return fmt.Errorf("targets has %s, which is the driver's %s or a stub of it. Remove it", own.target.Label, own.topName())
		}
		if err := l.place(own.topName(), own); err != nil {
			return err
		}
	}
	if err := l.placeRunfiles(); err != nil {
		return err
	}
	for _, place := range slices.Sorted(maps.Keys(l.places)) {
		if err := l.write(directory, place); err != nil {
			return err
		}
	}
	return nil
}

func (l *layout) read(f file) (_ file, err error) {
	if f.linkage, err = readLinkage(f.path); f.linkage != nil {
		for _, name := range f.needed {
			l.needed[name] = true
		}
	}
	return f, err
}

func (l *layout) placeRunfiles() error {
	var runfiles []file
	owns := slices.Collect(maps.Values(l.places))
	slices.SortFunc(owns, func(a, b file) int { return strings.Compare(a.path, b.path) })
	for _, own := range owns {
		for _, name := range slices.Sorted(maps.Keys(own.target.Runfiles)) {
			runfile, err := l.read(file{path: own.target.Runfiles[name], target: own.target, runfile: name})
			if err != nil {
				return err
			}
			// A shared library's runfiles have it a second time, under a name of Bazel's.
			isAlias := runfile.solibDirectory() != "" && !l.needed[path.Base(name)] && haveSameBytes(runfile.path, own.path)
			if runfile.path != own.path && !isAlias {
				runfiles = append(runfiles, runfile)
			}
		}
	}
	treeOf := map[*Target]string{}
	for _, own := range owns {
		treeOf[own.target] = own.topName() + ".runfiles"
	}
	for _, runfile := range runfiles {
		for _, place := range l.placesOf(runfile, treeOf[runfile.target]) {
			if err := l.place(place, runfile); err != nil {
				return err
			}
			if mapping := runfile.target.RepoMapping; mapping != "" && strings.Contains(place, "/") {
				l.places[treeOf[runfile.target]+"/_repo_mapping"] = file{path: mapping}
			}
		}
	}
	return nil
}

// placesOf says where a runfile goes. Nothing shows whether a plug-in is opened by its name or through the runfiles, so it gets both.
func (l *layout) placesOf(f file, tree string) []string {
	inTree := path.Join(tree, f.runfile)
	if f.linkage == nil || !f.isLibrary {
		return []string{inTree}
	}
	name := path.Base(f.runfile)
	if l.needed[f.soname] {
		name = f.soname
	}
	isDrivers := f.solibDirectory() != compatDirectory && matches(ofTheDriver, cmp.Or(f.soname, name))
	switch {
	case isDrivers || f.isNVIDIAs() && !l.WithNVIDIA || matches(l.Provided, name):
		l.leftOut[name] = true
		return nil
	case f.solibDirectory() != "" || l.needed[name]:
		return []string{name}
	}
	return []string{name, inTree}
}

func (l *layout) place(place string, f file) error {
	other, isTaken := l.places[place]
	if !isTaken {
		l.places[place] = f
	} else if other.path != f.path && !haveSameBytes(other.path, f.path) {
		return fmt.Errorf("two different files would be called %s: %s, for %s, and %s, for %s. Rename one, or put them into separate packages",
			place, other.path, other.target.Label, f.path, f.target.Label)
	}
	return nil
}

// haveSameBytes is false if either file cannot be read.
func haveSameBytes(first, second string) bool {
	a, errA := os.Stat(first)
	b, errB := os.Stat(second)
	if errA != nil || errB != nil || a.Size() != b.Size() {
		return false
	} else if os.SameFile(a, b) {
		return true
	}
	sumA, sumB := sha256.New(), sha256.New()
	return copyTo(sumA, first) == nil && copyTo(sumB, second) == nil && bytes.Equal(sumA.Sum(nil), sumB.Sum(nil))
}

func copyTo(out io.Writer, name string) error {
	in, err := os.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	_, err = io.Copy(out, in)
	return err
}

func (l *layout) write(directory, place string) error {
	f, output := l.places[place], filepath.Join(directory, place)
	if err := os.MkdirAll(filepath.Dir(output), 0o777); err != nil {
		return err
	}
	if err := action.WriteFile(output, func(out io.Writer) error { return copyTo(out, f.path) }); err != nil {
		return err
	}
	// Bazel makes every output executable in any case.
	if err := os.Chmod(output, 0o755); err != nil || f.linkage == nil {
		return err
	}
	top, runPaths := origin+strings.Repeat("/..", strings.Count(place, "/")), f.portable()
	// NVIDIA's licence is for unmodified files.
	if len(runPaths) < len(f.runPaths) || len(runPaths) > 0 && !f.isNVIDIAs() {
		var err error
		if runPaths, err = setRunPaths(output, top, runPaths); err != nil {
			return fmt.Errorf("cannot edit the copy of %s: %w", f.path, err)
		}
	}
	// NVIDIA's plug-ins need libraries, such as MPI's, that only their users have.
	if f.isNVIDIAs() {
		return nil
	}
	for _, name := range f.needed {
		_, isHere := l.places[name]
		if isHere && f.isTarget() && !reaches(runPaths, top) {
			return fmt.Errorf("%s needs %s, and has no run path by which to find it. Link it with -Wl,-rpath,'$$ORIGIN'", f.target.Label, name)
		} else if !isHere && !l.leftOut[name] && !matches(slices.Concat(ofTheSystem, ofTheDriver, l.Provided), name) {
			return fmt.Errorf("%s needs %s, which no dependency of %s brings. Depend on a cc_import of it, "+
				"or add %[2]q to provided_libraries if the machines that run the package have it", place, name, f.target.Label)
		}
	}
	return nil
}
