package scan

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// sample is a random source, with the facts that it was built to have.
type sample struct {
	*rand.Rand
	text              strings.Builder
	includes, symbols []string
}

func (s *sample) pick(choices ...string) string { return choices[s.IntN(len(choices))] }

func (s *sample) block(prefix string, depth int) {
	for range s.IntN(6) {
		name := fmt.Sprint("n", s.IntN(1000))
		switch choice := s.IntN(7); {
		case choice == 0:
			header := fmt.Sprintf(s.pick(`"%s.h"`, "<dir/%s>"), name)
			s.includes = append(s.includes, fmt.Sprint(strings.Count(s.text.String(), "\n")+1, " ", header))
			fmt.Fprintf(&s.text, s.pick("#include %s\n", " # include%s // x\n"), header)
		case choice == 1:
			s.symbols = append(s.symbols, prefix+name+"(1) device")
			fmt.Fprintf(&s.text, "__device__ float %s(%s);\n", name, s.pick("int", "const int n", "int n = 1'000"))
		case choice == 2:
			s.symbols = append(s.symbols, prefix+name+"(0) defined kernel")
			fmt.Fprintf(&s.text, "__global__ void %s() { %s }\n", name, s.pick("", "if (x) { f('{'); }", `puts("}\"}");`, "int main();"))
		case choice == 3 && depth < 4:
			fmt.Fprintf(&s.text, "namespace %s {\n", name)
			s.block(prefix+name+"::", depth+1)
			s.text.WriteString("}\n")
		case choice == 4 && depth < 4:
			s.text.WriteString(s.pick("#ifdef A\n", "#if B > 1\n"))
			s.block(prefix, depth+1)
			s.text.WriteString("#else\n")
			s.block(prefix, depth+1)
			s.text.WriteString("#endif\n")
		default:
			s.text.WriteString(s.pick("// #include <no.h> {\n", "/* int main() {\n#include <no.h>\n*/\n", "#if 0\nwon't { compile\n#endif\n",
				"static_assert(true, R\"(\n#include <no.h>\n})\");\n", "#define OPEN {\n"))
		}
	}
}

func newSample(seed uint64) *sample {
	s := &sample{Rand: rand.New(rand.NewPCG(seed, 0))}
	s.block("", 0)
	return s
}

func TestFindsWhatRandomSourcesHold(t *testing.T) {
	for seed := range uint64(1000) {
		s := newSample(seed)
		f := mustScan(t, s.text.String())
		if diff := cmp.Diff(slices.Concat(s.includes, s.symbols), slices.Concat(includes(f), linkable(f))); diff != "" {
			t.Fatalf("seed %d (-want +got):\n%s\n%s", seed, diff, &s.text)
		}
	}
}

func TestSpellingOfLinesChangesNothing(t *testing.T) {
	written := cmp.AllowUnexported(File{}, written{})
	withoutLines := cmp.Transformer("withoutLines", func(d Directive) string {
		d.Line = 0
		return fmt.Sprint(d)
	})
	for seed := range uint64(300) {
		s := newSample(seed)
		text := s.text.String()
		continued := text
		for range 5 {
			if at := s.IntN(len(continued) + 1); !strings.Contains(continued[max(at-2, 0):at], `\`) {
				continued = continued[:at] + "\\\n" + continued[at:]
			}
		}
		want := mustScan(t, text)
		for _, variant := range []string{strings.ReplaceAll(text, "\n", s.pick("\r\n", "\r")), "\xef\xbb\xbf" + text, strings.TrimSuffix(text, "\n")} {
			if diff := cmp.Diff(want, mustScan(t, variant), written); diff != "" {
				t.Fatalf("seed %d, %q (-want +got):\n%s", seed, variant, diff)
			}
		}
		if diff := cmp.Diff(want, mustScan(t, continued), written, withoutLines); diff != "" {
			t.Fatalf("seed %d, %q (-want +got):\n%s", seed, continued, diff)
		}
	}
}

// checkInvariants holds the scanner to what the other packages rely on, whatever the input.
func checkInvariants(t *testing.T, data []byte) {
	f, err := Source(data)
	if err != nil {
		if !errors.Is(err, ErrTooDeep) && !errors.Is(err, ErrUTF16) {
			t.Fatalf("%q: %v", data, err)
		}
		return
	}
	depth, line := 0, 0
	for _, d := range f.Directives {
		if d.Line < line || int(d.Branch) >= f.Branches || (d.Kind == Elif || d.Kind == Endif) && depth == 0 {
			t.Fatalf("%q: %+v is out of place", data, d)
		}
		line = d.Line
		depth += map[DirectiveKind]int{If: 1, Endif: -1}[d.Kind]
	}
	for _, s := range f.Symbols {
		outside := func(u Use) bool { return int(u.Branch) >= f.Branches }
		if len(s.Triggers) == 0 || int(max(s.Branch, s.SpaceBranch)) >= f.Branches || slices.ContainsFunc(s.Uses, outside) {
			t.Fatalf("%q: %+v is malformed", data, s)
		}
	}
}

func TestSurvivesShuffledTokens(t *testing.T) {
	words := append(strings.Fields(`{ } ( ) [ ] < > <<< ; : :: , = * ~ " ' \ /* */ R"( a B int main operator template class namespace extern
		friend typedef public const __device__ __attribute__`), "\n", "\n#if ", "\n#if 0\n", "\n#else\n", "\n#endif\n", "\n#define ", "\n#include ")
	random := rand.New(rand.NewPCG(1, 0))
	for range 30000 {
		var text []byte
		for range random.IntN(24) {
			text = append(append(text, words[random.IntN(len(words))]...), " "[:random.IntN(2)]...)
		}
		checkInvariants(t, text)
	}
}

func FuzzSource(f *testing.F) {
	for seed := range uint64(20) {
		f.Add([]byte(newSample(seed).text.String()))
	}
	f.Add([]byte("template <class T> struct S : B { S() : a{1} {} friend T operator+(S, int[2]); };"))
	f.Fuzz(checkInvariants)
}
