package compile

import (
	"fmt"
	"slices"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestSchedulerObeysDeclaredMemory(t *testing.T) {
	for memory, wantOverlap := range map[int]bool{0: true, 3500: false} {
		p := newEditedPackage(t, harness.NVCC13)
		p.write(t, "BUILD.bazel", fmt.Sprintf(`load("@rules_fatbin//cuda:defs.bzl", "cuda_module")
[cuda_module(name = name, srcs = ["base.cu"], kind = "ptx", compile_memory_mb = %d) for name in ["a", "b", "c"]]
`, memory))
		_, spawns := p.bazel.BuildLogged(t, "--jobs=8", "--local_resources=cpu=8", "--local_resources=memory=5000", "//"+p.dir+":all")
		spawns = slices.DeleteFunc(spawns, func(s harness.Spawn) bool { return s.Mnemonic != "CudaCodegen" })
		harness.ExpectEqual(t, "compiles", len(spawns), 3)
		harness.ExpectEqual(t, fmt.Sprintf("compiles of %d MB overlap", memory), spawns.Overlap(t), wantOverlap)
	}
}
