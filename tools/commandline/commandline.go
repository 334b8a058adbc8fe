// Package commandline sorts a compile command of another build system into what a BUILD file says and what Bazel chooses.
//
// It is part of //gazelle:import, and no API. It lies here because Go keeps tools/internal/options from code outside tools.
package commandline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// Option is an option and its value, as words.
type Option []string

// Flags is a command without what Bazel chooses.
type Flags struct {
	// RDC is set for relocatable device code, and DeviceOnly for a command that writes PTX or the like and no object.
	RDC, DeviceOnly bool
	// Archs are the GPU archs that the command names, such as 80 and 90a.
	Archs []string
	// Defines are NAME or NAME=VALUE.
	Defines []string
	// IncludeDirs are in the order of the search. Forced are the files of -include.
	IncludeDirs, Forced []string
	// Host is for the host compiler, CUDA for both nvcc and clang, and OnlyNVCC for nvcc.
	Host, CUDA, OnlyNVCC []Option
}

var (
	// Bazel's mode and its C++ toolchain choose these, which the option table passes on.
	chosenByBazel = regexp.MustCompile(`^(-O.*|--optimize|--device-debug|--dopt|-f(no-)?(pic|PIC|pie|PIE)|-pipe|-Winvalid-pch|-m64|` +
		`-f(no-)?(fat-)?lto.*|--sysroot|-isysroot|--target|--gcc-toolchain|-f(diagnostics-color|color-diagnostics).*|` +
		`-f\w+-prefix-map=.*|-fmodules-ts|-fmodule-mapper=.*|-fdeps-.*|-x|-Wl,.*|-Xlinker|-[lL].*)$`)
	archName = regexp.MustCompile(`(?:sm|compute|lto)_(\d+[af]?)`)
)

// Sort takes the words of a command, without the compiler and the source. The compiler is nvcc, or clang for a CUDA source, or neither.
func Sort(words []string, isCUDACompiler bool) Flags {
	var f Flags
	var systemDirs []string
	for _, o := range options.SplitForeign(words, isCUDACompiler) {
		// nvcc also takes -isystem=DIR.
		value := strings.TrimPrefix(o.Value, "=")
		switch {
		case o.Route == options.Macro:
			f.macro(o.Name, value)
		case o.Name == "-I" || o.Name == "-iquote":
			f.IncludeDirs = append(f.IncludeDirs, value)
		case o.Route == options.Search:
			systemDirs = append(systemDirs, value)
		case o.Name == "-include":
			f.Forced = append(f.Forced, value)
		case o.Unwanted:
			f.noteUnwanted(o.Option)
		case o.Words[0] == "-Ofast":
			f.Host = append(f.Host, Option{"-ffast-math"})
		case o.Trait == options.Debug || chosenByBazel.MatchString(o.Name) || o.Route != options.Driver && chosenByBazel.MatchString(o.Words[0]):
		case o.ForHost:
			f.Host = append(f.Host, o.Words)
		case o.OnlyNVCC:
			f.OnlyNVCC = append(f.OnlyNVCC, o.Words)
		default:
			f.CUDA = append(f.CUDA, o.Words)
		}
	}
	f.IncludeDirs = append(f.IncludeDirs, systemDirs...)
	f.Host, f.CUDA, f.OnlyNVCC = lastOfEach(f.Host), lastOfEach(f.CUDA), lastOfEach(f.OnlyNVCC)
	slices.Sort(f.Archs)
	f.Archs = slices.Compact(f.Archs)
	return f
}

// macro keeps only the last word on a macro, because Bazel puts all defines in front of all options.
func (f *Flags) macro(option, value string) {
	name := MacroName(value)
	f.Defines = slices.DeleteFunc(f.Defines, func(define string) bool { return MacroName(define) == name })
	f.Host = slices.DeleteFunc(f.Host, func(o Option) bool { return o[0] == "-U"+name })
	if option == "-U" {
		f.Host = append(f.Host, Option{"-U" + name})
	} else if name != "NDEBUG" { // It follows Bazel's mode.
		f.Defines = append(f.Defines, value)
	}
}

// MacroName returns the name of a define.
func MacroName(define string) string {
	return define[:strings.IndexAny(define+"=", "=(")]
}

// noteUnwanted reads the options for which the rules have attributes.
func (f *Flags) noteUnwanted(o options.Option) {
	switch word := strings.TrimLeft(o.Words[0], "-"); {
	case o.Name == "--generate-code" && !strings.HasPrefix(word, "no-"):
		for _, found := range archName.FindAllStringSubmatch(o.Value, -1) {
			f.Archs = append(f.Archs, found[1])
		}
	case o.Name == "--relocatable-device-code":
		f.RDC = o.Value == "true"
	case o.Name == "--device-c":
		f.RDC = slices.Contains([]string{"device-c", "dc", "fgpu-rdc", "fcuda-rdc"}, word)
	case o.Name == "--ptx":
		f.DeviceOnly = true
	}
}

// lastOfEach drops an option that comes again later. The options that pass a word on are not whole without their neighbours.
func lastOfEach(all []Option) []Option {
	var kept []Option
	for i, o := range all {
		if strings.HasPrefix(o[0], "-X") && len(o) > 1 && !strings.HasPrefix(o[1], "-") ||
			!slices.ContainsFunc(all[i+1:], func(later Option) bool { return slices.Equal(o, later) }) {
			kept = append(kept, o)
		}
	}
	return kept
}
