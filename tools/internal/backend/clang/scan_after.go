package clang

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// scanAfter finds what scan would, and preprocesses only the source: the summary of a precompiled header stands for
// the preamble. It returns false if it cannot be sure of that, or if anything fails. A full scan then decides.
func (d *Driver) scanAfter(made *facts.Precompiled, r backend.Reading) (scan, bool) {
	lists := listsAfter(made, r)
	if lists == nil {
		return scan{}, false
	}
	own, ok := d.scanSource(made.GetSummary(), nil, r, lists)
	return own.after(made.GetSummary()), ok
}

// listsAfter returns the arch lists to try in turn after a header's summary, or nil if that cannot stand for the preamble of r.
func listsAfter(made *facts.Precompiled, r backend.Reading) []string {
	summary := made.GetSummary()
	lists := []string{"", r.Step.GetArchList()}
	if summary.GetArchList() != "" {
		lists = lists[1:]
	}
	reason := misfit(made, append(r.Flags(), archListFlags(lists[0])...), func(*facts.Precompiled) *facts.Preamble { return summary.GetPreamble() })
	if reason != "" || !sharesPreamble(made, r.Flags()) {
		return nil
	}
	return lists
}

// scanSource scans the source alone, starting from the summary's macros and from more directives.
func (d *Driver) scanSource(summary *facts.Summary, directives []byte, r backend.Reading, lists []string) (scan, bool) {
	macros := d.Action.Scratch("preamble.h")
	overlay, err := d.emptied(summary.GetOnce())
	if errors.Join(err, os.WriteFile(macros, slices.Concat(summary.GetMacros(), trapTailStream(summary.GetMacros()), directives), 0o666)) != nil {
		return scan{}, false
	}
	// The wrapper is still forced in, but -imacros comes first and defines its guard.
	flags := options.Split(r.Flags()).Where(func(o options.Option) bool { return o.Route != options.Forced }).Words()
	// -M expands every macro as -E does, and saves the third of the time that printing the text takes.
	flags = slices.Concat(flags, overlay, []string{"-imacros", macros, "-w", "-M"}, backend.DepfileNames(d.Action))
	read, list, err := d.tryArchLists(flags, lists, r.Source, func() io.Writer { return io.Discard })
	if err != nil || mayHaveReadTwice(summary, read) {
		return scan{}, false
	}
	return scan{read: read, archList: list}, true
}

// after adds the preamble to the scan of a source alone.
func (s scan) after(summary *facts.Summary) scan {
	return scan{
		read: slices.Concat(summary.GetRead(), s.read), preamble: summary.GetPreamble(), archList: s.archList,
		namesTailStream: summary.GetNamesTailStream(),
	}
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
