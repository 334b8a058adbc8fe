package compile

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

const incrementalBuildFile = `load("@rules_fatbin//cuda:defs.bzl", "cuda_binary", "cuda_library")
genrule(name = "generate", outs = ["generated/factor.h"], cmd = "echo 'constexpr int kFactor = 3;' > $@")
cuda_library(name = "whole", srcs = ["whole.cu"], hdrs = ["used.h", "unused.h", "generated/factor.h"], includes = ["generated"])
cuda_library(name = "base", srcs = ["base.cu"], rdc = True)
cuda_library(name = "user", srcs = ["user.cu"], rdc = True, deps = [":base"])
cuda_binary(name = "above", deps = [":user"], linkshared = True)
`

// An editedPackage is new to every cache, so the execution log shows just what each edit makes necessary.
type editedPackage struct {
	bazel harness.Bazel
	dir   string
}

func newEditedPackage(t *testing.T, pair harness.Pair) editedPackage {
	p := editedPackage{harness.Shared(t).Bazel(pair, harness.Flag("archs", "sm_80")), fmt.Sprint("edited", time.Now().UnixNano())}
	p.write(t, "BUILD.bazel", incrementalBuildFile)
	p.write(t, "used.h", "constexpr int kOffset = 1;\n")
	p.write(t, "unused.h", "\n")
	p.writeWhole(t, 1)
	p.write(t, "base.cu", "__device__ int Base() { return 1; }\n")
	p.write(t, "user.cu", "__device__ int Base();\n__global__ void User(int* p) { *p = Base(); }\n")
	return p
}

func (p editedPackage) write(t *testing.T, name, content string) {
	p.bazel.Workspace.Write(t, path.Join(p.dir, name), content)
}

// writeWhole includes cuda_fp16.h, which mentions __CUDA_ARCH_LIST__ and does not expand it.
func (p editedPackage) writeWhole(t *testing.T, blocks int) {
	p.write(t, "whole.cu", fmt.Sprintf(`#include <cuda_fp16.h>
#include <factor.h>
#include "used.h"
__global__ void Whole(int* p) { *p = *p * kFactor + kOffset; }
void Run(int* p) { Whole<<<%d, 1>>>(p); }
`, blocks))
}

// ran builds a target and counts the package's actions that were not cache hits, as "whole: CudaAssemble".
func (p editedPackage) ran(t *testing.T, target string, flags ...string) map[string]int {
	t.Helper()
	_, spawns := p.bazel.BuildLogged(t, append(flags, "//"+p.dir+":"+target)...)
	counts := map[string]int{}
	for _, spawn := range spawns.Ran() {
		if name, ours := strings.CutPrefix(spawn.Label, "//"+p.dir+":"); ours {
			counts[name+": "+spawn.Mnemonic]++
		}
	}
	return counts
}

func expectDeviceSteps(t *testing.T, edit string, ran map[string]int, codegens, assemblies int) {
	t.Helper()
	harness.ExpectEqual(t, edit+": CudaCodegen and CudaAssemble", []int{ran["whole: CudaCodegen"], ran["whole: CudaAssemble"]}, []int{codegens, assemblies})
}

func TestWhichActionsRunAfterAnEdit(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			p := newEditedPackage(t, pair)
			expectDeviceSteps(t, "first build", p.ran(t, "all"), 1, 1)

			p.write(t, "unused.h", "#error never read\n")
			harness.ExpectEqual(t, "a header that is not included", p.ran(t, "all"), map[string]int{})
			p.write(t, "used.h", "constexpr int kOffset = 2;\n")
			expectDeviceSteps(t, "a header that is included", p.ran(t, "all"), 1, 1)
			p.writeWhole(t, 2)
			expectDeviceSteps(t, "host code", p.ran(t, "all"), 1, 0)

			p.write(t, "base.cu", "__device__ int Base() { return 2; }\n")
			ran := p.ran(t, "all")
			harness.ExpectEqual(t, "an RDC source: its cubin and the program's link", []int{ran["base: CudaAssemble"], ran["above.cuda: CudaDeviceLink"]}, []int{1, 1})
			for action := range maps.Keys(ran) {
				if !strings.HasPrefix(action, "above") && !strings.HasPrefix(action, "base: ") || action == "base: CudaDeviceLink" {
					t.Errorf("an edit to an RDC source ran %s", action)
				}
			}

			ran = p.ran(t, "whole", harness.Flag("archs", "sm_75;sm_80;sm_90"))
			expectDeviceSteps(t, "two more archs", ran, 2, 2)
			ran = p.ran(t, "whole", harness.Flag("host_copts", "-Wshadow"))
			expectDeviceSteps(t, "a host warning", ran, 0, 0)
			harness.ExpectEqual(t, "a host warning: the host side is compiled again", ran["whole: CudaHost"] > 0, true)

			// sm_90 has been built only in a list of three.
			expectCacheHits(t, p, harness.Flag("archs", "sm_90"))
		})
	}
}

// expectCacheHits removes the target's outputs, so that its device code can come only from the disk cache.
func expectCacheHits(t *testing.T, p editedPackage, flags ...string) {
	t.Helper()
	removeOutputs(t, p.bazel.Workspace, p.dir+"/_cuda")
	_, spawns := p.bazel.BuildLogged(t, append(flags, "//"+p.dir+":whole")...)
	all, ran := spawns.Count(), spawns.Ran().Count()
	for _, mnemonic := range []string{"CudaCodegen", "CudaAssemble"} {
		harness.ExpectEqual(t, mnemonic+": needed, and run", []int{all[mnemonic], ran[mnemonic]}, []int{1, 0})
	}
}

// Some archs share an action, which must answer for the headers that any of them reads.
func TestAHeaderThatOneArchReads(t *testing.T) {
	archs := harness.Flag("archs", "sm_75;sm_80;sm_90")
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			p := newEditedPackage(t, pair)
			p.write(t, "whole.cu", `#if __CUDA_ARCH__ == 750
#include "used.h"
#else
constexpr int kOffset = 0;
#endif
__global__ void Whole(int* p) { *p += kOffset; }
`)
			expectDeviceSteps(t, "first build", p.ran(t, "whole", archs), 3, 3)
			p.write(t, "unused.h", "#error never read\n")
			harness.ExpectEqual(t, "a header that no arch reads", p.ran(t, "whole", archs), map[string]int{})

			p.write(t, "used.h", "constexpr int kOffset = 2;\n")
			ran := p.ran(t, "whole", archs)
			expectDeviceSteps(t, "the oldest arch's header", ran, 1, 1)
			harness.ExpectEqual(t, "the oldest arch's header: CudaPreprocess", ran["whole: CudaPreprocess"], 1)

			p.write(t, "used.h", "#include \"absent.h\"\n")
			namesTheArch := "the errors above are from preprocessing " + p.dir + "/whole.cu for compute_75"
			harness.ExpectText(t, p.bazel.BuildFails(t, archs, "//"+p.dir+":whole"), "absent.h", namesTheArch)
		})
	}
}

func TestWhichArchsSharePreprocessing(t *testing.T) {
	for pair, want := range map[harness.Pair][]string{
		harness.NVCC13:        {"100", "120", "75 80 86 89 90", "host"},
		harness.Clang22CUDA13: {"120", "75 80 86", "89 90 100"},
	} {
		p := newEditedPackage(t, pair)
		var got []string
		for _, action := range p.bazel.Aquery(t, "mnemonic(CudaPreprocess, //"+p.dir+":whole)", harness.Flag("archs", "sm_75;sm_80;sm_86;sm_89;sm_90;sm_100;sm_120")) {
			var sides []string
			for _, output := range action.Outputs {
				if side, isText := strings.CutSuffix(path.Base(output), path.Ext(action.Outputs[0])); isText {
					sides = append(sides, strings.TrimPrefix(side, "compute_"))
				}
			}
			got = append(got, strings.Join(sides, " "))
		}
		slices.Sort(got)
		harness.ExpectEqual(t, pair.String()+": the sides of each action", got, want)
	}
}

// A source that only counts the archs leaves no trace of the list's name or values in its expanded text.
func TestASourceThatReadsTheArchListGetsTheTrueOne(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			p := newEditedPackage(t, pair)
			p.write(t, "whole.cu", `#define THIRD(a, b, c, ...) c
#define COUNT(...) THIRD(__VA_ARGS__, 2, 1, 0)
static_assert(COUNT(__CUDA_ARCH_LIST__) == 2, "the list has two archs");
__global__ void Whole() {}
`)
			expectDeviceSteps(t, "two archs", p.ran(t, "whole", harness.Flag("archs", "sm_80;sm_90")), 2, 2)
		})
	}
}

func TestConfigurationsShareActionsUnderPathMapping(t *testing.T) {
	mapped := []string{"--experimental_output_paths=strip"}
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			p := newEditedPackage(t, pair)
			expectDeviceSteps(t, "first configuration", p.ran(t, "whole", mapped...), 1, 1)
			for action := range p.ran(t, "whole", append(mapped, "--platform_suffix=other")...) {
				if strings.Contains(action, ": Cuda") {
					t.Errorf("the second configuration ran %s", action)
				}
			}
		})
	}
}

func TestActionsTakeOnlyWhatTheyRead(t *testing.T) {
	want := map[string]map[string][]string{
		"nvcc": {
			"CudaPlan":       {"nvcc"},
			"CudaCodegen":    {"cicc", "libdevice.10.bc"},
			"CudaAssemble":   {"ptxas"},
			"CudaBundle":     {"fatbinary"},
			"CudaTranslate":  {"cudafe++"},
			"CudaDeviceLink": {"libcudadevrt.a", "nvlink"},
		},
		"clang": {
			"CudaPlan":       {"clang++"},
			"CudaCodegen":    {"clang++", "libdevice.10.bc"},
			"CudaAssemble":   {"ptxas"},
			"CudaBundle":     {"fatbinary"},
			"CudaDeviceLink": {"libcudadevrt.a", "nvlink"},
		},
	}
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			p := newEditedPackage(t, pair)
			mnemonics := strings.Join(slices.Collect(maps.Keys(want[pair.Compiler])), "|")
			got := map[string][]string{}
			// clang comes with its libraries and own headers, and its code generation reads the toolkit's headers itself.
			isExpected := func(mnemonic, input string) bool {
				isClangs := strings.Contains(input, "/tracked/") && (mnemonic == "CudaPlan" || mnemonic == "CudaCodegen")
				return pair.Compiler == "clang" && (isClangs || mnemonic == "CudaCodegen" && strings.Contains(input, "/include/"))
			}
			for _, action := range p.bazel.Aquery(t, fmt.Sprintf("mnemonic('%s', //%s:base)", mnemonics, p.dir)) {
				got[action.Mnemonic] = nil
				for _, input := range action.Inputs {
					if strings.HasPrefix(input, "external/") && strings.Contains(input, "+toolchain+") && !isExpected(action.Mnemonic, input) {
						got[action.Mnemonic] = append(got[action.Mnemonic], path.Base(input))
					}
				}
				slices.Sort(got[action.Mnemonic])
			}
			harness.ExpectEqual(t, "toolkit files among the inputs", got, want[pair.Compiler])
		})
	}
}

func TestAPackHoldsOnlyTheTargetsFiles(t *testing.T) {
	p := newEditedPackage(t, harness.Clang22CUDA13)
	p.ran(t, "whole", "--remote_download_outputs=all")
	pack := harness.ReadFile(t, p.bazel.Workspace.ExecPath("bazel-out/k8-fastbuild/bin/"+p.dir+"/_cuda/whole/src/"+p.dir+"/whole.cu/compute_80.pack"))
	harness.ExpectText(t, pack, "kOffset = 1", "kFactor = 3")
	harness.ExpectEqual(t, "the pack has cuda_fp16.h", strings.Contains(pack, "__half2float"), false)
}

func TestNVCCsHostCompileTakesOnlyTheRuntimesHeaders(t *testing.T) {
	p := newEditedPackage(t, harness.NVCC13)
	compiles := p.bazel.Aquery(t, fmt.Sprintf("inputs('.*launch_stub.inc', mnemonic(CudaHost, //%s:base))", p.dir))
	if len(compiles) == 0 {
		t.Fatal("no action compiles the host side")
	}
	has := func(part string) bool {
		return slices.ContainsFunc(compiles[0].Inputs, func(input string) bool { return strings.Contains(input, part) })
	}
	harness.ExpectEqual(t, "the host side's compile has the runtime's headers, and Thrust's", []bool{has("/crt/host_runtime.h"), has("/thrust/")}, []bool{true, false})
}
