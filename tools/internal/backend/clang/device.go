package clang

import (
	"errors"
	"io"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
)

// Preprocess writes a pack of the files that the source reads.
func (d *Driver) Preprocess(r backend.Preprocessing) ([]string, error) {
	made, err := readPrecompiled(r.Precompiled)
	if err != nil {
		return nil, err
	}
	found, ok := d.scanAfter(made, r.Reading)
	if !ok {
		found, err = d.scan(r.Flags(), r.Step.GetArchList(), r.Source, io.Discard)
	}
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
	return found.read, packScan(r, found)
}

func packScan(r backend.Preprocessing, found scan) error {
	// The pack must not depend on which kind of scan ran.
	slices.Sort(found.read)
	return writePack(r.Output, &facts.Pack{
		TargetFlags: usedFlags(r.Target, found.read), ToolkitFlags: r.Toolkit, ArchList: found.archList, Preamble: found.preamble,
		NamesTailStream: found.namesTailStream,
	}, found.read, r.CodegenHeaders)
}

// GenerateDevice compiles the files of a pack.
func (d *Driver) GenerateDevice(c backend.Device) error {
	pack, overlay, err := unpack(d.Action, c.Path)
	if err != nil {
		return err
	}
	reading := backend.Reading{Step: c.Step, Target: pack.GetTargetFlags(), Toolkit: pack.GetToolkitFlags()}
	flags := append(reading.Flags(), archListFlags(pack.GetArchList())...)
	precompiled, err := d.precompiledFlags(c.Precompiled, flags, func(*facts.Precompiled) *facts.Preamble { return pack.GetPreamble() })
	if err != nil {
		return err
	}
	flags = slices.Concat(flags, precompiled, overlay, idFlags(c.Unit), []string{c.Source})
	generated := c.PTX
	if c.PTX != "" {
		if err := d.generatePTX(flags, c.PTX); err != nil {
			return err
		}
		flags = append(flags, "-w") // They have been printed.
	}
	if c.IR != "" {
		generated = d.Action.Scratch("device.ll")
		if err := d.generateIR(flags, generated, c.IR); err != nil {
			return err
		}
	}
	if pack.GetNamesTailStream() {
		return refuseTailLaunch(c.Source, generated)
	}
	return nil
}

func (d *Driver) generatePTX(flags []string, output string) error {
	if err := d.Action.Run(d.command(flags, []string{"-S", "-o", output})); err != nil || !slices.Contains(flags, "-fgpu-rdc") {
		return err
	}
	return d.declareExternalKernels(output)
}

// generateIR writes bitcode for link-time optimisation, by way of a file of text.
func (d *Driver) generateIR(flags []string, text, output string) error {
	mergeable := d.Action.Scratch("mergeable.ll")
	if err := d.Action.Run(d.command(flags, []string{"-S", "-emit-llvm", "-o", text})); err != nil {
		return err
	}
	if err := action.RewriteLines(text, mergeable, func(line string) string { return dropAsmLocation(allowMixedFlushing(line)) }); err != nil {
		return err
	}
	return d.Action.Run(action.Command{Tool: d.Tools["clang"], Args: []string{
		"-cc1", "-triple", deviceTriple, "-emit-llvm-bc", "-disable-llvm-passes", "-x", "ir", mergeable, "-o", output,
	}})
}
