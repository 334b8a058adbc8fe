package clang

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
)

// Preprocess writes a pack of the files that the source reads.
func (d *Driver) Preprocess(r backend.Preprocessing) ([]string, error) {
	found, err := d.scan(r.Options(), r.Step.GetArchList(), r.Source)
	if errors.Is(err, action.ErrReported) {
		// A compile has more to say than the preprocessor alone.
		_, failure := d.WithPreprocessor(r.Reading, []string{"-fsyntax-only"}, d.Action.Run)
		if failure == nil {
			failure = errors.New("clang -E fails for this source although it compiles; --features=cuda_verbose prints the command")
		}
		return nil, failure
	} else if err != nil {
		return nil, err
	}
	return found.read, writePack(r.Output, &facts.Pack{
		TargetOptions: facts.Store(usedOptions(r.Target, found.read)), ToolkitOptions: facts.Store(r.Toolkit),
		ArchList: found.archList, Preamble: found.preamble, NamesTailStream: found.namesTailStream, Read: found.read,
	}, r.CodegenHeaders)
}

// GenerateDevice compiles the files of a pack.
func (d *Driver) GenerateDevice(c backend.Device) error {
	pack, overlay, err := unpack(d.Action, c.Path)
	if err != nil {
		return err
	}
	reading := backend.Reading{Step: c.Step, Target: facts.Load(pack.GetTargetOptions()), Toolkit: facts.Load(pack.GetToolkitOptions())}
	all := withArchList(reading.Options(), pack.GetArchList())
	header, err := d.fittingHeader(c.Precompiled, all, pack.GetPreamble)
	if err != nil {
		return err
	}
	compile := func(args ...string) error {
		args = slices.Concat(overlay, lineFlags(all), idFlags(c.Unit), backend.DepfileFlags(d.Action), []string{c.Source, "-S"}, args)
		if c.Trace != "" {
			args = append(args, "-Xclang", "-ftime-trace="+c.Trace)
		}
		messages, err := d.compileAfter(header, all, args)
		fmt.Fprint(d.Action.Stderr, messages)
		return err
	}
	generated, quiet := c.PTX, []string{}
	if c.PTX != "" {
		if err = compile("-o", c.PTX); err == nil && c.Step.GetRelocatable() {
			err = d.declareExternalKernels(c.PTX)
		}
		quiet = []string{"-w"} // The warnings have been printed.
	}
	if c.IR != "" && err == nil {
		generated = d.Action.Scratch("device.ll")
		if err = compile(append(quiet, "-emit-llvm", "-o", generated)...); err == nil {
			err = d.writeBitcode(generated, c.IR)
		}
	}
	if err != nil {
		return err
	}
	read, err := d.readDepfile()
	if err != nil {
		return err
	}
	if err := checkRead(c.Source, pack, append(read, header.facts.GetRead()...)); err != nil || !pack.GetNamesTailStream() {
		return err
	}
	return refuseTailLaunch(c.Source, generated)
}

// writeBitcode turns IR in text into what link-time optimisation takes.
func (d *Driver) writeBitcode(text, output string) error {
	mergeable := d.Action.Scratch("mergeable.ll")
	if err := action.RewriteLines(text, mergeable, func(line string) string { return dropAsmLocation(allowMixedFlushing(line)) }); err != nil {
		return err
	}
	return d.Action.Run(action.Command{Tool: d.Tools["clang"], Args: []string{
		"-cc1", "-triple", deviceTriple, "-emit-llvm-bc", "-disable-llvm-passes", "-x", "ir", mergeable, "-o", output,
	}})
}
