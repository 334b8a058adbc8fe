package scan

import (
	"cmp"
	"slices"
	"strings"
)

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
type Traits uint16

// The traits.
const (
	Defined Traits = 1 << iota
	Device         // __device__, __constant__ or __managed__
	Host
	Kernel
	Inline
	Internal // static, or in an unnamed namespace
	Template
	Implicit   // called without being named: a constructor, destructor, operator or virtual function
	Extern     // of an Expansion that follows the word extern
	OpensClass // of a Macro that leaves the body of a class open
	Closes     // of a Macro that closes a brace which it did not open
)

// Has reports whether t holds any of the given traits.
func (t Traits) Has(any Traits) bool { return t&any != 0 }

// Symbol is one declaration or definition outside any function.
type Symbol struct {
	Kind   SymbolKind
	Traits Traits
	Branch Branch
	// SpaceBranch is where its __device__ or __global__ stands, which may be a conditional of its own.
	SpaceBranch Branch
	// Name is qualified, without template arguments: "geometry::Vec::norm".
	Name string
	// Params lists a function's parameter types in a form that its declaration and definition share.
	Params string
	Arity  int
	// Triggers are the names whose mention may use the symbol: its own, and for an Implicit one its types'.
	Triggers []Hash
	// Specifiers are the unknown words before the name. Any may be a macro for __device__ or inline.
	Specifiers []Hash
	Uses       []Use
}

// IsMain reports whether the symbol is a program's entry point.
func (s *Symbol) IsMain() bool {
	return s.Name == "main" && s.Kind == Function && s.Traits.Has(Defined)
}

// Hash stands for an identifier. Keeping the text of every one would hold each source in memory.
type Hash uint32

// HashOf is 32-bit FNV-1a, written out because hash/fnv would allocate for every identifier.
func HashOf(name string) Hash {
	hash := Hash(2166136261)
	for i := range len(name) {
		hash = (hash ^ Hash(name[i])) * 16777619
	}
	return hash
}

// Uses that stand for something other than one identifier.
var (
	Launch     = HashOf("<<<")
	DriverCall = HashOf("cu*")
)

// Use is a mention of a name.
type Use struct {
	Name   Hash
	Branch Branch
}

func appendUse(uses []Use, t token) []Use {
	if t.text != "<<<" && (t.kind != identifier || isKeyword(t.text)) {
		return uses
	}
	if isDriverFunction(t.text) {
		uses = append(uses, Use{DriverCall, t.branch})
	}
	return append(uses, Use{HashOf(t.text), t.branch})
}

func appendUses(uses []Use, tokens []token) []Use {
	for _, t := range tokens {
		uses = appendUse(uses, t)
	}
	return uses
}

func distinct(uses []Use) []Use {
	slices.SortFunc(uses, func(a, b Use) int {
		return cmp.Compare(uint64(a.Name)<<32|uint64(a.Branch), uint64(b.Name)<<32|uint64(b.Branch))
	})
	return slices.Compact(uses)
}

// isDriverFunction tells cuInit and cuCtxCreate from the names in cuComplex.h, such as cuCadd.
func isDriverFunction(name string) bool {
	rest, ok := strings.CutPrefix(name, "cu")
	if !ok || rest == "" || rest[0] < 'A' || rest[0] > 'Z' || strings.Contains(rest, "Complex") {
		return false
	}
	return rest[0] != 'C' || strings.HasPrefix(rest, "Ctx") || len(rest) > len("Crealf")
}
