package gazelle_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/bazelbuild/bazel-gazelle/label"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

var tangles = flag.Uint64("tangles", 40, "how many random trees TestTangledSources tries")

// tangledFile returns one of a few dozen files, which include, call and define each other's functions at random.
func tangledFile(r *rand.Rand) (name, text string) {
	stem := func() string { return pick(r, "a", "b", "c", "a/sub") + "/" + pick(r, "a", "b", "x", "x_test") }
	suffix := pick(r, ".cu", ".cu", ".cpp", ".h", ".cuh")
	for range r.IntN(3) {
		header := pick(r, stem()+".h", stem()+".cuh", path.Base(stem())+".h", "cufft.h", "vector", "vector")
		text += fmt.Sprintf("#if __has_include(%q)\n#include %[1]q\n#endif\n", header)
	}
	if r.IntN(12) == 0 {
		text += "#include " + pick(r, "<gone.h>", `"`+stem()+`.cu"`) + "\n"
	}
	for range r.IntN(3) {
		space := map[string]string{".cu": pick(r, "", "__device__ "), ".cuh": "__device__ "}[suffix]
		function := func() string { return fmt.Sprintf("%s%d()", graph.If(space == "", "host", "device"), r.IntN(6)) }
		callee := function()
		if text += fmt.Sprintf("%sint %s;\n", space, callee); !strings.HasSuffix(suffix, "h") {
			text += fmt.Sprintf("%sint %s { return %s; }\n", space, function(), callee)
		}
	}
	if !strings.HasSuffix(suffix, "h") && r.IntN(4) == 0 {
		text += program
	}
	return stem() + suffix, text
}

// checkLoads fails for what Bazel would refuse before it compiles anything: a label that leads nowhere, and a cycle.
func (w workspace) checkLoads(sources files) {
	rules := w.rules()
	edges := func(name string) (targets []string) {
		from, _ := label.Parse(name)
		for _, attr := range []string{"srcs", "hdrs", "textual_hdrs", "deps", "data"} {
			for _, value := range rules[name].AttrStrings(attr) {
				to, _ := label.Parse(value)
				_, isFile := sources[path.Join(from.Pkg, value)]
				if target := to.Abs("", from.Pkg).String(); !isFile && rules[target] != nil {
					targets = append(targets, target)
				} else if !isFile && to.Repo == "" {
					w.Errorf("%s names %s, which does not exist", name, value)
				}
			}
		}
		return targets
	}
	for _, members := range graph.Components(slices.Collect(maps.Keys(rules)), edges) {
		if len(members) > 1 || slices.Contains(edges(members[0]), members[0]) {
			w.Errorf("%v depend on each other", members)
		}
	}
}

// Whatever the sources are and however they change, the rules load, and a second run changes nothing.
func TestTangledSources(t *testing.T) {
	for seed := range *tangles {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			r, sources := rand.New(rand.NewPCG(seed, 1)), files{}
			w := newWorkspace(t, files{"BUILD": pick(r, "", "", "# gazelle:cuda_scope cuda", "# gazelle:cuda_group pair")})
			for round := 0; round < 3 && !t.Failed(); round++ {
				for _, name := range slices.Sorted(maps.Keys(sources)) {
					if r.IntN(5) == 0 {
						w.remove(name)
						delete(sources, name)
					}
				}
				for range graph.If(round == 0, 12, 3) {
					name, text := tangledFile(r)
					sources[name] = text
				}
				w.write(sources)
				before := w.dump()
				w.generate()
				if w.checkLoads(sources); t.Failed() {
					t.Logf("round %d, from:\n%s\n%q\n%s", round, before, sources, w.dump())
				}
			}
		})
	}
}
