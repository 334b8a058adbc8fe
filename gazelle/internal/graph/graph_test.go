package graph

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestComponentsAgreeWithReachability(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 100 {
		nodes, targets := r.Perm(24), map[int][]int{}
		for range r.IntN(48) {
			from := r.IntN(len(nodes))
			targets[from] = append(targets[from], r.IntN(len(nodes)))
		}
		edges := func(n int) []int { return targets[n] }
		reaches := func(a, b int) bool { return slices.Contains(Reachable([]int{a}, edges), b) }
		rank := map[int]int{}
		for i, component := range Components(nodes, edges) {
			for _, n := range component {
				rank[n] = i
			}
		}
		for _, a := range nodes {
			for _, b := range nodes {
				if (rank[a] == rank[b]) != (reaches(a, b) && reaches(b, a)) || reaches(a, b) && rank[a] < rank[b] {
					t.Fatalf("%d and %d have ranks %d and %d in %v", a, b, rank[a], rank[b], targets)
				}
			}
		}
	}
}
