package clang

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// scanAfter finds what scan would, and preprocesses only the source: the summary of a precompiled header stands for
// the preamble. It returns false if it cannot be sure of that, or if anything fails. A full scan then decides.
func (d *Driver) scanAfter(made *facts.Precompiled, flags []string, archList, source string) (scan, bool) {
	summary := made.GetSummary()
	lists := []string{"", archList}
	if summary.GetArchList() != "" {
		lists = lists[1:]
	}
	reason := misfit(made, slices.Concat(flags, archListFlags(lists[0])), func(*facts.Precompiled) *facts.Preamble { return summary.GetPreamble() })
	if reason != "" || !sharesPreamble(made, flags) {
		return scan{}, false
	}
	macros := d.Action.Scratch("preamble.h")
	overlay, err := d.emptied(summary.GetOnce())
	if errors.Join(err, os.WriteFile(macros, summary.GetMacros(), 0o666)) != nil {
		return scan{}, false
	}
	// The wrapper is still forced in, but -imacros comes first and defines its guard.
	flags = options.Split(flags).Where(func(o options.Option) bool { return o.Route != options.Forced }).Words()
	var tail *wordFinder
	read, list, err := d.tryArchLists(slices.Concat(flags, overlay, []string{"-imacros", macros, "-w", "-E"}), lists, source, func() io.Writer {
		tail = &wordFinder{word: []byte(tailStream)}
		return tail
	})
	if err != nil || mayHaveReadTwice(summary, read) {
		return scan{}, false
	}
	return scan{
		read: slices.Concat(summary.GetRead(), read), preamble: summary.GetPreamble(), archList: list,
		namesTailStream: summary.GetNamesTailStream() || tail.count > 0,
	}, true
}

// emptied returns the flags by which the files seem empty, as one with #pragma once does the second time.
func (d *Driver) emptied(paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	empty := d.Action.Scratch("empty.h")
	var files []virtualFile
	for _, path := range paths {
		files = append(files, virtualFile{Type: "file", Name: filepath.Clean(path), Contents: empty})
	}
	flags, err := overlayFlags(d.Action.Scratch("once.yaml"), files)
	return flags, errors.Join(err, os.WriteFile(empty, nil, 0o666))
}

// mayHaveReadTwice reports whether the scan entered a file that #pragma once may keep out of the real compile:
// one that has the pragma in an unusual place, or one that was emptied under another name.
func mayHaveReadTwice(summary *facts.Summary, read []string) bool {
	emptied, guarded := map[string]bool{}, map[[2]uint64]bool{}
	for _, path := range summary.GetOnce() {
		emptied[filepath.Clean(path)] = true
	}
	for _, path := range slices.Concat(summary.GetOnce(), summary.GetMaybeOnce()) {
		info, err := os.Stat(path)
		if err != nil {
			return true
		}
		guarded[inodeOf(info)] = true
	}
	return slices.ContainsFunc(read, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || guarded[inodeOf(info)] && !emptied[filepath.Clean(path)]
	})
}
