package compilecommands

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
)

// Flags is a command without what Bazel chooses.
type Flags struct {
	CUDA, RDC bool
	// These are quoted for a BUILD file. All options of a source that is not CUDA are in HostCopts.
	Defines, Copts, HostCopts, Linkopts []string
	// IncludeDirs and Forced, the files of -include, start at the repository's root.
	IncludeDirs, Forced []string
}

// translator turns one entry into flags.
type translator struct {
	*entry
	Flags
	places *places
	db     *Database
	nvcc   bool
	// deviceOnly is true of a command that makes no object.
	deviceOnly bool
	systemDirs []string
}

func anyOf(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join(strings.Fields(alternatives), "|") + `)$`)
}

var (
	launcher = anyOf(`ccache sccache distcc icecc env \w+=.*`)
	// The options that Bazel or the rules choose: outputs, optimisation, debugging, archs, the toolchain and the link.
	owned = anyOf(`-c --compile -M\w* --generate-(nonsystem-)?dependenc.* --dependency-.* -odir --output-directory --?keep.* --?save-temps
		-O\w* --optimize -g -g(\d|gdb|dwarf|split|line|z|no-).* -G --debug --device-debug --?dopt -f(no-)?(pic|PIC|pie|PIE) -pipe -Winvalid-pch
		-gencode --generate-code -arch --gpu-architecture -code --gpu-code --(no-)?(offload|cuda-gpu)-arch --(no-)?cuda-include-ptx -m64 --machine
		-f(no-)?(fat-|offload-)?lto.* -dlto --dlink-time-opt -lto -dw --device-w -fno-gpu-rdc --(no-)?offload-new-driver
		-ccbin --compiler-bindir --cuda-path -fmodule(s-ts|-mapper) -fdeps-.* --sysroot -isysroot --?target --gcc-toolchain -t\d* --threads --?forward-unknown.*
		-fdiagnostics-color -fcolor-diagnostics -f\w+-prefix-map -Xclang --?cudart -Xlinker --linker-options -Xnvlink --nvlink-options -Wl,.* -L.* -l`)
	// The value of these may start with a dash.
	passesOn    = anyOf(`-X[\w-]+ --[\w-]+-options -mllvm`)
	alsoLinks   = anyOf(`-fopenmp -pthread -fsanitize`)
	deviceFile  = anyOf(`--?(ptx|cubin|fatbin|optix-ir) --(cuda|offload)-device-only`)
	joinedValue = regexp.MustCompile(`^(-[IDU]|-isystem|-iquote|-idirafter)=?(.+)$`)
	// An absolute path starts an option's value, or follows a quote or a separator.
	absolutePath = regexp.MustCompile(`(^|^-[A-Za-z]+|[=,"' ])(/[\w.][^,"' ]*)`)
)

// take sorts options. They are the host compiler's, or else nvcc's.
func (t *translator) take(words []string, host bool) {
	for i := 0; i < len(words); i++ {
		typed := words[i : i+1]
		name, value, joined := strings.Cut(words[i], "=")
		if parts := joinedValue.FindStringSubmatch(words[i]); parts != nil {
			name, value, joined = parts[1], parts[2], true
		}
		if !strings.HasPrefix(name, "-") {
			continue // the source
		}
		if next := i + 1; !joined && next < len(words) && (passesOn.MatchString(name) || !strings.HasPrefix(words[next], "-") && !t.isSource(words[next])) {
			typed, value, i = words[i:next+1], words[next], next
		}
		t.option(name, value, typed, host)
	}
}

func (t *translator) option(name, value string, typed []string, host bool) {
	switch name {
	case "-D", "--define-macro":
		if !host {
			value = strings.ReplaceAll(value, `\,`, ",")
		}
		t.undefine(strings.Split(value, "=")[0])
		t.keep(&t.Defines, value)
	case "-U", "--undefine-macro":
		t.undefine(value)
		t.keep(t.options(host), "-U"+value)
	case "-I", "--include-path", "-iquote":
		t.includeDirs(&t.IncludeDirs, value, host)
	case "-isystem", "--system-include", "-idirafter":
		t.includeDirs(&t.systemDirs, value, host)
	case "-include", "--pre-include", "-imacros":
		t.force(value)
	case "-Xcompiler", "--compiler-options":
		inner, _ := texts(strings.NewReplacer(`\,`, ",", ",", " ").Replace(value))
		t.take(inner, true)
	case "-x", "--x":
		t.CUDA = t.CUDA || value == "cu" || value == "cuda"
	case "-rdc", "--relocatable-device-code":
		t.RDC = value == "true"
	case "-dc", "--device-c", "-fgpu-rdc", "-fcuda-rdc":
		t.RDC = true
	case "-o", "--output-file":
		t.Output = value
	case "-std", "--std":
		t.keep(t.options(host), "-std="+value)
	default:
		if t.deviceOnly = t.deviceOnly || deviceFile.MatchString(name); !owned.MatchString(name) {
			t.keep(t.options(host), typed...)
		}
		if alsoLinks.MatchString(name) && !slices.Contains(t.Linkopts, typed[0]) {
			t.Linkopts = append(t.Linkopts, typed[0])
		}
	}
}

func (t *translator) options(host bool) *[]string {
	if host {
		return &t.HostCopts
	}
	return &t.Copts
}

// undefine forgets what was said of a macro before, because Bazel puts all defines in front of all options.
func (t *translator) undefine(macro string) {
	t.Defines = slices.DeleteFunc(t.Defines, func(define string) bool { return strings.Split(define, "=")[0] == macro })
	for _, options := range []*[]string{&t.Copts, &t.HostCopts} {
		*options = slices.DeleteFunc(*options, func(option string) bool { return option == "-U"+macro })
	}
}

// keep adds an option, with its paths starting at the repository's root. One with any other absolute path is dropped.
func (t *translator) keep(list *[]string, words ...string) {
	var kept []string
	for _, word := range words {
		portable := true
		word = absolutePath.ReplaceAllStringFunc(word, func(match string) string {
			parts := absolutePath.FindStringSubmatch(match)
			name, ok := t.places.inRepo(path.Clean(parts[2]))
			if portable = portable && ok; strings.HasSuffix(parts[2], "/") {
				name += "/"
			}
			return parts[1] + name
		})
		if !portable {
			t.db.Warnings.Add(fmt.Sprintf("%s is left out, because it has an absolute path; if it is needed, give it in a directive", strings.Join(words, " ")))
			return
		}
		kept = append(kept, buildfile.Quote(strings.ReplaceAll(word, "$", "$$")))
	}
	*list = append(*list, kept...)
}

func (t *translator) includeDirs(list *[]string, value string, host bool) {
	dirs := []string{value}
	if !host {
		dirs = strings.Split(value, ",")
	}
	for _, dir := range dirs {
		dir = absolute(t.Directory, dir)
		if name, ok := t.places.inRepo(dir); ok && !slices.Contains(*list, name) {
			*list = append(*list, name)
		} else if !ok && t.places.isBuilt(dir) {
			if dir, ok = t.places.onDisk(dir, t.Directory); !ok {
				dir = ""
			}
			t.db.builtDirs.Add(dir)
		}
	}
}

func (t *translator) force(header string) {
	candidates := []string{absolute(t.Directory, header)}
	for _, dir := range t.IncludeDirs {
		relative := strings.TrimPrefix(path.Join(dir, header), t.places.ours)
		candidates = append(candidates, path.Join(t.places.theirs, relative))
	}
	for _, candidate := range candidates {
		if name, ok := t.places.inRepo(candidate); ok {
			t.Forced = append(t.Forced, name)
			return
		}
	}
	if path.IsAbs(header) && t.places.isBuilt(header) {
		t.db.Generated.Add(path.Base(header))
	} else {
		t.keep(t.options(!t.nvcc), "-include", header)
	}
}
