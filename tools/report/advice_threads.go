package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
)

// The share of a step that threads do not shorten. On a source of 64 kernels, that is what nvcc spends parsing.
const serialShare = 0.2

func canUseThreads(s *step) bool {
	splits := s.kind == assemble || s.kind == codegen && s.compiler == "nvcc" || s.kind == deviceLink && s.optimises
	return splits && !s.threaded && !s.cached && s.duration >= time.Second
}

// adviseThreads gives threads to the target that holds up the longest chain most, and repeats that for the chain which is then longest.
func (b *build) adviseThreads() (all []advice) {
	threads := min(max(b.width, 2), 4)
	largest := b.largestKernels()
	shortened := func(s *step) time.Duration {
		if !canUseThreads(s) {
			return s.duration
		}
		// The tools split their work by function, so the largest kernel bounds the gain.
		share, _ := largest(s.directory)
		return scaled(s.duration, serialShare+(1-serialShare)*max(share, 1/float64(threads)))
	}
	advised := map[string]bool{}
	duration := func(i int) time.Duration {
		if s := &b.steps[i]; advised[s.target] {
			return shortened(s)
		}
		return b.steps[i].duration
	}

	for chain, length := b.chain, b.chainTime; len(all) < mostOfAKind; {
		var best *step
		var most time.Duration
		gains := map[string]time.Duration{}
		for _, i := range chain {
			s := &b.steps[i]
			if gains[s.target] += duration(i) - shortened(s); gains[s.target] > most {
				best, most = s, gains[s.target]
			}
		}
		if most < max(leastGain, length/10) {
			break
		}
		advised[best.target] = true
		reason := fmt.Sprintf("A chain of %s runs through %s, and should fall to %s", seconds(length), best.subject(), seconds(length-most))
		if _, kernels := largest(best.directory); kernels > 0 {
			reason += fmt.Sprintf(", since its %d kernels can be compiled side by side.", kernels)
		} else {
			reason += " if that has several kernels of like size."
		}
		if !b.waitedForChain() {
			reason += " That needs idle cores, as when you rebuild only this target."
		}
		all = append(all, advice{setOn(best.target, "compile_threads", threads), reason})
		chain, length = b.graph.LongestChain(duration)
	}
	return all
}

// largestKernels returns a function from a directory of outputs to the largest kernel's share of its code, and the
// number of kernels. Both are zero if the workspace has none of its cubins.
func (b *build) largestKernels() func(directory string) (share float64, count int) {
	steps := map[string][]*step{}
	for _, g := range b.groupBy(func(s *step) string { return s.directory }) {
		steps[g.name] = g.steps
	}
	known := map[string][]uint64{}
	return func(directory string) (float64, int) {
		sizes, found := known[directory]
		if !found {
			sizes = b.kernelSizes(steps[directory])
			known[directory] = sizes
		}
		var total uint64
		for _, size := range sizes {
			total += size
		}
		if total == 0 {
			return 0, 0
		}
		return float64(slices.Max(sizes)) / float64(total), len(sizes)
	}
}

// kernelSizes reads the first cubin that one of the steps wrote and that is still there.
func (b *build) kernelSizes(steps []*step) (sizes []uint64) {
	unknownSize := uint64(1)
	for _, s := range steps {
		cubin, found := s.output(".cubin")
		if !found {
			continue
		}
		if file, err := fatbin.Parse(b.readOutput(cubin)); err == nil && file.Format == fatbin.FormatCubin {
			for _, kernel := range file.Fatbins[0].Images[0].Kernels {
				sizes = append(sizes, *cmp.Or(kernel.CodeBytes, &unknownSize))
			}
			break
		}
	}
	return sizes
}
