package main

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A sharing is the proposal to make the newer arch's machine code from the older one's PTX.
type sharing struct{ older, newer int }

// The steps that generate one source's PTX, by the number of the arch.
type frontEnds map[int]*step

// adviseFrontEnds finds neighbouring archs for which every source gave the same PTX. It advises only the flag:
// a list of a target's own would change the names of Thrust's types in that target alone.
func (b *build) adviseFrontEnds() (all []advice) {
	sources, embedded := b.frontEnds()
	archs := map[int]bool{}
	for _, source := range sources {
		for arch := range source {
			archs[arch] = true
		}
	}
	older := 0
	for _, arch := range slices.Sorted(maps.Keys(archs)) {
		gain, count, compared := b.sharingGain(sources, sharing{older, arch})
		// Without its own front end, an arch has no PTX for the program to hold.
		if count == 0 || embedded[fmt.Sprint("compute_", arch)] {
			older = arch
			continue
		}
		if gain < leastGain {
			continue
		}
		evidence := "the same PTX for both, so the machine code should stay the same"
		if !compared {
			evidence = "PTX of the same size for both; check that none asks __CUDA_ARCH__ to tell them apart"
		}
		all = append(all, advice{
			fmt.Sprintf("In --@rules_fatbin//cuda:archs, move sm_%d into the spec of sm_%d, as in sm_%[2]d,sm_%[1]d.", arch, older),
			fmt.Sprintf("That saves %s of work. Every source that this build compiled (%d) gave %s.", seconds(gain), count, evidence),
		})
	}
	return firstOf(all, mostOfAKind)
}

// frontEnds leaves out the archs with a suffix, whose PTX serves no other. It also returns the archs that some fatbin holds.
func (b *build) frontEnds() (sources []frontEnds, embedded map[string]bool) {
	embedded = map[string]bool{}
	for _, g := range b.groupBy(func(s *step) string { return s.directory }) {
		source := frontEnds{}
		for _, s := range g.steps {
			if arch, err := strconv.Atoi(strings.TrimPrefix(s.arch, "compute_")); err == nil && s.kind == codegen {
				source[arch] = s
			}
			for _, arch := range s.images {
				embedded[arch] = true
			}
		}
		sources = append(sources, source)
	}
	return sources, embedded
}

// The lines of PTX that name the arch, or that newer archs raise.
var ptxPreamble = regexp.MustCompile(`(?m)^\.(version|target) .*$`)

// sharingGain counts no source unless all that have the newer arch can share. compared is false if it saw only sizes for some.
func (b *build) sharingGain(sources []frontEnds, proposal sharing) (gain time.Duration, count int, compared bool) {
	compared = true
	for _, source := range sources {
		older, newer := source[proposal.older], source[proposal.newer]
		if newer == nil {
			continue
		}
		first, hasFirst := cmp.Or(older, &step{}).output(".ptx")
		second, hasSecond := newer.output(".ptx")
		// The .target line is longer by a digit from sm_100 on.
		longer := int64(len(strconv.Itoa(proposal.newer)) - len(strconv.Itoa(proposal.older)))
		if !hasFirst || !hasSecond || first.Size+longer != second.Size {
			return 0, 0, false
		}
		if x, y := b.readOutput(first), b.readOutput(second); x == nil || y == nil {
			compared = false
		} else if !bytes.Equal(ptxPreamble.ReplaceAll(x, nil), ptxPreamble.ReplaceAll(y, nil)) {
			return 0, 0, false
		}
		gain, count = gain+newer.duration, count+1
	}
	return gain, count, compared
}
