package glue

import (
	_ "embed"
	"os"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/unit"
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
	source := strings.NewReplacer(
		"@BEGIN@", begin,
		"@END@", end,
		"@PLACEHOLDER@", PlaceholderC,
		"@ID@", u.ID(),
		"@IMAGE@", u.ImageSymbol(),
		"@WRAPPER@", unit.WrapperPrefix+u.ID(),
		"@REGISTER@", unit.RegisterPrefix+u.ID(),
	).Replace(entriesTemplate)
	return os.WriteFile(output, []byte(source), 0o666)
}
