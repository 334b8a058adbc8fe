package clang

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// writePack writes head and the files that were read, less those that code generation has anyway.
func writePack(output string, head *facts.Pack, codegenHas map[string]bool) error {
	files, err := distinctFiles(head.GetRead())
	if err != nil {
		return err
	}
	if head.Machine, err = facts.DigestMachineHeaders(head.GetRead()); err != nil {
		return err
	}
	// A copy under one of a file's names would be another file than the one on the disk, so all go or all stay.
	head.Files = slices.DeleteFunc(files, func(file *facts.Pack_File) bool {
		return !slices.ContainsFunc(file.Paths, func(path string) bool { return !codegenHas[filepath.Clean(path)] })
	})
	var originals []string
	for _, file := range head.Files {
		originals = append(originals, file.Paths[0])
		for i, path := range file.Paths {
			file.Paths[i] = filepath.Clean(path)
		}
	}
	return action.WriteFile(output, func(w io.Writer) error {
		if _, err := protodelim.MarshalTo(w, head); err != nil {
			return err
		}
		for i, path := range originals {
			if err := copyFile(w, path, head.Files[i].GetSize()); err != nil {
				return err
			}
		}
		return nil
	})
}

// distinctFiles has each file once, since #pragma once knows a file under any of its names.
// A file with an absolute path belongs to the machine, as the compiler's own libraries do, and the pack has only its digest.
func distinctFiles(read []string) ([]*facts.Pack_File, error) {
	var files []*facts.Pack_File
	byInode, byName := map[[2]uint64]*facts.Pack_File{}, map[string]*facts.Pack_File{}
	for _, path := range read {
		if filepath.IsAbs(path) {
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		inode, name := inodeOf(info), filepath.Clean(path)
		file := byInode[inode]
		if file == nil {
			file = &facts.Pack_File{Size: info.Size()}
			byInode[inode], files = file, append(files, file)
		}
		if other := byName[name]; other == nil {
			byName[name], file.Paths = file, append(file.Paths, path)
		} else if other != file {
			return nil, fmt.Errorf("%s is not the file %s, because a directory on its way is a symbolic link. Include it by a path without \"..\"", path, name)
		}
	}
	return files, nil
}

func inodeOf(info os.FileInfo) [2]uint64 {
	stat := info.Sys().(*syscall.Stat_t)
	return [2]uint64{stat.Dev, stat.Ino}
}

func copyFile(w io.Writer, path string, size int64) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.CopyN(w, file, size)
	return err
}

// unpack returns the pack's head, and the flags with which clang finds each of its files where it was.
func unpack(a *action.Action, path string) (*facts.Pack, []string, error) {
	pack, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer pack.Close()
	head, reader := &facts.Pack{}, bufio.NewReaderSize(pack, 1<<16)
	if err := (protodelim.UnmarshalOptions{MaxSize: -1}).UnmarshalFrom(reader, head); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	var files []virtualFile
	for i, file := range head.GetFiles() {
		stored := a.Scratch(fmt.Sprint("packed", i))
		err := action.WriteFile(stored, func(w io.Writer) error {
			_, err := io.CopyN(w, reader, file.GetSize())
			return err
		})
		if err != nil {
			return nil, nil, fmt.Errorf("unpacking %s: %w", path, err)
		}
		for _, name := range file.GetPaths() {
			files = append(files, virtualFile{Type: "file", Name: name, Contents: stored})
		}
	}
	for _, dir := range passedDirectories(head.GetRead()) {
		files = append(files, virtualFile{Type: "directory", Name: dir, Entries: []virtualFile{}})
	}
	flags, err := overlayFlags(a.Scratch("pack.yaml"), files)
	return head, flags, err
}

// passedDirectories returns the directories that a ".." in one of the paths leaves. They may hold no file that was read,
// and clang ignores an include directory that does not exist.
func passedDirectories(read []string) []string {
	dirs := map[string]bool{}
	for _, path := range read {
		for end := strings.LastIndex(path, "/../"); end > 0 && !filepath.IsAbs(path); end = strings.LastIndex(path[:end+1], "/../") {
			dirs[filepath.Clean(path[:end])] = true
		}
	}
	return slices.Sorted(maps.Keys(dirs))
}

// checkRead refuses code generation that did not see what the scan saw. The host side saw that too, so the two would disagree.
func checkRead(source string, pack *facts.Pack, read []string) error {
	if changed := pack.GetMachine().Changed(); changed != "" {
		return fmt.Errorf("%s is not what it was when %s was preprocessed. %s", changed, source, backend.MachineAdvice)
	}
	const byScan, byCodegen = 1, 2
	readers := map[string]int{}
	for reader, paths := range map[int][]string{byScan: pack.GetRead(), byCodegen: read} {
		for _, path := range paths {
			readers[filepath.Clean(path)] |= reader
		}
	}
	var faults []string
	for _, path := range slices.Sorted(maps.Keys(readers)) {
		if only := map[int]string{byScan: "the scan", byCodegen: "code generation"}[readers[path]]; only != "" {
			faults = append(faults, "only "+only+" read "+path)
		}
	}
	if len(faults) == 0 {
		return nil
	}
	return fmt.Errorf("code generation for %s did not read the files that the scan of it found:\n  %s\n"+
		"If these are headers of the machine: %s Otherwise please report this", source, strings.Join(faults, "\n  "), backend.MachineAdvice)
}

// A virtualFile is an entry of clang's virtual file system:
// https://llvm.org/doxygen/classllvm_1_1vfs_1_1RedirectingFileSystem.html
type virtualFile struct {
	Type     string        `json:"type"`
	Name     string        `json:"name"`
	Contents string        `json:"external-contents,omitempty"`
	Entries  []virtualFile `json:"contents,omitzero"`
}

// overlayFlags writes to path a file system in which each file goes by its Name, in messages and in the code.
func overlayFlags(path string, files []virtualFile) ([]string, error) {
	text, err := json.Marshal(map[string]any{"version": 0, "use-external-names": false, "roots": files})
	if err != nil {
		return nil, err
	}
	return []string{"-ivfsoverlay", path}, os.WriteFile(path, text, 0o666)
}

// usedOptions drops the include directories that supplied no file, so that a new one does not change the pack.
func usedOptions(target options.List, read []string) options.List {
	return target.Where(func(o options.Option) bool {
		dir := strings.TrimPrefix(strings.TrimSuffix(o.Value, "/")+"/", "./")
		return o.Route != options.Search || slices.ContainsFunc(read, func(path string) bool { return strings.HasPrefix(path, dir) })
	})
}
