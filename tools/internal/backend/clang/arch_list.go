package clang

import (
	"cmp"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// Thrust and CUB put __CUDA_ARCH_LIST__ into kernel names, so every step of a source must see the same list.
// Most sources never expand it, though, and their code generation should not run again when an arch is added.
//
// So the macro stands for a second one, whose value is the list or else a tripwire: a built-in macro with an
// argument missing, which is an error wherever the preprocessor expands it, however its name came about.
// With two macros, one precompiled header serves every value.
const (
	archListMacro = "__CUDA_ARCH_LIST__"
	archListValue = "__RULES_FATBIN_ARCH_LIST"
	tripwire      = "__has_feature()"
)

// archListName is in every step. clang defines the macro itself only from version 22, and then for one arch.
func archListName() options.List {
	return options.Split("-U"+archListMacro, "-D"+archListMacro+"="+archListValue)
}

// withArchList gives the list its value, which for "" is the tripwire.
func withArchList(all options.List, list string) options.List {
	return slices.Concat(all, options.ForPreprocessor("-D", archListValue+"="+cmp.Or(list, tripwire)))
}
