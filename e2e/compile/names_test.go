package compile

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/recorder"
)

// A builtProgram outlives the next build, which overwrites Bazel's outputs.
type builtProgram struct {
	content   []byte
	recording *recorder.Recording
}

var namesPrograms = map[harness.Pair]map[string]builtProgram{}

// buildNames builds and records the programs of //names, once for all tests.
func buildNames(t *testing.T, pair harness.Pair) map[string]builtProgram {
	t.Helper()
	if programs, ok := namesPrograms[pair]; ok {
		return programs
	}
	labels := []string{"//names:whole", "//names:relocatable"}
	if slices.Contains(harness.Compilers, pair) {
		labels = append(labels, "//names:tuned")
	}
	build := harness.Shared(t).Bazel(pair, harness.TwoArchs).Build(t, labels...)
	programs := map[string]builtProgram{}
	for _, label := range labels {
		content, err := os.ReadFile(build.File(t, label))
		if err != nil {
			t.Fatal(err)
		}
		programs[strings.TrimPrefix(label, "//names:")] = builtProgram{content, build.Record(t, label)}
	}
	namesPrograms[pair] = programs
	return programs
}

func TestNames(t *testing.T) {
	for _, pair := range harness.Pairs {
		t.Run(pair.String(), func(t *testing.T) {
			programs := buildNames(t, pair)
			t.Run("whole", func(t *testing.T) {
				r := programs["whole"].recording
				checkNames(t, pair, r)
				harness.ExpectEqual(t, "wrapper versions", wrapperVersions(r), []int{1, 1})
				for _, m := range r.Modules {
					harness.ExpectEqual(t, "images", m.ImageNames(), harness.TwoArchsImages)
				}
			})
			t.Run("relocatable", func(t *testing.T) {
				r := programs["relocatable"].recording
				checkNames(t, pair, r)
				harness.ExpectEqual(t, "wrapper versions", wrapperVersions(r), []int{2})
				harness.ExpectEqual(t, "launches of the kernel that calls across sources", count(r.Launched(), "calling_kernel"), 1)
			})
		})
	}
}

// checkNames runs the names check, and makes sure that every kind of symbol was there to be checked.
func checkNames(t *testing.T, pair harness.Pair, r *recorder.Recording) {
	t.Helper()
	if err := r.Check(harness.TwoArchsImages...); err != nil {
		t.Error(err)
	}
	launched := map[recorder.Launch]bool{}
	for _, launch := range r.Launches {
		launched[recorder.Launch{Module: launch.Module, Name: launch.Name}] = true
	}
	harness.ExpectEqual(t, "different kernels launched", len(launched), len(r.Launches))
	for name, want := range map[string]int{
		"static_twin": 2, "anonymous_twin": 2, "external_kernel": 1, "unmangled_kernel": 1, "template_kernel": 2, "lambda_kernel": 3,
	} {
		harness.ExpectEqual(t, "launches of "+name, count(r.Launched(), name), want)
	}

	var written, constant, managed []string
	for _, use := range r.Uses {
		written = append(written, use.Name)
	}
	for _, symbol := range r.Symbols() {
		if symbol.Constant {
			constant = append(constant, symbol.Name)
		}
		if symbol.Kind == recorder.Managed {
			managed = append(managed, symbol.Name)
		}
	}
	harness.ExpectText(t, strings.Join(written, "\n"),
		"external_variable", "constant_variable", "static_variable", "static_constant", "anonymous_variable")
	harness.ExpectText(t, strings.Join(constant, "\n"), "constant_variable", "static_constant")
	if pair.Compiler == "nvcc" {
		harness.ExpectEqual(t, "managed variables", managed, []string{"managed_variable"})
	}
	harness.ExpectEqual(t, "modules unregistered at exit", len(r.Unregistered), len(r.Modules))
}

func wrapperVersions(r *recorder.Recording) (versions []int) {
	for _, m := range r.Modules {
		versions = append(versions, m.Version)
	}
	return versions
}

func count(names []string, part string) (n int) {
	for _, name := range names {
		if strings.Contains(name, part) {
			n++
		}
	}
	return n
}

func TestNamesCheckFailsOnAWrongBuild(t *testing.T) {
	build := harness.Shared(t).Bazel(harness.NVCC13, harness.TwoArchs).Build(t, "//names:wrong")
	err := build.Record(t, "//names:wrong").Check(harness.TwoArchsImages...)
	if err == nil {
		t.Fatal("the check passed")
	}
	harness.ExpectEqual(t, "the fault", err.Error(), "module 1: kernel _Z11hopper_onlyv is not defined in sm_80")
}

// Thrust is slow to compile, so it gets each compiler and each toolkit once. TestExamples has nvcc 13.0.
func TestThrust(t *testing.T) {
	for _, pair := range []harness.Pair{harness.Clang22CUDA13, harness.NVCC12} {
		t.Run(pair.String(), func(t *testing.T) {
			r := harness.Shared(t).Bazel(pair, harness.TwoArchs).Build(t, "//thrust:sort").Record(t, "//thrust:sort")
			if err := r.Check(harness.TwoArchsImages...); err != nil {
				t.Error(err)
			}
			harness.ExpectText(t, strings.Join(r.Launched(), "\n"), "DeviceRadixSort", "_SM_800_900")
		})
	}
}
