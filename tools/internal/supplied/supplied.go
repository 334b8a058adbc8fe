// Package supplied chooses among the PTX and cubin files in a target's srcs, whose archs only their content tells.
//
// Files that define a name in common are versions of one another, such as a generator writes when it runs once for each
// arch. Each arch of the build takes the best version that suits it.
package supplied

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/arch"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/symbols"
)

// A File is PTX or a cubin.
type File struct {
	fatbin.Image
	// Name is the same in every configuration.
	Name        string
	Relocatable bool
	// Defines has the names that no other file of a link may define.
	Defines []string
}

// Read reads a file whose suffix is .ptx or .cubin.
func Read(name, path string) (File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return File{}, err
	}
	parsed, err := fatbin.Parse(data)
	if err == nil && "."+string(parsed.Format) != filepath.Ext(path) {
		err = fmt.Errorf("its format is %s", parsed.Format)
	}
	if err != nil && filepath.Ext(path) == ".ptx" {
		return File{}, fmt.Errorf("%s is not PTX, which starts with .version and .target, and has no byte order mark: %w", name, err)
	} else if err != nil {
		return File{}, fmt.Errorf("%s is not a cubin: %w", name, err)
	}
	file := File{Image: parsed.Fatbins[0].Images[0], Name: name, Relocatable: parsed.Fatbins[0].Relocatable}
	table, err := symbols.Read(path)
	for _, symbol := range slices.Sorted(maps.Keys(table)) {
		if table[symbol] == symbols.Strong {
			file.Defines = append(file.Defines, symbol)
		}
	}
	return file, err
}

// Target is the arch that the file was written for, as PTX spells it.
func (f File) Target() string { return arch.Real(f.ArchName()) }

// ArchFor returns the arch that ptxas must be given to make code for an arch of the build. The GPUs of sm_90 are those of sm_90a.
func (f File) ArchFor(built string) string {
	if f.Arch.Suffix != "a" {
		return built
	}
	return strings.TrimSuffix(built, arch.Version(built)) + arch.Version(f.Target())
}

// runsOn reports whether the file gives code for the GPU that an arch is named after.
func (f File) runsOn(built string) bool {
	gpu, _ := fatbin.ParseArch(built)
	switch {
	case f.Kind == fatbin.SASS && arch.IsVirtual(built):
		return false
	case f.Arch.Suffix == "a":
		return f.Arch.Capability == gpu.Capability
	case f.Arch.Suffix == "f" || f.Kind == fatbin.SASS:
		return arch.Suits(f.Target(), built)
	}
	return f.Arch.Capability <= gpu.Capability
}

// covers reports whether it also runs on the newer GPUs for which a build has the PTX of a virtual arch.
func (f File) covers(built string) bool {
	asked, _ := fatbin.ParseArch(built)
	return f.runsOn(built) && (!arch.IsVirtual(built) || specificity(f.Arch) <= specificity(asked))
}

func specificity(a fatbin.Arch) int { return slices.Index([]string{"", "f", "a"}, a.Suffix) }

// best returns the newest and most specific of the versions that pass, and of those a cubin. Without one it returns none.
func best(versions []File, passes func(File) bool) []File {
	passed := slices.DeleteFunc(slices.Clone(versions), func(f File) bool { return !passes(f) })
	slices.SortFunc(passed, func(a, b File) int {
		return cmp.Or(cmp.Compare(b.Arch.Capability, a.Arch.Capability), cmp.Compare(specificity(b.Arch), specificity(a.Arch)), cmp.Compare(b.Kind, a.Kind))
	})
	return passed[:min(len(passed), 1)]
}

// ForModule returns, for each arch that one of the files suits, a list with the file to take.
func ForModule(files []File, archs []string, relocatable bool) (map[string][]File, error) {
	files = slices.Clone(files)
	for i, file := range files {
		if file.Relocatable && !relocatable {
			return nil, fmt.Errorf("%s is relocatable, so the driver cannot load it. Set rdc = True to use it with cuLinkAddData, or link it first", file.Name)
		}
		// The driver finds a kernel that is not visible too.
		for _, kernel := range file.Kernels {
			files[i].Defines = append(slices.Clip(files[i].Defines), kernel.Symbol)
		}
	}
	groups, err := versionsOf(files)
	if err != nil {
		return nil, err
	}
	if len(groups) > 1 {
		return nil, fmt.Errorf("%s and %s define no name in common, but a GPU loads only one file of a module. Give each a cuda_module of its own",
			groups[0][0].Name, groups[1][0].Name)
	}
	chosen := map[string][]File{}
	for _, built := range archs {
		taken := best(files, func(f File) bool { return f.covers(built) })
		if len(taken) == 0 {
			taken = best(files, func(f File) bool { return f.runsOn(built) })
		}
		if len(taken) > 0 {
			chosen[built] = taken
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("%s, which suits none of the archs %s. Write it for one of those, or set archs or supported_archs on this target",
			describe(files), strings.Join(archs, " "))
	}
	return chosen, nil
}

// ForLibrary returns the files that enter the device link of each arch.
func ForLibrary(files []File, archs []string) (map[string][]File, error) {
	groups, err := versionsOf(files)
	if err != nil {
		return nil, err
	}
	chosen := map[string][]File{}
	for _, versions := range groups {
		for _, built := range archs {
			taken := best(versions, func(f File) bool { return f.covers(built) })
			if len(taken) == 0 {
				return nil, fmt.Errorf("%s, which does not suit %s. Add a version for that arch to srcs, or set supported_archs on this target", describe(versions), built)
			}
			chosen[built] = append(chosen[built], taken...)
		}
	}
	return chosen, nil
}

// versionsOf groups the files that are joined by names in common.
func versionsOf(files []File) ([][]File, error) {
	definers := map[string][]int{}
	for i, file := range files {
		for _, name := range file.Defines {
			definers[name] = append(definers[name], i)
		}
	}
	var groups [][]File
	grouped := make([]bool, len(files))
	for first := range files {
		var group []File
		for queue := []int{first}; len(queue) > 0; queue = queue[1:] {
			if grouped[queue[0]] {
				continue
			}
			file := files[queue[0]]
			if twin := slices.IndexFunc(group, func(f File) bool { return f.ArchName() == file.ArchName() }); twin >= 0 {
				return nil, fmt.Errorf("%s and %s define the same names for %s. Keep one of them, or give each a target of its own", group[twin].Name, file.Name, file.Target())
			}
			grouped[queue[0]], group = true, append(group, file)
			for _, name := range file.Defines {
				queue = append(queue, definers[name]...)
			}
		}
		if group != nil {
			groups = append(groups, group)
		}
	}
	return groups, nil
}

func describe(files []File) string {
	var parts []string
	for _, file := range files {
		parts = append(parts, file.Name+" is for "+file.Target())
	}
	return strings.Join(parts, ", and ")
}
