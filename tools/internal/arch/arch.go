// Package arch describes the GPU architectures of a target. Starlark has already checked the names.
package arch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// FrontEnd is one run of the compiler over a source, and what is made from it.
type FrontEnd struct {
	Virtual string   // compute_80
	Cubins  []string // sm_80, sm_86
	PTX     bool     // The PTX goes into the fatbin.
	IR      bool     // It writes IR for link-time optimisation.
}

// ParseFrontEnd reads "compute_80:sm_80,sm_86,compute_80,lto_80".
func ParseFrontEnd(spec string) (FrontEnd, error) {
	virtual, codes, ok := strings.Cut(spec, ":")
	if !ok {
		return FrontEnd{}, fmt.Errorf("front end %q has no colon", spec)
	}
	front := FrontEnd{Virtual: virtual}
	for code := range strings.SplitSeq(codes, ",") {
		switch {
		case strings.HasPrefix(code, "sm_"):
			front.Cubins = append(front.Cubins, code)
		case code == virtual:
			front.PTX = true
		case code == "lto_"+Version(virtual):
			front.IR = true
		default:
			return FrontEnd{}, fmt.Errorf("front end %q cannot make %q", spec, code)
		}
	}
	return front, nil
}

// Version returns "90a" for sm_90a or compute_90a.
func Version(name string) string {
	return name[strings.IndexByte(name, '_')+1:]
}

// Real returns "sm_90a" for sm_90a or compute_90a.
func Real(name string) string {
	return "sm_" + Version(name)
}

// IsVirtual reports whether name is a compute_ arch.
func IsVirtual(name string) bool {
	return strings.HasPrefix(name, "compute_")
}

// Suits reports whether relocatable code for the real arch builtFor can enter a link for target.
// cubin_suits in cuda/private/archs/names.bzl is the same for the code that the rules compile.
func Suits(builtFor, target string) bool {
	have, want := number(builtFor), number(target)
	if strings.HasSuffix(builtFor, "a") {
		return builtFor == target
	}
	// sm_101 has the major version of sm_100 and is unrelated.
	return have == want || have/10 == want/10 && have < want && have != 101 && want != 101
}

func number(name string) int {
	number, _ := strconv.Atoi(strings.TrimRight(Version(name), "af"))
	return number
}

// List returns the value of __CUDA_ARCH_LIST__.
func List(fronts []FrontEnd) string {
	var numbers []int
	for _, front := range fronts {
		numbers = append(numbers, number(front.Virtual)*10)
	}
	slices.Sort(numbers)
	var texts []string
	for _, number := range slices.Compact(numbers) {
		texts = append(texts, strconv.Itoa(number))
	}
	return strings.Join(texts, ",")
}
