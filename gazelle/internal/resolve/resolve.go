// Package resolve is the fifth stage. It works out what each group wants, whatever its rule says today: the libraries
// of the repository and of the toolkit, the search path, and the flags.
package resolve

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/group"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Wanted is what a group's rule needs.
type Wanted struct {
	*group.Group
	// Outside holds its includes that lead to a label, or to nothing in the repository.
	Outside []*includes.Header
	Toolkit known.Needs
	// UsesCUDA is true if it does so itself or through its deps.
	UsesCUDA bool
	// Roots are the directories that it puts on the search path of its dependents, unless StripPrefix does that.
	Roots       []string
	StripPrefix string
	// SearchPath holds the options for the roots that nothing puts there for it.
	SearchPath []string

	deps []*Wanted
}

// lastOnPath adds a directory behind those of the system and the toolkit, so that it hides none of their headers.
const lastOnPath = "-idirafter"

// All returns what each group wants, after those that it needs.
func All(s *group.Set) []*Wanted {
	of := map[*group.Group]*Wanted{}
	all := graph.Map(s.Groups, func(g *group.Group) *Wanted {
		of[g] = &Wanted{Group: g}
		return of[g]
	})
	for _, w := range all {
		deps := append(graph.Map(w.Needs, func(n group.Need) *group.Group { return n.From[0] }), w.Beneath...)
		w.deps = graph.Map(graph.Unique(deps), func(g *group.Group) *Wanted { return of[g] })
		var outside graph.Set[*includes.Header]
		for _, f := range w.Files() {
			for _, include := range s.Includes(f) {
				if w.Kind != "filegroup" && (include.Label != label.NoLabel || !include.Found()) {
					outside.Add(include.Header)
				}
			}
		}
		w.Outside = outside.Items
	}
	order := slices.Concat(graph.Components(all, (*Wanted).libraries)...)
	assignToolkit(s, order)
	exposeRoots(s, all)
	return order
}

func (w *Wanted) libraries() []*Wanted { return w.deps }

// SourceNeeds returns what its sources need of the toolkit, with all that they include.
func (w *Wanted) SourceNeeds() (needs known.Needs) {
	for _, u := range w.Units {
		needs |= u.Needs
	}
	return needs
}

// assignToolkit decides which group names each library of the toolkit.
//
// A directory of helpers often has one header for cuBLAS and another for NVRTC. If its library named both,
// every program would link both, and would fail where one is not installed. So a library names what only its
// headers need just when all of its dependents need that too. Otherwise those that do name it themselves.
func assignToolkit(s *group.Set, order []*Wanted) {
	tolerated := map[*Wanted]known.Needs{}
	for _, w := range slices.Backward(order) {
		byDependents, hasDependents := tolerated[w]
		for _, f := range w.Headers {
			w.Toolkit |= s.DirectNeeds(f)
		}
		passed := byDependents | w.SourceNeeds()
		switch {
		case !w.IsCUDA() && w.Units != nil:
			w.Toolkit &= w.SourceNeeds() // so that code for the CPU alone needs no toolkit
		case !w.IsCUDA() && hasDependents:
			w.Toolkit &= passed
		case hasDependents:
			w.Toolkit &^= w.Toolkit.Linked() &^ passed
		}
		for _, u := range w.Units {
			w.Toolkit |= s.DirectNeeds(u.File)
		}
		if !hasDependents && w.Units == nil {
			passed = ^known.Needs(0)
		} else if w.IsCUDA() {
			passed |= known.Runtime
		}
		for _, dep := range w.deps {
			if others, ok := tolerated[dep]; ok {
				tolerated[dep] = others & passed
			} else {
				tolerated[dep] = passed
			}
		}
	}
	provided := map[*Wanted]known.Needs{}
	var callbacks graph.Set[*Wanted]
	for _, w := range order {
		w.UsesCUDA = w.IsCUDA() || w.SourceNeeds()&^known.OpenMP != 0
		for _, dep := range w.deps {
			provided[w], w.UsesCUDA = provided[w]|provided[dep], w.UsesCUDA || dep.UsesCUDA
		}
		if w.Toolkit |= w.SourceNeeds() &^ provided[w]; !w.IsFixed() {
			provided[w] |= w.Toolkit
		}
		if w.SourceNeeds()&known.FFTCallbacks != 0 || slices.ContainsFunc(w.deps, callbacks.Has) {
			callbacks.Add(w)
		}
	}
	// A program can have only one cuFFT, so with callbacks all its parts take the static one.
	for _, w := range graph.Reachable(callbacks.Items, (*Wanted).libraries) {
		w.Toolkit |= known.FFTCallbacks
	}
}

// exposeRoots has each header's library put its root on the search path of its dependents. Where it cannot,
// the sources that include the header get the root themselves.
func exposeRoots(s *group.Set, all []*Wanted) {
	searches := graph.By(s.Searches, func(i includes.Include) *tree.File { return i.File })
	unexposed, builders := map[string][]*includes.View{}, map[*symbols.Unit][]*Wanted{}
	for _, w := range graph.Filter(all, func(w *Wanted) bool { return w.Kind != "filegroup" }) {
		for _, u := range w.Units {
			builders[u] = append(builders[u], w)
		}
		found := graph.Flat(slices.Concat(w.Headers, w.Private), func(f *tree.File) []includes.Include { return searches[f] })
		roots := graph.Unique(graph.Map(found, func(i includes.Include) string { return i.Root }))
		if len(roots) == 1 && roots[0] != "" && s.Crowded[roots[0]] && !w.IsFixed() && canStripPrefix(s, w, roots[0]) {
			w.StripPrefix = "/" + roots[0]
			continue
		}
		for _, i := range found {
			switch {
			case w.Rule != nil && exposes(w.Rule, i.Root):
			case w.IsFixed() || i.Root == "" || s.Crowded[i.Root] && !i.File.Generated: // Bazel refuses "" in includes
				unexposed[i.Root] = append(unexposed[i.Root], i.From)
			case !slices.Contains(w.Roots, i.Root):
				w.Roots = append(w.Roots, i.Root)
			}
		}
	}
	for _, root := range slices.Sorted(maps.Keys(unexposed)) {
		option := graph.If(s.Crowded[root], lastOnPath, "-I") + buildfile.Quote(cmp.Or(root, "."))
		for _, u := range s.Including(unexposed[root]...) {
			for _, w := range builders[u] {
				w.SearchPath = graph.Unique(w.SearchPath, []string{option})
			}
		}
	}
}

func exposes(r *tree.Rule, root string) bool {
	return r.IsProto() || r.Value("strip_include_prefix") == "/"+root ||
		slices.ContainsFunc(r.Attrs["includes"], func(dir string) bool { return path.Join(r.Dir.Path, dir) == path.Clean(root) })
}

// canStripPrefix reports whether the library's headers still find what they include when they are offered
// from a directory of symbolic links, which holds nothing else and so hides no system header.
func canStripPrefix(s *group.Set, w *Wanted, root string) bool {
	leaves := func(i includes.Include) bool {
		relative := i.File != nil && !i.Searched && i.File.Path != i.Name
		return relative && (!slices.Contains(s.Owners(i.File), w.Group) || strings.HasPrefix(i.Name, ".."))
	}
	return !slices.ContainsFunc(w.Headers, func(f *tree.File) bool {
		return s.Strays[f] || f.Role != tree.Header || !tree.Contains(root, f.Path) || slices.ContainsFunc(s.Includes(f), leaves)
	})
}

// NeedsRDC reports whether its sources must be compiled as relocatable device code.
func (w *Wanted) NeedsRDC() bool {
	return w.IsCUDA() && w.Kind != "cuda_module" && slices.ContainsFunc(w.Units, func(u *symbols.Unit) bool {
		return u.Dir.Settings.RDC == "true" || u.Dir.Settings.RDC == "auto" && u.RDC
	})
}

// Setting returns the values of a directive for its files, which a merge may bring from several places.
func (w *Wanted) Setting(of func(*tree.Settings) []string) []string {
	all := graph.Unique(graph.Map(w.Files(), func(f *tree.File) *tree.Settings { return f.Dir.Settings }))
	if len(all) == 1 {
		return of(all[0]) // flags may repeat
	}
	return graph.Unique(graph.Map(all, of)...)
}

// Flags returns, by attribute, the flags that directives ask for and those that follow from the sources.
func (w *Wanted) Flags() (given, inferred map[string][]string) {
	given, inferred = map[string][]string{"defines": w.Setting(func(s *tree.Settings) []string { return s.Defines })}, map[string][]string{}
	host := graph.If(w.IsCUDA(), "host_copts", "copts")
	if w.Units != nil {
		given["local_defines"] = w.Setting(func(s *tree.Settings) []string { return s.LocalDefines })
		given["copts"] = w.Setting(func(s *tree.Settings) []string { return s.Copts })
		given[host] = w.Setting(func(s *tree.Settings) []string { return s.HostCopts })
		given["linkopts"] = w.Setting(func(s *tree.Settings) []string { return s.Linkopts })
	}
	for _, option := range w.SearchPath {
		attr := graph.If(strings.HasPrefix(option, lastOnPath), host, "copts") // which nvcc does not know
		inferred[attr] = append(inferred[attr], option)
	}
	if w.SourceNeeds()&known.OpenMP != 0 {
		inferred[host], inferred["linkopts"] = append(inferred[host], "-fopenmp"), []string{"-fopenmp"}
	}
	for _, u := range w.Units {
		if name, unnamed := u.PythonModule(); unnamed {
			inferred["local_defines"] = []string{symbols.TorchName + "=" + name}
		}
	}
	return given, inferred
}
