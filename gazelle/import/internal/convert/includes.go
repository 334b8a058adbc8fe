package convert

import (
	"bytes"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/cond"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/tools/commandline"
)

// A reach is all that some sources may include. Other builds need no list of headers, and Bazel does.
type reach struct {
	// files are the project's own, and generated ones.
	files graph.Set[string]
	// toolkit has the needs of the toolkit's headers, and modules the labels for those of well-known modules.
	toolkit known.Needs
	modules graph.Set[string]
	// missing are headers that Bazel will not find.
	missing graph.Set[string]
	// rivals maps a header to another of the same name, which a different order of the search would find.
	rivals map[string]string
	// isOpen is set if a macro or an absent file decides what else is included.
	isOpen bool
}

// A scanner follows every arm of every #if, since a header too many costs nothing. Only a header that is found
// nowhere needs a verdict, and counts if the command line alone shows that it is included.
type scanner struct {
	*converter
	directives map[string][]scan.Directive
	isFile     map[string]bool
	reaches    map[*project.Group]*reach
	// filesNamed and outputsNamed have the project's files and its rules' outputs, by base name.
	filesNamed, outputsNamed map[string][]string
	// mentioned has the base names of the paths in the project's build scripts.
	mentioned map[string]bool
}

var headerPath = regexp.MustCompile(`/([\w.+-]+\.\w+)`)

func newScanner(c *converter) *scanner {
	s := &scanner{
		converter: c, directives: map[string][]scan.Directive{}, isFile: map[string]bool{}, reaches: map[*project.Group]*reach{},
		filesNamed: byBaseName(c.repo.Files), outputsNamed: byBaseName(c.repo.Outputs), mentioned: map[string]bool{},
	}
	for _, input := range c.Inputs {
		if path.Base(input) == "CMakeLists.txt" || path.Ext(input) == ".cmake" {
			text, _ := os.ReadFile(input) // CMake has just read it.
			for _, found := range headerPath.FindAllSubmatch(text, -1) {
				s.mentioned[string(found[1])] = true
			}
		}
	}
	return s
}

func byBaseName(files []string) map[string][]string {
	index := map[string][]string{}
	for _, file := range files {
		index[path.Base(file)] = append(index[path.Base(file)], file)
	}
	return index
}

func (s *scanner) exists(file string) bool {
	is, seen := s.isFile[file]
	if !seen {
		info, err := os.Stat(file)
		is = err == nil && !info.IsDir()
		s.isFile[file] = is
	}
	return is
}

// textOf returns the file that shows what a file includes. One that is not generated yet may have a template.
func (s *scanner) textOf(file string) (string, bool) {
	if s.exists(file) {
		return file, true
	} else if copied := s.usualPlace(file); s.exists(copied) {
		return copied, true
	} else if templates := s.filesNamed[path.Base(file)+".in"]; len(templates) > 0 {
		return templates[0], true
	}
	return "", false
}

func (s *scanner) directivesOf(file string) (directives []scan.Directive, ok bool) {
	if directives, ok = s.directives[file]; ok {
		return directives, true
	}
	if text, ok := s.textOf(file); ok {
		data, _ := os.ReadFile(text) // The compiler will report it.
		if facts, err := scan.Source(data); err == nil {
			directives = slices.DeleteFunc(facts.Directives, func(d scan.Directive) bool { return d.Kind == scan.Define || d.Kind == scan.Undef })
			s.directives[file] = directives
			return directives, true
		}
	}
	return nil, false
}

// commandMacros knows only the macros of a command line.
type commandMacros map[string]string

func (m commandMacros) HasInclude(string) bool { return false }

func (m commandMacros) Macro(name string) cond.Macro {
	if value, defined := m[name]; defined {
		return cond.Macro{Defined: true, Text: value}
	} else if builtIn := known.Macro(name); builtIn.Defined {
		return builtIn
	}
	return cond.Macro{Doubt: cond.Unknown}
}

// A search is the reach of one group while it grows.
type search struct {
	*scanner
	reach
	dirs   []string
	macros commandMacros
	// visited says of each file whether it was visited as one that is surely included.
	visited map[string]bool
}

func (s *scanner) reachOf(g *project.Group) *reach {
	if s.reaches[g] == nil {
		search := &search{scanner: s, dirs: g.IncludeDirs, macros: commandMacros{}, visited: map[string]bool{}}
		search.rivals = map[string]string{}
		for _, define := range g.Defines {
			_, value, hasValue := strings.Cut(define, "=")
			if !hasValue {
				value = "1"
			}
			search.macros[commandline.MacroName(define)] = value
		}
		for _, header := range g.Forced {
			search.include(header, "/", true)
		}
		for _, source := range g.Sources {
			search.visit(source, true)
		}
		s.reaches[g] = &search.reach
	}
	return s.reaches[g]
}

func (s *search) visit(file string, surely bool) {
	if before, seen := s.visited[file]; seen && (before || !surely) {
		return
	}
	s.visited[file] = surely
	directives, readable := s.directivesOf(file)
	s.isOpen = s.isOpen || !readable && project.LanguageOf(file) != ""
	var outer []bool
	for _, d := range directives {
		switch {
		case d.Kind == scan.If:
			value := cond.Eval(d.Text, s.macros)
			outer = append(outer, surely)
			surely = surely && (d.Guard || value.Doubt == cond.Certain && value.N != 0 && !strings.Contains(d.Text, "__has_include"))
		case d.Kind == scan.Elif:
			surely = false
		case d.Kind == scan.Endif && len(outer) > 0:
			surely, outer = outer[len(outer)-1], outer[:len(outer)-1]
		case strings.HasPrefix(d.Text, `"`):
			s.include(strings.Trim(d.Text, `"`), path.Dir(file), surely)
		case strings.HasPrefix(d.Text, "<"):
			s.include(strings.Trim(d.Text, "<>"), "", surely)
		case d.Kind == scan.Include:
			s.isOpen = true
		}
	}
}

// include follows one #include. beside is the includer's directory for a name in quotes, and otherwise "".
func (s *search) include(name, beside string, surely bool) {
	dirs, outside, buildDir := s.dirs, "", ""
	if beside != "" {
		dirs = append([]string{beside}, dirs...)
	}
	for i, dir := range dirs {
		file := project.Absolute(dir, name)
		isOurs := s.IsSource(file) || s.IsGenerated(file)
		if found := s.exists(file) || s.Promised[file]; found && isOurs {
			if !s.files.Has(file) && dir != beside {
				s.noteRival(file, name, dirs[i+1:])
			}
			s.files.Add(file)
			s.visit(file, surely)
			return
		} else if found && outside == "" {
			outside = dir
		} else if buildDir == "" && s.IsGenerated(dir) && slices.Contains(s.dirs, dir) {
			buildDir = dir
		}
	}
	isSystem := known.IsSystemHeader(name) || slices.ContainsFunc(s.SystemIncludeDirs, func(dir string) bool { return s.exists(path.Join(dir, name)) })
	needs, _ := known.ToolkitHeader(name)
	module := label.NoLabel
	if m := known.ModuleOf(name); m != nil {
		module = m.Label(name, s.repo.ModuleName)
	}
	isUnknown := !isSystem && needs == 0 && module == label.NoLabel && outside == ""
	switch {
	case buildDir != "" && (s.isWritten(name) || isUnknown && beside != "" && (surely || s.mentioned[path.Base(name)])):
		s.files.Add(path.Join(buildDir, name))
		s.visit(path.Join(buildDir, name), surely)
	case needs != 0:
		if surely || outside != "" || isSystem {
			s.toolkit |= needs
		}
	case module != label.NoLabel:
		s.modules.Add(module.String())
	case outside != "" && s.isToolkitDir(outside):
		s.toolkit |= known.Runtime
	case outside != "" && !isSystemDir(outside):
		s.missing.Add(name + " from " + outside)
	case isUnknown && surely:
		s.missing.Add(name)
	}
}

func (s *search) noteRival(file, name string, laterDirs []string) {
	for _, dir := range laterDirs {
		if other := project.Absolute(dir, name); other != file && (s.IsSource(other) || s.IsGenerated(other)) && s.exists(other) {
			first, _ := os.ReadFile(file) // What cannot be read differs.
			second, _ := os.ReadFile(other)
			if !bytes.Equal(first, second) {
				s.rivals[file] = other
			}
		}
	}
}

// contested returns the headers beneath some directories that have rivals.
func (r *reach) contested(dirs []string) []string {
	return slices.DeleteFunc(sortedKeys(r.rivals), func(file string) bool {
		return !slices.ContainsFunc(dirs, func(dir string) bool { return project.Within(dir, file) })
	})
}

// isWritten reports whether the project has a template or a rule for a header, which then wins over NVIDIA's.
func (s *scanner) isWritten(name string) bool {
	return !known.IsSystemHeader(name) && len(s.filesNamed[path.Base(name)+".in"]) > 0 ||
		slices.ContainsFunc(s.outputsNamed[path.Base(name)], func(output string) bool { return strings.HasSuffix(output, "/"+name) })
}

func (s *scanner) isToolkitDir(dir string) bool {
	return s.exists(dir+"/cuda_runtime.h") || s.exists(dir+"/cuda/std/version")
}

// isSystemDir reports whether Bazel lets a compile read a directory that is not in the repository.
func isSystemDir(dir string) bool {
	return project.Within("/usr/include", dir) || project.Within("/usr/local/include", dir)
}
