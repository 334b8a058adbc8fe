package glue

import (
	_ "embed"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/unit"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
)

//go:embed entries.c.in
var entriesTemplate string

// EntrySize is the size of one of clang's offload entries.
const EntrySize = 56

// EntryBounds returns the symbols at the start and the end of a host object's offload entries.
func EntryBounds(u unit.Unit) (begin, end string) {
	return "__fatbin_entries_begin" + u.ID(), "__fatbin_entries_end" + u.ID()
}

// WriteEntriesSource writes the C code that registers one source's offload entries. With it, an object
// of clang's new offload driver joins a device link just as those of nvcc and the old driver do.
func WriteEntriesSource(output string, u unit.Unit) error {
	begin, end := EntryBounds(u)
	return writeEntries(output, u, u.ImageSymbol(),
		fmt.Sprintf("extern HIDDEN const struct entry %s[], %s[];\nextern HIDDEN const unsigned long long %s[];", begin, end, u.ImageSymbol()),
		fmt.Sprintf("  const struct entry *e;\n  for (e = %s; (uintptr_t)e < (uintptr_t)%s; e++) REGISTER(*e);", begin, end))
}

// WriteNoEntriesSource does the same for a source that has no host side.
func WriteNoEntriesSource(output string, u unit.Unit) error {
	return writeEntries(output, u, u.ImageSymbol(), fmt.Sprintf("extern HIDDEN const unsigned long long %s[];", u.ImageSymbol()), "")
}

// WriteImportedEntriesSource does the same for objects that were compiled elsewhere, and that stay as they are.
// It is given the symbol of each entry, and whether that has clang 19's layout.
func WriteImportedEntriesSource(output string, u unit.Unit, entries map[string]bool) error {
	var declarations, calls strings.Builder
	for i, symbol := range slices.Sorted(maps.Keys(entries)) {
		fmt.Fprintf(&declarations, "extern const struct %s e%d __asm__(%q);\n", map[bool]string{false: "entry", true: "old_entry"}[entries[symbol]], i, symbol)
		fmt.Fprintf(&calls, "  REGISTER(e%d);\n", i)
	}
	// They hold no PTX for the driver to link, so the module's own fatbin is empty.
	declarations.WriteString("static const unsigned long long empty_fatbin[2] = {0x00100001ba55ed50ULL, 0};")
	return writeEntries(output, u, "empty_fatbin", declarations.String(), calls.String())
}

func writeEntries(output string, u unit.Unit, image, declarations, calls string) error {
	source := strings.NewReplacer(
		"@DECLARATIONS@", declarations,
		"@CALLS@", calls,
		"@PLACEHOLDER@", PlaceholderC,
		"@PRIORITY@", elfobj.EarlyPriority,
		"@ID@", u.ID(),
		"@IMAGE@", image,
		"@WRAPPER@", unit.WrapperPrefix+u.ID(),
		"@REGISTER@", unit.RegisterPrefix+u.ID(),
	).Replace(entriesTemplate)
	return os.WriteFile(output, []byte(source), 0o666)
}
