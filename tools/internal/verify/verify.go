// Package verify proves that device code defines what the host side registers. Otherwise a program builds,
// and fails on a GPU with "invalid device function" or "invalid device symbol".
package verify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/symbols"
)

// Images has the symbols of each arch's device code.
type Images struct {
	archs  []string
	tables map[string]symbols.Table
}

// Add reads one file of an arch.
func (i *Images) Add(arch, path string) error {
	table, err := symbols.Read(path)
	if err != nil {
		return err
	}
	if i.tables == nil {
		i.tables = map[string]symbols.Table{}
	}
	if i.tables[arch] == nil {
		i.archs, i.tables[arch] = append(i.archs, arch), symbols.Table{}
	}
	maps.DeleteFunc(table, func(name string, _ symbols.State) bool { return !table.Defines(name) })
	maps.Copy(i.tables[arch], table)
	return nil
}

// Findings has a sentence for each name that is not everywhere.
type Findings struct {
	// Nowhere is about names that every arch lacks, and Partly about those that only some do.
	Nowhere, Partly []string
}

// Check adds what the images lack of one source's names.
func (f *Findings) Check(source *facts.Registered, images *Images) {
	for _, name := range source.GetNames() {
		lacking := slices.DeleteFunc(slices.Clone(images.archs), func(arch string) bool { return images.tables[arch].Defines(name) })
		sentence := fmt.Sprintf("%s of %s registers '%s', which is not in the device code for %s.",
			source.GetSource(), source.GetLabel(), demangle.Filter(name), strings.Join(lacking, ", "))
		switch len(lacking) {
		case 0:
		case len(images.archs):
			f.Nowhere = append(f.Nowhere, sentence)
		default:
			f.Partly = append(f.Partly, sentence)
		}
	}
}

// Unregistered adds the kernels or variables that the host side uses and never registers, so that no arch's code is found for them.
func (f *Findings) Unregistered(source *facts.Registered, kind string, names []string) {
	for _, name := range names {
		f.Nowhere = append(f.Nowhere, fmt.Sprintf("%s of %s uses the %s '%s', which is not in the device code for the newest arch. "+
			"So it is never registered, and every arch lacks it.", source.GetSource(), source.GetLabel(), kind, name))
	}
}

const (
	nowhereAdvice = "Host and device must see the same kernels and variables. The usual causes are a template that is instantiated, " +
		"or a definition that stands, under #ifndef __CUDA_ARCH__ or #if __CUDA_ARCH__; a template argument or a name that depends on such a macro; " +
		"and a macro that only one side is given. To build all the same, set features = [\"-cuda_verify\"]."
	partlyAdvice = "That is right only if the program checks the GPU before it uses the name. " +
		"To have it on every arch, put the #if __CUDA_ARCH__ inside the function's body."
)

// longestList keeps a fault that renames every kernel from filling the screen.
const longestList = 10

func listed(sentences []string, advice string) []string {
	if len(sentences) == 0 {
		return nil
	}
	if more := len(sentences) - longestList; more > 0 {
		sentences = append(slices.Clone(sentences[:longestList]), fmt.Sprintf("The same holds for %d more names.", more))
	}
	return append(slices.Clip(sentences), advice)
}

// Messages returns the lines of the error and of the notice. allArchs makes the notice an error too.
func (f *Findings) Messages(allArchs bool) (errors, notices []string) {
	errors = listed(f.Nowhere, nowhereAdvice)
	if allArchs {
		return append(errors, listed(f.Partly, partlyAdvice+" The feature cuda_verify_all_archs makes this an error.")...), nil
	}
	return errors, listed(f.Partly, partlyAdvice)
}
