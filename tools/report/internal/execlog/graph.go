package execlog

import (
	"slices"
	"time"
)

// A Graph says which actions needed which. It keeps Bazel's nested sets of inputs as nodes of their own, so it
// grows with the log and not with the number of pairs of actions.
type Graph struct {
	// Each node comes after its inputs.
	nodes []node
}

type node struct {
	action int
	inputs []int
}

const noAction = -1

func (g *Graph) add(action int, inputs []int) int {
	g.nodes = append(g.nodes, node{action, inputs})
	return len(g.nodes) - 1
}

// LongestChain returns the actions, each needed by the next, that take longest together, and that time.
func (g *Graph) LongestChain(duration func(action int) time.Duration) ([]int, time.Duration) {
	const none = -1
	ends, previous := make([]time.Duration, len(g.nodes)), make([]int, len(g.nodes))
	last, longest := none, time.Duration(0)
	for i, n := range g.nodes {
		previous[i] = none
		for _, input := range n.inputs {
			if ends[input] >= ends[i] {
				previous[i], ends[i] = input, ends[input]
			}
		}
		if n.action != noAction {
			ends[i] += duration(n.action)
		}
		if ends[i] >= longest {
			last, longest = i, ends[i]
		}
	}
	var chain []int
	for i := last; i != none; i = previous[i] {
		if action := g.nodes[i].action; action != noAction {
			chain = append(chain, action)
		}
	}
	slices.Reverse(chain)
	return chain, longest
}
