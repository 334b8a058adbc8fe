package clang

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// Precompile writes clang's runtime wrapper, and the headers that are forced in after it, as a precompiled header.
// If they do not compile it writes empty files, and leaves the errors to the compile of each source.
func (d *Driver) Precompile(r backend.Reading, shared bool, out backend.Precompiled) ([]string, error) {
	flags := r.Flags()
	if len(r.Step.GetLateFlags()) == 0 || describesSources(flags) {
		return nil, writeNone(out)
	}
	found, text, err := d.scanPreambleAlone(flags, r.Step.GetArchList())
	var messages string
	if err == nil {
		if found.archList != "" {
			flags = append(flags, archListFlags(found.archList)...)
		}
		messages, err = d.Action.Capture(d.command(flags, emitPCHFlags(out.Header), instantiateFlags(flags), []string{os.DevNull}))
	}
	digests := found.preamble.GetDigests()
	if errors.Is(err, action.ErrReported) || err == nil && (len(digests) == 0 || shared && messages != "") {
		return nil, writeNone(out)
	} else if err != nil {
		return nil, err
	}
	fmt.Fprint(d.Action.Stderr, messages)

	made := &facts.Precompiled{Digest: digests[len(digests)-1], Flags: flagsThatMatter(flags).Words(), UntidyPaths: found.untidyPaths}
	for _, path := range found.read {
		if filepath.IsAbs(path) {
			made.SystemHeaders = append(made.SystemHeaders, &facts.Precompiled_Header{Path: path, Size: sizeOf(path)})
		}
	}
	if made.Summary, err = d.summarise(flags, found, text, shared); err != nil {
		return nil, err
	}
	return found.read, facts.Write(out.Facts, made)
}

// instantiateFlags have the header hold the templates that it uses, which each source would otherwise instantiate
// again at its end. For the wrapper those are the C++ library's mathematical functions, and take a third of a small source's time.
// They are host code, so the device side never writes them. Anywhere else this could change the order of the output, or its meaning.
func instantiateFlags(flags []string) []string {
	if !slices.Contains(flags, "--cuda-device-only") || len(options.Split(flags).Only(options.Forced)) > 0 {
		return nil
	}
	return []string{"-fpch-instantiate-templates"}
}

func writeNone(out backend.Precompiled) error {
	return errors.Join(os.WriteFile(out.Header, nil, 0o666), facts.Write(out.Facts, &facts.Precompiled{}))
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return -1
	}
	return info.Size()
}

// flagsThatMatter leaves out warnings, and the flags whose whole effect shows in a preamble's digest.
func flagsThatMatter(flags []string) options.List {
	return options.Split(flags).Where(func(o options.Option) bool {
		word := o.Words[0]
		return o.Route != options.Search && o.Route != options.Forced && !strings.HasPrefix(word, "--offload-arch=") &&
			(o.Trait != options.Diagnostic || strings.Contains(word, "system-headers"))
	})
}

// readPrecompiled returns what a header stands for, which is nothing if there is none.
func readPrecompiled(header backend.Precompiled) (*facts.Precompiled, error) {
	made := &facts.Precompiled{}
	if header.Facts == "" {
		return made, nil
	}
	return made, facts.Read(header.Facts, made)
}

// precompiledFlags returns the flags that use the header, if a compile with flags and preamble would make just the same of it.
func (d *Driver) precompiledFlags(header backend.Precompiled, flags []string, preamble func(*facts.Precompiled) *facts.Preamble) ([]string, error) {
	made, err := readPrecompiled(header)
	if err != nil || header.Header == "" {
		return nil, err
	}
	if reason := misfit(made, flags, preamble); reason != "" {
		if d.Action.Verbose {
			fmt.Fprintln(d.Action.Stderr, "# no precompiled header:", reason)
		}
		return nil, nil
	}
	return usePCHFlags(header.Header, made.GetUntidyPaths(), flags), nil
}

// misfit says why a precompiled header cannot stand for the start of a compile, or returns "".
func misfit(made *facts.Precompiled, flags []string, readPreamble func(*facts.Precompiled) *facts.Preamble) string {
	if len(made.GetDigest()) == 0 {
		return "none could be made"
	}
	theirs, ours := options.Split(made.GetFlags()), flagsThatMatter(flags)
	isNoMacro := func(o options.Option) bool { return o.Route != options.Macro }
	if !slices.Equal(theirs.Where(isNoMacro).Words(), ours.Where(isNoMacro).Words()) {
		return "it was made with other flags"
	}
	theirMacros, ourMacros := lastMacros(theirs), lastMacros(ours)
	for name, flag := range theirMacros {
		if ourMacros[name] != flag {
			return "it was made with " + flag
		}
	}
	for _, header := range made.GetSystemHeaders() {
		if sizeOf(header.GetPath()) != header.GetSize() {
			return header.GetPath() + " has changed since it was made"
		}
	}
	preamble := readPreamble(made)
	// A macro that the header was made without is defined after it, and not before.
	for _, name := range preamble.GetRedefined() {
		if theirMacros[name] == "" {
			return "it redefines " + name
		}
	}
	if !slices.ContainsFunc(preamble.GetDigests(), func(digest []byte) bool { return bytes.Equal(digest, made.GetDigest()) }) {
		return "the target's macros or include directories change what it means"
	}
	return ""
}

// lastMacros returns the last -D or -U for each name.
func lastMacros(list options.List) map[string]string {
	macros := map[string]string{}
	for _, o := range list.Only(options.Macro) {
		name, _, _ := strings.Cut(strings.ReplaceAll(o.Value, "(", "="), "=")
		macros[name] = o.Name + o.Value
	}
	return macros
}
