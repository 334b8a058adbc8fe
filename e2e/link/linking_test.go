package link

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/recorder"
)

// launchOnly tells a program of //linking not to judge its results, since no kernel runs.
const launchOnly = "launch-only"

// A shape is a program of //linking, with the kernels that it launches and the device links that it registers.
type shape struct {
	label    string
	launches []string
	links    int
}

var (
	graphShape = shape{"//linking:graph", []string{"BaseKernel", "SideKernel", "SideKernel", "TopKernel", "OpenKernel", "WholeKernel"}, 1}
	plainShape = shape{"//linking:plain", []string{"BaseKernel", "TopKernel"}, 1}
	ownShapes  = []shape{
		graphShape,
		{"//linking:dynamic_test", []string{"SideKernel", "SideKernel"}, 1},
		{"//linking:plugin_host", []string{"TopKernel", "TopKernel"}, 2},
		{"//linking:two_sealed", []string{"one6Parent", "two6Parent", "SideKernel", "SideKernel"}, 2},
		{"//linking:shared_sealed", []string{"one6Parent", "two6Parent", "TopKernel"}, 2},
		{"//linking:imported_object", []string{"OpenKernel", "PrebuiltKernel"}, 1},
		{"//linking:linkopts", []string{"OpenKernel"}, 1},
	}
	plainShapes = []shape{
		plainShape,
		{"//linking:plain_test", []string{"SideKernel"}, 1},
		{"//linking:plain_closed", []string{"OpenKernel", "PrebuiltKernel"}, 1},
		{"//linking:plain_shared", []string{"TopKernel"}, 1},
	}
)

func labelsOf(shapes ...shape) []string {
	var labels []string
	for _, s := range shapes {
		labels = append(labels, s.label)
	}
	return labels
}

// expect checks a run: the names, the launches in order, and that each device link registers once.
func (s shape) expect(t *testing.T, recording *recorder.Recording, images ...string) {
	t.Helper()
	if err := recording.Check(images...); err != nil {
		t.Errorf("%s: %v", s.label, err)
	}
	launched := recording.Launched()
	if !slices.EqualFunc(launched, s.launches, strings.Contains) {
		t.Errorf("%s launched %v, want %v", s.label, launched, s.launches)
	}
	links := slices.DeleteFunc(slices.Clone(recording.Modules), func(m *recorder.Module) bool { return m.Version != 2 })
	harness.ExpectEqual(t, s.label+": device links registered", len(links), s.links)
}

func linkingBazel(t *testing.T, pair harness.Pair) harness.Bazel {
	return harness.Shared(t).Bazel(pair, harness.Flag("archs", "sm_80"))
}

func TestLinkingShapes(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			bazel := linkingBazel(t, pair)
			build, spawns := bazel.BuildLogged(t, "//linking:all")
			t.Run("libraries run no link", func(t *testing.T) { expectOnlyProgramsLink(t, bazel, spawns) })
			for _, s := range ownShapes {
				s.expect(t, build.Record(t, s.label, launchOnly), "sm_80")
			}
			t.Run("plug-in unloads", func(t *testing.T) {
				recording := build.Record(t, "//linking:plugin_host", launchOnly)
				harness.ExpectEqual(t, "unloads", strings.Count(recording.Output, "unloaded\n"), 2)
				harness.ExpectEqual(t, "unregistered", recording.Unregistered, []int{1, 2})
			})
			t.Run("cudadevrt only where used", func(t *testing.T) {
				for label, want := range map[string]bool{"//linking:graph": false, "//linking:two_sealed": true} {
					symbols := harness.Exec(t, "", "nm", build.File(t, label))
					harness.ExpectEqual(t, label+" has cudadevrt", strings.Contains(symbols, "cuda_device_runtime"), want)
				}
			})
			t.Run("sealed libraries link with plain g++", func(t *testing.T) { expectSealedLinkOutsideBazel(t, pair, build) })

			build = bazel.Build(t, labelsOf(plainShapes...)...)
			for _, s := range plainShapes {
				s.expect(t, build.Record(t, s.label, launchOnly), "sm_80")
			}
		})
	}
}

// expectOnlyProgramsLink looks at what the build needs as well as what it ran, since outputs may be up to date.
func expectOnlyProgramsLink(t *testing.T, bazel harness.Bazel, spawns harness.Spawns) {
	linkers := map[string]bool{}
	for _, spawn := range spawns {
		if spawn.Mnemonic == "CudaDeviceLink" {
			linkers[spawn.Label] = true
		}
	}
	for _, action := range bazel.Aquery(t, `mnemonic(CppLink, //linking:graph + //linking:dynamic_test + //linking:two_sealed)`) {
		for _, input := range action.Inputs {
			if name, _, isLink := strings.Cut(strings.TrimPrefix(filepath.Base(input), "lib"), ".dlink."); isLink {
				linkers["//linking:"+name] = true
			}
		}
	}
	if !linkers["//linking:graph.cuda"] {
		t.Fatalf("the program's own link is missing from %v", linkers)
	}
	for label := range maps.Keys(linkers) {
		if !strings.HasSuffix(label, ".cuda") && !strings.Contains(label, "sealed") {
			t.Errorf("the library %s was device-linked", label)
		}
	}
}

func expectSealedLinkOutsideBazel(t *testing.T, pair harness.Pair, build *harness.Build) {
	dir := t.TempDir()
	main := []string{harness.Shared(t).Path("linking/main.cc"), "-I" + filepath.Join(pair.TargetDir(t), "include"), "-o", "program"}
	one, two, shared := build.File(t, "//linking:sealed_one"), build.File(t, "//linking:sealed_two"), build.File(t, "//linking:sealed_shared")

	pair.Link(t, dir, slices.Concat(main, []string{"-DCHECKS=CHECK(One) CHECK(Two) CHECK(Via)", one, two})...)
	shape{"two archives", []string{"one6Parent", "two6Parent", "SideKernel"}, 2}.expect(t, pair.Record(t, filepath.Join(dir, "program"), launchOnly), "sm_80")

	pair.Link(t, dir, slices.Concat(main, []string{"-DCHECKS=CHECK(Two) CHECK(Top)", shared, "-Wl,-rpath," + filepath.Dir(shared)})...)
	shape{"a shared library", []string{"two6Parent", "TopKernel"}, 1}.expect(t, pair.Record(t, filepath.Join(dir, "program"), launchOnly), "sm_80")

	// nvcc device-links whatever it is given, and must see that this is linked already.
	main = append(main, "-arch=sm_80", "-cudart=shared", "-Xlinker=-rpath="+filepath.Join(pair.TargetDir(t), "lib"))
	nvcc := harness.Pair{Compiler: "nvcc", CUDA: pair.CUDA}
	nvcc.Driver(t, dir, slices.Concat(main, []string{"-DCHECKS=CHECK(Two)", two})...)
	shape{"sealed, linked by nvcc", []string{"two6Parent"}, 1}.expect(t, pair.Record(t, filepath.Join(dir, "program"), launchOnly), "sm_80")

	// It can also do the device link of libraries that are not sealed.
	var archives []string
	for _, name := range []string{"left", "base", "whole"} {
		archives = append(archives, name+".a") // nvcc does not know the suffix .lo.
		harness.Exec(t, dir, "ln", "-s", build.File(t, "//linking:"+name), name+".a")
	}
	nvcc.Driver(t, dir, slices.Concat(main, []string{"-DCHECKS=CHECK(Left) CHECK(Base)"}, archives)...)
	shape{"unsealed, linked by nvcc", []string{"SideKernel", "BaseKernel"}, 1}.expect(t, pair.Record(t, filepath.Join(dir, "program"), launchOnly), "sm_80")
}

// The default linker here is gold. Only the host link differs, so each other linker gets one compiler.
func TestLinkingWithOtherLinkers(t *testing.T) {
	for linker, pair := range map[string]harness.Pair{"bfd": harness.NVCC13, "lld": harness.Clang22CUDA13} {
		t.Run(linker, func(t *testing.T) {
			bazel := linkingBazel(t, pair).With("--dynamic_mode=off", "--linkopt=-fuse-ld="+linker,
				"--linkopt=-B"+filepath.Dir(pair.ClangPath(t)), "--features=-supports_start_end_lib")
			shapes := slices.Concat(ownShapes, plainShapes)
			build := bazel.Build(t, labelsOf(shapes...)...)
			for _, s := range shapes {
				s.expect(t, build.Record(t, s.label, launchOnly), "sm_80")
			}
			expectFaults(t, bazel, hostLinkFaults)
		})
	}
}

func TestLinkingKeepsPTXForNewerGPUs(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			// Each has two modules: two sources, and one source and cudadevrt.
			shapes := []shape{{"//linking:plain_test", []string{"SideKernel"}, 1}, {"//linking:nested", []string{"one6Parent"}, 1}}
			build := linkingBazel(t, pair).Build(t, append(labelsOf(shapes...), harness.Flag("archs", "compute_90"))...)
			for _, s := range shapes {
				recording := build.Record(t, s.label, launchOnly)
				s.expect(t, recording, "compute_90")
				// As with nvcc, the linked fatbin is empty, and the driver links the two modules' own.
				harness.ExpectEqual(t, "linked images", len(recording.Modules[0].Images), 0)
				harness.ExpectEqual(t, "relocatable fatbins", len(recording.Modules[0].Prelinked), 2)
			}
		})
	}
}

func TestLinkingWithNewOffloadDriver(t *testing.T) {
	newDriver := harness.Flag("clang_offload_driver", "new")
	bazel := linkingBazel(t, harness.Clang22CUDA13)
	before := bazel.Build(t, graphShape.label).Record(t, graphShape.label, launchOnly)
	shapes := []shape{graphShape, plainShape, ownShapes[3]}
	build := bazel.With(newDriver).Build(t, labelsOf(shapes...)...)
	for _, s := range shapes {
		s.expect(t, build.Record(t, s.label, launchOnly), "sm_80")
	}
	harness.ExpectText(t, harness.Exec(t, "", "nm", build.File(t, graphShape.label)), "__fatbin_entries_begin")
	sorted := func(recording *recorder.Recording) []recorder.Symbol {
		return slices.SortedFunc(slices.Values(recording.Symbols()), func(a, b recorder.Symbol) int { return strings.Compare(a.Name, b.Name) })
	}
	harness.ExpectEqual(t, "registrations, against the old driver's", sorted(build.Record(t, graphShape.label, launchOnly)), sorted(before))

	output := linkingBazel(t, harness.Clang19CUDA12).BuildFails(t, newDriver, "//linking:base")
	harness.ExpectText(t, output, "clang 19.", "too old", "clang_offload_driver=new")
}
