package database

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/tools/commandline"
)

// A unit is one compile of one source.
type unit struct {
	project.Group
	// target is the other build's name for the library or program, if the object's path shows it.
	target             string
	byClang, optimized bool
}

var (
	launcher = regexp.MustCompile(`^((.*/)?(ccache|sccache|distcc|icecc|env)|\w+=.*)$`)
	// CMake writes CMakeFiles/NAME.dir/x.o, and Meson NAME.p/x.o or libNAME.so.1.p/x.o.
	objectDir = regexp.MustCompile(`CMakeFiles/([^/]+)\.dir/|(?:^|/)lib([^/]+?)\.(?:a|so[.\d]*)\.p/|([^/]+)\.p/`)
	asCUDA    = regexp.MustCompile(` --?x[ =]?cu(da)? `)
	asCXX     = regexp.MustCompile(` -x ?c\+\+ `)
	optimizes = regexp.MustCompile(` -O[23] `)
)

func split(command string) ([]string, error) {
	words, err := buildfile.Split(command)
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
	}
	return texts, err
}

func readCommand(e *entry, places *places) (u *unit, err error) {
	words := e.Arguments
	if words == nil {
		if words, err = split(*e.Command); err != nil {
			return nil, err
		}
	}
	isSource := func(word string) bool { return project.Absolute(e.Directory, word) == e.File }
	// Of several commands on one line, take the one that names the source.
	for i := slices.Index(words, "&&"); i >= 0; i = slices.Index(words, "&&") {
		if slices.ContainsFunc(words[:i], isSource) {
			words = words[:i]
		} else {
			words = words[i+1:]
		}
	}
	for len(words) > 0 && launcher.MatchString(words[0]) {
		words = words[1:]
	}
	if len(words) == 0 {
		return nil, errors.New("the command is empty")
	}
	byNVCC := strings.Contains(path.Base(words[0]), "nvcc")
	local := func(name string) string { return places.local(project.Absolute(e.Directory, name)) }
	if words, err = expandFiles(words[1:], local, 0); err != nil {
		return nil, err
	}
	words = slices.DeleteFunc(words, isSource)
	line := " " + strings.Join(words, " ") + " "

	u = &unit{Group: project.Group{Language: project.LanguageOf(e.File), Sources: []string{local(e.File)}}, optimized: optimizes.MatchString(line)}
	if asCUDA.MatchString(line) {
		u.Language = project.CUDA
	} else if asCXX.MatchString(line) {
		u.Language = project.CXX
	}
	u.byClang = u.Language == project.CUDA && !byNVCC
	output := e.Output
	for i, word := range words {
		if word == "-o" && i+1 < len(words) && output == "" {
			output = words[i+1]
		}
	}
	if parts := objectDir.FindStringSubmatch(output); parts != nil {
		u.target = cmp.Or(parts[1:]...)
	}
	u.Flags = commandline.Sort(words, byNVCC || u.byClang)
	u.translate(places, local)
	return u, nil
}

// translate makes the paths in the flags those of this machine.
func (u *unit) translate(places *places, local func(string) string) {
	for i, dir := range u.IncludeDirs {
		u.IncludeDirs[i] = local(dir)
	}
	for i, header := range u.Forced {
		if path.IsAbs(header) || exists(local(header)) {
			u.Forced[i] = local(header)
		}
	}
	for _, words := range slices.Concat([]commandline.Option{u.Defines}, u.Host, u.CUDA, u.OnlyNVCC) {
		for i, word := range words {
			words[i] = project.ReplacePaths(word, places.local)
		}
	}
	if u.Language != project.CUDA {
		// Of its own options, nvcc gives a C++ compiler only the standard.
		standard := slices.DeleteFunc(u.CUDA, func(o commandline.Option) bool { return !strings.Contains(o[0], "-std") })
		for _, o := range standard {
			u.Host = append(u.Host, commandline.Option{strings.Replace(strings.Join(o, "="), "--", "-", 1)})
		}
		u.CUDA, u.OnlyNVCC, u.Archs, u.RDC = nil, nil, nil, false
	}
}

// expandFiles replaces each response file by its words.
func expandFiles(words []string, local func(string) string, depth int) (all []string, err error) {
	for i := 0; i < len(words); i++ {
		name, isFile := strings.CutPrefix(words[i], "@")
		if option, value, joined := strings.Cut(words[i], "="); option == "--options-file" || option == "-optf" {
			if name, isFile = value, true; !joined && i+1 < len(words) {
				i++
				name = words[i]
			}
		}
		// CMake names a map of C++ modules for every source, and writes it only during the build.
		if strings.HasSuffix(name, ".modmap") {
			continue
		} else if !isFile {
			all = append(all, words[i])
			continue
		}
		const deepest = 8
		if depth > deepest {
			return nil, fmt.Errorf("the response file %s includes itself", name)
		}
		data, err := os.ReadFile(local(name))
		if err != nil {
			return nil, fmt.Errorf("a response file cannot be read: %w. Copy the build directory along with the database", err)
		}
		inner, err := split(strings.TrimPrefix(string(data), "\ufeff"))
		if err != nil {
			return nil, fmt.Errorf("in the response file %s, %w", name, err)
		}
		if inner, err = expandFiles(inner, local, depth+1); err != nil {
			return nil, err
		}
		all = append(all, inner...)
	}
	return all, nil
}
