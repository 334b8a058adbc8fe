package ship

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
)

// linkage is what the loader reads in a program or a shared library.
type linkage struct {
	isLibrary bool
	soname    string
	needed    []string
	runPaths  []string
}

// readLinkage returns nil for any other file.
func readLinkage(name string) (*linkage, error) {
	opened, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	file, err := elf.NewFile(opened)
	if err != nil || file.Class != elf.ELFCLASS64 || file.Machine == elf.EM_CUDA || file.Type != elf.ET_DYN && file.Type != elf.ET_EXEC {
		return nil, nil // It is data.
	}
	flags, err := file.DynValue(elf.DT_FLAGS_1)
	values := map[elf.DynTag][]string{}
	for _, tag := range []elf.DynTag{elf.DT_SONAME, elf.DT_NEEDED, elf.DT_RUNPATH, elf.DT_RPATH} {
		found, failure := file.DynString(tag)
		values[tag], err = found, errors.Join(err, failure)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", name, err)
	}
	isProgram := file.Type == elf.ET_EXEC || file.Section(".interp") != nil || len(flags) > 0 && flags[0]&uint64(elf.DF_1_PIE) != 0
	joined := strings.Join(slices.Concat(values[elf.DT_RUNPATH], values[elf.DT_RPATH]), ":")
	return &linkage{
		isLibrary: !isProgram, soname: strings.Join(values[elf.DT_SONAME], ""), needed: values[elf.DT_NEEDED],
		runPaths: strings.FieldsFunc(strings.ReplaceAll(joined, "${ORIGIN}", origin), func(r rune) bool { return r == ':' }),
	}, nil
}

const origin = "$ORIGIN"

// isPortable reports whether a run path means the same wherever the file is, and is not one of Bazel's.
func isPortable(runPath string) bool {
	return strings.HasPrefix(runPath+"/", origin+"/") && !strings.Contains(runPath, "/"+solibPrefix)
}

// portable returns the run paths that a copy keeps.
func (l *linkage) portable() []string {
	var kept []string
	for _, runPath := range l.runPaths {
		if isPortable(runPath) && !slices.Contains(kept, runPath) {
			kept = append(kept, runPath)
		}
	}
	return kept
}

// setRunPaths edits a file in place, so that nothing in it moves. It puts first ahead of the others if there is room,
// and returns what the file then has.
//
// It writes DT_RPATH and not DT_RUNPATH, since only that also serves the libraries that the file loads.
func setRunPaths(name, first string, others []string) ([]string, error) {
	out, err := os.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer out.Close()
	file, err := elf.NewFile(out)
	if err != nil {
		return nil, err
	}
	dynamic := file.SectionByType(elf.SHT_DYNAMIC)
	stringTable := file.Sections[dynamic.Link]
	text, err := stringTable.Data()
	if err != nil {
		return nil, err
	}
	entries := make([]elf.Dyn64, dynamic.Size/uint64(binary.Size(elf.Dyn64{})))
	if err := binary.Read(dynamic.Open(), file.ByteOrder, entries); err != nil {
		return nil, err
	}
	isRunPath := func(entry elf.Dyn64) bool {
		return entry.Tag == int64(elf.DT_RPATH) || entry.Tag == int64(elf.DT_RUNPATH)
	}
	at := slices.IndexFunc(entries, isRunPath)
	start := entries[at].Val
	old, _, _ := bytes.Cut(text[start:], []byte{0})
	// The room includes the NUL, unless another name ends there.
	room := old[:len(old)+1]
	if shared := sharedEnd(file, string(old)); shared > 0 {
		room = old[:len(old)-shared]
	}

	paths := others
	if wider := slices.Concat([]string{first}, others); !reaches(others, first) && len(strings.Join(wider, ":")) < len(room) {
		paths = wider
	}
	rewritten := slices.DeleteFunc(slices.Clone(entries), isRunPath)
	if joined := strings.Join(paths, ":"); joined != string(old) {
		if len(joined) >= len(room) {
			return nil, fmt.Errorf("there is no room for the run path %s", joined)
		}
		clear(room)
		copy(room, joined)
	}
	if len(paths) > 0 {
		rewritten = slices.Insert(rewritten, at, elf.Dyn64{Tag: int64(elf.DT_RPATH), Val: start})
	}
	table, err := binary.Append(nil, file.ByteOrder, append(rewritten, make([]elf.Dyn64, len(entries)-len(rewritten))...))
	if err != nil {
		return nil, err
	}
	_, tableErr := out.WriteAt(table, int64(dynamic.Offset))
	_, textErr := out.WriteAt(room, int64(stringTable.Offset+start))
	return paths, errors.Join(tableErr, textErr, out.Close())
}

// reaches reports whether one of the run paths is that directory.
func reaches(runPaths []string, directory string) bool {
	clean := func(runPath string) string { return path.Clean("." + strings.TrimPrefix(runPath, origin)) }
	return slices.ContainsFunc(runPaths, func(runPath string) bool { return clean(runPath) == clean(directory) })
}

// sharedEnd returns how much of a string's end may serve as another name too, since linkers store "init" within "cuda_init".
func sharedEnd(file *elf.File, text string) (length int) {
	// Each of these fails if the file has none.
	symbols, _ := file.DynamicSymbols()
	names, _ := file.DynString(elf.DT_NEEDED)
	sonames, _ := file.DynString(elf.DT_SONAME)
	for _, symbol := range symbols {
		names = append(names, symbol.Name, symbol.Version)
	}
	for _, name := range append(names, sonames...) {
		if strings.HasSuffix(text, name) {
			length = max(length, len(name))
		}
	}
	return length
}
