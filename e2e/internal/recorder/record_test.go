package recorder_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/cuobjdump"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
	"github.com/rules-fatbin/rules_fatbin/e2e/internal/recorder"
)

// These programs come from the plain nvcc, so that the recorder is judged apart from the rules.
var pair = harness.NVCC13

const sm80WithPTX = "-gencode=arch=compute_80,code=[sm_80,compute_80]"

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestWholeProgram(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	object, program := filepath.Join(dir, "program.o"), filepath.Join(dir, "program")
	pair.Driver(t, "testdata", "-c", "program.cu", sm80WithPTX, "--default-stream=per-thread", "-o", object)
	pair.Link(t, dir, object, "-o", program)

	r := pair.Record(t, program)
	if err := r.Check("sm_80", "compute_80"); err != nil {
		t.Fatal(err)
	}
	expect(t, "the value copied to a symbol and back", r.Output, "42\n")
	expect(t, "symbols", r.Symbols(), []recorder.Symbol{
		{Kind: recorder.Kernel, Name: "_Z6kernelPi", ThreadLimit: -1},
		{Kind: recorder.Variable, Name: "table", Size: 16, Constant: true},
		{Kind: recorder.Managed, Name: "counter", Size: 4},
	})
	expect(t, "launches", r.Launches, []recorder.Launch{
		{Module: 1, Name: "_Z6kernelPi", Grid: [3]int{2, 3, 4}, Block: [3]int{64, 1, 1}, SharedBytes: 128},
	})
	expect(t, "uses", r.Uses, []recorder.Use{
		{Call: "cudaMemcpyToSymbol", Module: 1, Name: "table"},
		{Call: "cudaMemcpyFromSymbol", Module: 1, Name: "table"},
	})
	expect(t, "wrapper version", r.Modules[0].Version, 1)
	expect(t, "unregistered", r.Unregistered, []int{1})

	r, err := recorder.Record(recorder.Program{Path: program, Args: []string{"misbehave"}, Toolkit: pair.Toolkit(t)})
	if err != nil {
		t.Fatal(err)
	}
	const errorInvalidDeviceFunction = 98
	expect(t, "exit code", r.ExitCode, errorInvalidDeviceFunction)
	for _, want := range []string{"launch 2 is of a kernel that is not registered", "cudaMemcpyToSymbol was given"} {
		if err := r.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Check() = %v, want %q", err, want)
		}
	}
}

func TestPluginWithDynamicParallelism(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	plugin, loader := filepath.Join(dir, "plugin.so"), filepath.Join(dir, "loader")
	pair.Driver(t, "testdata", "plugin.cu", "-rdc=true", sm80WithPTX, "-shared", "-Xcompiler=-fPIC", "-cudart=shared",
		"-Xlinker=-rpath="+filepath.Join(pair.TargetDir(t), "lib"), "-o", plugin)
	harness.Exec(t, "testdata", "g++", "loader.cc", "-ldl", "-o", loader)

	r := pair.Record(t, loader, plugin)
	if err := r.Check("sm_80", "compute_80"); err != nil {
		t.Fatal(err)
	}
	expect(t, "unregistered", r.Unregistered, []int{1, 2})
	expect(t, "launches", r.Launched(), []string{"_Z6parentPi", "_Z6parentPi"})
	for i, m := range r.Modules {
		expect(t, "module of the launch", r.Launches[i].Module, m.ID)
		expect(t, "wrapper version", m.Version, 2)
		expect(t, "linked images", m.ImageNames(), []string{"sm_80"})
		expect(t, "relocatable fatbins, of the source and of cudadevrt", len(m.Prelinked), 2)
		expect(t, "relocatable images", cuobjdump.Names(m.Prelinked[0]), []string{"sm_80", "compute_80"})
	}
}
