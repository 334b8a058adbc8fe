package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The heavy workload is like the code that real projects wait for: instances of CUTLASS and CUB, and one source with many kernels.
var (
	//go:embed heavy/quantized.cu
	quantizedSource string
	//go:embed heavy/gemm.cuh
	gemmHeader string
	//go:embed heavy/algorithms.cuh
	algorithmsHeader string

	manyKernels = library{name: "quantized", source: quantizedSource}
)

// editedKernels has a line more in the body of the kernels. Each number gives other code.
func editedKernels(number int) map[string]string {
	const line = "        sums[j][i] += scales[row] * dot;\n"
	return map[string]string{"quantized.cu": strings.Replace(quantizedSource, line, fmt.Sprintf("        dot += %d;\n%s", number, line), 1)}
}

// heavySources has the slowest first, as suits a tool that takes them in order.
func heavySources() []library {
	sources := []library{manyKernels}
	for _, algorithm := range []string{"Sort", "Scan", "Reduce"} {
		for _, element := range []string{"int", "double"} {
			sources = append(sources, library{name: "algorithm" + algorithm + element,
				source: fmt.Sprintf("#include \"algorithms.cuh\"\ntemplate cudaError_t %s(Scratch, const %s*, %[2]s*, int);\n", algorithm, element)})
		}
	}
	for _, gemm := range []string{"HalfGemm", "FloatGemm"} {
		for _, layouts := range []string{"Rows, Rows", "Rows, Columns", "Columns, Rows", "Columns, Columns"} {
			sources = append(sources, library{name: fmt.Sprint("gemm", len(sources)),
				source: fmt.Sprintf("#include \"gemm.cuh\"\ntemplate cutlass::Status Gemm<%s<%s>>(const %[1]s<%[2]s>::Arguments&);\n", gemm, layouts)})
		}
	}
	return sources
}

const heavyBuild = loadRules + `load("@rules_cc//cc:cc_library.bzl", "cc_library")
cc_library(name = "cutlass", hdrs = glob(["include/**"]), includes = ["include"])
cuda_library(name = "quantized", srcs = ["quantized.cu"])
cuda_library(name = "algorithms", srcs = glob(["algorithm*.cu"]), precompiled_header = "algorithms.cuh")
cuda_library(name = "gemm", srcs = glob(["gemm*.cu"]), precompiled_header = "gemm.cuh", deps = [":cutlass"])
`

const heavyCMakeLists = `cmake_minimum_required(VERSION 3.25)
project(heavy CXX CUDA)
add_library(quantized STATIC quantized.cu)
file(GLOB algorithms algorithm*.cu)
add_library(algorithms STATIC ${algorithms})
file(GLOB gemms gemm*.cu)
add_library(gemm STATIC ${gemms})
target_include_directories(gemm SYSTEM PRIVATE include)
`

// heavyFlags are for the stock compiler.
var heavyFlags = []string{"-isystem", "include"}

// writeHeavy makes a directory with the heavy workload, which Bazel, CMake or the stock compiler can build.
func (b *bench) writeHeavy(dir string) error {
	files := map[string]string{"BUILD.bazel": heavyBuild, "gemm.cuh": gemmHeader, "algorithms.cuh": algorithmsHeader}
	for _, l := range heavySources() {
		files[l.name+".cu"] = l.source
	}
	if err := writeFiles(dir, files); err != nil {
		return err
	}
	return os.Symlink(b.cutlass, filepath.Join(dir, "include"))
}

// A heavyTrial is a fresh copy of the heavy workload for the rules, and one for whatever they are compared with.
type heavyTrial struct {
	*rulesBuild
	bench    *bench
	otherDir string
}

func (b *bench) newHeavyTrial(part, compiler string, jobs int) (*heavyTrial, error) {
	progress("%s: %s", compiler, part)
	name := compiler + "_" + part
	t := &heavyTrial{&rulesBuild{workspace: b.bazel, compiler: compiler, directory: name, jobs: jobs}, b, filepath.Join(b.dir, name)}
	for _, dir := range []string{t.otherDir, filepath.Join(b.bazel.dir, name)} {
		if err := b.writeHeavy(dir); err != nil {
			return nil, err
		}
	}
	// An earlier part may have left the precompiled headers that all targets share.
	if _, err := timed(b.bazel.command("clean")); err != nil {
		return nil, err
	}
	return t, t.warmUp()
}

// measure first has Bazel analyse the target under these flags, as CMake is first configured.
func (t *heavyTrial) measure(edit map[string]string, target string, archs []string, flags ...string) profile {
	args := append(flags, archsFlag(archs), "//"+t.directory+":"+target)
	t.build(nil, slices.Concat(args, []string{"--nobuild"})...)
	return t.build(edit, args...)
}

func (t *heavyTrial) stock(sources []library, archs []string, jobs int, flags ...string) ([]float64, float64, error) {
	return t.bench.stockTimes(t.otherDir, t.compiler, sources, archs, jobs, append(flags, heavyFlags...)...)
}
