package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/supplied"
)

// chooseVerb writes, for each arch, which of a target's PTX and cubin files it takes. The first line is an empty module that
// suits the arch, and each other line is a file's name.
func chooseVerb(flags *flag.FlagSet) func(*job) error {
	var names, paths, archs, outputs []string
	pairs(flags, "file", "a name, a tab and a path", func(name, path string) { names, paths = append(names, name), append(paths, path) })
	pairs(flags, "choice", "an arch, a tab and the file to write", func(name, path string) { archs, outputs = append(archs, name), append(outputs, path) })
	isLibrary := flags.Bool("library", false, "the files enter a device link, and are not a module")
	relocatable := flags.Bool("rdc", false, "the device code is relocatable")

	return func(j *job) (err error) {
		files := make([]supplied.File, len(names))
		for i := range files {
			if files[i], err = supplied.Read(names[i], paths[i]); err != nil {
				return err
			}
		}
		var chosen map[string][]supplied.File
		if *isLibrary {
			chosen, err = supplied.ForLibrary(files, archs)
		} else {
			chosen, err = supplied.ForModule(files, archs, *relocatable)
		}
		for i, built := range archs {
			lines := []string{""}
			for _, file := range chosen[built] {
				lines[0] = fmt.Sprintf(".version %s .target %s .address_size 64", file.PTXVersion, file.Target())
				lines = append(lines, file.Name)
			}
			err = errors.Join(err, os.WriteFile(j.Output(outputs[i]), []byte(strings.Join(lines, "\n")), 0o666))
		}
		return err
	}
}

// takeChosenVerb writes the cubin for a real arch, or the PTX for a virtual one, from whichever of its files was chosen.
func takeChosenVerb(flags *flag.FlagSet) func(*job) error {
	paths := map[string]string{}
	pairs(flags, "file", "a name, a tab and a path", func(name, path string) { paths[name] = path })
	choice := flags.String("choice", "", "what chooseVerb wrote for the arch")
	built := flags.String("arch", "", "a real or virtual arch")
	isLibrary := flags.Bool("library", false, "a device link takes the output, so it must be an image even if no file was chosen")
	ptxas := flags.String("ptxas", "", "the assembler")
	stepPath := flags.String("step", "", "the plan's flags")
	named := list(flags, "named", "a file that the flags may name")

	return func(j *job) error {
		text, err := os.ReadFile(*choice)
		if err != nil {
			return err
		}
		lines := strings.Split(string(text), "\n")
		name, path := "PTX in srcs", j.Scratch("empty.ptx")
		if at := slices.IndexFunc(lines, func(line string) bool { return paths[line] != "" }); at >= 0 {
			name, path = lines[at], paths[lines[at]]
		} else if !*isLibrary {
			return j.Empty(j.output)
		} else if err := os.WriteFile(path, []byte(strings.ReplaceAll(lines[0], " .", "\n.")+"\n"), 0o666); err != nil {
			return err
		}
		file, err := supplied.Read(name, path)
		if err != nil {
			return err
		}
		if file.Kind == fatbin.PTX {
			step, err := facts.ReadStep(*stepPath)
			if err != nil {
				return err
			}
			args := append(forArch(j.AbsNamed(step.GetFlags(), *named), file.ArchFor(*built)), j.Abs(path))
			if !arch.IsVirtual(*built) {
				return runPtxas(j, *ptxas, args, filepath.Base(j.Output(j.output)))
			}
			if err := checkPTX(j, *ptxas, step, args, path); err != nil {
				return err
			}
		}
		data, err := os.ReadFile(path)
		return errors.Join(err, os.WriteFile(j.Output(j.output), data, 0o666))
	}
}

var ptxasArch = regexp.MustCompile(`^(-arch=)?(sm|compute)_\w+$`)

// forArch returns ptxas's flags with another arch.
func forArch(flags []string, name string) []string {
	for i := range flags {
		flags[i] = ptxasArch.ReplaceAllString(flags[i], "${1}"+name)
	}
	return flags
}

// ownArchs names each image of a bundle after the arch that it is really for, and keeps one of those that are alike.
func ownArchs(images []string) ([]string, error) {
	var kept []string
	seen := map[string]bool{}
	for _, image := range images {
		built, path, _ := strings.Cut(image, "\t")
		if isEmpty(path) {
			continue
		}
		file, err := supplied.Read(path, path)
		if err != nil {
			return nil, err
		}
		own := file.ArchName()
		if file.Kind == fatbin.SASS && built == own+"f" {
			own = built // A cubin does not say that it is for a family.
		}
		if !seen[own] {
			seen[own], kept = true, append(kept, own+"\t"+path)
		}
	}
	return kept, nil
}

// isEmpty finds the image of an arch that none of a module's files suits.
func isEmpty(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == 0
}
