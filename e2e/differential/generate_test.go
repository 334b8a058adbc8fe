package differential

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// A delivery is how the sources get the header.
type delivery int

const (
	included delivery = iota
	forced
	precompiled
)

const header = "p/h.cuh"

// A target is a few programs of one source each, which share a header and options.
type target struct {
	files             map[string]string
	sources, archs    []string
	bazelCopts, copts []string
	delivery          delivery
	standard          string
}

// newTarget has the named features. For each source, pick chooses one of the uses of a feature, or none.
func newTarget(names []string, how delivery, sources int, pick func(source int, uses []use) use) target {
	t := target{files: map[string]string{header: "#pragma once\n#include <stdio.h>\n"}, archs: []string{"80"}, delivery: how, standard: "-std=c++17"}
	parts := make([]use, sources)
	for i, name := range names {
		f, number := features[name], strings.NewReplacer("@", fmt.Sprint(i+1)).Replace
		t.files[header] += number(f.header) + "\n"
		for path, text := range f.files {
			t.files[number(path)] = number(text) + "\n"
		}
		for _, word := range f.copts {
			t.copts = append(t.copts, number(word))
		}
		t.bazelCopts = append(t.bazelCopts, f.bazelCopts...)
		for source, part := range parts {
			u := pick(source, f.uses)
			parts[source] = use{part.top + number(u.top) + "\n", part.device + number(u.device) + "\n", part.host + number(u.host) + "\n"}
		}
	}
	slices.Sort(t.bazelCopts)
	for i, part := range parts {
		source := fmt.Sprintf("p/s%d.cu", i)
		t.sources = append(t.sources, source)
		t.files[source] = fmt.Sprintf("#include \"h.cuh\"\n%s__global__ void K(int* o, float* f) {\n%s}\n"+
			"int main() {\nint p[4] = {};\n%sK<<<1, 1>>>(nullptr, nullptr);\nreturn p[3];\n}\n", part.top, part.device, part.host)
	}
	return t
}

// sourcesPerTarget lets some programs share the cost of a precompiled header.
const sourcesPerTarget = 4

func randomTarget(seed uint64) target {
	random := rand.New(rand.NewPCG(seed, 0))
	names := slices.Sorted(maps.Keys(features))
	random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	how := []delivery{included, forced, precompiled, precompiled}[random.IntN(4)]
	t := newTarget(names[:2+random.IntN(5)], how, sourcesPerTarget, func(_ int, uses []use) use {
		if random.IntN(3) == 0 {
			return use{}
		}
		return uses[random.IntN(len(uses))]
	})
	if random.IntN(3) > 0 {
		t.standard = "-std=c++14" // Its library is a third quicker to parse.
	}
	if random.IntN(12) == 0 {
		t.archs = []string{"75", "80"}
	}
	return t
}

func (t target) String() string {
	text := fmt.Sprintf("delivery %d, %s, archs %s, --copt %s, copts %s\n", t.delivery, t.standard, t.archs, t.bazelCopts, t.copts)
	for _, path := range slices.Sorted(maps.Keys(t.files)) {
		text += "-- " + path + " --\n" + t.files[path]
	}
	return text
}
