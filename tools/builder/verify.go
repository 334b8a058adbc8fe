package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/verify"
)

type imageFlags struct {
	archs, paths []string
	allArchs     bool
}

func declareImages(flags *flag.FlagSet) *imageFlags {
	var images imageFlags
	pairs(flags, "image", "an arch, a tab and a cubin or PTX file", func(arch, path string) {
		images.archs, images.paths = append(images.archs, arch), append(images.paths, path)
	})
	flags.BoolVar(&images.allArchs, "all-archs", false, "a name that only some archs lack is an error too")
	return &images
}

func (f *imageFlags) read() (*verify.Images, error) {
	images := &verify.Images{}
	for i, path := range f.paths {
		// A link that a library offers leaves an empty cubin if it fails, and reports that itself.
		if info, err := os.Stat(path); err == nil && info.Size() == 0 && filepath.Ext(path) == ".cubin" {
			return &verify.Images{}, nil
		}
		if err := images.Add(f.archs[i], path); err != nil {
			return nil, err
		}
	}
	return images, nil
}

// report prints the notice, and returns the lines of the error.
func (f *imageFlags) report(j *job, findings *verify.Findings) []string {
	errors, notices := findings.Messages(f.allArchs)
	if len(notices) > 0 {
		fmt.Fprintf(j.Stderr, "%s: note: some archs lack what the host side registers:\n  %s\n", j.label, strings.Join(notices, "\n  "))
	}
	return errors
}

func wouldFail(errors []string) error {
	return fmt.Errorf("the program would build, and fail on a GPU:\n  %s", strings.Join(errors, "\n  "))
}

// verifyVerb lists what one source's host side registers, and looks for each name in the images.
func verifyVerb(flags *flag.FlagSet) func(*job) error {
	selected, source, images := declareBackend(flags), declareUnit(flags), declareImages(flags)
	object := flags.String("object", "", "the host object")
	stub := flags.String("stub", "", "the launch stub")
	text := flags.String("preprocessed", "", "what the translate verb read")
	translateStep := flags.String("translate-step", "", "the plan's flags for that verb")
	machine := list(flags, "machine-headers", "what one step took from the machine")
	assembleStep := flags.String("assemble-step", "", "the plan's flags for ptxas")

	return func(j *job) error {
		compiler, err := selected.open(j)
		if err != nil {
			return err
		}
		translate, translateErr := optionalStep(*translateStep)
		assemble, assembleErr := optionalStep(*assembleStep)
		if err := errors.Join(translateErr, assembleErr, checkOneMachine(*source.name, *machine)); err != nil {
			return err
		}
		host, err := compiler.ReadHostSide(backend.HostFiles{
			Object: *object, Stub: *stub, Text: backend.Preprocessed{Step: translate, Unit: source.unit(j), Source: *source.path, Path: *text},
		})
		if err != nil {
			return fmt.Errorf("cannot tell what the host side of %s registers: %w. To build without that check, set features = [\"-cuda_verify\"]", *source.name, err)
		}
		registered := &facts.Registered{Label: j.label, Source: *source.name, Names: host.Registered}
		if assemble.GetDropsKernels() {
			registered.Names = nil // Some are missing on purpose.
		}
		read, err := images.read()
		if err != nil {
			return err
		}
		findings := &verify.Findings{}
		findings.Check(registered, read)
		findings.Unregistered(registered, "kernel", host.UnregisteredKernels)
		findings.Unregistered(registered, "variable", host.UnregisteredVariables)
		if errors := images.report(j, findings); len(errors) > 0 {
			return wouldFail(errors)
		}
		return facts.Write(j.Output(j.output), registered)
	}
}

// checkOneMachine refuses a source whose steps saw different headers at one absolute path.
func checkOneMachine(source string, files []string) error {
	digests := map[string][]byte{}
	for _, file := range files {
		machine := &facts.MachineHeaders{}
		if err := facts.Read(file, machine); err != nil {
			return err
		}
		for _, header := range machine.GetHeaders() {
			if other, seen := digests[header.GetPath()]; seen && !bytes.Equal(other, header.GetSha256()) {
				return fmt.Errorf("the sides of %s were compiled with different versions of %s. %s", source, header.GetPath(), backend.MachineAdvice)
			}
			digests[header.GetPath()] = header.GetSha256()
		}
	}
	return nil
}

func optionalStep(path string) (*facts.Step, error) {
	if path == "" {
		return &facts.Step{}, nil
	}
	return facts.ReadStep(path)
}

// verifyLinkVerb does the same for every source of a device link.
func verifyLinkVerb(flags *flag.FlagSet) func(*job) error {
	images := declareImages(flags)
	sources := list(flags, "registered", "what the verify verb wrote for a source")
	partial := list(flags, "registered-in-part", "the same, for a library that is meant to lack some archs")
	sealed := list(flags, "sealed", "a label whose device code another link holds")
	offered := flags.Bool("offered", false, "a library offers this link, so a failure must wait until a program uses it")

	return func(j *job) error {
		read, err := images.read()
		if err != nil {
			return err
		}
		findings, isSealed := &verify.Findings{}, set(*sealed)
		for i, path := range slices.Concat(*sources, *partial) {
			source := &facts.Registered{}
			if err := facts.Read(path, source); err != nil {
				return err
			}
			if isSealed[source.GetLabel()] {
				continue
			}
			before := findings.Partly
			if findings.Check(source, read); i >= len(*sources) {
				findings.Partly = before
			}
		}
		errors := images.report(j, findings)
		if len(errors) > 0 && !*offered {
			return wouldFail(errors)
		}
		result := &facts.LinkResult{}
		if len(errors) > 0 {
			result.Errors = []string{strings.Join(errors, " ")}
		}
		return facts.Write(j.Output(j.output), result)
	}
}
