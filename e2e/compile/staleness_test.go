package compile

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

func TestUndeclaredIncludeFailsWithoutASandbox(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			p := newEditedPackage(t, pair)
			p.write(t, "whole.cu", "#ifdef __CUDA_ARCH__\n#include \"on_device.h\"\n#else\n#include \"on_host.h\"\n#endif\n")
			p.write(t, "on_device.h", "")
			p.write(t, "on_host.h", "")
			output := p.bazel.BuildFails(t, "--spawn_strategy=local", "--keep_going", "//"+p.dir+":whole")
			harness.ExpectText(t, output, "undeclared inclusion(s)", "\n  "+p.dir+"/on_device.h\n", "\n  "+p.dir+"/on_host.h\n")
		})
	}
}

func TestEditToAKernelLeavesNVCCsHostSideAlone(t *testing.T) {
	p := newEditedPackage(t, harness.NVCC13)
	edit := func(body, host string) int {
		p.write(t, "whole.cu", "__device__ int Helper() {\n"+body+"return 1;\n}\ntemplate <class T> __global__ void Whole(T* p) {\n"+body+
			"*p = Helper();\n}\n__global__ void Plain() {}\nint Run(int* p) {\nWhole<<<1, 1>>>(p);\n"+host+"}\n")
		ran := p.ran(t, "whole")
		harness.ExpectEqual(t, "code generation", ran["whole: CudaCodegen"], 1)
		return ran["whole: CudaHost"]
	}
	const quiet, warns, asksForLine = "return 0;\n", "return *p < sizeof p;\n", "return __builtin_LINE();\n"
	harness.ExpectEqual(t, "host compiles", []int{
		edit("", quiet), edit("__syncthreads(); ", quiet), edit("__syncthreads();\n\n", quiet),
		edit("", warns), edit("\n", warns), edit("", asksForLine), edit("\n", asksForLine),
	}, []int{1, 0, 0, 1, 1, 1, 1})
}

// A project is a package in which each random edit changes what is built, or seems to.
type project struct {
	editedPackage
	files          map[string]string
	arch, optimise string
}

func (p *project) save(t *testing.T) {
	sources := slices.DeleteFunc(slices.Sorted(maps.Keys(p.files)), func(name string) bool { return name == "value.inc" })
	p.write(t, "BUILD.bazel", fmt.Sprintf(`load("@rules_fatbin//cuda:defs.bzl", "cuda_binary")
cuda_binary(name = "program", srcs = ["%s"], textual_hdrs = ["value.inc"], additional_compiler_inputs = ["value.inc"],
    local_includes = ["first", "second"], archs = [%q], host_copts = [%q], rdc = True)
`, strings.Join(sources, `", "`), p.arch, p.optimise))
	for name, content := range p.files {
		p.write(t, name, content)
	}
}

// toggle adds the file, or removes it if it is there.
func (p *project) toggle(t *testing.T, name, content string) {
	if _, there := p.files[name]; !there {
		p.files[name] = content
		return
	}
	delete(p.files, name)
	if err := os.RemoveAll(p.bazel.Workspace.Path(p.dir + "/" + name)); err != nil {
		t.Fatal(err)
	}
}

func (p *project) edit(t *testing.T, kind, n int) {
	header := fmt.Sprintf("constexpr int kValue = %d;\n", n)
	switch kind {
	case 0:
		p.files["second/value.h"] = header
	case 1:
		p.files["unused.h"] = header
	case 2:
		p.toggle(t, "first/value.h", header) // It hides the other.
	case 3:
		p.files["value.inc"] = fmt.Sprint(n)
	case 4:
		p.toggle(t, "more.cu", "#include <value.h>\n__device__ int more = kValue;\n")
	case 5:
		p.files["main.cu"] = strings.Replace(p.files["main.cu"], "{ *p", fmt.Sprintf("{ *p += %d;\n*p", n), 1)
	case 6:
		p.optimise = map[string]string{"-O1": "-g", "-g": "-O1"}[p.optimise]
	case 7:
		p.arch = map[string]string{"sm_80": "sm_80;compute_90", "sm_80;compute_90": "sm_80"}[p.arch]
	}
}

func TestIncrementalBuildsEqualCleanOnes(t *testing.T) {
	const kinds, editsPerBuild = 8, 2
	for seed, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			p := &project{editedPackage: newEditedPackage(t, pair), arch: "sm_80", optimise: "-O1"}
			p.files = map[string]string{"second/value.h": "constexpr int kValue = 0;\n", "unused.h": "", "value.inc": "0", "main.cu": `#include <value.h>
asm(".pushsection .data\n.incbin \"` + p.dir + `/value.inc\"\n.popsection");
__global__ void Kernel(int* p) { *p += kValue; }
int main() { Kernel<<<1, 1>>>(nullptr); return kValue; }
`}
			label := "//" + p.dir + ":program"
			// Without the cache, a clean build runs every action.
			build := func() string { return harness.ReadFile(t, p.bazel.Build(t, "--disk_cache=", label).File(t, label)) }
			p.save(t)
			build()
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			for edits := range slices.Chunk(random.Perm(kinds), editsPerBuild) {
				for _, kind := range edits {
					p.edit(t, kind, 1+random.IntN(100))
				}
				p.save(t)
				incremental := build()
				removeOutputs(t, p.bazel.Workspace, p.dir)
				if incremental != build() {
					t.Fatalf("after the edits %v, the program differs from that of a clean build", edits)
				}
			}
		})
	}
}
