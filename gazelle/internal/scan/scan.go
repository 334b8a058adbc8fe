// Package scan reads one C, C++ or CUDA file and reports what decides its place in a build: its
// preprocessor directives, what it declares and defines, and the names that each definition uses.
//
// It expands no macro and evaluates no condition. Each fact carries the conditional branch that it stands
// in, so that one scan serves every set of defines. Code that it cannot parse yields fewer facts, not an error.
package scan

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Limits beyond which a file is refused.
const MaxSize, MaxDepth = 64 << 20, 1000

// Reasons to refuse a file.
var (
	ErrTooLarge = errors.New("it is larger than 64 MiB")
	ErrTooDeep  = errors.New("it is nested more than 1,000 levels deep")
	ErrUTF16    = errors.New("it is UTF-16 or UTF-32, which compilers do not read; save it as UTF-8")
)

// Source scans the contents of a file.
func Source(data []byte) (*File, error) {
	if len(data) > MaxSize {
		return nil, ErrTooLarge
	}
	text := string(data)
	// UTF-16 shows by a byte order mark, or by the NULs that pad its first characters.
	start := text[:min(len(text), 4)]
	if strings.HasPrefix(start, "\xff\xfe") || strings.HasPrefix(start, "\xfe\xff") || strings.Count(start, "\x00") >= 2 {
		return nil, ErrUTF16
	}
	s := scanner{lexer: newLexer(text), file: &File{Branches: 1, Symbols: make([]Symbol, 0, min(len(text)/64, 16))}}
	s.scope, s.head = &scope{}, make([]token, 0, 16)
	for t := s.next(); t.kind != endOfFile && s.err == nil; t = s.next() {
		if t.text == "#" && t.startsLine {
			s.directive()
		} else if !s.skipping {
			s.countUnguarded()
			s.noteLoad(t)
			s.code(t)
		}
	}
	if h := s.parseHead(); h.function && looksLikeMacro(h.name) {
		s.declare(h, false) // a last call that needs no semicolon
	}
	s.markGuard()
	return s.file, s.err
}

type scanner struct {
	lexer
	position
	file         *File
	parsed       head
	body         []token // the start of the macro that is being defined
	err          error
	conditionals []conditional
	skipping     bool // inside #if 0, which often holds prose
	unguarded    int  // tokens and directives that no conditional encloses
}

func (s *scanner) checkDepth(depth int) {
	if depth > MaxDepth {
		s.err = fmt.Errorf("%w at line %d", ErrTooDeep, s.line)
	}
}

// use notes the names among some tokens, unless the symbol has just mentioned them.
func (s *Symbol) use(tokens ...token) {
	const recent = 32
	for _, t := range tokens {
		if t.text != "<<<" && !t.isName() && !t.traits.Has(Device) {
			continue
		}
		use := Use{HashOf(t.text), t.branch}
		if slices.Contains(s.Uses[max(len(s.Uses)-recent, 0):], use) {
			continue
		}
		s.Uses = append(s.Uses, use)
		if isDriverFunction(t.text) {
			s.Uses = append(s.Uses, Use{DriverCall, t.branch})
		}
	}
}

// isDriverFunction tells cuInit and cuCtxCreate from the names in cuComplex.h, such as cuCadd.
func isDriverFunction(name string) bool {
	rest, ok := strings.CutPrefix(name, "cu")
	if !ok || rest == "" || rest[0] < 'A' || rest[0] > 'Z' || strings.Contains(rest, "Complex") {
		return false
	}
	return rest[0] != 'C' || strings.HasPrefix(rest, "Ctx") || len(rest) > len("Crealf")
}

func (s *scanner) noteLoad(t token) {
	const longestName = 256
	if t.kind == stringLiteral && len(t.text) <= longestName && slices.Contains([]string{`.fatbin"`, `.cubin"`, `.ptx"`, `.optixir"`, `.cu"`}, path.Ext(t.text)) {
		s.file.Hooks = append(s.file.Hooks, Hook{Load, t.branch, strings.Clone(strings.Trim(t.text, `"`))})
	}
}

// noteHook looks at the name in front of a parenthesis that has just been read.
func (s *scanner) noteHook(name token) {
	if name.kind != identifier || name.text[0] > 'Z' || s.scope.class != "" {
		return
	}
	hook, ahead := Hook{Branch: name.branch}, s.lexer
	module, isInit := strings.CutPrefix(name.text, "PyInit_")
	switch text := name.text; {
	case isInit && (ahead.reads(")", "{") || ahead.reads("void", ")", "{")):
		hook.Kind, hook.Name = PythonModule, strings.Clone(module)
	case text == "PYBIND11_MODULE" || text == "NB_MODULE":
		hook.Kind, hook.Name = PythonModule, strings.Clone(ahead.next().text)
	case strings.HasPrefix(strings.TrimPrefix(text, "STABLE_"), "TORCH_LIBRARY"):
		hook.Kind = TorchOperator
	case text == "TEST" || text == "TEST_F" || text == "TEST_P" || text == "TYPED_TEST":
		hook.Kind = TestCase
	case text == "BENCHMARK_MAIN":
		hook.Kind = BenchmarkMain
	case strings.HasPrefix(text, "BENCHMARK"):
		hook.Kind = Benchmark
	case !looksLikeMacro(text) || !strings.Contains("_"+text+"_", "_REGISTER_"):
		return
	}
	s.file.Hooks = append(s.file.Hooks, hook)
}

func looksLikeMacro(word string) bool { return len(word) > 1 && strings.ToUpper(word) == word }
