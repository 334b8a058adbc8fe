package convert

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/tools/commandline"
)

// compile gives a rule the sources and flags of a part, less what it inherits.
func (c *converter) compile(t *target, r *rule, p part, inherited project.Usage) {
	for _, g := range p {
		for _, source := range g.Sources {
			r.add("srcs", c.fileLabel(t, source))
			c.checkLanguage(t, g, source)
			if c.result.RuleOf[source] == "" {
				c.result.RuleOf[source], c.result.TargetOf[source] = r.label, c.layout.label(t.pkg, t.name)
			}
		}
	}
	g := p[0]
	r.addFlags("local_defines", definesClass, "%s", c.macros(t, r, without(g.Defines, inherited.Defines)))
	reach := c.scanner.reachOf(g)
	for _, header := range reach.contested(inherited.IncludeDirs) {
		c.result.Summary.Review.Add(fmt.Sprintf("Bazel orders include directories differently, so check that %s is not taken for %s.", reach.rivals[header], header))
	}
	common := c.preprocessorOptions(g, inherited)
	dirs := c.placesOf(without(g.IncludeDirs, inherited.IncludeDirs))
	if p.isCUDA() {
		for _, dir := range dirs {
			r.add("local_includes", relativeTo(t.pkg, dir))
		}
		r.addFlags("copts", cudaClass, "%s", append(c.compileOptions(t, r, g.CUDA), common...))
		onlyNVCC := fmt.Sprintf("select({\n%q: %%s,\n\"//conditions:default\": [],\n})", c.rulesLabel("//cuda:compiler_is_nvcc"))
		r.addFlags("copts", nvccClass, onlyNVCC, c.compileOptions(t, r, g.OnlyNVCC))
		r.addFlags("host_copts", coptsClass, "%s", c.compileOptions(t, r, g.Host))
		r.add("supported_archs", c.archs.supported(g)...)
		r.setIf("rdc", g.RDC)
		return
	}
	if len(p) == 1 {
		common = append(c.compileOptions(t, r, g.Host), common...)
	} else {
		for _, g := range p {
			r.addFlags(map[string]string{project.C: "conlyopts", project.CXX: "cxxopts"}[g.Language], coptsClass, "%s", c.compileOptions(t, r, g.Host))
		}
	}
	r.addFlags("copts", coptsClass, "%s", common)
	var searched []string
	for _, dir := range dirs {
		if searched = append(searched, path.Clean(c.relative(dir))); c.generated.includeDirs.Has(dir) {
			searched = append(searched, path.Join("$(BINDIR)", c.relative(dir)))
		}
	}
	r.addFlags("copts", includesClass, includeFunction+"(%s)", searched)
}

// checkLanguage refuses what Bazel, which goes by a file's suffix, would compile as another language.
func (c *converter) checkLanguage(t *target, g *project.Group, source string) {
	suffix := project.LanguageOf(source)
	if suffix != g.Language && (suffix != project.CXX || g.Language != project.CUDA) && (suffix != project.Assembly || g.Language != project.C) {
		c.obstruct(t, fmt.Sprintf("%s is compiled as %s, which its suffix does not tell Bazel. Rename it, or write its rule by hand", path.Base(source), g.Language))
	}
}

// preprocessorOptions returns the forced includes, and what undoes the macros that only Bazel passes on.
func (c *converter) preprocessorOptions(g *project.Group, inherited project.Usage) (options []string) {
	for _, define := range inherited.Defines {
		name := commandline.MacroName(define)
		if !slices.ContainsFunc(g.Defines, func(own string) bool { return commandline.MacroName(own) == name }) {
			options = append(options, "-U"+name)
		}
	}
	for _, dir := range g.IncludeDirs {
		if isSystemDir(dir) && !slices.Contains(c.SystemIncludeDirs, dir) {
			options = append(options, "-isystem "+escaped(dir))
			c.result.Summary.Machine.Add(dir)
		}
	}
	for _, header := range g.Forced {
		// Bazel searches the repository's root, and the same among its outputs.
		if c.IsGenerated(header) {
			header = c.generated.files[header].place
		}
		if path.IsAbs(header) {
			header = c.portablePath(header)
		}
		options = append(options, "-include "+escaped(header))
	}
	return options
}

// placesOf returns the directories of the repository that stand for some include directories.
func (c *converter) placesOf(dirs []string) (places []string) {
	for _, dir := range dirs {
		if c.IsSource(dir) {
			places = append(places, dir)
		}
		if moved := c.generated.placesOfDir[dir]; moved != nil {
			places = append(places, moved.Items...)
		}
	}
	return unique(places)
}

func relativeTo(pkg, dir string) string {
	relative, _ := filepath.Rel(pkg, dir) // Both are absolute.
	return relative
}

// escaped returns what Bazel turns into a word.
func escaped(word string) string { return buildfile.Quote(strings.ReplaceAll(word, "$", "$$")) }

var describesMachine = regexp.MustCompile(`^-m(arch|tune|cpu)=native`)

// compileOptions returns one item for each option.
func (c *converter) compileOptions(t *target, r *rule, options []commandline.Option) (items []string) {
	for _, option := range options {
		if describesMachine.MatchString(option[0]) {
			c.result.Summary.Machine.Add(option[0])
		}
		items = append(items, c.optionText(t, r, "additional_compiler_inputs", option))
	}
	// Bazel's toolchains turn on -Wall, under which the project may never have been built.
	if slices.Contains(items, "-Werror") && !slices.Contains(items, "-Wall") {
		items = slices.Insert(items, 0, "-Wno-all")
	}
	return items
}

// optionText quotes an option. A file of the project that it names becomes one of the rule's inputs.
func (c *converter) optionText(t *target, r *rule, inputs string, option []string) string {
	var words, labels []string
	const gap = "\x00"
	for _, word := range option {
		words = append(words, escaped(project.ReplacePaths(word, func(name string) string {
			file := path.Clean(name)
			if c.generated.files[file] == nil && (!c.IsSource(file) || !c.scanner.exists(file)) {
				return c.portablePath(name)
			}
			labels = append(labels, c.fileLabel(t, file))
			return gap
		})))
	}
	text := strings.Join(words, " ")
	for _, label := range labels {
		r.add(inputs, label)
		text = strings.Replace(text, gap, "$(location "+label+")", 1)
	}
	return text
}

// portablePath returns a path from the repository's root, where a test starts. Any other is listed for review.
func (c *converter) portablePath(name string) string {
	file := path.Clean(name)
	if c.IsGenerated(file) {
		file = c.usualPlace(file)
		c.result.Summary.Review.Add(fmt.Sprintf("%s is in the build directory. The rules have %s in its place, and put nothing there.", name, c.relative(file)))
	} else if !c.IsSource(file) {
		c.result.Summary.Machine.Add(name)
		return name
	}
	return path.Clean(c.relative(file)) + name[len(strings.TrimRight(name, "/")):]
}

// macros returns the items for some defines. The files that they name become the rule's data.
func (c *converter) macros(t *target, r *rule, defines []string) (items []string) {
	for _, define := range defines {
		items = append(items, escaped(project.ReplacePaths(define, func(name string) string {
			if absent := c.addData(r, name); absent != "" {
				t.absentData = append(t.absentData, absent)
			}
			return c.portablePath(name)
		})))
	}
	return items
}

// addData makes a file of the project, or the files of a directory, part of a rule's data. It returns the path of one that is not there.
func (c *converter) addData(r *rule, name string) (absent string) {
	file := path.Clean(name)
	if !c.IsSource(file) {
		return ""
	}
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return c.relative(file)
	case !info.IsDir():
		r.add("data", c.layout.fileLabel(r.pkg, file))
	case c.layout.names[file] != nil:
		c.result.Summary.Review.Add(fmt.Sprintf("Some rules name the directory %s, which is a package. List the files that they read in their data.", c.portablePath(name)))
	default:
		r.add("data", c.layout.directoryLabel(file))
	}
	return ""
}
