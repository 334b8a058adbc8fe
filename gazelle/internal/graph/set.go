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
