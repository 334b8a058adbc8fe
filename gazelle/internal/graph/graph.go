// Package graph holds the graph algorithms that the other packages share.
package graph

// Components returns the strongly connected components of what is reachable from roots, each after all
// that it points to. It is Tarjan's algorithm.
func Components[N comparable](roots []N, edges func(N) []N) [][]N {
	const finished = int(^uint(0) >> 1)
	var (
		components [][]N
		stack      []N
		order      = make(map[N]int, len(roots))
		visit      func(N) int
	)
	visit = func(node N) int {
		if seen, ok := order[node]; ok {
			return seen
		}
		own, height := len(order), len(stack)
		order[node] = own
		stack = append(stack, node)
		lowest := own
		for _, next := range edges(node) {
			lowest = min(lowest, visit(next))
		}
		if lowest < own {
			return lowest
		}
		component := append([]N(nil), stack[height:]...)
		stack = stack[:height]
		for _, member := range component {
			order[member] = finished
		}
		components = append(components, component)
		return finished
	}
	for _, root := range roots {
		visit(root)
	}
	return components
}

// Reachable returns roots and all that they lead to, nearest first.
func Reachable[N comparable](roots []N, edges func(N) []N) []N {
	var found Set[N]
	found.Add(roots...)
	for i := 0; i < len(found.Items); i++ {
		found.Add(edges(found.Items[i])...)
	}
	return found.Items
}

// Reaches reports whether one of roots, or of what they lead to, matches. It tries the nearest first, and stops at a match.
func Reaches[N comparable](roots []N, edges func(N) []N, matches func(N) bool) bool {
	var found Set[N]
	found.Add(roots...)
	for i := 0; i < len(found.Items); i++ {
		if matches(found.Items[i]) {
			return true
		}
		found.Add(edges(found.Items[i])...)
	}
	return false
}
