package main

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rules-fatbin/rules_fatbin/tools/report/internal/execlog"
)

// The mnemonics that the report knows more of than their names.
const (
	assemble   = "CudaAssemble"
	bundle     = "CudaBundle"
	codegen    = "CudaCodegen"
	deviceLink = "CudaDeviceLink"
	host       = "CudaHost"
	plan       = "CudaPlan"
	preprocess = "CudaPreprocess"
	translate  = "CudaTranslate"
)

// A step is one action of the build. Those of other rules have no source, arch or anything that follows.
type step struct {
	kind, target   string
	start          time.Time
	duration       time.Duration
	cached, failed bool

	source string
	// arch is an arch, hostSide, severalArchs, or empty.
	arch string
	// directory holds the outputs. It tells apart one source's steps in two configurations.
	directory string
	outputs   []execlog.Artifact
	compiler  string
	threaded  bool
	optimises bool // For a device link: it generates the code too.
	// usesOwnHeader says that the step was given a header that was precompiled for its target alone.
	usesOwnHeader bool
	images        []string // For a bundle: the archs in it.
	memory        memoryUse
}

const (
	hostSide     = "host"
	severalArchs = "several archs"
)

// A memoryUse is in megabytes, and is zero unless the build had the feature cuda_measure_memory.
type memoryUse struct {
	peak, declared, setting int
}

var (
	archFile = regexp.MustCompile(`^((?:sm|compute|lto)_[0-9]+[a-z]?)\.`)
	// cuda/private/actions/run.bzl names this file, and the builder gives it a byte for each megabyte.
	peakFile = regexp.MustCompile(`\.([0-9]+)of([0-9]+)\.peak$`)
)

func newStep(action execlog.Action) step {
	s := step{
		kind: action.Mnemonic, target: cmp.Or(action.Label, "(no target)"),
		start: action.Start, duration: action.Duration, cached: action.Cached, failed: action.Failed,
	}
	if !strings.HasPrefix(s.kind, "Cuda") || len(action.Outputs) == 0 {
		return s
	}
	s.outputs, s.directory = action.Outputs, path.Dir(action.Outputs[0].Path)
	if _, source, found := strings.Cut(s.directory, s.ownDirectory()+"src/"); found && s.kind != plan {
		s.source = source
	}
	for _, output := range s.outputs {
		s.readOutput(output)
	}
	for _, arg := range action.Args {
		s.readArgument(arg)
	}
	return s
}

// ownDirectory is part of the path of every intermediate file of the target. cuda/private/actions/files.bzl lays them out.
func (s *step) ownDirectory() string {
	_, name, _ := strings.Cut(s.target, ":")
	return "/_cuda/" + name + "/"
}

func (s *step) readOutput(output execlog.Artifact) {
	name := path.Base(output.Path)
	if match := peakFile.FindStringSubmatch(name); match != nil {
		// A number that is too long for Atoi gives its largest.
		s.memory.declared, _ = strconv.Atoi(match[1])
		s.memory.setting, _ = strconv.Atoi(match[2])
		s.memory.peak = int(output.Size)
	}
	switch match := archFile.FindStringSubmatch(name); {
	case s.kind == plan, s.kind == bundle:
	case s.kind == host, s.kind == translate, strings.HasPrefix(name, hostSide+"."):
		s.arch = hostSide
	case match != nil && s.arch != "" && s.arch != match[1]:
		s.arch = severalArchs
	case match != nil:
		s.arch = match[1]
	}
}

func (s *step) readArgument(arg string) {
	switch name, value, _ := strings.Cut(arg, "="); name {
	case "--backend":
		s.compiler = value
	case "--threads":
		s.threaded = true
	case "--pch":
		s.usesOwnHeader = strings.Contains(value, s.ownDirectory()+"pch/")
	case "--libnvvm":
		s.optimises = true
	case "--image":
		arch, _, _ := strings.Cut(value, "\t")
		s.images = append(s.images, arch)
	}
}

// output returns the one with this suffix, if the step wrote it.
func (s *step) output(suffix string) (execlog.Artifact, bool) {
	i := slices.IndexFunc(s.outputs, func(a execlog.Artifact) bool { return a.Hash != "" && strings.HasSuffix(a.Path, suffix) })
	if i < 0 {
		return execlog.Artifact{}, false
	}
	return s.outputs[i], true
}

// subject says what the step worked on.
func (s *step) subject() string {
	if s.arch == "" {
		return cmp.Or(s.source, s.target)
	}
	return fmt.Sprintf("%s (%s)", cmp.Or(s.source, s.target), s.arch)
}
