package main

import (
	"cmp"
	"fmt"
	"slices"
)

// The value of compile_memory_mb that nobody has to ask for, in cuda/private/actions/resources.bzl.
const defaultMemory = 1000

// needed is the compile_memory_mb at which the step would have declared just what it took.
func (m memoryUse) needed() int {
	if m.declared == 0 {
		return 0
	}
	return m.peak * m.setting / m.declared
}

// adviseMemory finds the targets that took more than they declared, and then those that hold back twice what they take.
func (b *build) adviseMemory() []advice {
	var hungriest []*step
	for _, target := range b.groupBy(byTarget) {
		hungriest = append(hungriest, slices.MaxFunc(target.steps, func(x, y *step) int { return cmp.Compare(x.memory.needed(), y.memory.needed()) }))
	}
	slices.SortStableFunc(hungriest, func(x, y *step) int { return cmp.Compare(y.memory.needed(), x.memory.needed()) })

	var raise, lower []advice
	for _, s := range hungriest {
		// A fifth to spare, in round figures.
		const round = 500
		m := s.memory
		wanted := max((m.needed()*6/5+round-1)/round*round, defaultMemory)
		edit := setOn(s.target, "compile_memory_mb", wanted)
		took := fmt.Sprintf("%s of %s took %d MB and declared %d", s.kind, s.subject(), m.peak, m.declared)
		switch {
		case m.peak > m.declared:
			raise = append(raise, advice{edit, took + ". Bazel will then start no more of these at once than fit in memory."})
		case m.peak > 0 && 2*wanted <= m.setting:
			gain := fmt.Sprintf(", and no step came closer. %d times as many will fit in memory, unless the flag of that name asks for more.", m.setting/wanted)
			lower = append(lower, advice{edit, took + gain})
		}
	}
	return firstOf(append(raise, lower...), mostOfAKind)
}
