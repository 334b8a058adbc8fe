package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// plainArch is one that every supported clang and toolkit has.
const plainArch = "sm_75"

// lenientFlags let clangd take gcc's warnings, and the toolkit's headers take libc++.
var lenientFlags = []string{"-Wno-unknown-warning-option", "-D_ALLOW_UNSUPPORTED_LIBCPP"}

// flags returns clang's flags for a target's files, whichever compiler builds them.
func (p *project) flags(t *target, view string) ([]string, error) {
	archs, lists := t.archs, t.options
	toolkit := p.toolkit()
	borrows := !t.isCUDA && toolkit != nil
	if borrows {
		// A C++ library's CUDA headers are only ever compiled by the CUDA targets above it.
		archs, lists = toolkit.archs, toolkit.options
	}
	parser := options.Parser{Compiler: options.Clangd, ReadFile: p.readOptionsFile}
	parsed, err := parser.Parse(lists)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.files[0], err)
	}
	if borrows {
		own, err := parser.Parse(t.options)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.files[0], err)
		}
		parsed = append(parsed.Where(func(o options.Option) bool { return o.Origin.IsGlobal() && o.Route != options.Macro }), own...)
	}
	before, after := parsed.Around()
	flags := slices.Concat(viewFlags(view, archs), lenientFlags, p.forParsing(before))
	for _, define := range t.defines {
		flags = append(flags, "-D"+define)
	}
	for i, dirs := range [][]string{t.quoteDirs, t.dirs, t.systemDirs} {
		for _, dir := range dirs {
			flags = append(flags, []string{"-iquote", "-I", "-isystem"}[i], p.locate(dir))
		}
	}
	return append(flags, p.forParsing(after)...), nil
}

// readOptionsFile gives nothing for a file that is not there: without analysis, its name may be unexpanded.
func (p *project) readOptionsFile(path string) ([]byte, error) {
	text, err := os.ReadFile(within(p.workspace, p.locate(path)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

func viewFlags(view string, virtuals []string) []string {
	var fronts []arch.FrontEnd
	for _, virtual := range virtuals {
		fronts = append(fronts, arch.FrontEnd{Virtual: virtual})
	}
	side, name := "--cuda-device-only", view
	switch {
	case view == "host":
		// The target's own archs may be too new for clangd, and the host's view does not depend on them.
		side, name = "--cuda-host-only", plainArch
	case view != "device":
		fronts = append(fronts, arch.FrontEnd{Virtual: view})
	case len(virtuals) > 0:
		name = arch.Real(virtuals[0])
	default:
		name = plainArch
	}
	if len(fronts) == 0 {
		fronts = []arch.FrontEnd{{Virtual: name}}
	}
	// clang before 23 has no "f" archs.
	return []string{side, "--offload-arch=" + strings.TrimSuffix(name, "f"), "-U__CUDA_ARCH_LIST__", "-D__CUDA_ARCH_LIST__=" + arch.List(fronts)}
}

// forParsing keeps the options that decide what a source means, or what is warned of. One that only gcc or
// nvcc knows would be an error in every file.
func (p *project) forParsing(list options.List) []string {
	var kept []string
	for _, o := range list.Only(options.Host, options.BothSides, options.Macro, options.Search, options.Forced, options.Driver) {
		switch {
		case o.Route == options.Search || o.Route == options.Forced:
			kept = append(kept, o.Name, p.locate(o.Value))
		case o.Name == "--sysroot" || o.Name == "--gcc-toolchain":
			kept = append(kept, o.Name+"="+p.locate(o.Value))
		case o.Route == options.Macro || o.Trait == options.Parsing || o.Name == "-W" && strings.HasPrefix(o.Words[0], "-W") && !strings.HasPrefix(o.Words[0], "-Werror"):
			kept = append(kept, o.Words...)
		}
	}
	return kept
}
