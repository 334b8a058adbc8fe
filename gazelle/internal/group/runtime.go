package group

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// placeLoads gives each group, as data, the device code that its sources open at run time.
func (s *Set) placeLoads() {
	made := map[symbols.Load]*Group{}
	for _, g := range s.Groups {
		if g.Kind == "cuda_module" && g.Units != nil {
			made[symbols.Load{Source: g.Units[0], Out: cmp.Or(g.Out, "any")}] = g
		}
	}
	for _, g := range slices.Clone(s.Groups) {
		if g.Rule != nil && (g.Rule.Frozen || g.Rule.Attrs["data"] != nil && g.Rule.Marked("data") == nil) {
			continue // whoever wrote it has seen to that
		}
		for _, u := range g.Units {
			for _, load := range u.Loads {
				if made[load] = cmp.Or(made[load], made[symbols.Load{Source: load.Source, Out: "any"}]); made[load] == nil && load.Source.Withheld == "" {
					made[load] = s.loaded(load)
				}
				if made[load] != nil {
					g.Data = append(g.Data, made[load])
				}
			}
		}
	}
}

func (s *Set) loaded(load symbols.Load) *Group {
	g := s.sole(load.Source.File, "filegroup", "_source")
	if load.Out == "" { // NVRTC reads the source's includes at run time too
		g.Headers = graph.Filter(graph.Reachable([]*tree.File{load.Source.File}, s.Included), func(f *tree.File) bool { return f.Dir.Package == g.Dir })
	} else {
		g.Kind, g.Stem, g.Out = "cuda_module", tree.TargetName(strings.ReplaceAll(load.Out, ".", "_")), load.Out
		g.Units = []*symbols.Unit{load.Source}
	}
	return g
}

// placePythonModules gives each Python module a shared object, which also holds the sources that register for it.
func (s *Set) placePythonModules() {
	modules := graph.Filter(s.Units, func(u *symbols.Unit) bool { return !u.Main && u.Has(scan.PythonModule) })
	registrars := map[*symbols.Unit][]*symbols.Unit{}
	for _, u := range s.Units {
		if modules != nil && u.Registers() && !u.Has(scan.PythonModule) {
			for _, module := range modulesFor(u, modules) {
				registrars[module] = append(registrars[module], u)
			}
		}
	}
	for _, u := range modules {
		if builders := s.builders[u.File]; builders == nil || builders[0].Rule != nil || !builders[0].IsLibrary() {
			continue
		}
		linked := slices.Concat([]*symbols.Unit{u}, u.Implementers.Items, registrars[u])
		all := graph.Reachable(linked, (*symbols.Unit).Needed)
		cuda := slices.ContainsFunc(all, func(u *symbols.Unit) bool { return u.CUDA || u.Needs&^known.OpenMP != 0 })
		if name, _ := u.PythonModule(); cuda || u.Dir.Settings.Scope == "all" {
			// Beside gazelle_cc, a cc_binary would be that language's.
			s.add(&Group{Kind: kind(cuda || u.Dir.BesideCC, "binary"), Dir: u.Dir.Package, Stem: tree.TargetName(name) + ".so", Module: linked})
		}
	}
}

// modulesFor returns the modules in the closest directory at or above a source. PyTorch's operators also go to
// a module in a neighbouring directory, as from csrc/cuda to csrc/python, if that is the only one around.
func modulesFor(u *symbols.Unit, modules []*symbols.Unit) []*symbols.Unit {
	for dir := u.Dir; dir != nil; dir = dir.Parent {
		if here := graph.Filter(modules, func(m *symbols.Unit) bool { return m.Dir == dir }); here != nil {
			return here
		}
	}
	near := tree.Nearest(modules, u.Dir.Path)
	if len(near) == 1 && u.Has(scan.TorchOperator) && tree.Contains(tree.Parent(near[0].Dir.Path), u.Path) {
		return near
	}
	return nil
}
