package nvcc

import (
	"math/rand/v2"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// expression is like what cicc writes for a kernel's address or its limit of threads.
func expression(random *rand.Rand, depth int) string {
	text := ""
	for range 1 + random.IntN(4) {
		if depth > 0 && random.IntN(3) == 0 {
			text += "(" + expression(random, depth-1) + ")"
		} else {
			text += []string{"k<int, decoy, 4> ", "::a", ", decoy, ", "')'", `'\''`, "'('", "-1"}[random.IntN(7)]
		}
	}
	return text
}

func TestKernelsNameIsFoundBetweenAnyExpressions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		call := "Entry(__T1, (" + expression(random, 3) + "), _Z1kv, " + expression(random, 2) + ");"
		if got := registeredKernel([]byte(call)); got != "_Z1kv" {
			t.Fatalf("got %q from %s", got, call)
		}
	}
	for _, call := range []string{"Entry(__T1, ((void(*)())k", "Entry(__T1, (k)) ", "Variable(__T1, (a), b, 1);"} {
		if got := registeredKernel([]byte(call)); got != "" {
			t.Errorf("got %q from %s", got, call)
		}
	}
}

func TestKeyIgnoresOnlyLineNumbers(t *testing.T) {
	key := func(lines ...string) string {
		k := newLineKey()
		for _, line := range lines {
			k.add(line)
		}
		return string(k.sum())
	}
	for name, c := range map[string]struct {
		a, b string
		same bool
	}{
		"moved":         {key("# 1 \"a\"\n", "int x;\n"), key("# 9 \"a\"\n", "\n\nint x;\n"), true},
		"another file":  {key("# 1 \"a\"\n", "int x;\n"), key("# 1 \"b\"\n", "int x;\n"), false},
		"other code":    {key("int x;\n"), key("int y;\n"), false},
		"asks for line": {key("# 1\n", "int x = __builtin_LINE();\n"), key("# 2\n", "int x = __builtin_LINE();\n"), false},
	} {
		if (c.a == c.b) != c.same {
			t.Errorf("%s: the keys are the same: %v", name, !c.same)
		}
	}
	for flag, want := range map[string]bool{"-O2": true, "-Wall": true, "-g": false, "--coverage": false, "-fsanitize=address": false, "-fnew": false} {
		if ignoresLines(options.Split(flag)) != want {
			t.Errorf("%s ignores lines: want %v", flag, want)
		}
	}
}
