package options

import (
	"maps"
	"slices"
	"strings"
)

// A Description says what becomes of some options of nvcc's. At most one field beside Names is set.
// With none, nvcc takes the options and clang refuses them.
type Description struct {
	Names []string
	// Ignored and Refused have the reason, and what to use in their place.
	Ignored, Refused string
	// Same is set if the options mean the same under both compilers.
	Same bool
	// Clang has a sentence, in Markdown, for each value that clang takes.
	Clang []string
}

// Describe returns the table of nvcc's options, for the documentation.
func Describe() []Description {
	var all []Description
	for _, r := range cudaRows {
		d := Description{Names: strings.Fields(r.names)}
		switch r.route {
		case ignored:
			d.Ignored = r.reason
		case refused:
			d.Refused = r.reason
		case Driver:
			for _, value := range slices.Sorted(maps.Keys(r.clang)) {
				d.Clang = append(d.Clang, strings.TrimPrefix("`"+value+"`: ", "`"+anyValue+"`: ")+r.clang[value].describe())
			}
		default:
			d.Same = true
		}
		all = append(all, d)
	}
	return all
}

func (s spelling) describe() string {
	if s.builder {
		return "the rules carry it out"
	}
	var parts []string
	for _, part := range [][2]string{{s.both, ""}, {s.host, " for the host side"}, {s.device, " for the device side"}, {s.ptxas, " for ptxas"}, {s.fatbinary, " for fatbinary"}} {
		if part[0] != "" {
			parts = append(parts, "`"+strings.ReplaceAll(part[0], "%s", "VALUE")+"`"+part[1])
		}
	}
	if parts == nil {
		return "nothing"
	}
	return strings.Join(parts, ", and ")
}
