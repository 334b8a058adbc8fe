package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/nvrtc"
)

// nvrtcEmbedVerb asks NVRTC which headers a source reads, and writes them with the source as C++, and for nvrtcCheckVerb.
func nvrtcEmbedVerb(flags *flag.FlagSet) func(*job) error {
	source, h := declareUnit(flags), declareHeaders(flags)
	tool := flags.String("nvrtc", "", "the program that calls NVRTC")
	archs := list(flags, "arch", "an arch whose headers to embed")
	copts := list(flags, "copt", "an option for NVRTC")
	symbol := flags.String("symbol", "", "the variable's name")
	declaration := flags.String("declaration", "", "where to write the header")
	definition := flags.String("definition", "", "where to write the C++ source")

	return func(j *job) error {
		options, err := nvrtcOptions(*h.defines, *copts)
		if err != nil {
			return err
		}
		declared := slices.Concat([]string{*source.path}, *h.headers, *h.alwaysUsed)
		files := append([]string{j.output}, declared...)
		dirs := includes.Resolve(slices.Concat(*h.quoteDirs, *h.dirs, *h.systemDirs, *h.toolkitDirs), files)
		inclusions, err := traceNVRTC(j, *tool, *source.path, *archs, dirs, options)
		if err != nil {
			return err
		}
		var read []string
		for _, each := range inclusions {
			read = append(read, each.File)
		}
		if undeclared := includes.Undeclared(read, declared, includes.Resolve(*h.toolkitDirs, files)); len(undeclared) > 0 {
			return fmt.Errorf("%s includes %s, which this target does not declare. Add it to srcs, or its library to deps", *source.path, undeclared[0])
		}
		program, err := nvrtc.Collect(*source.path, *source.name, dirs, options, inclusions)
		if err != nil {
			return err
		}
		return errors.Join(
			h.writeUnused(j, includes.Unused(*h.headers, read)),
			os.WriteFile(j.Output(j.output), program.Marshal(), 0o666),
			os.WriteFile(j.Output(*declaration), nvrtc.Declaration(*symbol), 0o666),
			os.WriteFile(j.Output(*definition), program.Definition(*symbol), 0o666),
		)
	}
}

var (
	nvrtcIncludeOption = regexp.MustCompile(`^(-I|--include-path)`)
	nvrtcArchOption    = regexp.MustCompile(`^(-arch|--gpu-architecture)\b`)
)

func nvrtcOptions(defines, copts []string) ([]string, error) {
	var options []string
	for _, define := range defines {
		options = append(options, "-D"+define)
	}
	for _, option := range copts {
		switch {
		case nvrtcIncludeOption.MatchString(option):
			return nil, fmt.Errorf("copts has %s, but the program will have no directory to search. Move it to includes", option)
		case nvrtcArchOption.MatchString(option):
			return nil, fmt.Errorf("copts has %s, but the program gives the arch when it runs. To choose the archs that the build checks, set archs", option)
		case option != "":
			options = append(options, option)
		}
	}
	return options, nil
}

// traceNVRTC preprocesses the source from disk for each arch, and returns all its inclusions.
func traceNVRTC(j *job, tool, source string, archs, dirs, options []string) ([]nvrtc.Inclusion, error) {
	text, err := nvrtc.ReadText(source)
	if err != nil {
		return nil, err
	}
	program := nvrtc.Program{Source: nvrtc.File{Name: source, Text: text}, Options: slices.Concat(options, nvrtc.TraceOptions)}
	for _, dir := range dirs {
		program.Options = append(program.Options, "-I"+dir)
	}
	if err := os.WriteFile(j.Scratch("traced"), program.Marshal(), 0o666); err != nil {
		return nil, err
	}
	var all []nvrtc.Inclusion
	for _, arch := range archs {
		trace, log, err := runNVRTC(j, action.Command{Tool: tool, Stdout: io.Discard}, j.Scratch("traced"), arch)
		inclusions, isTrace := nvrtc.ParseTrace(trace, source)
		switch {
		case nvrtc.TraceFailed(log):
			fmt.Fprintf(j.Stderr, "%s", log)
			if bytes.Contains(log, []byte("open source file")) {
				return nil, errors.New("NVRTC sees only the headers of srcs, deps and the toolkit, and none of the system's. " +
					"Add the header's library to deps, or for a standard header include its twin, such as <cuda/std/cstdint>")
			}
			return nil, fmt.Errorf("NVRTC cannot preprocess %s for %s", source, arch)
		case err != nil && !errors.Is(err, action.ErrReported):
			return nil, err
		case !isTrace:
			return nil, fmt.Errorf("NVRTC did not list the headers of %s. It said:\n%s%s", source, trace, log)
		}
		all = append(all, inclusions...)
	}
	return all, nil
}

// nvrtcCheckVerb compiles what nvrtcEmbedVerb embedded, as the program will.
func nvrtcCheckVerb(flags *flag.FlagSet) func(*job) error {
	tool := flags.String("nvrtc", "", "the program that calls NVRTC")
	program := flags.String("program", "", "what to compile")
	arch := flags.String("arch", "", "a real or virtual arch")

	return func(j *job) error {
		// In the scratch directory NVRTC can find no header on disk.
		messages, log, err := runNVRTC(j, action.Command{Tool: *tool, InScratch: true}, *program, *arch)
		fmt.Fprintf(j.Stderr, "%s%s", messages, log)
		if err != nil && len(log) > 0 {
			return fmt.Errorf("NVRTC cannot compile the embedded source for %s", *arch)
		} else if err != nil {
			return err
		}
		return j.Empty(j.output)
	}
}

// runNVRTC returns what the tool printed, and NVRTC's log.
func runNVRTC(j *job, command action.Command, program, arch string) (string, []byte, error) {
	logPath := j.Abs(j.Scratch(arch + ".log"))
	command.Args = []string{j.Abs(program), logPath, "-arch=" + arch}
	// Where there is a driver, NVRTC would answer from the driver's cache.
	command.Env = []string{"CUDA_CACHE_DISABLE=1"}
	messages, err := j.Capture(command)
	log, readErr := os.ReadFile(logPath)
	if err == nil {
		err = readErr
	}
	return messages, log, err
}
