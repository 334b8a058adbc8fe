package glue

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/unit"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
)

//go:embed link.c.in
var linkTemplate string

// Module is one host object that registers with a device link.
type Module struct {
	ID string
	// Label is its target's, and Presence the symbol that shows it to be in the same binary. Prebuilt objects have neither.
	Label, Presence string
}

// Link is one device link, as the host linker sees it.
type Link struct {
	Label   string
	Modules []Module
	// Covers are the targets whose device code it holds.
	Covers []string
	// Exclusive are the targets for which cc_static_library must refuse a second link. It is given every link that
	// libraries offer, which is harmless as long as each of them lies beneath just one other.
	Exclusive []string
	// Pulls are more symbols for which the host linker may take this link from its archive.
	Pulls []string
	// Errors, if any, fail the host link of whoever uses this one.
	Errors []string
}

// ID distinguishes this link's symbols from those of the others in a process.
func (l Link) ID() string {
	return unit.Unit{Label: l.Label, Source: "link"}.ID()
}

func (l Link) imageSymbol() string  { return "__fatbin_image" + l.ID() }
func (l Link) claimsSymbol() string { return "__fatbin_claims" + l.ID() }
func (l Link) tableSymbol() string  { return "__fatbin_modules" + l.ID() }

// WriteSource writes the C code that the host objects call.
func (l Link) WriteSource(output string) error {
	var entries strings.Builder
	for _, module := range l.Modules {
		fmt.Fprintf(&entries, "ENTRY(%s%s)\n", unit.RegisterPrefix, module.ID)
	}
	for _, symbol := range l.Pulls {
		fmt.Fprintf(&entries, "ENTRY(%s)\n", symbol)
	}
	source := strings.NewReplacer(
		"@LIBRARIES@", l.libraries(),
		"@LABEL@", strconv.Quote(l.Label),
		"@IMAGE@", l.imageSymbol(),
		"@TABLE@", l.tableSymbol(),
		"@COUNT@", fmt.Sprint(len(l.Modules)),
		"@PLACEHOLDER@", PlaceholderC,
		"@ENTRIES@", entries.String(),
	).Replace(linkTemplate)
	return os.WriteFile(output, []byte(source), 0o666)
}

// libraries returns a line of C for each covered target. Its symbol depends on the target's sources too, since two
// unrelated projects may well use one label.
func (l Link) libraries() string {
	sources := map[string][]string{}
	for _, module := range l.Modules {
		sources[module.Label] = append(sources[module.Label], module.ID)
	}
	var lines strings.Builder
	for _, label := range l.Covers {
		// A vendor's archive, such as NVSHMEM's, is made to go into the libraries of many projects.
		if sources[label] == nil && strings.HasPrefix(label, "@") {
			continue
		}
		slices.Sort(sources[label])
		sum := sha256.Sum256([]byte(label + strings.Join(sources[label], "")))
		fmt.Fprintf(&lines, " \\\n  EACH(__fatbin_link_of_%x, %q)", sum[:8], label)
	}
	return lines.String()
}

// WriteClaims writes an object with a symbol for each target that the link covers, so that the host
// linker refuses two links that overlap. The names are sentences because they are all that it will print.
func (l Link) WriteClaims(output string, machine elfobj.Machine) error {
	claim := func(label string) string {
		return unit.Sentence(label + " is in two device links. " +
			"Put the libraries that depend on it under one cuda_device_link, or make the program a cuda_binary")
	}
	// cc_static_library's search for duplicates passes over symbols without a size. Linkers do not.
	sized, bare := textBlob(".rodata", "\x00"), textBlob(".rodata.claims", "")
	sized.Symbols = []string{l.claimsSymbol()}
	isExclusive := map[string]bool{}
	for _, label := range l.Exclusive {
		isExclusive[label] = true
		sized.Symbols = append(sized.Symbols, claim(label))
	}
	for _, label := range l.Covers {
		if !isExclusive[label] {
			bare.Symbols = append(bare.Symbols, claim(label))
		}
	}
	return action.WriteFile(output, elfobj.Data{Machine: machine, Blobs: []elfobj.Blob{sized, bare}}.Write)
}

// WriteImage writes the object that holds the linked fatbin. It refers to everything that must be in the
// same binary, and to a symbol that nothing defines for each of the link's errors.
func (l Link) WriteImage(output string, machine elfobj.Machine, path string) error {
	image := elfobj.Blob{Section: ImageSection, Symbols: []string{l.imageSymbol()}}
	object := elfobj.Data{Machine: machine, Table: l.tableSymbol(), Needs: []string{l.claimsSymbol()}}
	for _, message := range l.Errors {
		object.Needs = append(object.Needs, unit.Sentence(fmt.Sprintf("the device link of %s, which failed: %s "+
			"To link it with other libraries, use cuda_device_link or cuda_binary", l.Label, message)))
	}
	var linked strings.Builder
	for _, module := range l.Modules {
		// Registration waits for every module, so each must be pulled from its archive.
		if module.Presence != "" {
			object.Needs = append(object.Needs, module.Presence)
		}
		object.Needs = append(object.Needs, unit.WrapperPrefix+module.ID)
		// This tells a later nvlink that the module is linked already.
		linked.WriteString("def " + module.ID + "\x00")
	}
	object.Blobs = forNvlink(linked.String())
	return writeWithImage(output, object, image, path, fatbin.Origin{Target: l.Label})
}
