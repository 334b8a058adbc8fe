package clang

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
)

// hostHeaderFlags make clang read the C and C++ library of a gcc toolchain. By itself it reads those of the newest
// gcc in /usr, which for a cross, hermetic or older toolchain are not the ones that the program is linked with.
func (p *planner) hostHeaderFlags() []string {
	if p.HostCompiler == "" {
		return nil
	}
	output, err := p.action.Capture(action.Command{
		Tool:         p.HostCompiler,
		Args:         slices.Concat(p.ToolchainFlags, []string{"-v", "-E", "-x", "c++", os.DevNull}),
		Env:          []string{"LC_ALL=C"},
		ResponseFile: true,
	})
	// A clang toolchain's flags mean the same to this clang. A compiler that fails will say why when it compiles.
	if err != nil || !strings.Contains(output, "\ngcc version ") {
		return nil
	}
	_, list, _ := strings.Cut(output, "#include <...> search starts here:\n")
	list, _, _ = strings.Cut(list, "End of search list.")
	flags := []string{"-nostdlibinc"}
	for line := range strings.Lines(list) {
		dir := strings.TrimSpace(line)
		switch {
		case namedBy(p.ToolchainFlags, dir), isCompilersOwn(dir):
		case strings.Contains(dir, "/c++/"):
			flags = append(flags, "-stdlib++-isystem", dir)
		default:
			flags = append(flags, "-idirafter", dir)
		}
	}
	return flags
}

// isCompilersOwn recognises gcc's directories of intrinsics and the like. clang has its own.
func isCompilersOwn(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "stdarg.h"))
	_, libcErr := os.Stat(filepath.Join(dir, "stdio.h"))
	return err == nil && libcErr != nil || path.Base(dir) == "include-fixed"
}

func namedBy(flags []string, dir string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		return flag == dir || flag == "-I"+dir || flag == "-isystem"+dir
	})
}
