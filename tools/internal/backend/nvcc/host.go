package nvcc

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// TranslateHost runs cudafe++, which writes the host side as plain C++, and takes the device code out of that.
func (c *Compiler) TranslateHost(in backend.Preprocessed, output, keyOutput string) error {
	raw := c.Action.Scratch("cudafe.cpp")
	if err := c.runCudafe(in, raw); err != nil {
		return err
	}
	var bodies bodyFilter
	complete, key := false, newLineKey()
	err := action.RewriteLines(raw, output, func(line string) string {
		complete = complete || line == `#include "`+stubName+"\"\n"
		return key.add(markGeneralWrapper(bodies.filter(line)))
	})
	switch {
	case err != nil:
		return err
	case bodies.unexpected != "":
		return fmt.Errorf("cudafe++ wrote %q inside the device code that it skips; please report this with the toolkit's version", bodies.unexpected)
	case !complete || bodies.depth != 0:
		return errors.New("cudafe++ wrote C++ that does not end with the launch stub. " +
			"If the disk is not full, please report this with the toolkit's version")
	}
	return key.write(keyOutput)
}

func (c *Compiler) runCudafe(in backend.Preprocessed, output string) error {
	args, err := c.frontEndArgs(in, "--gen_c_file_name", output, "--stub_file_name", stubName)
	if err != nil {
		return err
	}
	return c.Action.Run(action.Command{Tool: c.Tools["cudafe"], Args: args, Advise: adviseOnFrontEnd})
}

// bodyFilter removes the bodies of kernels and device functions, which cudafe++ keeps between "#if 0" and
// "#endif". Without them the text stays the same when only device code is edited. cudafe++ writes every
// string literal on one line, so a line that looks like a directive is one.
type bodyFilter struct {
	depth int
	// removed counts lines that the next line's number depends on, unless that is a line marker.
	removed int
	// unexpected is a directive after which the rest of a body would be host code.
	unexpected string
}

func (f *bodyFilter) filter(line string) string {
	switch {
	case line == "#if 0\n" || f.depth > 0 && strings.HasPrefix(line, "#if"):
		f.depth++
	case f.depth > 0 && strings.HasPrefix(line, "#endif"):
		f.depth--
	case f.depth > 0 && strings.HasPrefix(line, "#") && !isSkippable(line):
		f.unexpected = strings.TrimSpace(line)
	case f.depth == 0 && line != "\n":
		removed := f.removed
		f.removed = 0
		if _, isMarker := cutLineNumber(line); isMarker {
			return line
		}
		return strings.Repeat("\n", removed) + line
	}
	f.removed++
	return ""
}

// isSkippable recognises the directives that mean nothing in a group that is skipped.
func isSkippable(directive string) bool {
	_, isMarker := cutLineNumber(directive)
	return isMarker || strings.HasPrefix(directive, "#pragma") || strings.HasPrefix(directive, "#ident")
}

// CompileHost runs the C++ toolchain's compiler on what TranslateHost wrote.
//
// The action also has the keys of that text and of the stub among its inputs. If line numbers reached neither
// the object nor a message, it says that it read only those, so an edit that only moves lines does not run it again.
func (c *Compiler) CompileHost(h backend.HostCompile) ([]string, error) {
	// Without a seed, gcc stamps coverage notes with the time.
	all := slices.Concat(options.Split("-frandom-seed="+h.Unit.ID()), h.Options())
	var messages string
	err := c.withHostCompiler(all, []string{"-c", "-o", h.Output, h.Source}, func(command action.Command) (err error) {
		messages, err = c.Action.Capture(command)
		return err
	})
	fmt.Fprint(c.Action.Stderr, messages)
	if err != nil {
		return nil, err
	}
	read := []string{h.Source, h.Stub}
	if messages == "" && h.Step.GetIgnoresLines() {
		read = nil
	}
	return read, elfobj.Edit(h.Output, func(e *elfobj.Editor) error {
		for _, registrar := range e.Functions(func(name string) bool { return strings.Contains(name, "__nv_cudaEntityRegisterCallback") }) {
			stubs, err := e.FunctionsNamedBy(registrar)
			if err != nil {
				return err
			}
			h.KeepOwnStubs(e, stubs)
		}
		if read == nil {
			return checkHasNoLines(e)
		}
		return nil
	})
}
