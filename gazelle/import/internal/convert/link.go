package convert

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/tools/commandline"
)

// A link is what a link line has besides the project's targets, in Bazel's terms.
type link struct {
	labels  []string
	options []commandline.Option
	// files are prebuilt libraries and objects of the project.
	files          []string
	hasReplacement bool
}

var (
	libraryFile = regexp.MustCompile(`^lib(.+?)\.(a|so[.\d]*)$`)
	// A link line repeats the flags of the compiles. Bazel chooses the others here, and the order of the libraries.
	notForLinkopts = regexp.MustCompile(`^(-[OgDUIm].*|-W[^l].*|-w|-pedantic.*|-std=.*|-shared|-pipe|--sysroot.*|--target.*|` +
		`-Wl,(--(start|end)-group|-[()]|--dependency-file.*|-rpath-link,.*|-rpath,[/:].*))$`)
	linkFeature   = regexp.MustCompile(`^-f(openmp|sanitize|use-ld|profile)`)
	takesNextWord = regexp.MustCompile(`^-(Xlinker|T|u|z|e)$`)
	// glibc's own have no static form that a shared library could take.
	glibcLibraries = []string{"c", "dl", "m", "pthread", "rt", "util"}
	// The toolkit's libraries whose targets have other names. The rules bring those without one.
	renamedLibraries = map[string]string{
		"cuda": "cuda", "cudadevrt": "", "culibos": "", "cufftw": "cufft", "nvidia-ml": "nvml", "nvinfer": "tensorrt", "nvrtc-builtins": "",
		"nvrtc-builtins_static": "", "nvtoolsext": "nvtx", "nvptxcompiler_static": "nvptxcompiler", "nvshmem_device": "nvshmem", "nvshmem_host": "nvshmem_host",
	}
	nppLibrary = regexp.MustCompile(`^npp(c|s|i(al|cc|dei|f|g|m|st|su|tc))$`)
)

// toolkitLibrary returns the label for a library of NVIDIA's, which is "" if it needs none.
func (c *converter) toolkitLibrary(name string) (label string, found bool) {
	name = strings.ToLower(name)
	shared := strings.TrimSuffix(name, "_static")
	if target, isRenamed := renamedLibraries[name]; isRenamed && target == "" {
		return "", true
	} else if isRenamed {
		return "@cuda//:" + target, true
	} else if shared == "cudart" {
		return c.rulesLabel("//cuda:runtime"), true
	}
	return "@cuda//:" + name, known.IsToolkitTarget(shared) || nppLibrary.MatchString(shared)
}

func (c *converter) isToolkitLibraryDir(dir string) bool {
	return c.scanner.exists(dir+"/libcudart.so") || c.scanner.exists(dir+"/libcuda.so")
}

// libraryName returns the name of the library that a word of a link line stands for, or "".
func libraryName(word string) string {
	if name, found := strings.CutPrefix(word, "-l"); found {
		return name
	} else if parts := libraryFile.FindStringSubmatch(path.Base(word)); parts != nil && path.IsAbs(word) {
		return parts[1]
	}
	return ""
}

func (c *converter) linkOf(t *target) (l link) {
	l.files = t.Objects
	for i := 0; i < len(t.Link); i++ {
		word, name := t.Link[i], libraryName(t.Link[i])
		label, isToolkit := c.toolkitLibrary(name)
		dir, isDir := strings.CutPrefix(word, "-L")
		switch {
		case takesNextWord.MatchString(word) && i+1 < len(t.Link):
			l.options = append(l.options, t.Link[i:i+2])
			i++
		case word == "" || notForLinkopts.MatchString(word) || strings.HasPrefix(word, "-f") && !linkFeature.MatchString(word):
		case isDir && (c.isToolkitLibraryDir(dir) || c.IsGenerated(dir) || slices.Contains(c.SystemLibraryDirs, dir)):
		case c.options.Replace[name] != "":
			l.labels, l.hasReplacement = append(l.labels, c.options.Replace[name]), true
		case name != "" && (c.IsSource(word) || c.IsGenerated(word)):
			l.files = append(l.files, word)
		case isToolkit:
			if label != "" {
				l.labels = append(l.labels, label)
			}
		case name == "" || !path.IsAbs(word):
			l.options = append(l.options, commandline.Option{word})
		default:
			l.options = append(l.options, c.installedLibrary(word, name)...)
		}
	}
	return l
}

// installedLibrary returns the options for a library on the machine.
func (c *converter) installedLibrary(file, name string) []commandline.Option {
	switch isStatic := path.Ext(file) == ".a"; {
	case slices.Contains(glibcLibraries, name) || slices.Contains(c.SystemLibraryDirs, path.Dir(file)) && path.Ext(file) == ".so":
		return []commandline.Option{{"-l" + name}}
	case slices.Contains(c.SystemLibraryDirs, path.Dir(file)):
		return []commandline.Option{{"-l:" + path.Base(file)}}
	case isStatic:
		return []commandline.Option{{file}}
	}
	return []commandline.Option{{file}, {"-Wl,-rpath," + path.Dir(file)}}
}

// addLink gives a target's top rule the options and files of its link, less the options that its static deps bring.
func (c *converter) addLink(t *target, l link) {
	var brought, items []string
	for _, dep := range t.deps {
		if !dep.Kind.IsLinked() {
			brought = unique(brought, dep.given)
		}
	}
	for _, option := range l.options {
		key := strings.Join(option, " ")
		// The order of other options may matter, and so may a second one.
		isLibrary := libraryName(option[0]) != "" || option[0] == "-pthread" || strings.HasPrefix(key, "-Wl,-rpath,")
		if !slices.Contains(brought, key) && (!isLibrary || !slices.Contains(t.given, key)) {
			items = append(items, c.optionText(t, t.top, "additional_linker_inputs", option))
		}
		t.given = append(t.given, key)
	}
	t.given = unique(t.given, brought)
	if t.Kind == project.Shared {
		items = append(items, "-Wl,-soname,"+escaped(t.Soname))
	}
	t.top.addFlags("linkopts", linkoptsClass, "%s", items)
	for _, file := range l.files {
		t.top.add("srcs", c.fileLabel(t, file))
	}
}

// toolkitLabels returns the targets that have some of the toolkit's headers. Where the link line is known, it alone adds libraries.
func (c *converter) toolkitLabels(needs known.Needs, isCUDA bool, linked []string) (labels []string) {
	if !c.HasLinks && needs&known.DriverHeader != 0 && needs&known.Runtime == 0 {
		needs |= known.DriverCall
	}
	for _, name := range needs.Targets(isCUDA) {
		label := "@cuda//:" + name
		switch name {
		case "cuda_runtime", "no_cuda_runtime":
			if label = c.rulesLabel("//cuda:runtime"); c.HasLinks && !slices.Contains(linked, label) {
				label = "@cuda//:no_cuda_runtime"
			}
		case "thrust", "cub", "libcudacxx", "profiler_api":
		default:
			if slices.Contains(linked, label+"_static") {
				continue
			} else if c.HasLinks && !slices.Contains(linked, label) {
				label = strings.Replace(label, "cublaslt", "cublas", 1) + "_headers"
			}
		}
		labels = append(labels, label)
	}
	return labels
}

// linksStaticRuntime reports whether the project's links take libcudart_static.a, which is CMake's default and not that of the rules.
func (c *converter) linksStaticRuntime() bool {
	links := func(name string) bool {
		return slices.ContainsFunc(c.targets, func(t *target) bool {
			return slices.ContainsFunc(t.Link, func(word string) bool { return libraryName(word) == name })
		})
	}
	return links("cudart_static") && !links("cudart")
}
