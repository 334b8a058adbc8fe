package clang

import (
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
)

// usedExternals is the array in which clang's relocatable PTX lists the kernels and variables that it needs from other sources.
const usedExternals = "__clang_gpu_used_external["

// declareExternalKernels corrects PTX that launches another source's kernels. clang declares them
// as device functions, and nvlink refuses a function that is a kernel in only some of its inputs.
func (d *Driver) declareExternalKernels(ptx string) error {
	if uses, err := fileHas(ptx, usedExternals); err != nil || !uses {
		return err
	}
	// The array follows the declarations, hence two passes.
	var used []string
	original := d.action.Scratch("undeclared.ptx")
	err := action.RewriteLines(ptx, original, func(line string) string {
		if _, array, found := strings.Cut(line, usedExternals); found {
			used = strings.FieldsFunc(array, func(r rune) bool { return strings.ContainsRune("{}, ", r) })
		}
		return line
	})
	if err != nil {
		return err
	}
	return action.RewriteLines(original, ptx, func(line string) string {
		declaration, isFunction := strings.CutPrefix(line, ".extern .func ")
		name, _, _ := strings.Cut(declaration, "(")
		if isFunction && slices.Contains(used, strings.TrimSpace(name)) {
			return ".extern .entry " + declaration
		}
		return line
	})
}
