package convert

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
)

// archs are the GPU archs of a project, such as 80 and 90a.
type archs struct {
	// usual is the list that most of its CUDA sources have, and all adds the others' numbers.
	usual, all []string
}

func archNumber(arch string) int {
	number, _ := strconv.Atoi(strings.TrimRight(arch, "af")) // It came from a pattern of digits.
	return number
}

func hasSuffix(arch string) bool { return strings.ContainsAny(arch, "af") }

func byNumber(list []string) []string {
	return slices.SortedFunc(slices.Values(list), func(a, b string) int { return cmp.Or(archNumber(a)-archNumber(b), cmp.Compare(a, b)) })
}

func archsOf(targets []*target) (a archs) {
	counts := map[string]int{}
	for _, t := range targets {
		for _, g := range t.Groups {
			if len(g.Archs) > 0 {
				counts[strings.Join(byNumber(g.Archs), " ")] += len(g.Sources)
			}
		}
	}
	if len(counts) == 0 {
		return a
	}
	// A list with more archs is the usual one, even if the kernels for one arch fill more files.
	lists := sortedKeys(counts)
	a.usual = strings.Fields(slices.MaxFunc(lists, func(x, y string) int {
		plain := func(list string) int { return len(slices.DeleteFunc(strings.Fields(list), hasSuffix)) }
		return cmp.Or(plain(x)-plain(y), counts[x]-counts[y])
	}))
	a.all = a.usual
	for _, arch := range strings.Fields(strings.Join(lists, " ")) {
		if !slices.ContainsFunc(a.all, func(other string) bool { return archNumber(other) == archNumber(arch) }) {
			a.all = byNumber(append(slices.Clone(a.all), strings.TrimRight(arch, "af")))
		}
	}
	return a
}

// supported returns the supported_archs of a group, or nil if it is for every arch.
func (a archs) supported(g *project.Group) (items []string) {
	own := byNumber(g.Archs)
	if len(own) == 0 || slices.Equal(own, a.usual) {
		return nil
	}
	// Plain archs that reach to the project's newest are taken to go on.
	newer := slices.DeleteFunc(slices.Clone(a.all), func(arch string) bool { return archNumber(arch) < archNumber(own[0]) })
	goesOn := !hasSuffix(own[0]) && !slices.ContainsFunc(newer, func(arch string) bool {
		return !slices.ContainsFunc(own, func(ours string) bool { return archNumber(ours) == archNumber(arch) })
	})
	for i, arch := range own {
		if goesOn && i == 0 {
			items = append(items, "sm_"+arch+"+")
		} else if !goesOn || hasSuffix(arch) {
			items = append(items, "sm_"+arch)
		}
	}
	if goesOn && len(items) == 1 && len(newer) == len(a.all) {
		return nil
	}
	return items
}

// flag returns the value for --@rules_fatbin//cuda:archs.
func (a archs) flag() string { return "sm_" + strings.Join(a.all, ";sm_") }
