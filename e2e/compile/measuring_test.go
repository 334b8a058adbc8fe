package compile

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

const measuredFiles = `
-- BUILD.bazel --
load("@rules_fatbin//cuda:defs.bzl", "cuda_library")
cuda_library(name = "good", srcs = ["good.cu"], compile_memory_mb = 1200)
cuda_library(name = "both", srcs = ["good.cu", "broken.cu"])
-- good.cu --
__global__ void Traced(float* p) { *p = 1; }
-- broken.cu --
#error This source was compiled.
`

func TestMeasuringChangesNoOutput(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			w := harness.Shared(t)
			w.WriteFiles(t, "measured", measuredFiles)
			removeOutputs(t, w, "measured")
			bazel := w.Bazel(pair, oneArch, "--remote_download_outputs=all")
			dir := w.ExecPath("bazel-out/k8-fastbuild/bin/measured/_cuda/good/src/measured/good.cu")
			bazel.Build(t, "//measured:good")
			plain := generatedCode(t, dir)
			bazel.Build(t, "//measured:good", "--features=cuda_measure_memory", "--output_groups=+time_trace")
			harness.ExpectEqual(t, "outputs", generatedCode(t, dir), plain)

			for _, name := range []string{"compute_80.ptx.1200of1200.peak", "sm_80.cubin.600of1200.peak"} {
				if megabytes := len(harness.ReadFile(t, dir, name)); megabytes < 10 || megabytes > 600 {
					t.Errorf("%s gives a peak of %d MB", name, megabytes)
				}
			}
			var trace struct{ TraceEvents []struct{ Name string } }
			if err := json.Unmarshal([]byte(harness.ReadFile(t, filepath.Join(dir, "compute_80.trace.json"))), &trace); err != nil {
				t.Fatal(err)
			}
			events := map[string]bool{}
			for _, event := range trace.TraceEvents {
				events[event.Name] = true
			}
			if !events["OptFunction"] || !events["Total PTXAS Time"] {
				t.Errorf("the trace lacks the optimiser or ptxas: %v", events)
			}
		})
	}
}

func TestCompilingOneSourceAlone(t *testing.T) {
	w := harness.Shared(t)
	w.WriteFiles(t, "measured", measuredFiles)
	bazel := w.Bazel(harness.NVCC13, oneArch)
	output := bazel.Build(t, "//measured:both", "--output_groups=measured/good.cu", "--norun_validations").Output
	harness.ExpectText(t, output, "good.cu.fatbin.o")
	harness.ExpectText(t, bazel.BuildFails(t, "//measured:both", "--output_groups=measured/broken.cu", "--norun_validations"), "This source was compiled")
}
