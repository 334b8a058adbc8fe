package clang

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// gccHeaderFlags make clang read the C and C++ library of a gcc toolchain. By itself it reads those of the newest
// gcc in /usr, which for a cross, hermetic or older toolchain are not the ones that the program is linked with.
// It returns nil if the toolchain's compiler is not gcc.
func (p *planner) gccHeaderFlags() []string {
	global := p.Options.Where(func(o options.Option) bool { return o.Origin.IsGlobal() })
	// Only the toolchain's own directories can hide gcc's, and there may be too many of the others for gcc.
	asked := global.Where(func(o options.Option) bool {
		return o.Route == options.Host || o.Route == options.BothSides || o.Route == options.Search && o.Origin != options.BazelCopt
	})
	output, err := p.Action.Capture(action.Command{
		Tool:         p.Tools["cc"],
		Args:         append(asked.Words(), "-v", "-E", "-x", "c++", os.DevNull),
		Env:          []string{"LC_ALL=C"},
		ResponseFile: true,
	})
	// A clang toolchain's flags mean the same to this clang. A compiler that fails will say why when it compiles.
	if err != nil || !strings.Contains(output, "\ngcc version ") {
		return nil
	}
	flags := []string{"-nostdlibinc"}
	// gcc searches the C++ library's directories, then its own, and then the C library's.
	dirs := searchList(output)
	library, own := slices.IndexFunc(dirs, holdsCXXLibrary), slices.IndexFunc(dirs, isCompilersOwn)
	for i, dir := range dirs {
		switch {
		case slices.Contains(global.Named("-I", "-isystem").Values(), dir), isCompilersOwn(dir):
		case library >= 0 && library <= i && (i < own || holdsCXXLibrary(dir)):
			flags = append(flags, "-stdlib++-isystem", dir)
		default:
			flags = append(flags, "-idirafter", dir)
		}
	}
	return flags
}

// searchList returns the system include directories that gcc or clang prints for -v.
func searchList(output string) []string {
	_, list, _ := strings.Cut(output, "#include <...> search starts here:\n")
	list, _, _ = strings.Cut(list, "End of search list.")
	var dirs []string
	for line := range strings.Lines(list) {
		dirs = append(dirs, strings.TrimSpace(line))
	}
	return dirs
}

// OwnDirectories returns clang's resource directory, which has the sanitizers' lists and the wrapper that every
// compile reads. It is nearly always the only one.
func (d *Driver) OwnDirectories(read []string) []string {
	var dirs []string
	for _, file := range read {
		if path.Base(file) == "__clang_cuda_runtime_wrapper.h" {
			dirs = append(dirs, path.Dir(path.Dir(file)))
		}
	}
	return dirs
}

// WithoutOwnHeaders implements backend.Backend.
func (d *Driver) WithoutOwnHeaders(files []string) []string {
	for _, library := range []string{"-stdlib=libstdc++", "-stdlib=libc++"} {
		if len(files) > 0 {
			output, _ := d.Action.Capture(d.command([]string{library, "-v", "-E", "-x", "c++", os.DevNull}))
			files = includes.Undeclared(files, nil, searchList(output))
		}
	}
	return files
}

// holdsCXXLibrary recognises a directory of libstdc++ or libc++ by headers that only they have.
func holdsCXXLibrary(dir string) bool {
	return slices.ContainsFunc([]string{"cstdlib", "bits/c++config.h", "__config_site"}, func(header string) bool {
		_, err := os.Stat(filepath.Join(dir, header))
		return err == nil
	})
}

// isCompilersOwn recognises gcc's directories of intrinsics and the like. clang has its own.
func isCompilersOwn(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "stdarg.h"))
	_, libcErr := os.Stat(filepath.Join(dir, "stdio.h"))
	return err == nil && libcErr != nil || path.Base(dir) == "include-fixed"
}
