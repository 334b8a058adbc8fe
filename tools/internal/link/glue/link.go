package glue

import (
	_ "embed"
	"fmt"
	"os"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/unit"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
)

//go:embed link.c.in
var linkTemplate string

// Module is one host object that registers with a device link.
type Module struct {
	ID string
	// Presence is the symbol that shows it to be in the same binary; prebuilt objects have none.
	Presence string
}

// Link is one device link, as the host linker sees it.
type Link struct {
	Label   string
	Modules []Module
	// Covers are the targets whose device code it holds.
	Covers []string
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
	source := strings.NewReplacer(
		"@IMAGE@", l.imageSymbol(),
		"@TABLE@", l.tableSymbol(),
		"@COUNT@", fmt.Sprint(len(l.Modules)),
		"@PLACEHOLDER@", PlaceholderC,
		"@ENTRIES@", entries.String(),
	).Replace(linkTemplate)
	return os.WriteFile(output, []byte(source), 0o666)
}

// WriteClaims writes an object with a symbol for each target that the link covers, so that the host
// linker refuses two links that overlap. The names are sentences because they are all that it will print.
func (l Link) WriteClaims(output string, machine elfobj.Machine) error {
	claims := textBlob(".rodata", "\x00")
	claims.Symbols = []string{l.claimsSymbol()}
	for _, label := range l.Covers {
		claims.Symbols = append(claims.Symbols, unit.Sentence(label+" is in two device links. "+
			"Put the libraries that depend on it under one cuda_device_link, or make the program a cuda_binary"))
	}
	return action.WriteFile(output, elfobj.Data{Machine: machine, Blobs: []elfobj.Blob{claims}}.Write)
}

// WriteImage writes the object that holds the linked fatbin. It refers to everything that must be in the
// same binary, and to a symbol that nothing defines for each of the link's errors.
func (l Link) WriteImage(output string, machine elfobj.Machine, fatbin string) error {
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
	return writeWithImage(output, object, image, fatbin)
}
