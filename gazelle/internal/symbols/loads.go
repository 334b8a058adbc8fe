package symbols

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Load is device code that a unit opens by file name when it runs.
type Load struct {
	Source *Unit
	// Out is the compiled file's name, or "" if the unit compiles the source itself, with NVRTC.
	Out string
}

// Build systems add these to the name of a source: kernel64.fatbin, kernel.sm_80.cubin, kernel.cu.ptx.
var decoration = regexp.MustCompile(`([._-]?(64|(sm|compute)_?\d+[af]?)|\.cu)$`)

func (a *Analysis) findLoads() {
	byStem := map[string][]*Unit{}
	for _, u := range a.Units {
		if u.Role == tree.CUDA && !u.Main {
			byStem[u.Stem()] = append(byStem[u.Stem()], u)
		}
	}
	for _, u := range a.Units {
		if u.Needs&(known.DriverHeader|known.Runtime) == 0 && !u.Needs.CompilesAtRunTime() && !u.CUDA {
			continue
		}
		for _, v := range append([]*includes.View{u.View}, u.View.Children...) {
			for _, name := range v.File.Facts.FileNames {
				if load, ok := findLoad(u, path.Base(name.Text), byStem); ok && v.Has(name.Branch) && !slices.Contains(u.Loads, load) {
					u.Loads = append(u.Loads, load)
					load.Source.Compiled = load.Source.AsObject
				}
			}
		}
	}
}

func findLoad(u *Unit, name string, byStem map[string][]*Unit) (Load, bool) {
	load := Load{Out: name}
	stem := strings.TrimSuffix(name, path.Ext(name))
	stems := []string{stem, decoration.ReplaceAllString(stem, "")}
	if path.Ext(name) == ".cu" {
		if load.Out, stems = "", stems[:1]; !u.Needs.CompilesAtRunTime() {
			return load, false
		}
	}
	for dir := u.Dir; dir != nil; dir = dir.Parent {
		for _, stem := range stems {
			near := tree.Beneath(byStem[stem], unitPath, dir.Path)
			if len(near) == 0 {
				continue
			}
			// A compiled file that is checked in is not Gazelle's to build.
			load.Source = near[0]
			return load, len(near) == 1 && near[0] != u && (load.Out == "" || !slices.Contains(near[0].Dir.Package.RegularFiles, name))
		}
	}
	return load, false
}

func unitPath(u *Unit) string { return u.Path }
