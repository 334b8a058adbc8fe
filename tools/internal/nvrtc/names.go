package nvrtc

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// In memory NVRTC searches no directory: it compares the name in an #include with the headers' names, letter by letter.
// So two directories' "config.h" would be one file, and a file that is reached under two names would be two, in spite of
// #pragma once. Collect therefore gives each file one name, and writes that wherever the file is named.

// reference matches an #include, and a __has_include or a macro around it. Its groups are the start, and the name with its quotes.
var reference = regexp.MustCompile(`(?m)(^[ \t]*#[ \t]*include[ \t]*|(?:has_include|HAS_INCLUDE)\w*[ \t]*\([ \t]*)("[^"\n]+"|<[^>\n]+>)`)

var pragmaOnce = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*pragma[ \t]+once\b`)

const unread = "#error \"This header is not embedded, since the source did not include it for the build's archs and macros.\"\n"

// A use is a reference in one file to another, each by its one name, and the name that was written.
type use struct{ from, to, written string }

type collector struct {
	dirs []string
	// These are caches: what a search of dirs gives for a name, each file's name, and the first name of each inode.
	found, names, inodes map[string]string
	// rewritten has the references that the files' texts hold.
	rewritten map[use]bool
	headers   map[string][]byte
}

// Collect returns the program for a source, given the directories that NVRTC searched, its other options, and the inclusions that it carried out.
func Collect(source, sourceName string, dirs, options []string, inclusions []Inclusion) (Program, error) {
	c := collector{
		dirs: dirs, found: map[string]string{}, names: map[string]string{}, inodes: map[string]string{},
		rewritten: map[use]bool{}, headers: map[string][]byte{},
	}
	// A file with several paths is named after the one that was read first.
	for _, each := range inclusions {
		c.name(path.Clean(each.File))
	}
	text, err := c.rewrite(path.Clean(source))
	if err != nil {
		return Program{}, err
	}
	read := map[string]bool{}
	for _, each := range inclusions {
		if file := path.Clean(each.File); !read[c.name(file)] {
			read[c.name(file)] = true
			if c.headers[c.name(file)], err = c.rewrite(file); err != nil {
				return Program{}, err
			}
		}
	}
	for _, each := range inclusions {
		if err := c.forward(each, options); err != nil {
			return Program{}, err
		}
	}
	program := Program{Source: File{sourceName, text}, Options: options}
	for _, name := range slices.Sorted(maps.Keys(c.headers)) {
		program.Headers = append(program.Headers, File{name, c.headers[name]})
	}
	return program, nil
}

// rewrite returns a file's text with each reference under the one name of its file.
func (c *collector) rewrite(file string) ([]byte, error) {
	text, err := ReadText(file)
	if err != nil {
		return nil, err
	}
	return reference.ReplaceAllFunc(text, func(match []byte) []byte {
		groups := reference.FindSubmatch(match)
		start, quoted := groups[1], groups[2]
		written := string(quoted[1 : len(quoted)-1])
		target := path.Join(path.Dir(file), written)
		if quoted[0] != '"' || !isFile(target) {
			target = c.search(written)
		}
		if target == "" {
			return match
		}
		name := c.name(target)
		c.rewritten[use{c.name(file), name, written}] = true
		if _, known := c.headers[name]; !known && !bytes.Contains(start, []byte("#")) {
			c.headers[name] = []byte(unread) // So that __has_include answers as it did.
		}
		return slices.Concat(start, quoted[:1], []byte(name), quoted[len(quoted)-1:])
	}), nil
}

// forward serves an inclusion whose name came from a macro or an option, and so could not be rewritten, with a header that
// includes the real one.
func (c *collector) forward(inclusion Inclusion, options []string) error {
	includer, name := c.name(path.Clean(inclusion.Includer)), c.name(path.Clean(inclusion.File))
	spellings := c.spellings(inclusion, options)
	if slices.ContainsFunc(spellings, func(spelling string) bool { return c.rewritten[use{includer, name, spelling}] }) {
		return nil
	}
	text := fmt.Appendf(nil, "#include <%s>\n", name)
	for _, spelling := range spellings {
		if spelling == name {
			continue
		}
		if other, taken := c.headers[spelling]; taken && !bytes.Equal(other, text) {
			return fmt.Errorf("%s includes %s through a macro or #include_next, but another header is called %q too, and in memory NVRTC cannot tell "+
				"them apart. Include it by a longer path", path.Clean(inclusion.Includer), path.Clean(inclusion.File), spelling)
		}
		c.headers[spelling] = text
	}
	return nil
}

// spellings returns the names that may have been written for an inclusion: its path less a directory that NVRTC searched.
func (c *collector) spellings(inclusion Inclusion, options []string) (spellings []string) {
	includerDir, _ := path.Split(inclusion.Includer)
	prefixes := []string{includerDir}
	// --pre-include looks in the working directory in place of that.
	if slices.ContainsFunc(options, func(option string) bool { return strings.HasSuffix("="+option, "="+inclusion.File) }) {
		prefixes[0] = ""
	}
	for _, dir := range c.dirs {
		prefixes = append(prefixes, dir+"/")
	}
	for _, prefix := range prefixes {
		if spelling, found := strings.CutPrefix(inclusion.File, prefix); found {
			spellings = append(spellings, spelling)
		}
	}
	return spellings
}

// name returns the shortest name by which a search finds the file, which for most files is the one that their users write.
func (c *collector) name(file string) string {
	if c.names[file] != "" {
		return c.names[file]
	}
	name := "./" + file // For a file that others hide. No other name starts so.
	for _, dir := range c.dirs {
		if rest, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(rest) && len(rest) < len(name) && c.search(rest) == file {
			name = rest
		}
	}
	// On disk #pragma once goes by the inode, which a library's strip_include_prefix shares with a link.
	if info, err := os.Stat(file); err == nil {
		stat := info.Sys().(*syscall.Stat_t)
		inode := fmt.Sprint(stat.Dev, stat.Ino)
		if c.inodes[inode] == "" {
			c.inodes[inode] = name
		} else if text, _ := os.ReadFile(file); pragmaOnce.Match(text) {
			name = c.inodes[inode]
		}
	}
	c.names[file] = name
	return name
}

// search returns the file that the include directories have under a name, or "".
func (c *collector) search(name string) string {
	if _, known := c.found[name]; !known {
		c.found[name] = ""
		if at := slices.IndexFunc(c.dirs, func(dir string) bool { return isFile(path.Join(dir, name)) }); at >= 0 {
			c.found[name] = path.Join(c.dirs[at], name)
		}
	}
	return c.found[name]
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir()
}
