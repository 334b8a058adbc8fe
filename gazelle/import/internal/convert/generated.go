package convert

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// A generatedFile is one that the other build writes. It comes from the first of these: a rule of the user's, a rule
// over its template, a copy in the tree, and a placeholder that fails until the user fills it in.
type generatedFile struct {
	path string
	// place is its path in the repository, or among Bazel's outputs.
	place string
	// groups are those that compile it. isIncluded is set if something includes or names it.
	groups     []*project.Group
	isIncluded bool
	// label stands for it in srcs. It is "" for a copy.
	label    string
	template *template
	// waitsFor is the label of its placeholder.
	waitsFor string
}

type generatedFiles struct {
	*converter
	pkg   string
	files map[string]*generatedFile
	// placesOfDir has the directories that stand for each of the other build's, and includeDirs all of those.
	placesOfDir     map[string]*graph.Set[string]
	includeDirs     graph.Set[string]
	headerLibraries map[string]*rule
	// dirsOfUser are the usual places of the files that the user's rules make.
	dirsOfUser map[string]bool
	// ready has the headers that are made from templates beneath each public include directory.
	ready map[string][]string
}

func placeGenerated(c *converter) *generatedFiles {
	g := &generatedFiles{
		converter: c, pkg: path.Join(c.SourceDir, GeneratedDir), files: map[string]*generatedFile{},
		placesOfDir: map[string]*graph.Set[string]{}, headerLibraries: map[string]*rule{}, dirsOfUser: map[string]bool{}, ready: map[string][]string{},
	}
	templates := newTemplates(c)
	for _, t := range c.targets {
		g.collect(t, templates)
	}
	taken := g.outputsOfUser()
	fromTemplate, waiting := map[string][]*generatedFile{}, map[string][]*generatedFile{}
	for _, name := range sortedKeys(g.files) {
		f := g.files[name]
		f.place = cmp.Or(taken[name], g.usualPlace(name))
		pkg := c.layout.packageOf(f.place)
		f.label = c.layout.label(pkg, strings.TrimPrefix(f.place, pkg+"/"))
		g.moveDirs(f)
		if taken[name] != "" {
			g.dirsOfUser[path.Dir(g.usualPlace(name))] = true
			continue
		}
		wasCopied := c.scanner.exists(f.place)
		if f.template = templates.find(name); f.template != nil && !wasCopied {
			fromTemplate[f.template.file] = append(fromTemplate[f.template.file], f)
		} else if copies := c.options.CopyGenerated && c.scanner.exists(name); copies || wasCopied {
			if f.label = ""; copies {
				c.result.Copies[f.place] = name
			}
		} else {
			waiting[path.Dir(f.place)] = append(waiting[path.Dir(f.place)], f)
		}
	}
	for _, file := range sortedKeys(fromTemplate) {
		g.expand(fromTemplate[file])
	}
	for _, dir := range sortedKeys(waiting) {
		g.addPlaceholder(dir, waiting[dir])
	}
	return g
}

func (g *generatedFiles) file(name string) *generatedFile {
	if g.files[name] == nil {
		g.files[name] = &generatedFile{path: name}
	}
	return g.files[name]
}

// collect finds the generated files that a target needs.
func (g *generatedFiles) collect(t *target, templates *templates) {
	words := slices.Concat(t.Link, t.Objects)
	for _, group := range t.Groups {
		for _, source := range group.Sources {
			if g.IsGenerated(source) {
				g.file(source).groups = append(g.file(source).groups, group)
			}
		}
		for _, file := range slices.Concat(g.scanner.reachOf(group).files.Items, group.Forced) {
			if g.IsGenerated(file) {
				g.file(file).isIncluded = true
			}
		}
		words = slices.Concat(words, slices.Concat(slices.Concat(group.Host, group.CUDA, group.OnlyNVCC)...))
	}
	for _, word := range words {
		project.ReplacePaths(word, func(name string) string {
			if name = path.Clean(name); g.IsGenerated(name) && (g.Promised[name] || g.scanner.exists(name) || name == word) {
				g.file(name).isIncluded = true
			}
			return name
		})
	}
	for _, dir := range t.Public.IncludeDirs {
		if _, seen := g.ready[dir]; !seen && g.IsGenerated(dir) {
			g.collectPublic(dir, templates)
		}
	}
}

// collectPublic adds the headers that only a library's users include.
func (g *generatedFiles) collectPublic(dir string, templates *templates) {
	g.ready[dir] = nil
	_ = filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error { // A directory that is not there has no headers.
		if err == nil && entry.IsDir() && (entry.Name() == "CMakeFiles" || entry.Name() == "_deps") {
			return fs.SkipDir
		}
		if isHeader(file) && templates.find(file) != nil {
			g.file(file).isIncluded, g.ready[dir] = true, append(g.ready[dir], file)
		}
		return err
	})
}

// usualPlace mirrors the build directory in one package.
func (c *converter) usualPlace(name string) string {
	return path.Join(c.SourceDir, GeneratedDir, strings.TrimPrefix(name, cmp.Or(c.BuildDirOf(name), c.SourceDir)))
}

// outputsOfUser pairs generated files with the outputs of the user's rules. Each takes the one whose path ends most like its own.
func (g *generatedFiles) outputsOfUser() map[string]string {
	taken := map[string]string{}
	for base, files := range byBaseName(sortedKeys(g.files)) {
		for _, output := range g.scanner.outputsNamed[base] {
			best := slices.MaxFunc(files, func(a, b string) int { return commonEnd(a, output) - commonEnd(b, output) })
			if taken[best] == "" || commonEnd(best, output) > commonEnd(best, taken[best]) {
				taken[best] = output
			}
		}
	}
	return taken
}

// commonEnd counts the names in which two paths end alike.
func commonEnd(a, b string) (count int) {
	for ; a != "/" && path.Base(a) == path.Base(b); a, b = path.Dir(a), path.Dir(b) {
		count++
	}
	return count
}

// moveDirs notes where the include directories above a header have gone.
func (g *generatedFiles) moveDirs(f *generatedFile) {
	for from, to := f.path, f.place; f.isIncluded && path.Base(from) == path.Base(to) && to != g.pkg && to != g.Root; {
		from, to = path.Dir(from), path.Dir(to)
		addTo(g.placesOfDir, from, to)
		g.includeDirs.Add(to)
	}
}

// areSourcesOfOneRule reports whether one label can stand for all of some files.
func areSourcesOfOneRule(files []*generatedFile) bool {
	return !slices.ContainsFunc(files, func(f *generatedFile) bool { return f.isIncluded || !slices.Equal(f.groups, files[0].groups) })
}

// Placeholder is in the command of a genrule that the user has yet to write.
const Placeholder = "TODO: write this generator"

// addPlaceholder leaves one rule for the generator of a directory's files. If they are just sources, the rule's label stands
// for them, so that a rule of any kind can take its place.
func (g *generatedFiles) addPlaceholder(dir string, files []*generatedFile) {
	name := strings.TrimSuffix("generate_"+slug(strings.TrimPrefix(dir, g.pkg)), "_")
	byLabel := areSourcesOfOneRule(files)
	// A rule that makes some of the directory's files by name is not taken to make the others.
	isWritten := byLabel && slices.Contains(g.repo.Packages[g.pkg], name) && !g.dirsOfUser[dir]
	if !isWritten {
		r := g.newRule("genrule", g.pkg, g.layout.take(g.pkg, name, false))
		name = r.name
		r.comment = Placeholder + ", and import again. Or import with -copy_generated."
		if byLabel {
			r.comment += " Any rule of this name that makes the sources will do, such as a cuda_instances."
		}
		r.manual = "It has no command yet."
		r.values["cmd"] = quote(fmt.Sprintf("echo '%s: %s' >&2; exit 1", r.label, Placeholder))
		r.add("visibility", g.layout.projectOnly())
		var names []string
		for _, f := range files {
			r.add("outs", strings.TrimPrefix(f.place, g.pkg+"/"))
			f.waitsFor, names = r.label, append(names, path.Base(f.place))
		}
		g.result.Summary.ToDo.Add(fmt.Sprintf("Write the generator %s, for %s.", r.label, few(names)))
		g.result.Summary.hasPlaceholder = true
	}
	for _, f := range files {
		if byLabel {
			f.label = g.layout.label(g.pkg, name)
		}
	}
}

func (g *generatedFiles) wait(t *target, f *generatedFile) {
	if f.waitsFor != "" && t != nil {
		t.obstacle = cmp.Or(t.obstacle, "it needs "+f.waitsFor+", which has no command yet")
	}
}

func (g *generatedFiles) fileLabel(t *target, name string) string {
	f := g.files[name]
	if g.wait(t, f); f.label == "" {
		return g.layout.fileLabel(t.pkg, f.place)
	}
	return f.label
}

// headerLabel returns the library that has a generated header. Headers that wait for a generator are apart from the others.
func (g *generatedFiles) headerLabel(t *target, name string) string {
	f := g.files[name]
	g.wait(t, f)
	pkg := g.layout.packageOf(f.place)
	key := cmp.Or(f.waitsFor, pkg)
	if g.headerLibraries[key] == nil {
		libraryName := "generated_headers"
		if f.waitsFor != "" {
			libraryName = f.waitsFor[strings.LastIndex(f.waitsFor, ":")+1:] + "_headers"
		}
		r := g.newRule("cc_library", pkg, g.layout.take(pkg, libraryName, false))
		r.add("visibility", g.layout.projectOnly())
		if f.waitsFor != "" {
			r.manual = "It needs " + f.waitsFor + ", which has no command yet."
		}
		g.headerLibraries[key] = r
	}
	attribute := "textual_hdrs"
	if isHeader(name) {
		attribute = "hdrs"
	}
	g.headerLibraries[key].add(attribute, strings.TrimPrefix(f.place, pkg+"/"))
	return g.headerLibraries[key].label
}

// readyIn returns the libraries of the headers from templates in a public include directory.
func (g *generatedFiles) readyIn(dir string) (labels []string) {
	for _, file := range g.ready[dir] {
		labels = append(labels, g.headerLabel(nil, file))
	}
	return unique(labels)
}
