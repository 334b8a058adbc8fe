package clang

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// A usedHeader is the precompiled header of one compile. The zero value stands for none.
type usedHeader struct {
	flags []string
	facts *facts.Precompiled
}

// fittingHeader returns the header, if a compile with these options and this preamble would make just the same of it.
func (d *Driver) fittingHeader(header backend.Precompiled, all options.List, preamble func() *facts.Preamble) (*usedHeader, error) {
	if header.Header == "" {
		return &usedHeader{}, nil
	}
	made := &facts.Precompiled{}
	if err := facts.Read(header.Facts, made); err != nil {
		return nil, err
	}
	if reason := misfit(made, all, preamble); reason != "" {
		d.sayNoHeader(reason)
		return &usedHeader{}, nil
	}
	return &usedHeader{usePCHFlags(header.Header, made.GetUntidyPaths(), all), made}, nil
}

func (d *Driver) sayNoHeader(reason string) {
	if d.Action.Verbose {
		fmt.Fprintln(d.Action.Stderr, "# no precompiled header:", reason)
	}
}

// compileAfter compiles the device side, and returns clang's messages. With the target's own header it takes only a clean
// success. Otherwise it gives the header up, and the plain compile decides.
func (d *Driver) compileAfter(header *usedHeader, all options.List, args []string) (string, error) {
	if header.facts.GetHasTargetHeader() {
		flags, alarm := lossAlarms(header.facts.GetDoubtfulFunctions())
		command := d.command(all.Words(), header.flags, flags, args)
		command.StopAt = alarm
		if messages, err := d.Action.Capture(command); !errors.Is(err, action.ErrReported) {
			return messages, err
		}
		d.sayNoHeader("the source fails with it, or uses a function for which it may have lost an error")
		*header = usedHeader{}
	}
	return d.Action.Capture(d.command(all.Words(), header.flags, args))
}

// optionsThatMatter leaves out warnings, line information, and the options whose whole effect shows in a preamble's digest.
func optionsThatMatter(all options.List) options.List {
	return all.Where(func(o options.Option) bool {
		word := o.Words[0]
		return o.Route != options.Search && o.Route != options.Forced && !strings.HasPrefix(word, "--offload-arch=") && word != lineDirectives &&
			(o.Trait != options.Diagnostic || strings.Contains(word, "system-headers"))
	})
}

// misfit says why a precompiled header cannot stand for the start of a compile, or returns "".
func misfit(made *facts.Precompiled, all options.List, readPreamble func() *facts.Preamble) string {
	if len(made.GetDigest()) == 0 {
		return "none could be made"
	} else if describesSources(all) {
		return "the output says where its code came from"
	}
	theirs, ours := facts.Load(made.GetOptions()), optionsThatMatter(all)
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
	if changed := made.GetMachine().Changed(); changed != "" {
		return changed + " has changed since it was made"
	}
	preamble := readPreamble()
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
