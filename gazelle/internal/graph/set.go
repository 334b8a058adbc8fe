package graph

import "slices"

// Set keeps its items in the order of their first insertion, so that output never depends on map order.
// The zero value is empty.
type Set[T comparable] struct {
	Items []T
	index map[T]struct{} // nil while a search of Items is faster
}

// Has reports whether item was added.
func (s *Set[T]) Has(item T) bool {
	if s.index == nil {
		return slices.Contains(s.Items, item)
	}
	_, ok := s.index[item]
	return ok
}

// Add inserts the items that are new.
func (s *Set[T]) Add(items ...T) {
	const small = 16
	for _, item := range items {
		if s.Has(item) {
			continue
		}
		s.Items = append(s.Items, item)
		if s.index != nil {
			s.index[item] = struct{}{}
		} else if len(s.Items) > small {
			s.index = make(map[T]struct{}, 2*small)
			for _, known := range s.Items {
				s.index[known] = struct{}{}
			}
		}
	}
}

// Unique joins lists, and keeps the first of the items that are equal.
func Unique[T comparable](lists ...[]T) []T {
	var set Set[T]
	for _, list := range lists {
		set.Add(list...)
	}
	return set.Items
}

// Filter returns the items to keep, in a new slice.
func Filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Map returns what each item converts to.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := slices.Grow([]U(nil), len(items))
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// Prefer returns the items that pass each test in turn. A test that none passes is skipped.
func Prefer[T any](items []T, tests ...func(T) bool) []T {
	for _, test := range tests {
		if passed := Filter(items, test); passed != nil {
			items = passed
		}
	}
	return items
}

// If chooses between two values.
func If[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

// Flat joins the lists that the items convert to. The caller must not change the result's items.
func Flat[T, U any](items []T, convert func(T) []U) (joined []U) {
	if len(items) == 1 {
		return slices.Clip(convert(items[0]))
	}
	for _, item := range items {
		joined = append(joined, convert(item)...)
	}
	return joined
}

// By sorts items into lists of equal key. A list of one, which most are, is a part of items.
func By[T any, K comparable](items []T, key func(T) K) map[K][]T {
	lists := make(map[K][]T, len(items))
	for i, item := range items {
		if k := key(item); lists[k] == nil {
			lists[k] = items[i : i+1 : i+1]
		} else {
			lists[k] = append(lists[k], item)
		}
	}
	return lists
}
