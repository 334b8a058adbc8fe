package clang

// This file has what works around faults and limits of clang. Each holds for clang 19 and 22 unless it says otherwise.

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/unit"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// standInDirectory is not on the disk. Its name is the same in every action, as a precompiled header needs.
const standInDirectory = "/rules_fatbin/include"

// standInFlags offer empty headers, after all others. clang's wrapper includes the first whether or not cuRAND
// is installed, and clang 19's includes the second, which CUDA 13 dropped.
func standInFlags(a *action.Action) ([]string, error) {
	var files []virtualFile
	for _, header := range []string{"curand_mtgp32_kernel.h", "texture_fetch_functions.h"} {
		if err := os.WriteFile(a.Scratch(header), nil, 0o666); err != nil {
			return nil, err
		}
		files = append(files, virtualFile{Type: "file", Name: standInDirectory + "/" + header, Contents: a.Scratch(header)})
	}
	overlay, err := overlayFlags(a.Scratch("stand_ins.yaml"), files)
	return append(overlay, "-idirafter", standInDirectory), err
}

// prefixFlags tell clang whether to look for its own headers beside the link that it was started by, or behind it.
func prefixFlags(path string) (first, last []string) {
	// With its headers among the inputs it must not resolve the sandbox's links, or the path of the
	// output base enters the debug information.
	if _, err := os.Stat(filepath.Join(filepath.Dir(path), "../lib/clang")); err == nil && !filepath.IsAbs(path) {
		return []string{"-no-canonical-prefixes"}, nil
	}
	// Otherwise they are behind the link, whatever a C++ toolchain's flags say. A script knows best itself.
	if isProgram(path) {
		return nil, []string{"-canonical-prefixes"}
	}
	return nil, nil
}

func isProgram(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	magic := make([]byte, len(elf.ELFMAG))
	_, err = io.ReadFull(file, magic)
	return err == nil && string(magic) == elf.ELFMAG
}

// allowLibCXX lifts the refusal of libc++ on x86-64 in the toolkit's crt/host_defines.h, which is a limit of nvcc's alone.
const allowLibCXX = "-D_ALLOW_UNSUPPORTED_LIBCPP"

// afterCUDAWrappers moves the C++ library that a toolchain names by hand, as toolchains_llvm does, to where clang keeps its own.
// clang gives device code `new` and the like through headers that wrap the library's, and so must be searched first.
// The toolchain's later system directories move too, since the library's headers wrap those in turn.
func afterCUDAWrappers(all options.List) options.List {
	isSystem := func(o options.Option) bool {
		return o.Origin.IsGlobal() && (o.Name == "-isystem" || o.Name == "-cxx-isystem")
	}
	first := slices.IndexFunc(all, func(o options.Option) bool { return isSystem(o) && holdsCXXLibrary(o.Value) })
	if first < 0 {
		return all
	}
	moved := slices.Clone(all)
	for i, o := range all[first:] {
		if isSystem(o) && (o.Origin != options.BazelCopt || all[first].Origin == options.BazelCopt) {
			moved[first+i] = options.Option{Value: o.Value, Words: []string{"-stdlib++-isystem", o.Value}, Origin: o.Origin, Route: options.BothSides}
		}
	}
	// The new flag replaces clang's default directories by itself, and this one would cancel it.
	return moved.Where(func(o options.Option) bool { return o.Words[0] != "-nostdinc++" })
}

// idFlags make the names of a source's internal symbols stable, and equal on host and device.
// clang 19's driver drops -cuid from a host-only compile, hence the second spelling.
func idFlags(u unit.Unit) []string {
	return []string{"-cuid=" + u.ID(), "-Xclang", "-cuid=" + u.ID()}
}

// emitPCHFlags ask the front end directly, since the driver precompiles no CUDA. Bazel's inputs have no stable times.
func emitPCHFlags(output string) []string {
	return []string{"-fsyntax-only", "-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp", "-Xclang", "-o", "-Xclang", output}
}

var tidiesFileMacro = regexp.MustCompile(`^-f(file-reproducible|file-prefix-map=|macro-prefix-map=|file-compilation-dir=)`)

// usePCHFlags undo the absolute, tidy paths by which a precompiled header knows its files, and which
// __builtin_FILE would show. Any such map also makes clang take the "./" out of __FILE__, so that is turned off again
// unless the compile's own flags ask for it.
func usePCHFlags(header string, untidyPaths []string, all options.List) []string {
	use := []string{"-include-pch", header, "-ffile-prefix-map=" + action.WorkingDirectory + "/="}
	for _, path := range untidyPaths {
		// clang tidies "." away, and keeps "..".
		parts := slices.DeleteFunc(strings.Split(path, "/"), func(part string) bool { return part == "." || part == "" })
		use = append(use, "-ffile-prefix-map="+action.WorkingDirectory+"/"+strings.Join(parts, "/")+"="+path)
	}
	if !slices.ContainsFunc(all.Words(), tidiesFileMacro.MatchString) {
		use = append(use, "-fno-file-reproducible")
	}
	return use
}

// lineDirectives is what -lineinfo becomes. It writes only files and lines, whose spelling usePCHFlags restores.
const lineDirectives = "-gline-directives-only"

// lineFlags leave the directory out of line directives. clang puts it ahead of a relative path, unless that file is in a precompiled header.
func lineFlags(all options.List) []string {
	if !slices.Contains(all.Words(), lineDirectives) || describesSources(all) {
		return nil
	}
	return []string{"-fdebug-compilation-dir=/no-directory", "-fdebug-prefix-map=/no-directory="}
}

// respellsLines reports whether line directives follow a map of the user's, which would miss the paths of a precompiled header.
func respellsLines(all options.List) bool {
	return slices.Contains(all.Words(), lineDirectives) && len(all.Named("-ffile-prefix-map="))+len(all.Named("-fdebug-prefix-map=")) > 0
}

// describesSources reports whether the output will say where its code came from. A precompiled header would then
// change it: clang spells that header's paths differently, and leaves its using-declarations out of debug information.
func describesSources(all options.List) bool {
	debug := false
	for _, o := range all {
		if o.Trait == options.Coverage || o.Name == "-fsanitize=" {
			return true
		} else if o.Trait == options.Debug && o.Words[0] != lineDirectives {
			debug = o.Words[0] != "-g0"
		}
	}
	return debug || respellsLines(all)
}

// firstPTX has the PTX version that introduced each arch that a clang may know without knowing that arch's toolkit.
var firstPTX = map[string]int{"88": 90, "103": 88, "107": 94, "110": 90, "121": 88}

// ptxFlags raise the PTX version for an arch that needs more than clang would choose, where its backend would
// otherwise crash. A toolkit and a clang that both have the arch both have that version.
func (d *Driver) ptxFlags(archName string) []string {
	needed := firstPTX[strings.TrimRight(arch.Version(archName), "af")]
	if needed == 0 {
		return nil
	}
	if ptx := ptxVersion.FindStringSubmatch(d.plainDryRun()); ptx != nil {
		if chosen, _ := strconv.Atoi(ptx[1] + ptx[2]); chosen < needed {
			return []string{fmt.Sprintf("--cuda-feature=+ptx%d", needed)}
		}
	}
	return nil
}

// gccSanitizerFlags leave out the one check of -fsanitize=undefined that gcc lacks, and whose handler its runtime lacks too.
func gccSanitizerFlags(all options.List) options.List {
	for _, list := range all.Named("-fsanitize=").Values() {
		if slices.Contains(strings.Split(list, ","), "undefined") {
			return options.Split("-fno-sanitize=function")
		}
	}
	return nil
}

// usedExternals is the array in which clang's relocatable PTX lists the kernels and variables that it needs from other sources.
const usedExternals = "__clang_gpu_used_external["

// declareExternalKernels corrects PTX that launches another source's kernels. clang declares them
// as device functions, and nvlink refuses a function that is a kernel in only some of its inputs.
func (d *Driver) declareExternalKernels(ptx string) error {
	// The array follows the declarations, hence two passes.
	var used []string
	original := d.Action.Scratch("undeclared.ptx")
	err := action.RewriteLines(ptx, original, func(line string) string {
		if _, array, found := strings.Cut(line, usedExternals); found {
			used = strings.FieldsFunc(array, func(r rune) bool { return strings.ContainsRune("{}, ", r) })
		}
		return line
	})
	if err != nil || len(used) == 0 {
		return err
	}
	return action.RewriteLines(original, ptx, func(line string) string {
		declaration, isFunction := strings.CutPrefix(line, ".extern .func ")
		name, _, _ := strings.Cut(declaration, "(")
		if isFunction && slices.Contains(used, strings.TrimSpace(name)) {
			return ".extern .entry " + declaration
		}
		return line
	})
}

// allowMixedFlushing lets sources with and without denormal flushing be linked. LLVM refuses modules
// that disagree on this flag, although by now it has been applied, and each function carries its own mode.
func allowMixedFlushing(line string) string {
	const mustAgree, takeLargest = `!{i32 4, !"nvvm-reflect-ftz"`, `!{i32 7, !"nvvm-reflect-ftz"`
	return strings.Replace(line, mustAgree, takeLargest, 1)
}

var asmLocation = regexp.MustCompile(`, !srcloc !\d+`)

// dropAsmLocation removes where inline assembly stood. That is an offset into this run's own buffers, which means
// nothing to the link, and which a precompiled header shifts.
func dropAsmLocation(line string) string {
	if !strings.Contains(line, "!srcloc") {
		return line
	}
	return asmLocation.ReplaceAllString(line, "")
}

// tailStream is what cudaStreamTailLaunch expands to. Its definition is one mention in the text.
const tailStream = "((cudaStream_t)0x3)"

// wordFinder counts a word in all that is written to it.
type wordFinder struct {
	word, end []byte
	count     int
}

func (f *wordFinder) Write(text []byte) (int, error) {
	// A word may lie across two writes.
	overlap := len(f.word) - 1
	seam := append(f.end, text[:min(overlap, len(text))]...)
	f.count += bytes.Count(seam, f.word) + bytes.Count(text, f.word)
	if len(text) >= overlap {
		seam = text
	}
	f.end = slices.Clone(seam[max(len(seam)-overlap, 0):])
	return len(text), nil
}

// clangsLaunch matches the runtime function that clang 22 calls for a launch from device code. nvcc calls the one that ends in V2.
var clangsLaunch = regexp.MustCompile(`__cudaCDP2LaunchDevice(_ptsz)?\b`)

// refuseTailLaunch is for a source that names the tail stream. On a GPU, a kernel that clang 22 launched into
// it never ran, and nothing reported an error. clang gained these launches in https://github.com/llvm/llvm-project/pull/165519
func refuseTailLaunch(source, generated string) error {
	code, err := os.ReadFile(generated)
	if err != nil || !clangsLaunch.Match(code) {
		return err
	}
	return fmt.Errorf("%s launches a kernel from device code and uses cudaStreamTailLaunch. Compiled by clang, such a launch does nothing, "+
		"and reports no error. Build with --@rules_fatbin//cuda:compiler=nvcc, or launch the second kernel from the host. "+
		"If the stream is not used for a launch, move that use to another source", source)
}
