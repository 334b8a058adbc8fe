package targets

import (
	"slices"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
)

// placePythonModules gives each Python module a shared object, which also holds the sources that register for it.
func (p *Plan) placePythonModules() {
	var modules []*symbols.Unit
	shared := map[*symbols.Unit]*Target{}
	for _, u := range p.Units {
		name, _ := u.PythonModule()
		if name == "" || u.Main {
			continue
		}
		modules = append(modules, u)
		if builder := p.builders[u]; builder != nil && builder.Existing == nil && builder.isLibrary() && !p.hasSharedObject(u) {
			shared[u] = p.add(&Target{Kind: "cc_binary", Package: u.File.Dir.Package, stem: repo.TargetName(name) + ".so", module: u})
			shared[u].wantedUnits.Add(u)
			shared[u].wantedUnits.Add(u.Implementers.Items...)
		}
	}
	for _, u := range p.Units {
		if len(shared) == 0 || !u.Registers() || u.Has(scan.PythonModule) {
			continue
		}
		for _, module := range modulesFor(u, modules) {
			if shared[module] != nil {
				shared[module].wantedUnits.Add(u)
			}
		}
	}
}

// hasSharedObject reports whether someone has linked the module's library into a rule of their own.
func (p *Plan) hasSharedObject(u *symbols.Unit) bool {
	return slices.ContainsFunc(u.File.Listings, func(l repo.Listing) bool { return p.namedByHand()[l.Rule] != nil })
}

// modulesFor returns the modules in the closest directory at or above a source. PyTorch's operators also go to
// a module in a neighbouring directory, as from csrc/cuda to csrc/python, if that is the only one around.
func modulesFor(u *symbols.Unit, modules []*symbols.Unit) []*symbols.Unit {
	for dir := u.File.Dir; dir != nil; dir = dir.Parent {
		here := slices.DeleteFunc(slices.Clone(modules), func(m *symbols.Unit) bool { return m.File.Dir != dir })
		if len(here) > 0 {
			return here
		}
	}
	near := repo.Nearest(modules, func(m *symbols.Unit) string { return m.File.Path }, u.File.Dir.Path)
	if len(near) == 1 && u.Has(scan.TorchOperator) && repo.Contains(repo.Parent(near[0].File.Dir.Path), u.File.Path) {
		return near
	}
	return nil
}
