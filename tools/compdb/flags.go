package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/nvcc"
)

// plainArch is one that every supported clang and toolkit has.
const plainArch = "sm_75"

// flags returns clang's flags for a target's files, whichever compiler builds them.
func (p *project) flags(t *target, view string) ([]string, error) {
	settings := t
	if toolkit := p.toolkit(); !t.isCUDA && toolkit != nil {
		// A C++ library's CUDA headers are only ever compiled by the CUDA targets above it.
		settings = &target{archs: toolkit.archs, hostFlags: slices.DeleteFunc(slices.Clone(toolkit.hostFlags), isMacro)}
	}
	forHost, own, err := nvcc.SplitCopts(t.copts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.files[0], err)
	}
	flags := slices.Concat(viewFlags(view, settings.archs), []string{"-Wno-unknown-warning-option"})
	for _, define := range t.defines {
		flags = append(flags, "-D"+define)
	}
	flags = append(flags, p.forParsing(slices.Concat(settings.hostFlags, forHost, inClangSpelling(own)))...)
	for i, dirs := range [][]string{t.quoteDirs, t.dirs, t.systemDirs} {
		for _, dir := range dirs {
			flags = append(flags, []string{"-iquote", "-I", "-isystem"}[i], p.locate(dir))
		}
	}
	return flags, nil
}

func isMacro(flag string) bool { return strings.HasPrefix(flag, "-D") && flag != "-D" }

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

// inClangSpelling rewrites those of nvcc's options that change how a source parses.
func inClangSpelling(options []string) []string {
	var flags []string
	for i := 0; i < len(options); i++ {
		name, value, hasValue := strings.Cut(strings.TrimLeft(options[i], "-"), "=")
		if (name == "std" || name == "default-stream") && !hasValue && i+1 < len(options) {
			i++
			value = options[i]
		}
		switch {
		case name == "std":
			flags = append(flags, "-std="+value)
		case name == "default-stream" && value == "per-thread":
			flags = append(flags, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1")
		default:
			flags = append(flags, options[i])
		}
	}
	return flags
}

var (
	pathFlag    = regexp.MustCompile(`^(-I|-isystem|-iquote|-idirafter|-include|-imacros|--sysroot|--gcc-toolchain)=?(.*)$`)
	parsingFlag = regexp.MustCompile(`^(-[DU].|-std=|-stdlib=|--target=|-nostdinc|-pthread$|-W[a-z0-9+=-]+$|` +
		`-f(no-)?(exceptions|rtti|signed-char|unsigned-char|char8_t|sized-deallocation|ms-extensions)$)`)
)

// forParsing keeps the flags that decide what a source means, or what is warned of. One that only gcc or
// nvcc knows would be an error in every file.
func (p *project) forParsing(flags []string) []string {
	var kept []string
	for i := 0; i < len(flags); i++ {
		flag, hasNext := flags[i], i+1 < len(flags)
		switch match := pathFlag.FindStringSubmatch(flag); {
		case strings.HasPrefix(flag, "-X") && !strings.Contains(flag, "="), flag == "-mllvm":
			i++ // The next word is for another tool.
		case (flag == "-D" || flag == "-U" || flag == "-target") && hasNext:
			i++
			kept = append(kept, flag, flags[i])
		case match != nil && (match[2] != "" || hasNext):
			if match[2] == "" {
				i++
				match[2] = flags[i]
			}
			if strings.HasPrefix(match[1], "--") {
				kept = append(kept, match[1]+"="+p.locate(match[2]))
			} else {
				kept = append(kept, match[1], p.locate(match[2]))
			}
		case parsingFlag.MatchString(flag) && !strings.HasPrefix(flag, "-Werror"):
			kept = append(kept, flag)
		}
	}
	return kept
}
