// Package cmake reads a project from a configured CMake build directory.
//
// The File API gives each target's sources, flags and link line. It does not say what is public, which targets have
// relocatable device code, what a soname is, or what a static library needs. probe.cmake asks CMake for those.
package cmake

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/tools/commandline"
)

var kinds = map[string]project.Kind{
	"STATIC_LIBRARY": project.Static, "OBJECT_LIBRARY": project.Objects, "INTERFACE_LIBRARY": project.Interface,
	"SHARED_LIBRARY": project.Shared, "MODULE_LIBRARY": project.Plugin, "EXECUTABLE": project.Program,
}

type reader struct {
	*buildDir
	project    *project.Project
	reply      *reply
	properties map[string]properties
	// described has the File API's targets and the probes by name, and byID the same by id.
	described, byID map[string]*target
	targets         map[string]*project.Target
	// madeBy has the target that makes each library, program and object.
	madeBy map[string]*project.Target
}

// Read reads the project of a build directory, whose sources must be in the repository at root.
func Read(dir, root string) (*project.Project, error) {
	b, err := open(dir)
	if err != nil {
		return nil, err
	}
	if root, err = b.rootAsSpelt(root); err != nil {
		return nil, err
	}
	r := &reader{buildDir: b, described: map[string]*target{}, byID: map[string]*target{}, targets: map[string]*project.Target{}, madeBy: map[string]*project.Target{}}
	err = b.ask(func(answers string) (err error) {
		if r.reply, err = readReply(b.dir); err == nil {
			r.properties, err = readProperties(answers, r.reply.Name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	r.project = &project.Project{
		Name: b.cache["CMAKE_PROJECT_NAME"], Root: root, SourceDir: b.source, BuildDirs: []string{b.dir}, HasLinks: true,
		Optimized: strings.Contains(r.reply.Name, "Rel"), Promised: map[string]bool{}, Generate: r.generate,
	}
	r.readSettings()
	r.declareTargets()
	for _, t := range r.project.Targets {
		if err := r.fill(t); err != nil {
			return nil, fmt.Errorf("in the target %s, %w", t.Name, err)
		}
	}
	return r.project, r.readTests()
}

func (r *reader) readSettings() {
	p := r.project
	for _, input := range r.reply.Inputs {
		if file := project.Absolute(r.source, input.Path); p.IsSource(file) {
			p.Inputs = append(p.Inputs, file)
		}
	}
	for _, toolchain := range r.reply.Toolchains {
		p.SystemIncludeDirs = append(p.SystemIncludeDirs, toolchain.Compiler.Implicit.IncludeDirectories...)
		if toolchain.Language == project.CUDA {
			p.ClangForCUDA = toolchain.Compiler.ID == "Clang"
		} else {
			p.SystemLibraryDirs = append(p.SystemLibraryDirs, toolchain.Compiler.Implicit.LinkDirectories...)
		}
	}
	for _, t := range r.reply.targets {
		r.described[t.Name], r.byID[t.ID] = t, t
		for _, file := range r.generatedSources(t) {
			// One that was written among the sources is taken for one of them.
			_, err := os.Stat(file)
			p.Promised[file] = err != nil
		}
	}
}

// generatedSources returns what the custom commands of a target write. The File API lists a command as OUTPUT.rule.
func (r *reader) generatedSources(t *target) (files []string) {
	for _, source := range t.Sources {
		file := strings.TrimSuffix(project.Absolute(r.source, source.Path), ".rule")
		if source.IsGenerated && !strings.Contains(file, "/CMakeFiles/") {
			files = append(files, file)
		}
	}
	return files
}

func (r *reader) declareTargets() {
	for _, name := range slices.Sorted(maps.Keys(r.properties)) {
		p := r.properties[name]
		if p.isOn("CUDA_PTX_COMPILATION") || p.isOn("CUDA_CUBIN_COMPILATION") || p.isOn("CUDA_FATBIN_COMPILATION") || p.isOn("CUDA_OPTIX_COMPILATION") {
			r.project.Skipped = append(r.project.Skipped, fmt.Sprintf("%s makes device code alone. Write a cuda_module for each of its sources.", name))
			continue
		}
		t := &project.Target{
			Name: name, Kind: kinds[p["TYPE"]], Dir: p["SOURCE_DIR"],
			Optional:        p.isOn("EXCLUDE_FROM_ALL") || p["EXCLUDE_FROM_ALL"] == "" && p.isOn("IN_OPTIONAL_DIRECTORY"),
			SealsDeviceCode: p.isOn("CUDA_RESOLVE_DEVICE_SYMBOLS"),
		}
		t.Public.IncludeDirs = absolutes(t.Dir, p.list("INTERFACE_INCLUDE_DIRECTORIES"))
		t.Public.Defines = commandline.Sort(prefixed("-D", p.list("INTERFACE_COMPILE_DEFINITIONS")), false).Defines
		r.targets[name], r.project.Targets = t, append(r.project.Targets, t)
		described := r.described[name]
		if described == nil {
			continue
		}
		t.Installed = described.Install != nil
		for _, artifact := range described.Artifacts {
			file := project.Absolute(r.dir, artifact.Path)
			r.madeBy[file] = t
			if p["FILE_NAME"] != "" {
				r.madeBy[path.Join(path.Dir(file), p["FILE_NAME"])] = t
			}
		}
		if t.Kind == project.Shared || t.Kind == project.Plugin {
			var names graph.Set[string]
			names.Add(p["SONAME"], described.NameOnDisk, p["FILE_NAME"])
			all := slices.DeleteFunc(names.Items, func(name string) bool { return name == "" })
			t.Soname, t.OtherNames = all[0], all[1:]
		}
	}
}

func absolutes(dir string, names []string) []string {
	var all graph.Set[string]
	for _, name := range names {
		all.Add(project.Absolute(dir, name))
	}
	return all.Items
}

func prefixed(prefix string, values []string) (words []string) {
	for _, value := range values {
		words = append(words, prefix+value)
	}
	return words
}

func wordsOf(fragments []fragment) (words []string, err error) {
	for _, f := range fragments {
		split, err := buildfile.Split(f.Fragment)
		if err != nil {
			return nil, fmt.Errorf("%w: %s", err, f.Fragment)
		}
		for _, word := range split {
			words = append(words, word.Text)
		}
	}
	return words, nil
}

func (r *reader) fill(t *project.Target) error {
	if r.properties[t.Name].isOn("UNITY_BUILD") {
		return fmt.Errorf("UNITY_BUILD hides the sources. Turn it off, as with: cmake -DCMAKE_UNITY_BUILD=OFF %s", r.dir)
	}
	var deps graph.Set[*project.Target]
	if described := r.described[t.Name]; described != nil {
		for _, group := range described.CompileGroups {
			if err := r.addGroup(t, described, group); err != nil {
				return err
			}
		}
		for _, source := range described.Sources {
			if file := project.Absolute(r.source, source.Path); r.madeBy[file] != nil {
				deps.Add(r.madeBy[file])
			} else if path.Ext(file) == ".o" {
				t.Objects = append(t.Objects, file)
			}
		}
	}
	linkName := probePrefix + t.Name
	if t.Kind.IsLinked() {
		linkName = t.Name
	}
	libraries, rest, err := r.readLink(linkName)
	if err == nil && t.Kind == project.Shared {
		t.PassesOn, _, err = r.readLink(probePrefix + t.Name)
		t.PassesOn = slices.DeleteFunc(t.PassesOn, func(dep *project.Target) bool { return dep == t })
	}
	if err != nil {
		return err
	}
	deps.Add(libraries...)
	t.Link = rest
	for _, name := range r.properties[t.Name].list("NAMED") {
		if dep := r.targets[name]; dep != nil && (dep.Kind == project.Interface || deps.Has(dep)) {
			deps.Add(dep)
			t.Named = append(t.Named, dep)
		}
	}
	t.Deps = slices.DeleteFunc(deps.Items, func(dep *project.Target) bool { return dep == t })
	return nil
}

// isPrecompiled reports whether a file is one of those through which CMake precompiles headers.
func isPrecompiled(file string) bool { return strings.HasPrefix(path.Base(file), "cmake_pch") }

func (r *reader) addGroup(t *project.Target, described *target, from compileGroup) error {
	var words []string
	for _, define := range from.Defines {
		words = append(words, "-D"+define.Define)
	}
	for _, include := range from.Includes {
		words = append(words, "-I"+include.Path)
	}
	more, err := wordsOf(from.CompileCommandFragments)
	if err != nil {
		return err
	}
	g := &project.Group{Language: from.Language, Flags: commandline.Sort(append(words, more...), from.Language == project.CUDA)}
	g.RDC = g.Language == project.CUDA && (g.RDC || r.properties[t.Name].isOn("CUDA_SEPARABLE_COMPILATION"))
	g.IncludeDirs = absolutes(project.Absolute(r.dir, described.Paths.Build), g.IncludeDirs)
	g.Forced = slices.DeleteFunc(g.Forced, isPrecompiled)
	for _, header := range from.PrecompileHeaders {
		g.Forced = append(g.Forced, strings.Trim(header.Header, `<>"`))
	}
	for _, i := range from.SourceIndexes {
		if file := project.Absolute(r.source, described.Sources[i].Path); !isPrecompiled(file) {
			g.Sources = append(g.Sources, file)
		}
	}
	if len(g.Sources) > 0 {
		t.Groups = append(t.Groups, g)
	}
	return nil
}

// readLink divides the link line of a target or a probe into the project's own libraries and the rest.
func (r *reader) readLink(name string) (libraries []*project.Target, rest []string, err error) {
	linked := r.described[name]
	if linked == nil {
		return nil, nil, fmt.Errorf("CMake's reply has no link. Delete %s/%s, and import again", r.dir, apiDir)
	}
	fragments := linked.Link.CommandFragments
	if r.targets[name] == nil {
		// A probe also has what comes with every program: flags without a backtrace, and at the end CUDA's runtime.
		if i := slices.IndexFunc(fragments, func(f fragment) bool { return f.Fragment == "-lcudadevrt" && f.Backtrace == nil }); i >= 0 {
			fragments = fragments[:i]
		}
		fragments = slices.DeleteFunc(slices.Clone(fragments), func(f fragment) bool { return f.Role == "flags" && f.Backtrace == nil })
	}
	words, err := wordsOf(fragments)
	whole := false
	for _, word := range words {
		// Make runs the link in the target's directory, and Ninja at the top.
		dep := r.madeBy[project.Absolute(project.Absolute(r.dir, linked.Paths.Build), word)]
		if dep == nil {
			dep = r.madeBy[project.Absolute(r.dir, word)]
		}
		switch {
		case dep != nil:
			dep.WholeArchive = dep.WholeArchive || whole
			libraries = append(libraries, dep)
		case strings.HasSuffix(word, "whole-archive") || word == "-Wl,--pop-state" && whole:
			whole = strings.HasSuffix(word, "--whole-archive")
		default:
			rest = append(rest, word)
		}
	}
	return libraries, rest, err
}

// generate builds the generators that some targets wait for, and then their generated sources. It compiles none of those.
func (r *reader) generate(targets []*project.Target) error {
	var first graph.Set[string]
	var commands [][]string
	build := []string{"--build", ".", "--config", r.reply.Name}
	if r.reply.Name == "" {
		build = build[:2]
	}
	for _, t := range targets {
		described := r.described[t.Name]
		if described == nil {
			continue
		}
		for _, dep := range described.Dependencies {
			if before := r.byID[dep.ID]; before != nil && (before.Type == "UTILITY" || before.Type == "EXECUTABLE") {
				first.Add(before.Name)
			}
		}
		var missing []string
		for _, file := range r.generatedSources(described) {
			if _, err := os.Stat(file); err != nil {
				missing = append(missing, strings.TrimPrefix(file, r.dir+"/"))
			}
		}
		// CMake has no target for one file, so this goes to the build tool.
		if len(missing) > 0 && strings.HasSuffix(r.cache["CMAKE_GENERATOR"], "Makefiles") {
			makefile := path.Join(described.Paths.Build, "CMakeFiles", t.Name+".dir", "build.make")
			commands = append(commands, slices.Concat(build, []string{"--target"}, missing, []string{"--", "-f", makefile}))
		} else if len(missing) > 0 {
			commands = append(commands, slices.Concat(build, []string{"--target"}, missing))
		}
	}
	if len(first.Items) > 0 {
		commands = slices.Insert(commands, 0, slices.Concat(build, []string{"--target"}, first.Items))
	}
	for _, command := range commands {
		if err := r.run(command...); err != nil {
			return err
		}
	}
	return nil
}
