package targets

import (
	"path"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
)

// placeLoads gives each target, as data, the device code that its sources open at run time.
func (p *Plan) placeLoads() {
	made := map[symbols.Load]*Target{}
	for _, t := range p.all {
		if t.Kind == "cuda_module" && len(t.units) > 0 {
			made[symbols.Load{Source: t.units[0], Out: t.out}] = t
		}
	}
	for _, t := range slices.Clone(p.all) {
		if t.Existing != nil && (!t.Editable() || len(t.Existing.Attrs["data"]) > 0) {
			continue // whoever wrote it has seen to that
		}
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

func (p *Plan) loadTarget(load symbols.Load, made map[symbols.Load]*Target) *Target {
	source := load.Source.File
	t := &Target{Package: source.Dir.Package, auxiliary: true}
	switch unnamed := made[symbols.Load{Source: load.Source}]; {
	case unnamed != nil && unnamed.Kind == "cuda_module":
		return unnamed // hand-written, with the default out
	case t.Package.Frozen || source.Claim != nil:
		return nil
	case load.Out == "":
		// NVRTC reads the source's includes at run time too.
		t.Kind, t.stem = "filegroup", repo.TargetName(source.Stem())+"_source"
		t.headers = slices.DeleteFunc(graph.Reachable([]*repo.File{source}, p.includedBy), func(f *repo.File) bool {
			return f.Dir.Package != t.Package
		})
	default:
		t.Kind, t.stem = "cuda_module", repo.TargetName(strings.ReplaceAll(load.Out, ".", "_"))
		t.units, t.out = []*symbols.Unit{load.Source}, load.Out
	}
	return p.add(t)
}

func moduleKind(out string) string {
	return strings.TrimPrefix(path.Ext(out), ".")
}
