package convert

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
)

// The classes of flags.
const (
	definesClass  = "DEFINES"
	coptsClass    = "COPTS"
	cudaClass     = "CUDA_COPTS"
	nvccClass     = "NVCC_COPTS"
	includesClass = "INCLUDE_DIRS"
	linkoptsClass = "LINKOPTS"
)

// A run is a stretch of a list whose items are all in just the same lists.
type run struct {
	class string
	items []string
	// packages has the package of each list with the run.
	packages []string
	// first is the name of the first rule with it.
	first, name string
}

// shareFlags gives a name to each run that several lists have, and returns the named ones. It keeps the order of options.
func (c *converter) shareFlags() map[string][]string {
	type owned struct {
		*flagList
		rule *rule
	}
	var lists []owned
	users := map[[2]string][]int{}
	for _, r := range c.rules {
		for _, attribute := range sortedKeys(r.flags) {
			for _, list := range r.flags[attribute] {
				for _, item := range list.items {
					users[[2]string{list.class, item}] = append(users[[2]string{list.class, item}], len(lists))
				}
				lists = append(lists, owned{list, r})
			}
		}
	}
	// Items with the same users get the same number, and those with most users the lowest.
	numbers, numberOf := map[string]int{}, map[[2]string]int{}
	var all []*run
	runs, runsOf := map[string]*run{}, make([][]*run, len(lists))
	for i, list := range lists {
		for _, item := range list.items {
			if key := [2]string{list.class, item}; numberOf[key] == 0 {
				signature := fmt.Sprint(users[key])
				numbers[signature] = cmp.Or(numbers[signature], len(numbers)+1-len(users[key])<<32)
				numberOf[key] = numbers[signature]
			}
		}
		number := func(item string) int { return numberOf[[2]string{list.class, item}] }
		items := list.items
		if list.class == definesClass {
			items = slices.SortedFunc(slices.Values(items), func(a, b string) int { return cmp.Or(cmp.Compare(number(a), number(b)), cmp.Compare(a, b)) })
		}
		for len(items) > 0 {
			length := 1
			for length < len(items) && number(items[length]) == number(items[0]) {
				length++
			}
			key := list.class + fmt.Sprintf("%q", items[:length])
			if runs[key] == nil {
				runs[key] = &run{class: list.class, items: items[:length], first: list.rule.name}
				all = append(all, runs[key])
			}
			runs[key].packages = append(runs[key].packages, list.rule.pkg)
			runsOf[i], items = append(runsOf[i], runs[key]), items[length:]
		}
	}
	constants := c.nameRuns(slices.DeleteFunc(all, func(r *run) bool {
		// A name for one item saves little.
		const many = 8
		return len(r.packages) < 2 || len(r.items) == 1 && (len(r.packages) < many || r.class == includesClass)
	}))
	for i, list := range lists {
		list.text = textOfRuns(runsOf[i])
	}
	return constants
}

func textOfRuns(runs []*run) string {
	var terms, literal []string
	for i, r := range runs {
		if r.name != "" {
			terms = append(terms, r.name)
		} else if literal = append(literal, r.items...); i+1 == len(runs) || runs[i+1].name != "" {
			terms, literal = append(terms, listText(literal)), nil
		}
	}
	return strings.Join(terms, " + ")
}

var (
	notInName = regexp.MustCompile(`[^A-Za-z0-9]+`)
	numbering = regexp.MustCompile(`_\d+$`)
)

func constantName(parts ...string) string {
	name := strings.ToUpper(slug(strings.Join(parts, "_")))
	if name[0] < 'A' {
		return "THE_" + name
	}
	return name
}

// nameRuns names a run after the directory of its users, or else after the first of them. A run that the last import named keeps
// that name, since the user may have edited the list.
func (c *converter) nameRuns(runs []*run) map[string][]string {
	slices.SortStableFunc(runs, func(a, b *run) int { return len(b.packages) - len(a.packages) })
	constants, formerNames := map[string][]string{}, map[string][]string{}
	for _, name := range sortedKeys(c.repo.Lists) {
		for _, item := range c.repo.Lists[name] {
			formerNames[item] = append(formerNames[item], name)
		}
	}
	for _, exactly := range []bool{true, false} {
		for _, r := range runs {
			for _, item := range r.items {
				for _, name := range formerNames[item] {
					fits := strings.HasSuffix(numbering.ReplaceAllString(name, ""), "_"+r.class) && (!exactly || slices.Equal(r.items, c.repo.Lists[name]))
					if r.name == "" && constants[name] == nil && fits {
						r.name, constants[name] = name, r.items
					}
				}
			}
		}
	}
	isTaken := func(name string) bool { return constants[name] != nil || c.repo.Lists[name] != nil }
	for _, r := range runs {
		if r.name != "" {
			continue
		}
		place := c.Name
		if dir := project.CommonDir(r.packages...); dir != c.SourceDir {
			place = strings.TrimPrefix(dir, c.SourceDir)
		}
		base := constantName(place, r.class)
		// A list of one flag is best called by that.
		if name, _, _ := strings.Cut(r.items[0], "="); len(r.items) == 1 {
			base = constantName(name, r.class)
		} else if isTaken(base) {
			base = constantName(strings.TrimPrefix(strings.Split(path.Base(r.first), ".so")[0], "lib"), r.class)
		}
		r.name = base
		for i := 2; isTaken(r.name); i++ {
			r.name = fmt.Sprintf("%s_%d", base, i)
		}
		constants[r.name] = r.items
	}
	return constants
}
