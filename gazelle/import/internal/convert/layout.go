package convert

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// layout says which directories are packages, and how a rule names a file or a header.
//
// A target goes into the directory that declares it. An include directory without sources is a package too. Each package
// has one library of its headers, without flags or deps, so no header belongs to whichever target happens to use it.
type layout struct {
	*converter
	// names has the names that are taken in each package.
	names map[string]map[string]bool
	// exports has the files of each package that another names.
	exports         map[string]*graph.Set[string]
	headerLibraries map[string]*rule
	directories     map[string]*rule
	beneath         map[string][]string
	rootIncludeDir  *rule
}

func newLayout(c *converter) *layout {
	l := &layout{
		converter: c, names: map[string]map[string]bool{}, exports: map[string]*graph.Set[string]{},
		headerLibraries: map[string]*rule{}, directories: map[string]*rule{}, beneath: map[string][]string{},
	}
	for dir, names := range c.repo.Packages {
		l.addPackage(dir)
		for _, name := range names {
			l.names[dir][name] = true
		}
	}
	l.addPackage(c.SourceDir)
	l.addPackage(path.Join(c.SourceDir, GeneratedDir))
	holdsSources := map[string]bool{}
	var includeDirs graph.Set[string]
	for _, t := range c.targets {
		t.pkg = l.committable(t.Dir)
		l.addPackage(t.pkg)
		includeDirs.Add(t.Public.IncludeDirs...)
		for _, g := range t.Groups {
			includeDirs.Add(g.IncludeDirs...)
			for _, source := range g.Sources {
				for dir := path.Dir(source); !holdsSources[dir]; dir = path.Dir(dir) {
					holdsSources[dir] = true
				}
			}
		}
	}
	for _, dir := range includeDirs.Items {
		if !holdsSources[dir] && len(l.repo.FilesBeneath(dir)) > 0 {
			l.addPackage(l.committable(dir))
		}
	}
	return l
}

func (l *layout) addPackage(dir string) {
	if l.names[dir] == nil {
		l.names[dir] = map[string]bool{}
	}
}

// committable returns the closest directory of the project that can have a BUILD file.
func (l *layout) committable(dir string) string {
	if !l.IsSource(dir) {
		return l.SourceDir
	}
	for _, submodule := range l.repo.Submodules {
		if project.Within(submodule, dir) {
			dir = path.Dir(submodule)
		}
	}
	for l.repo.Occupied[dir] && dir != l.SourceDir {
		dir = path.Dir(dir)
	}
	return dir
}

// packageOf returns the package that a file of the repository is in.
func (l *layout) packageOf(file string) string {
	dir := path.Dir(file)
	for l.names[dir] == nil && dir != l.Root {
		dir = path.Dir(dir)
	}
	l.addPackage(dir)
	return dir
}

// take returns a name that is free in a package. A rule cannot have a file's name, nor a program that of a directory.
func (l *layout) take(pkg, name string, isProgram bool) string {
	isTaken := func(name string) bool {
		info, err := os.Stat(path.Join(pkg, name))
		return l.names[pkg][name] || err == nil && (isProgram || !info.IsDir())
	}
	free := name
	for i := 2; isTaken(free); i++ {
		free = fmt.Sprintf("%s_%d", name, i)
	}
	l.names[pkg][free] = true
	return free
}

func (l *layout) label(pkg, name string) string { return "//" + l.relative(pkg) + ":" + name }

// projectOnly is the visibility of what only the project's own rules name.
func (l *layout) projectOnly() string { return l.label(l.SourceDir, "__subpackages__") }

// fileLabel returns how a rule in the package from names a file of the tree.
func (l *layout) fileLabel(from, file string) string {
	pkg := l.packageOf(file)
	name := strings.TrimPrefix(file, pkg+"/")
	if pkg == from {
		return name
	}
	addTo(l.exports, pkg, name)
	return l.label(pkg, name)
}

// directoryLabel returns a filegroup of all that is in a directory.
func (l *layout) directoryLabel(dir string) string {
	if l.directories[dir] == nil {
		pkg := l.packageOf(dir)
		name := strings.TrimPrefix(dir, pkg+"/")
		l.directories[dir] = l.newRule("filegroup", pkg, l.take(pkg, slug(name)+"_files", false))
		l.directories[dir].glob("srcs", name+"/**")
		l.directories[dir].add("visibility", l.projectOnly())
	}
	return l.directories[dir].label
}

func slug(text string) string { return strings.Trim(notInName.ReplaceAllString(text, "_"), "_") }

var headerSuffixes = strings.Fields(".h .hh .hpp .hxx .h++ .H .cuh .cuhpp .inc .inl .ipp .tcc .tpp .txx .def .cuinl")

func isHeader(file string) bool { return slices.Contains(headerSuffixes, path.Ext(file)) }

// headerLabel returns the library that has an included file. Headers are in a glob, so new ones need no edit.
func (l *layout) headerLabel(file string) string {
	pkg := l.packageOf(file)
	library := l.headerLibraries[pkg]
	if library == nil {
		library = l.newRule("cc_library", pkg, l.take(pkg, "headers", false))
		library.add("visibility", l.projectOnly())
		l.headerLibraries[pkg] = library
	}
	name := strings.TrimPrefix(file, pkg+"/")
	if top, _, isNested := strings.Cut(name, "/"); !isHeader(file) {
		library.add("textual_hdrs", name)
	} else if isNested {
		library.glob("hdrs", top+"/**/*"+path.Ext(file))
	} else {
		library.glob("hdrs", "*"+path.Ext(file))
	}
	return library.label
}

// headersIn returns the libraries of all headers that an include directory offers to a target's users. A directory above the
// target, such as the project's top, stands for the target's own, and not for the tests and samples beside it.
func (l *layout) headersIn(dir string, t *target) []string {
	if project.Within(dir, t.Dir) {
		dir = t.Dir
	}
	if _, seen := l.beneath[dir]; !seen {
		var labels graph.Set[string]
		for _, file := range l.repo.FilesBeneath(dir) {
			// Libraries such as Eigen name their headers without a suffix, and keep them in subdirectories.
			isBare := path.Ext(file) == "" && path.Dir(file) != dir && dir != t.Dir && !slices.Contains([]string{"BUILD", "Makefile", "LICENSE"}, path.Base(file))
			if isHeader(file) || isBare {
				labels.Add(l.headerLabel(file))
			}
		}
		l.beneath[dir] = labels.Items
	}
	return l.beneath[dir]
}

// rootIncludeLabel returns the target that makes the repository's root an include directory, which cc_library refuses to.
func (l *layout) rootIncludeLabel() string {
	if l.rootIncludeDir == nil {
		l.rootIncludeDir = l.newRule(rootIncludeRule, l.SourceDir, l.take(l.SourceDir, rootIncludeRule, false))
		l.rootIncludeDir.add("visibility", l.projectOnly())
	}
	return l.rootIncludeDir.label
}

// unbuilt returns, for each package, the sources that lie beside compiled ones and are not compiled.
func (l *layout) unbuilt() map[string][]string {
	compiles := map[string]bool{}
	for source := range l.result.RuleOf {
		compiles[path.Dir(source)] = true
	}
	patterns := map[string][]string{}
	for _, file := range l.repo.Files {
		if compiles[path.Dir(file)] && project.LanguageOf(file) != "" && l.result.RuleOf[file] == "" {
			pkg := l.packageOf(file)
			dir, name := path.Split(strings.TrimPrefix(file, pkg+"/"))
			pattern := cmp.Or(dir, "./") + name
			if strings.Contains(pattern, " ") {
				pattern = `"` + pattern + `"`
			}
			patterns[pkg] = append(patterns[pkg], pattern)
		}
	}
	return patterns
}
