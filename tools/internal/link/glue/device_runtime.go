package glue

import (
	"debug/elf"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/prebuilt"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/unit"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
)

// AdoptDeviceRuntime writes the link's own copy of cudadevrt's host object, or an empty object if the
// link does not use it. Each link holds its own copy of the device side, and one host object can
// register with only one link, so the copy's symbols get names of their own.
func (l *Link) AdoptDeviceRuntime(output string, machine elfobj.Machine, archive string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	objects, err := prebuilt.Read(file)
	if err != nil {
		return fmt.Errorf("%s: %w", archive, err)
	}
	if len(objects) != 1 {
		return fmt.Errorf("%s holds %d device modules where one was expected; please report this with the toolkit's version", archive, len(objects))
	}
	runtime := objects[0]
	at := slices.IndexFunc(l.Modules, func(module Module) bool { return module.ID == runtime.ID })
	if at < 0 {
		// With no symbol at all, cc_static_library's check would print a warning.
		return action.WriteFile(output, elfobj.Data{Machine: machine, Wants: []string{"__cudaRegisterFatBinary"}}.Write)
	}
	l.Modules[at].ID += l.ID()

	err = action.WriteFile(output, func(w io.Writer) error {
		_, err := io.Copy(w, runtime.Data)
		return err
	})
	if err != nil {
		return err
	}
	return elfobj.Edit(output, func(e *elfobj.Editor) error {
		MarkLarge(e)
		if ids := e.Section(ModuleIDSection); ids != 0 {
			e.ReplaceContent(ids, []byte(l.Modules[at].ID+"\x00"))
		}
		e.RenameSymbols(func(symbol elf.Symbol) string {
			defines := symbol.Section != elf.SHN_UNDEF && elf.ST_BIND(symbol.Info) == elf.STB_GLOBAL
			if defines || strings.HasPrefix(symbol.Name, unit.RegisterPrefix) {
				return symbol.Name + l.ID()
			}
			return symbol.Name
		})
		return nil
	})
}
