package cmake

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed probe.cmake
var probeScript []byte

const probePrefix = "rules_fatbin_probe."

// buildDir is a configured build directory.
type buildDir struct {
	// dir and source are spelt as CMake spells them.
	dir, source string
	cache       map[string]string
}

func open(dir string) (*buildDir, error) {
	data, err := os.ReadFile(filepath.Join(dir, "CMakeCache.txt"))
	if err != nil {
		return nil, fmt.Errorf("%s is not a configured CMake build directory: %w. Make one with: cmake -S SOURCE_DIR -B BUILD_DIR", dir, err)
	}
	b := &buildDir{cache: map[string]string{}}
	for line := range strings.Lines(string(data)) {
		if key, value, found := strings.Cut(strings.TrimRight(line, "\r\n"), "="); found {
			name, _, _ := strings.Cut(key, ":")
			b.cache[name] = value
		}
	}
	b.dir, b.source = b.cache["CMAKE_CACHEFILE_DIR"], b.cache["CMAKE_HOME_DIRECTORY"]
	switch {
	case b.dir == "" || b.source == "" || b.cache["CMAKE_PROJECT_NAME"] == "":
		return nil, fmt.Errorf("%s/CMakeCache.txt is not that of a configured project. Delete it, and run CMake again", dir)
	case !sameFile(dir, b.dir):
		return nil, fmt.Errorf("%s was configured as %s, and CMake cannot use a build directory that has moved. "+
			"Configure one on this machine, or import its compile_commands.json", dir, b.dir)
	case sameFile(b.dir, b.source):
		return nil, fmt.Errorf("%s holds both the sources and the build, so generated files cannot be told from the project's own. "+
			"Delete its CMakeCache.txt, and run: cmake -S . -B build", dir)
	}
	return b, nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// rootAsSpelt returns the repository's root by the path that CMake's paths start with, which may have symbolic links.
func (b *buildDir) rootAsSpelt(root string) (string, error) {
	for dir := b.source; ; dir = filepath.Dir(dir) {
		if sameFile(dir, root) {
			return dir, nil
		} else if dir == filepath.Dir(dir) {
			return "", fmt.Errorf("%s builds %s, which is outside this Bazel repository, %s. Run the import in the project's own repository", b.dir, b.source, root)
		}
	}
}

// run runs the CMake that made the directory.
func (b *buildDir) run(args ...string) error {
	command := exec.Command(b.cache["CMAKE_COMMAND"], args...)
	command.Dir = b.dir
	if output, err := command.CombinedOutput(); err != nil {
		const shown = 4000
		output = bytes.TrimSpace(output[max(0, len(output)-shown):])
		return fmt.Errorf("%s failed (%w). Make it work, or import a compile_commands.json.\n%s", command, err, output)
	}
	return nil
}

// ask configures the project once with the probe, calls read while the answers are there, and then configures it as it was.
// Asking every time also brings the File API's reply up to date.
func (b *buildDir) ask(read func(answers string) error) (err error) {
	answers := filepath.Join(b.dir, ".cmake", "rules_fatbin")
	script := filepath.Join(answers, "probe.cmake")
	variable := "CMAKE_PROJECT_" + b.cache["CMAKE_PROJECT_NAME"] + "_INCLUDE"
	if old := b.cache[variable]; old != "" && old != script {
		return fmt.Errorf("%s sets %s, which the import needs. Set CMAKE_PROJECT_INCLUDE in its place", b.dir, variable)
	}
	queries := filepath.Join(b.dir, apiDir, "query", client)
	if err := errors.Join(os.RemoveAll(answers), os.MkdirAll(answers, 0o777), os.MkdirAll(queries, 0o777), os.WriteFile(script, probeScript, 0o666)); err != nil {
		return err
	}
	for _, kind := range []string{codemodelKind, filesKind, toolchainsKind} {
		if err := os.WriteFile(filepath.Join(queries, kind), nil, 0o666); err != nil {
			return err
		}
	}
	defer func() {
		if restored := b.run("-U"+variable, "."); err == nil {
			err = restored
		}
		entries, _ := os.ReadDir(filepath.Join(b.dir, "CMakeFiles")) // What stays behind does no harm.
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), probePrefix) {
				os.RemoveAll(filepath.Join(b.dir, "CMakeFiles", entry.Name()))
			}
		}
		os.RemoveAll(answers)
	}()
	if err := b.run("-D"+variable+"="+script, "."); err != nil {
		return err
	}
	return read(answers)
}

// properties is what the probe says of one target.
type properties map[string]string

func (p properties) isOn(name string) bool { return p[name] == "1" }

func (p properties) list(name string) []string { return splitList(p[name]) }

// splitList splits a list of CMake's, and drops its empty items.
func splitList(text string) []string {
	items := strings.FieldsFunc(strings.ReplaceAll(text, `\;`, "\x00"), func(r rune) bool { return r == ';' })
	for i, item := range items {
		items[i] = strings.ReplaceAll(item, "\x00", ";")
	}
	return items
}

func readProperties(answers, configuration string) (map[string]properties, error) {
	dir := filepath.Join(answers, "config-"+configuration)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("the project has no library and no program: %w", err)
	}
	all := map[string]properties{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		p := properties{}
		for line := range strings.SplitSeq(string(data), "\n") {
			name, value, _ := strings.Cut(line, "=")
			p[name] = value
		}
		all[strings.TrimSuffix(entry.Name(), ".txt")] = p
	}
	return all, nil
}
