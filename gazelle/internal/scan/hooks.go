package scan

import "strings"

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
)

// Hook is a macro or a function, outside any function, that a framework looks for.
type Hook struct {
	Kind   HookKind
	Branch Branch
	Module string // of a PythonModule
}

// noteHook looks at the name in front of a parenthesis that has just been read.
func (s *scanner) noteHook(name token) {
	if name.kind != identifier || name.text[0] > 'Z' || s.scope.class != "" {
		return
	}
	hook := Hook{Branch: name.branch}
	module, isInit := strings.CutPrefix(name.text, "PyInit_")
	switch text := name.text; {
	case isInit:
		if s.opensBody() {
			hook.Kind, hook.Module = PythonModule, strings.Clone(module)
			break
		}
		return
	case text == "PYBIND11_MODULE" || text == "NB_MODULE":
		ahead := s.lexer
		hook.Kind, hook.Module = PythonModule, strings.Clone(ahead.next().text)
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

// opensBody tells the definition of a function without parameters from its declaration.
func (s *scanner) opensBody() bool {
	ahead := s.lexer
	t := ahead.next()
	for t.text == "void" || t.text == ")" {
		t = ahead.next()
	}
	return t.text == "{"
}
