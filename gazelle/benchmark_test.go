package gazelle_test

import (
	"fmt"
	"os"
	"path"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Both trees have five files of some 40 lines in each directory, one of them a test. Each directory uses the one
// before it, so the chain of headers is as long as it can be, and every CUDA library needs rdc.

func benchmarkDir(i int) string { return fmt.Sprintf("g%d/d%d", i/50, i) }

func filler(format string, i int) string {
	var text strings.Builder
	for n := range 6 {
		fmt.Fprintf(&text, format, i, n)
	}
	return text.String()
}

func cudaTree(dirs int) files {
	contents := files{}
	for i := range dirs {
		dir, previous := benchmarkDir(i), max(i-1, 0)
		contents[dir+"/api.cuh"] = fmt.Sprintf("#ifndef API_%d\n#define API_%[1]d\n#include \"%s/api.cuh\"\n__device__ float step%[1]d(float);\n%[3]s#endif\n",
			i, benchmarkDir(previous), filler("// Squares.\ninline __device__ float square%d_%d(float x) {\n  float y = x * x;\n  return y;\n}\n\n", i))
		for name, code := range map[string]string{
			"step":      fmt.Sprintf("__device__ float step%d(float x) { return step%d(x); }\n", i, previous),
			"kernels":   fmt.Sprintf("__global__ void run%d(float *x) { *x = step%[1]d(*x); }\n", i),
			"blas":      "#include <cublas_v2.h>\n",
			"step_test": "int main() { return 0; }\n",
		} {
			contents[dir+"/"+name+".cu"] = "#include <vector>\n#include \"api.cuh\"\n" + code +
				filler("// Scales.\n__global__ void "+name+"%d_%d(float *x, int n) {\n  int i = threadIdx.x;\n  if (i < n) x[i] *= 2;\n}\n\n", i)
		}
	}
	return contents
}

func goTree(dirs int) files {
	contents := files{"BUILD": "# gazelle:prefix example.com/m"}
	for i := range dirs {
		for _, name := range []string{"api", "step", "kernels", "blas", "step_test"} {
			contents[benchmarkDir(i)+"/"+name+".go"] = fmt.Sprintf("package d%d\n\nimport (\n\t\"fmt\"\n\t\"example.com/m/%s\"\n)\n", i, benchmarkDir(max(i-1, 0))) +
				filler("// Scales.\nfunc "+name+"%d_%d(x []float32, i, n int) {\n\tif i < n { x[i] *= 2 }\n\tfmt.Println(x)\n}\n\n", i)
		}
	}
	return contents
}

// cost is the least that any run took, which is the measure that other work on the machine disturbs least.
type cost struct{ wall, cpu, memory float64 }

func (c *cost) measure(w workspace, language string, dirs int) {
	for i := range dirs {
		_ = os.Remove(w.path(path.Join(benchmarkDir(i), "BUILD.bazel"))) // absent before the first run
	}
	command, start := w.command(gazelleBinary, "-lang", language), time.Now()
	if output, err := command.CombinedOutput(); err != nil || len(output) > 0 {
		w.Fatalf("%v\n%s", err, output)
	}
	state := command.ProcessState
	run := cost{time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss)}
	if *c == (cost{}) {
		*c = run
	}
	*c = cost{min(c.wall, run.wall), min(c.cpu, run.cpu), min(c.memory, run.memory)}
}

const benchmarkDirs = 2000

// BenchmarkAgainstGo generates BUILD files for 10,000 sources in 2,000 directories, in CUDA and in Go by turns.
func BenchmarkAgainstGo(b *testing.B) {
	golang, cuda := newWorkspace(b, goTree(benchmarkDirs)), newWorkspace(b, cudaTree(benchmarkDirs))
	var goCost, cudaCost cost
	for b.Loop() {
		goCost.measure(golang, "go", benchmarkDirs)
		cudaCost.measure(cuda, "cuda", benchmarkDirs)
	}
	golang.expect("//g39/d1999 deps //g39/d1998")
	cuda.expect("//g39/d1999 deps //g39/d1998 @cuda//:cublas", "//g39/d1999 rdc True")
	b.ReportMetric(cudaCost.wall, "cuda-s")
	b.ReportMetric(goCost.wall, "go-s")
	b.ReportMetric(cudaCost.wall/goCost.wall, "cuda/go")
	b.ReportMetric(cudaCost.cpu/goCost.cpu, "cuda/go-cpu")
}

// BenchmarkGrowth compares that tree with one a quarter of its size.
func BenchmarkGrowth(b *testing.B) {
	small, large := newWorkspace(b, cudaTree(benchmarkDirs/4)), newWorkspace(b, cudaTree(benchmarkDirs))
	var smallCost, largeCost cost
	for b.Loop() {
		smallCost.measure(small, "cuda", benchmarkDirs/4)
		largeCost.measure(large, "cuda", benchmarkDirs)
	}
	b.ReportMetric(largeCost.wall/smallCost.wall, "time-at-4x")
	b.ReportMetric(largeCost.memory/smallCost.memory, "memory-at-4x")
}
