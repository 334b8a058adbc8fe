package clang

import (
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/glue"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/unit"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/offload"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// CompileHost writes the host object of a source, which names its fatbin by symbol.
func (d *Driver) CompileHost(h backend.HostCompile) ([]string, error) {
	all := withArchList(h.Options(), h.Step.GetArchList())
	// The host side's header holds only the wrapper, which no later -include can change. Scanning one may take seconds.
	upToWrapper := all.Where(func(o options.Option) bool { return o.Route != options.Forced || o.Name == "-imacros" })
	header, err := d.fittingHeader(h.Precompiled, all, func() *facts.Preamble { return d.scanPreamble(upToWrapper, h.Source) })
	if err != nil {
		return nil, err
	}
	args := slices.Concat(all.Words(), header.flags, idFlags(h.Unit), backend.DepfileFlags(d.Action), []string{"-c", h.Source, "-o", h.Output})
	edit := exposeEntries
	if !h.Step.GetOffloadEntries() {
		// Given no fatbin, clang silently registers nothing.
		placeholder := d.Action.Scratch("empty.fatbin")
		if err := os.WriteFile(placeholder, []byte(glue.EmptyFatbin), 0o666); err != nil {
			return nil, err
		}
		args = append(args, "-Xclang", "-fcuda-include-gpubinary", "-Xclang", placeholder)
		edit = referToImage
	}
	command := d.command(args)
	command.Advise = func(messages string) string {
		if strings.Contains(messages, "'omp.h' file not found") {
			return openMPAdvice
		}
		return ""
	}
	if err := d.Action.Run(command); err != nil {
		return nil, err
	}
	err = elfobj.Edit(h.Output, func(e *elfobj.Editor) error {
		if h.Step.GetLacksOpenmp() && e.Needs("__kmpc_") {
			return errors.New(openMPAdvice)
		}
		separateStubs(e, h)
		if err := errors.Join(edit(e, h.Unit), registerEarly(e)); err != nil {
			return fmt.Errorf("cannot edit clang's host object: %w", err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return d.readDepfile()
}

// separateStubs keeps the address of each kernel's stub its own, since the runtime knows the kernel by that.
// clang's stubs differ only in that address, so --icf=all would fold those that have the same parameters.
func separateStubs(e *elfobj.Editor, h backend.HostCompile) {
	stubs := e.Functions(func(name string) bool { return strings.Contains(name, "__device_stub__") })
	for _, stub := range stubs {
		mark := sha256.Sum256([]byte(h.Unit.ID() + stub.Name))
		e.Distinguish(stub, mark[:16])
	}
	h.KeepOwnStubs(e, stubs)
}

// registerEarly lets a static initialiser launch a kernel, as under nvcc. clang registers after the source's initialisers.
func registerEarly(e *elfobj.Editor) error {
	constructors := e.Functions(func(name string) bool { return name == moduleConstructor })
	// The older .ctors run from last to first.
	if len(constructors) == 0 || e.Section(".ctors") != 0 {
		return nil
	}
	return e.RunEarlier(constructors[0])
}

const moduleConstructor = "__cuda_module_ctor"

const openMPAdvice = "clang's OpenMP needs LLVM's omp.h and libomp, and a gcc toolchain has only gcc's. " +
	"Move the OpenMP code to a cc_library, or build with --@rules_fatbin//cuda:compiler=nvcc. " +
	"Or install libomp for this clang, write -fopenmp=libomp in host_copts, and link libomp through deps or linkopts"

// referToImage points the registration wrapper at the fatbin's symbol. Putting the fatbin in the
// placeholder's stead would be simpler, but AddressSanitizer knows the placeholder's size.
func referToImage(e *elfobj.Editor, u unit.Unit) error {
	if !e.Needs("__cudaRegister") {
		return nil // The source has nothing to register.
	}
	wrapper := e.Section(".rela.nvFatBinSegment")
	if wrapper == 0 {
		return errors.New("it registers device code, but not through a .rela.nvFatBinSegment section. " +
			"Remove the option that changes how it stores relocations or sections, such as -Wa,--crel, " +
			"or skip that with --@rules_fatbin//cuda:cc_host_compile_flags_to_skip")
	}
	if err := e.Retarget(wrapper, e.AddSymbol(u.ImageSymbol(), 0, 0)); err != nil {
		return err
	}
	glue.MarkLarge(e)
	// The placeholder stays, for the reason that glue.PlaceholderC gives, but is nothing to link.
	if section := e.Section(glue.RelocatableImageSection); section != 0 {
		e.RenameSection(section, glue.ImageSection)
	}
	ids := e.Section(glue.ModuleIDSection)
	if isRelocatable := e.Needs(unit.RegisterPrefix); !isRelocatable {
		return nil
	} else if ids == 0 || !e.Needs(unit.RegisterPrefix+"__nv_") {
		return errors.New("it waits for a device link, but its module id has a form that rules_fatbin does not know; please report this with clang's version")
	}
	// clang derives the module id from the path alone, so two targets with one source would collide.
	e.ReplaceContent(ids, []byte(u.ID()+"\x00"))
	e.RenameSymbols(func(symbol elf.Symbol) string {
		for _, prefix := range []string{unit.RegisterPrefix, unit.WrapperPrefix} {
			if strings.HasPrefix(symbol.Name, prefix+"__nv_") {
				return prefix + u.ID()
			}
		}
		return symbol.Name
	})
	return nil
}

// exposeEntries marks the bounds of the object's offload entries. clang's own linker wrapper walks the
// section of the whole program, which cannot work with two device links in it.
func exposeEntries(e *elfobj.Editor, u unit.Unit) error {
	begin, end := glue.EntryBounds(u)
	section := e.Section("llvm_offload_entries")
	size := e.Size(section)
	if section == 0 && !e.Has(offload.EntryPrefix) {
		// The source has nothing to register. Any section will do for an empty range.
		section, size = e.Section(".text"), 0
	} else if section != 0 {
		e.RenameSection(section, ".data.offload_entries")
	}
	if section == 0 || size%glue.EntrySize != 0 {
		return errors.New("its offload entries have a layout that rules_fatbin does not know; " +
			"build with --@rules_fatbin//cuda:clang_offload_driver=auto")
	}
	e.AddSymbol(begin, section, 0)
	e.AddSymbol(end, section, size)
	return nil
}
