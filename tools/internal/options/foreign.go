package options

import "slices"

// A Given is one option of a command that another build system runs. Its Words are as they were written.
type Given struct {
	Option
	// ForHost is set if the option is written for the host compiler.
	ForHost bool
	// Unwanted is set if the rules ignore or refuse the option.
	Unwanted bool
	// OnlyNVCC is set if the rules refuse the option under clang.
	OnlyNVCC bool
}

// SplitForeign groups the words of such a command into options, and takes those of -Xcompiler out of it.
// The words must hold neither the compiler nor the source.
func SplitForeign(words []string, isCUDACompiler bool) []Given {
	var all []Given
	for len(words) > 0 {
		m, found := cudaTable().match(words)
		if !isCUDACompiler || !found {
			option, r, length := hostOption(words)
			option.Words = words[:min(length, len(words))]
			// nvcc forwards what it does not know, but so does a newer nvcc know more than the table.
			all = append(all, Given{Option: option, ForHost: !isCUDACompiler || r != nil, Unwanted: r != nil && r.isUnwanted()})
			words = words[len(option.Words):]
			continue
		}
		length := min(m.length, len(words))
		switch name := m.row.firstName(); {
		case name == hostOptions && length == m.length:
			var inner []string
			inner, length = unwrap(words, m.row, splitHostOptions)
			all = append(all, SplitForeign(inner, false)...)
		case m.row.as != "":
			all = append(all, SplitForeign([]string{m.row.as, m.value}, true)...)
		default:
			_, err := (&Parser{Compiler: Clang}).Parse(map[Origin][]string{Copts: slices.Clone(words[:length])})
			option := Option{Name: name, Value: m.value, Words: words[:length], Route: Driver, Trait: m.row.trait}
			all = append(all, Given{Option: option, Unwanted: m.row.isUnwanted(), OnlyNVCC: err != nil})
		}
		words = words[length:]
	}
	return all
}

func (r *row) isUnwanted() bool { return r.route == ignored || r.route == refused }
