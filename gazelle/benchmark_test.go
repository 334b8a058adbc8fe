package gazelle_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"
)

// This tree and Go's have five files of some 40 lines in each directory, one of them a test. Each directory uses the one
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

// In this tree every class has a method get, on the host or on the device, and includes two classes from anywhere
// before it. Each directory has a BUILD file that makes its tests with a macro.
func classTree(dirs int) files {
	contents, random := files{"BUILD": "", "chips.bzl": chipTests}, rand.New(rand.NewPCG(1, 0))
	for i := range 2 * dirs {
		stem := func(class int) string { return fmt.Sprintf("%s/c%d", benchmarkDir(class/2), class) }
		// Classes for the device come at every tenth place, and only they use their like.
		space, suffix := "", ".cc"
		if i%10 == 0 {
			space, suffix = "__device__ ", ".cu"
		}
		var includes [2]string
		calls := "0"
		for n := 0; n < 6 && i >= 10; n++ {
			other := random.IntN(i/10) * 10
			if space == "" {
				other += 1 + random.IntN(9)
			}
			includes[min(n/2, 1)] += fmt.Sprintf("#include \"%s.h\"\n", stem(other))
			calls += fmt.Sprintf(" + C%d().get()", other)
		}
		contents[stem(i)+".h"] = fmt.Sprintf("#pragma once\n#include <vector>\n%sclass C%d {\n public:\n%s  %sint run();\n  %[4]sint get() { return m%[2]d_0(1); }\n};\n",
			includes[0], i, filler("  // Counts.\n  "+space+"int m%d_%d(int x);\n", i), space)
		contents[stem(i)+suffix] = fmt.Sprintf("#include \"%s.h\"\n%s%s%sint C%d::run() { return %s; }\n",
			stem(i), includes[1], filler(space+"int C%d::m%[1]d_%d(int x) {\n  int y = x * x;\n  return y;\n}\n\n", i), space, i, calls)
		contents[benchmarkDir(i/2)+"/a_test.cc"] = "int main() { return 0; }\n"
		contents[benchmarkDir(i/2)+"/start.txt"] = "load(\"//:chips.bzl\", \"chip_tests\")\n\nchip_tests(\n    name = \"a\",\n    srcs = [\"a_test.cc\"],\n)\n"
	}
	return contents
}

const chipTests = `def chip_tests(name, srcs, tags = ["gpus:1"]):
    tags_of = {chip: tags + ["requires-" + chip] for chip in ["t4", "l40", "a100", "h100", "b200", "gb10"]}
    for chip, own in tags_of.items():
        for tag in list(own):
            kind, _, count = tag.partition(":")
            if count:
                tags_of[chip] += ["%s-%d" % (kind, int(count))]
        native.cc_test(name = "%s_%s" % (name, chip), srcs = srcs, tags = tags_of[chip])
`

// cost is the least that any run took, which is the measure that other work on the machine disturbs least.
type cost struct{ wall, cpu, memory float64 }

// subject is a tree in which one language is timed.
type subject struct {
	workspace
	cost
	starts   files // the BUILD files from before a run
	language string
	dirs     int
}

func newSubject(b *testing.B, language string, tree func(int) files, dirs int) *subject {
	contents := tree(dirs)
	s := &subject{workspace: newWorkspace(b, contents), starts: contents, language: language, dirs: dirs}
	maps.DeleteFunc(s.starts, func(name, _ string) bool { return path.Base(name) != "start.txt" })
	return s
}

func (s *subject) measure() {
	for i := range s.dirs {
		name := path.Join(benchmarkDir(i), "BUILD.bazel")
		_ = os.Remove(s.path(name)) // absent before the first run
		if start, ok := s.starts[path.Join(benchmarkDir(i), "start.txt")]; ok {
			s.write(files{name: start})
		}
	}
	// Linux counts this process's peak towards that of its child, so the peak is made small first.
	debug.FreeOSMemory()
	s.check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
	command, start := s.command(gazelleBinary, "-lang", s.language), time.Now()
	if output, err := command.CombinedOutput(); err != nil || len(output) > 0 {
		s.Fatalf("%v\n%s", err, output)
	}
	state := command.ProcessState
	run := cost{time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss)}
	if s.cost == (cost{}) {
		s.cost = run
	}
	s.cost = cost{min(s.wall, run.wall), min(s.cpu, run.cpu), min(s.memory, run.memory)}
}

// BenchmarkGazelle generates BUILD files for 10,000 files in 2,000 directories, for a tenth of that, and for as many
// in Go, by turns.
func BenchmarkGazelle(b *testing.B) {
	const dirs = 2000
	for name, tree := range map[string]func(int) files{"chain": cudaTree, "classes": classTree} {
		b.Run(name, func(b *testing.B) {
			small, large, golang := newSubject(b, "cuda", tree, dirs/10), newSubject(b, "cuda", tree, dirs), newSubject(b, "go", goTree, dirs)
			for b.Loop() {
				small.measure()
				large.measure()
				golang.measure()
			}
			golang.expect("//g39/d1999 deps //g39/d1998")
			large.expect("//g39/d1995 rdc True")
			b.ReportMetric(large.cpu, "cuda-cpu-s")
			b.ReportMetric(large.wall/golang.wall, "cuda/go")
			b.ReportMetric(large.cpu/golang.cpu, "cuda/go-cpu")
			b.ReportMetric(large.cpu/small.cpu, "cpu-at-10x")
			b.ReportMetric(large.memory/small.memory, "memory-at-10x")
		})
	}
}
