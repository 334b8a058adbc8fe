// Package options is the one owner of compiler options. It parses each list of words once, looks every
// option up in one table to learn which steps get it, and keeps all options in cc_library's order.
//
// host_table.go has the options of gcc and clang, and cuda_table.go those of nvcc with their spellings
// for clang. The builder and compdb both use this package.
package options

import "slices"

// Compiler is the CUDA compiler that options are parsed for.
type Compiler string

// The compilers, as the `compiler` flag spells them.
const (
	NVCC  Compiler = "nvcc"
	Clang Compiler = "clang"
	// Clangd is an editor's clang, whichever compiler builds. An option that it cannot use is dropped and not refused.
	Clangd Compiler = "clangd"
)

// Origin is the list that an option was written in. The rules send these names, and messages show them.
type Origin string

// The origins.
const (
	Toolchain     Origin = "the C++ toolchain"
	BazelCopt     Origin = "--copt or --cxxopt"
	Precompiled   Origin = "precompiled_header"
	HostCoptsFlag Origin = "--@rules_fatbin//cuda:host_copts"
	HostCopts     Origin = "host_copts"
	Features      Origin = "features"
	CoptsFlag     Origin = "--@rules_fatbin//cuda:copts"
	Copts         Origin = "copts"
	Cxxopts       Origin = "cxxopts"
	PerFile       Origin = "--@rules_fatbin//cuda:per_file_copts"
	// ToolchainLast is what the C++ toolchain puts after a target's options, such as its sysroot.
	ToolchainLast Origin = "the C++ toolchain's last flags"
	PtxasOpts     Origin = "ptxasopts"
)

// order is the order of every command line. A target's macros and include directories follow Toolchain.
var order = []Origin{Toolchain, BazelCopt, Precompiled, HostCoptsFlag, HostCopts, Features, CoptsFlag, Copts, Cxxopts, PerFile, ToolchainLast, PtxasOpts}

// IsGlobal reports whether Bazel gives the list to every C++ compile too.
func (o Origin) IsGlobal() bool { return o == Toolchain || o == BazelCopt || o == ToolchainLast }

// IsForCUDACompiler reports whether the list is written for nvcc or clang, and not for the host compiler.
func (o Origin) IsForCUDACompiler() bool {
	return o == Features || o == CoptsFlag || o == Copts || o == Cxxopts || o == PerFile
}

// Route says which steps get an option.
type Route int

// The routes.
const (
	// Host is for the host side alone. It is the route of every host flag that the table lacks.
	Host Route = iota
	// BothSides is a host flag on which host and device must agree: the language standard, the ABI, or what a program means.
	BothSides
	// Macro, Search and Forced are -D, -I, -include and their kin. They go to every step that reads the source.
	Macro
	Search
	Forced
	// Driver is given to the CUDA compiler, which decides where it goes.
	Driver
	// Device is for clang's device side alone.
	Device
	// Ptxas and Fatbinary are for those tools.
	Ptxas
	Fatbinary
	// Builder is for an option that the builder carries out itself.
	Builder
	ignored
	refused
)

// Trait is what an option does, where a step must know.
type Trait int

// The traits.
const (
	// Diagnostic options change what a compiler prints, and not what it writes.
	Diagnostic Trait = iota + 1
	// Debug options ask for debug information.
	Debug
	// Parsing options change what a source means, and every supported gcc and clang knows them.
	Parsing
	// Coverage options instrument code for `bazel coverage`.
	Coverage
)

// Option is one option together with its value.
type Option struct {
	// Name is the table's first spelling, or "" for an option that it lacks.
	Name, Value string
	// Words is how the option is given to the tool that Route names.
	Words  []string
	Origin Origin
	Route  Route
	Trait  Trait
}

// ForPreprocessor returns one option for each value. name is that of a macro, an include directory or a forced header, such as -D.
func ForPreprocessor(name string, values ...string) List {
	var list List
	for _, value := range values {
		option := Option{Name: name, Value: value, Route: hostTable().exact[name].route}
		option.Words = preprocessorWords(option)
		list = append(list, option)
	}
	return list
}

// List holds options in the order of a command line.
type List []Option

// Where returns the options for which keep is true.
func (l List) Where(keep func(Option) bool) List {
	return slices.DeleteFunc(slices.Clone(l), func(o Option) bool { return !keep(o) })
}

// Any reports whether is holds for an option.
func (l List) Any(is func(Option) bool) bool { return slices.ContainsFunc(l, is) }

// Only returns the options that take one of the routes.
func (l List) Only(routes ...Route) List {
	return l.Where(func(o Option) bool { return slices.Contains(routes, o.Route) })
}

// From returns the options of some origins.
func (l List) From(origins ...Origin) List {
	return l.Where(func(o Option) bool { return slices.Contains(origins, o.Origin) })
}

// Named returns the options that have one of the names.
func (l List) Named(names ...string) List {
	return l.Where(func(o Option) bool { return slices.Contains(names, o.Name) })
}

// Words returns the command line.
func (l List) Words() []string {
	var words []string
	for _, o := range l {
		words = append(words, o.Words...)
	}
	return words
}

// Values returns the value of each option.
func (l List) Values() []string {
	var values []string
	for _, o := range l {
		values = append(values, o.Value)
	}
	return values
}

// Around splits the list where a target's macros and include directories belong.
func (l List) Around() (before, after List) {
	return l.From(Toolchain), l.Where(func(o Option) bool { return o.Origin != Toolchain })
}

// ForC returns what a target's sources in C get besides Bazel's own flags: host_copts, and the part of copts that is
// for the preprocessor or the host compiler, or that sets the ABI. Warnings and the standard are written for C++.
func (l List) ForC() List {
	return l.Where(func(o Option) bool {
		if o.Origin != Copts && o.Origin != CoptsFlag {
			return o.Origin == HostCoptsFlag || o.Origin == HostCopts
		}
		isForHost := (o.Route == Host || o.Route == BothSides) && o.Trait != Diagnostic && o.Name != "-std="
		setsABI := slices.Contains([]string{"-m", "-fsigned-char", "-fpack-struct"}, o.Name)
		return o.Route == Macro || o.Route == Search || isForHost || setsABI
	})
}
