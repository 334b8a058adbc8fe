package main

import (
	"cmp"
	"slices"
)

// A size is some bytes of device code.
type size struct {
	target, source, arch string
	bytes                uint64
}

const linkedCode = "(linked device code)"

// compiledSizes gives the cubins that the build made, before any compression.
func (b *build) compiledSizes() (sizes []size) {
	for _, s := range b.steps {
		if cubin, found := s.output(".cubin"); found {
			sizes = append(sizes, size{s.target, cmp.Or(s.source, linkedCode), s.arch, uint64(cubin.Size)})
		}
	}
	return sizes
}

// A share is the bytes that have one name.
type share struct {
	name  string
	bytes uint64
}

// sharesBy returns the largest first.
func sharesBy(sizes []size, name func(size) string) (shares []share) {
	totals := map[string]uint64{}
	for _, s := range sizes {
		totals[name(s)] += s.bytes
	}
	for name, bytes := range totals {
		shares = append(shares, share{name, bytes})
	}
	slices.SortFunc(shares, func(x, y share) int { return cmp.Or(cmp.Compare(y.bytes, x.bytes), cmp.Compare(x.name, y.name)) })
	return shares
}
