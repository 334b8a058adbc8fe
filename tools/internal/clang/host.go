package clang

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/elfobj"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/glue"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/unit"
)

// CompileHost writes the host object of a source, which names its fatbin by symbol.
func (d *Driver) CompileHost(flags, inputArgs []string, u unit.Unit, output string) error {
	args := slices.Concat(flags, IDFlags(u), inputArgs, []string{"-c", "-o", output})
	edit := func(e *elfobj.Editor) error { return exposeEntries(e, u) }
	if !slices.Contains(flags, "--offload-new-driver") || !slices.Contains(flags, "-fgpu-rdc") {
		// Given no fatbin, clang silently registers nothing.
		placeholder := d.action.Scratch("empty.fatbin")
		if err := os.WriteFile(placeholder, []byte(glue.EmptyFatbin), 0o666); err != nil {
			return err
		}
		args = append(args, "-Xclang", "-fcuda-include-gpubinary", "-Xclang", placeholder)
		edit = func(e *elfobj.Editor) error { return referToImage(e, u) }
	}
	compile := func(more []string) (string, error) { return d.action.Capture(d.Command(more, args)) }
	if err := d.runWithoutTextures(ignoreTextures, compile); err != nil {
		return err
	}
	if err := elfobj.Edit(output, edit); err != nil {
		return fmt.Errorf("cannot edit clang's host object: %w", err)
	}
	return nil
}

// referToImage points the registration wrapper at the fatbin's symbol. Putting the fatbin in the
// placeholder's stead would be simpler, but AddressSanitizer knows the placeholder's size.
func referToImage(e *elfobj.Editor, u unit.Unit) error {
	wrapper := e.Section(".rela.nvFatBinSegment")
	if wrapper == 0 {
		return nil // The source has nothing to register.
	}
	if err := e.Retarget(wrapper, e.AddSymbol(u.ImageSymbol(), 0, 0)); err != nil {
		return err
	}
	// The placeholder stays, for the reason that glue.PlaceholderC gives, but is nothing to link.
	if section := e.Section(glue.RelocatableImageSection); section != 0 {
		e.RenameSection(section, glue.ImageSection)
	}
	ids := e.Section(glue.ModuleIDSection)
	if ids == 0 {
		return nil
	}
	// clang derives the module id from the path alone, so two targets with one source would collide.
	e.ReplaceContent(ids, []byte(u.ID()+"\x00"))
	return e.RenameSymbols(func(symbol elf.Symbol) string {
		for _, prefix := range []string{unit.RegisterPrefix, unit.WrapperPrefix} {
			if strings.HasPrefix(symbol.Name, prefix+"__nv_") {
				return prefix + u.ID()
			}
		}
		return symbol.Name
	})
}

// exposeEntries marks the bounds of the object's offload entries. clang's own linker wrapper walks the
// section of the whole program, which cannot work with two device links in it.
func exposeEntries(e *elfobj.Editor, u unit.Unit) error {
	begin, end := glue.EntryBounds(u)
	section := e.Section("llvm_offload_entries")
	size := e.Size(section)
	if section == 0 {
		// The source has nothing to register. Any section will do for an empty range.
		section, size = e.Section(".text"), 0
	} else {
		e.RenameSection(section, ".data.offload_entries")
	}
	if section == 0 || size%glue.EntrySize != 0 {
		return errors.New("its offload entries have a layout that rules_fatbin does not know; " +
			"build with --@rules_fatbin//cuda:clang_offload_driver=old")
	}
	e.AddSymbol(begin, section, 0)
	e.AddSymbol(end, section, size)
	return nil
}
