// Package unit names one source of one target, and the symbols that tie its pieces together.
package unit

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
)

// A host object with relocatable device code calls RegisterPrefix+id and defines WrapperPrefix+id.
// This is the ABI that nvcc and clang's old offload driver share.
const (
	RegisterPrefix = "__cudaRegisterLinkedBinary"
	WrapperPrefix  = "__fatbinwrap"
)

// Unit is one source of one target.
type Unit struct {
	Label  string
	Source string // Free of any configuration's directory, so that the id is too.
}

// Parse reads a label and a source with a tab between them.
func Parse(text string) (Unit, error) {
	label, source, ok := strings.Cut(text, "\t")
	if !ok {
		return Unit{}, fmt.Errorf("%q is not a label, a tab and a source", text)
	}
	return Unit{Label: label, Source: source}, nil
}

// ID is the stable module id, a C identifier. The compilers put it into the names of internal symbols.
func (u Unit) ID() string {
	sum := sha256.Sum256([]byte(u.Label + "\x00" + u.Source))
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, path.Base(u.Source))
	return fmt.Sprintf("_%x_%s", sum[:8], name)
}

// ImageSymbol is how the host object refers to the fatbin.
func (u Unit) ImageSymbol() string {
	return "__fatbin_image" + u.ID()
}

// PresenceSymbol is defined, hidden, beside the unit's fatbin. Every device link that covers the unit
// refers to it, so the host linker prints this sentence when the two end up in different binaries.
func (u Unit) PresenceSymbol() string {
	return Sentence(fmt.Sprintf("%s of %s, which a device link needs in its own binary; "+
		"to call it across shared libraries, put it behind a cuda_device_link", u.Source, u.Label))
}

// Sentence makes text fit to be a symbol name. Linkers take "@" for the start of a symbol version.
func Sentence(text string) string {
	return strings.NewReplacer("@", "", "\n", " ").Replace(text)
}
