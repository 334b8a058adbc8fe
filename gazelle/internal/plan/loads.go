package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/link"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// placeLoads gives each target, as data, the device code that its sources open at run time.
func (p *Plan) placeLoads() {
	made := map[link.Load]*Target{}
	for _, t := range p.all {
		if t.Kind == "cuda_module" && len(t.units) > 0 {
			made[link.Load{Source: t.units[0], Out: t.out}] = t
		}
	}
	for _, t := range slices.Clone(p.all) {
		for _, u := range t.units {
			for _, load := range u.Loads {
				if made[load] == nil {
					made[load] = p.loadTarget(load, made)
				}
				if made[load] != nil {
					t.data.Add(made[load])
				}
			}
		}
	}
}

func (p *Plan) loadTarget(load link.Load, made map[link.Load]*Target) *Target {
	source := load.Source.File
	t := &Target{Package: source.Dir.Package, auxiliary: true}
	switch unnamed := made[link.Load{Source: load.Source}]; {
	case unnamed != nil && unnamed.Kind == "cuda_module":
		return unnamed // hand-written, with the default out
	case t.Package.Frozen:
		return nil
	case load.Out == "":
		// NVRTC reads the source's includes at run time too.
		t.Kind, t.stem = "filegroup", tree.TargetName(source.Stem())+"_source"
		t.headers = slices.DeleteFunc(graph.Reachable([]*tree.File{source}, p.includedBy), func(f *tree.File) bool {
			return f.Dir.Package != t.Package
		})
	default:
		t.Kind, t.stem = "cuda_module", tree.TargetName(strings.ReplaceAll(load.Out, ".", "_"))
		t.units, t.out = []*link.Unit{load.Source}, load.Out
	}
	return p.add(t)
}

func moduleKind(out string) string {
	return strings.TrimPrefix(path.Ext(out), ".")
}
