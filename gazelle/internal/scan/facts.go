package scan

import (
	"hash/maphash"
	"slices"
)

// File holds the facts of one file.
type File struct {
	Directives []Directive
	Branches   int // one more than the highest Branch
	Symbols    []Symbol
	Hooks      []Hook
	Once       bool // it has an include guard or #pragma once
	written    []written
}

// HasMain reports whether the file defines a program's entry point, under any condition.
func (f *File) HasMain() bool {
	return slices.ContainsFunc(f.Symbols, func(s Symbol) bool { return s.IsMain() })
}

// Branch numbers the arms of a file's conditionals in order, from 1. Zero is the text outside them all.
type Branch uint32

// DirectiveKind says what a directive does. #ifdef and its relatives are given as If and Elif.
type DirectiveKind uint8

// The directives that matter to a build.
const (
	Include DirectiveKind = iota
	Define
	Undef
	If
	Elif // also #else, with the condition 1
	Endif
)

// Directive is one preprocessor line, without its comments.
type Directive struct {
	Kind   DirectiveKind
	Guard  bool   // marks the If of an include guard
	Branch Branch // the arm that an If or Elif opens
	Line   int
	// Name is the macro of a Define or Undef. Params has its parentheses, and is empty unless the macro is function-like.
	Name, Params string
	// Text is a condition, what follows #include (with its quotes or brackets), or a macro's replacement.
	Text string
}

// SymbolKind says what a Symbol names.
type SymbolKind uint8

// The kinds of symbol.
const (
	Function SymbolKind = iota
	Variable
	Type
	Macro
	// Instance is an explicit instantiation of a function or class template. Without Defined, it is an extern template.
	Instance
	// Expansion is a macro called outside any function, with the block that follows it, as in TEST(a, b) {...}.
	Expansion
)

// Traits is a set of properties of a symbol. A macro has those of the specifiers in its replacement.
type Traits uint32

// The traits.
const (
	Defined Traits = 1 << iota
	Device         // __device__, __constant__ or __managed__
	Host
	Kernel
	Inline
	Internal // static, or in an unnamed namespace
	Template
	Implicit        // called without being named: a constructor, destructor, operator or virtual function
	Qualified       // spells out __device__ or __global__, where others have it from a macro
	NamesType       // has a parameter whose type a typedef could spell differently
	HoldsDeviceCode // such as a device lambda
	InMacroClass    // stands in a class that a macro has opened, and so is not the free function that it seems
	external
	opensClass // of a Macro that leaves the body of a class open
	closes     // of a Macro that closes a brace which it did not open

	// Only words have the rest.
	keyword
	typeWord
	decoration // says nothing about which type a parameter has
	classKey
	namespace
	alias
	friend
	shared
	access
	ofWords = ^(keyword - 1)
)

// Has reports whether t holds any of the given traits.
func (t Traits) Has(any Traits) bool { return t&any != 0 }

// Symbol is one declaration or definition outside any function.
type Symbol struct {
	Kind   SymbolKind
	Arity  uint16
	Traits Traits
	Branch Branch
	// SpaceBranch is where its __device__ or __global__ stands, which may be a conditional of its own.
	SpaceBranch Branch
	// Params is a digest of a function's parameter types that its declaration and definition share.
	Params Hash
	// Name is qualified, without template arguments: "geometry::Vec::norm".
	Name string
	// Signature stands for Name and Params. Outline is what a declaration and its definition share even if a typedef
	// or a using-directive spells them differently: the last two parts of Name, and Arity.
	Signature, Outline Key
	// Triggers are the names whose mention may use the symbol: for an Implicit one its types', and last its own.
	Triggers []Hash
	// Specifiers are the unknown words before the name. Any may be a macro for __device__ or inline.
	Specifiers []Hash
	Uses       []Use
}

// OwnName returns the name without its qualifiers.
func (s *Symbol) OwnName() Hash { return s.Triggers[len(s.Triggers)-1] }

// IsMain reports whether the symbol is a program's entry point.
func (s *Symbol) IsMain() bool {
	return s.Name == "main" && s.Kind == Function && s.Traits.Has(Defined)
}

// Hash stands for an identifier. Keeping the text of every one would hold each source in memory.
type Hash uint32

// HashOf is 32-bit FNV-1a, written out because hash/fnv would allocate for every identifier.
func HashOf(name string) Hash { return Hash(2166136261).with(name) }

func (h Hash) with(text string) Hash {
	for i := range len(text) {
		h = (h ^ Hash(text[i])) * 16777619
	}
	return h
}

// Key is a digest that is long enough to tell all the symbols of a repository apart.
type Key uint64

var seed = maphash.MakeSeed()

// Use is a mention of a name.
type Use struct {
	Name   Hash
	Branch Branch
}

// Uses that stand for something other than one identifier.
var Launch, DriverCall = HashOf("<<<"), HashOf("cu*")

// HookKind says how a source is reached although no other source calls it.
type HookKind uint8

// The kinds of hook.
const (
	Registration  HookKind = iota // a static initialiser adds it to a table
	TorchOperator                 // the same, in PyTorch's table
	PythonModule
	TestCase
	Benchmark
	BenchmarkMain
	Load // this source opens it by name, such as "kernel.ptx" or "kernel.cu"
)

// Hook is a macro or a function that a framework looks for, or a string that names device code.
type Hook struct {
	Kind   HookKind
	Branch Branch
	Name   string // of a PythonModule or a Load
}
