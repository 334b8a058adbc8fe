package clang

import (
	"cmp"
	"fmt"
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

// trap returns directives after which it is an error to expand a macro.
func trap(name string) []byte {
	return fmt.Appendf(nil, "#undef %[1]s\n#define %[1]s %[2]s\n", name, tripwire)
}

// archListName is in every step. clang defines the macro itself only from version 22, and then for one arch.
var archListName = []string{"-U" + archListMacro, "-D" + archListMacro + "=" + archListValue}

// archListFlags gives the list its value, which for "" is the tripwire.
func archListFlags(list string) []string {
	return []string{"-D" + archListValue + "=" + cmp.Or(list, tripwire)}
}
