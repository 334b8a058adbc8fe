package action

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A cubin has a note with the command line that made it. While the count of threads there is one digit,
// it can be replaced without moving anything.
const mostThreads = 8

const splitOption = "-split-compile"

// splitFlags returns what gives the command the action's threads. An option of the user's stays as it is.
func (a *Action) splitFlags(command Command) []string {
	hasOwn := slices.ContainsFunc(command.Args, func(arg string) bool {
		return strings.HasPrefix(arg, splitOption) || strings.HasPrefix(arg, "-"+splitOption)
	})
	if !command.Splits || a.Threads < 2 || hasOwn {
		return nil
	}
	return []string{splitOption, strconv.Itoa(min(a.Threads, mostThreads))}
}

var recordedCount = regexp.MustCompile(splitOption + ` [2-9]\b`)

// forgetThreads makes a cubin the one that two threads would have given. Nothing but the note depends on the count.
func forgetThreads(cubin string) error {
	file, err := os.OpenFile(cubin, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	object, err := elf.NewFile(file)
	if err != nil {
		return fmt.Errorf("%s: %w", cubin, err)
	}
	// CUDA 12 writes none for the older archs.
	section := object.Section(".note.nv.tkinfo")
	if section == nil {
		return nil
	}
	note, err := section.Data()
	if err != nil {
		return fmt.Errorf("%s: %w", cubin, err)
	}
	if same := recordedCount.ReplaceAll(note, []byte(splitOption+" 2")); !bytes.Equal(same, note) {
		if _, err := file.WriteAt(same, int64(section.Offset)); err != nil {
			return err
		}
	}
	return file.Close()
}
