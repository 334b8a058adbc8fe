package symbols

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Load is device code that a unit opens by file name when it runs.
type Load struct {
	Source *Unit
	// Out is the compiled file's name, or "" if the unit compiles the source itself, with NVRTC.
	Out string
}

func (a *Analysis) findLoads() {
	byStem := graph.By(graph.Filter(a.Units, func(u *Unit) bool { return u.Role == tree.CUDA && !u.Main }), (*Unit).Stem)
	for _, u := range a.Units {
		if u.Needs&(known.DriverHeader|known.Runtime) == 0 && !u.Needs.CompilesAtRunTime() && !u.CUDA {
			continue
		}
		for _, v := range append([]*includes.View{u.View}, u.View.Children...) {
			for _, hook := range v.Hooks(scan.Load) {
				if load, ok := u.findLoad(path.Base(hook.Name), byStem); ok && !slices.Contains(u.Loads, load) {
					u.Loads = append(u.Loads, load)
					load.Source.Compiled = load.Source.AsObject
				}
			}
		}
	}
}

// Build systems add these to the name of a source: kernel64.fatbin, kernel.sm_80.cubin, kernel.cu.ptx.
var decoration = regexp.MustCompile(`([._-]?(64|(sm|compute)_?\d+[af]?)|\.cu)$`)

func (u *Unit) findLoad(name string, byStem map[string][]*Unit) (Load, bool) {
	stem, isSource := strings.TrimSuffix(name, path.Ext(name)), path.Ext(name) == ".cu"
	bare := decoration.ReplaceAllString(stem, "")
	for dir := u.Dir; dir != nil; dir = dir.Parent {
		near := tree.Beneath(byStem[stem], dir.Path)
		if len(near) == 0 && !isSource {
			near = tree.Beneath(byStem[bare], dir.Path)
		}
		if len(near) > 0 {
			// A compiled file that is checked in is not Gazelle's to build.
			wanted := graph.If(isSource, u.Needs.CompilesAtRunTime(), !slices.Contains(near[0].Dir.Package.RegularFiles, name))
			return Load{near[0], graph.If(isSource, "", name)}, wanted && len(near) == 1 && near[0] != u
		}
	}
	return Load{}, false
}
