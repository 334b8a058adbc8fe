package compilecommands

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
)

func texts(command string) ([]string, error) {
	words, err := buildfile.Split(command)
	all := make([]string, len(words))
	for i, word := range words {
		all[i] = word.Text
	}
	return all, err
}

func (t *translator) translate() (err error) {
	words := t.Arguments
	if words == nil {
		if words, err = texts(*t.Command); err != nil {
			return fmt.Errorf("in the command, %w", err)
		}
	}
	// Of several commands on one line, take the one that names the source.
	for i := slices.Index(words, "&&"); i >= 0; i = slices.Index(words, "&&") {
		if slices.ContainsFunc(words[:i], t.isSource) {
			words = words[:i]
		} else {
			words = words[i+1:]
		}
	}
	for len(words) > 0 && (launcher.MatchString(path.Base(words[0])) || launcher.MatchString(words[0])) {
		words = words[1:]
	}
	if len(words) == 0 {
		return errors.New("the command is empty")
	}
	t.nvcc, t.CUDA = strings.Contains(path.Base(words[0]), "nvcc"), path.Ext(t.File) == ".cu"
	if words, err = t.expand(words[1:], 0); err != nil {
		return err
	}
	t.take(words, !t.nvcc)
	t.IncludeDirs = append(t.IncludeDirs, t.systemDirs...)
	switch {
	case t.CUDA && !t.nvcc: // clang takes its options directly
		t.Copts, t.HostCopts = t.HostCopts, nil
	case !t.CUDA: // nvcc passes only the standard on to the host compiler
		t.Copts = slices.DeleteFunc(t.Copts, func(option string) bool { return !strings.HasPrefix(option, "-std=") })
		t.Copts, t.HostCopts, t.RDC = nil, append(t.Copts, t.HostCopts...), false
	}
	return nil
}

func (t *translator) isSource(word string) bool { return absolute(t.Directory, word) == t.File }

// expand replaces each response file by its words.
func (t *translator) expand(words []string, depth int) (all []string, err error) {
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
		file, _ := t.places.onDisk(absolute(t.Directory, name), t.Directory)
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("the response file %s cannot be read: %w; copy the build directory along with the database", name, errors.Unwrap(err))
		}
		inner, err := texts(strings.TrimPrefix(string(data), "\xef\xbb\xbf"))
		if err != nil {
			return nil, fmt.Errorf("in the response file %s, %w", name, err)
		} else if depth > 8 {
			return nil, fmt.Errorf("the response file %s includes itself", name)
		}
		if inner, err = t.expand(inner, depth+1); err != nil {
			return nil, err
		}
		all = append(all, inner...)
	}
	return all, nil
}
