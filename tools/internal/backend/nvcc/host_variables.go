package nvcc

// On the host side a device variable is an ordinary one, its shadow, and the stub registers the shadows of those that the
// device side has. Only cudafe++ knows which other variables are shadows. It says so when it translates relocatable code.

import (
	"debug/elf"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
)

// usesVariables spares most sources the second run of cudafe++. Host code can use a device variable only
// if it is managed, or through a function such as cudaMemcpyToSymbol.
func usesVariables(object *elf.File, symbols []elf.Symbol) bool {
	return object.Section("__nv_managed_data__") != nil || slices.ContainsFunc(symbols, func(s elf.Symbol) bool {
		return s.Section == elf.SHN_UNDEF && strings.HasPrefix(s.Name, "cuda") && strings.Contains(s.Name, "Symbol")
	})
}

// unregisteredVariables returns the device variables that host code uses, and of which the object has more than the stub registers.
// cudafe++ names a template and not its instances, hence the count.
func (c *Compiler) unregisteredVariables(text backend.Preprocessed, symbols []elf.Symbol, shadows []string) ([]string, error) {
	translated := c.Action.Scratch("relocatable.cpp")
	args, err := c.frontEndArgs(text, "--device-c", "--gen_c_file_name", translated, "--stub_file_name", stubName)
	if err != nil {
		return nil, err
	}
	if _, err := c.Action.Capture(action.Command{Tool: c.Tools["cudafe"], Args: args}); err != nil {
		return nil, fmt.Errorf("cudafe++ fails when it is asked for its variables (%v)", err) //nolint:errorlint // Its messages were not printed.
	}
	output, err := os.ReadFile(translated)
	if err != nil {
		return nil, err
	}
	used, surplus := usedVariables(output, text.Unit.ID()), map[string]int{}
	for _, symbol := range symbols {
		// Another source of a device link may register a weak one.
		if elf.ST_TYPE(symbol.Info) == elf.STT_OBJECT && symbol.Section != elf.SHN_UNDEF && slices.Contains([]elf.SymBind{elf.STB_LOCAL, elf.STB_GLOBAL}, elf.ST_BIND(symbol.Info)) {
			surplus[plainName(demangle.Filter(symbol.Name))]++
		}
	}
	for _, shadow := range shadows {
		surplus[plainName(shadow)]--
	}
	maps.DeleteFunc(surplus, func(name string, count int) bool { return count <= 0 || !used[name] })
	return slices.Sorted(maps.Keys(surplus)), nil
}

// plainName returns "a::b" for "(::a::b<int> )".
func plainName(expression string) string {
	name, _, _ := strings.Cut(expression, "<")
	return strings.Trim(name, "(): ")
}

var (
	variableList = regexp.MustCompile(`(?s) hostRef(?:Device|Constant)Array\w+\[\] = \{\n(.*?)\n\};`)
	listedName   = regexp.MustCompile(`/\* (\S+) \*/`)
	lengthPrefix = regexp.MustCompile(`^\d+`)
)

// usedVariables reads cudafe++'s lists of the variables that host code uses. An entry is a C name, or a pattern for
// mangled names, such as _ZN1a1b* or __nv_static_9_ID_*1a1b*.
func usedVariables(translated []byte, id string) map[string]bool {
	used := map[string]bool{}
	for _, list := range variableList.FindAllSubmatch(translated, -1) {
		for _, entry := range listedName.FindAllSubmatch(list[1], -1) {
			pattern := string(entry[1])
			if _, internal, found := strings.Cut(pattern, id+"_*"); found {
				used[qualifiedName(internal)] = true
			} else if mangled, found := strings.CutPrefix(pattern, "_Z"); found {
				used[qualifiedName(strings.TrimPrefix(mangled, "N"))] = true
			} else {
				used[pattern] = true
			}
		}
	}
	return used
}

// qualifiedName returns "a::b" for "1a1b*".
func qualifiedName(mangled string) string {
	var parts []string
	for {
		digits := lengthPrefix.FindString(mangled)
		length, err := strconv.Atoi(digits)
		if mangled = mangled[len(digits):]; err != nil || length > len(mangled) {
			return strings.Join(parts, "::")
		}
		parts, mangled = append(parts, mangled[:length]), mangled[length:]
	}
}
