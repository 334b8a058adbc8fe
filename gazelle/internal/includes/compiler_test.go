package includes

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/treetest"
)

var trees = flag.Int("trees", 15, "how many random trees to compare with g++")

const randomHeaders, randomSources = 10, 12

// randomLines includes only the headers from first on, so that none includes itself.
func randomLines(random *rand.Rand, first, depth int) string {
	var text strings.Builder
	for range 1 + random.IntN(4) {
		macro, value := fmt.Sprint("M", random.IntN(4)), random.IntN(3)
		switch kind := random.IntN(8); {
		case kind == 0:
			fmt.Fprintf(&text, "#undef %s\n", macro)
		case kind == 1:
			fmt.Fprintf(&text, "#undef %s\n#define %[1]s %d\n", macro, value)
		case kind == 2:
			fmt.Fprintf(&text, "#ifndef %s\n#define %[1]s %d\n#endif\n", macro, value)
		case kind < 5 && depth < 2:
			fmt.Fprintf(&text, "#if %s == %d\n%s#else\n%s#endif\n", macro, value, randomLines(random, first, depth+1), randomLines(random, first, depth+1))
		case first < randomHeaders:
			fmt.Fprintf(&text, "#include \"h%d.h\"\n", first+random.IntN(randomHeaders-first))
		}
	}
	return text.String()
}

// The headers have no guards, so that each is read again under every set of macros, as the compiler reads it.
func TestIncludesAreThoseOfTheCompiler(t *testing.T) {
	if _, err := exec.LookPath("g++"); err != nil {
		t.Skip(err)
	}
	for seed := range uint64(*trees) {
		random, files, command := rand.New(rand.NewPCG(seed, 0)), treetest.Files{}, exec.Command("g++", "-MM")
		for i := range randomHeaders {
			files[fmt.Sprintf("h%d.h", i)] = randomLines(random, i+1, 0)
		}
		for i := range randomSources {
			name := fmt.Sprintf("s%02d.cc", i)
			files[name], command.Args = randomLines(random, 0, 0)+randomLines(random, 0, 0), append(command.Args, name)
		}
		g := Follow(treetest.Load(t, files), nil)
		command.Dir = g.Dirs[0].Config.RepoRoot
		output, err := command.Output()
		rules := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(output), "\\\n", "")), "\n")
		if err != nil || len(rules) != randomSources {
			t.Fatalf("%v\n%s", err, output)
		}
		for i, rule := range rules {
			want := slices.Sorted(slices.Values(graph.Unique(strings.Fields(rule)[1:])))
			got := graph.Unique(graph.Map(Below(g.Sources[i:i+1]), func(v *View) string { return v.File.Path }))
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Errorf("seed %d: got %v, want %v", seed, got, want)
			}
		}
	}
}
