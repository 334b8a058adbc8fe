package main

import (
	"cmp"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/inspect"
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

// storedSizes gives the images that the files hold, as they are stored.
func storedSizes(paths []string) (sizes []size, err error) {
	for _, path := range paths {
		file, err := inspect.Load(path)
		if err != nil {
			return nil, err
		}
		for _, fatbin := range file.Fatbins {
			target, source := fatbin.Target, cmp.Or(fatbin.Source, linkedCode)
			if target == "" {
				target, source = path, cmp.Or(fatbin.Member, "(not built by these rules)")
			}
			for _, image := range fatbin.Images {
				sizes = append(sizes, size{target, source, image.Arch, image.StoredBytes})
			}
		}
	}
	return sizes, nil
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
