package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/glue"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/complete"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
)

// bundleVerb packs cubins and PTX into a fatbin, bare or in a data object.
func bundleVerb(flags *flag.FlagSet) func(*job) error {
	source := declareUnit(flags)
	fatbinary := flags.String("fatbinary", "", "the bundler")
	stepPath := flags.String("step", "", "the plan's flags")
	images := list(flags, "image", "an arch, a tab and a file")
	cpu := flags.String("cpu", "", "write a data object for this CPU")
	relocatable := flags.Bool("rdc", false, "the device code is relocatable")
	isSupplied := flags.Bool("supplied", false, "only the images tell their own archs")
	held := list(flags, "print", "a step, a side and a file of its warnings, with tabs between")

	return func(j *job) error {
		if err := printHeld(j, *held); err != nil {
			return err
		}
		step, err := facts.ReadStep(*stepPath)
		if err != nil {
			return err
		}
		if *isSupplied {
			if *images, err = ownArchs(*images); err != nil {
				return err
			}
		}
		stepFlags := step.GetFlags()
		if step.GetNamesSource() {
			stepFlags = append(stepFlags, "--ident="+*source.name)
		}
		if *cpu == "" {
			return writeFatbin(j, *fatbinary, stepFlags, *images, j.Output(j.output))
		}
		machine, err := elfobj.MachineFor(*cpu)
		if err != nil {
			return err
		}
		fatbin := j.Scratch("bundle.fatbin")
		if err := writeFatbin(j, *fatbinary, stepFlags, *images, fatbin); err != nil {
			return err
		}
		return glue.WriteImageObject(j.Output(j.output), machine, source.unit(j), fatbin, *relocatable)
	}
}

// writeFatbin writes to output, which is in the scratch directory.
func writeFatbin(j *job, fatbinary string, args, images []string, output string) error {
	args = append(args, "--create="+filepath.Base(output))
	for i, image := range images {
		parts, err := fields(image, 2)
		if err != nil {
			return err
		}
		archName, path := parts[0], parts[1]
		if info, err := os.Stat(path); err != nil {
			return err
		} else if info.Size() == 0 {
			continue // A link that a library offers has failed. The glue reports that.
		}
		name := fmt.Sprintf("image%d%s", i, filepath.Ext(path))
		if err := j.Alias(path, name); err != nil {
			return err
		}
		kind := map[string]string{".cubin": "elf", ".ptx": "ptx", ".ltoir": "nvvm"}[filepath.Ext(path)]
		args = append(args, fmt.Sprintf("--image3=kind=%s,sm=%s,file=%s", kind, arch.Version(archName), name))
	}
	if err := j.Run(action.Command{Tool: fatbinary, Args: args, InScratch: true}); err != nil {
		return err
	}
	if err := complete.Check(output); err != nil {
		return fmt.Errorf("fatbinary reported success and wrote a fatbin, but %w; the disk may be full", err)
	}
	return nil
}
