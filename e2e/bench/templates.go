package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// The rows that are built for one arch, apart from the workload.
const (
	instancesSum = "Twelve instances over one Thrust header, one arch, sum"
	kernelEdit   = "Edit a kernel in the Thrust source, one arch, longest chain"
)

var oneArch = []string{"80"}

const instancesHeader = `#pragma once
#include <thrust/device_vector.h>
#include <thrust/transform_reduce.h>

template <class T, int kPower>
struct Power {
  __host__ __device__ T operator()(T x) const {
    T result = 1;
    for (int i = 0; i < kPower; ++i) result *= x;
    return result;
  }
};

template <class T, int kPower>
T SumOfPowers(int count) {
  thrust::device_vector<T> numbers(count, 2);
  return thrust::transform_reduce(numbers.begin(), numbers.end(), Power<T, kPower>(), T(0), thrust::plus<T>());
}
`

const templatesBuild = loadRules + `cuda_library(name = "instances", srcs = glob(["instance*.cu"]), precompiled_header = "powers.cuh")
cuda_library(name = "edited", srcs = ["edited.cu"])
`

func instances() (libraries []library) {
	for _, element := range []string{"int", "long", "float", "double"} {
		for power := 1; power <= 3; power++ {
			libraries = append(libraries, library{name: fmt.Sprint("instance", len(libraries)),
				source: fmt.Sprintf("#include \"powers.cuh\"\ntemplate %s SumOfPowers<%[1]s, %d>(int);\n", element, power)})
		}
	}
	return libraries
}

// editedLibrary is the Thrust sort with a kernel of its own ahead of its function.
func editedLibrary(body string) library {
	kernel := "__global__ void Fill(int* p) {\n" + body + "}\nvoid RunFill(int* p) { Fill<<<1, 32>>>(p); }\n\n"
	return library{name: "edited", source: strings.Replace(sortSource, "int SortAndSum", kernel+"int SortAndSum", 1)}
}

func templateFiles(libraries ...library) map[string]string {
	files := map[string]string{"powers.cuh": instancesHeader}
	for _, l := range libraries {
		files[l.name+".cu"] = l.source
	}
	return files
}

// templateRows measures those rows, each beside its stock run.
func (b *bench) templateRows(rules *rulesBuild, c *comparison) (notes string, err error) {
	progress("%s: the rows for one arch", c.compiler)
	in := *rules
	in.directory = c.compiler + "_templates"
	files := templateFiles(append(instances(), editedLibrary("  p[threadIdx.x] = 1;\n"))...)
	files["BUILD.bazel"] = templatesBuild
	in.build(files, archsFlag(oneArch), "//"+in.directory+":edited")

	beside := func(row, target string, libraries ...library) (ours profile) {
		done := make(chan profile)
		go func() {
			done <- in.build(templateFiles(libraries...), archsFlag(oneArch), "//"+in.directory+":"+target)
		}()
		dir := filepath.Join(b.dir, "stock")
		writeErr := writeFiles(dir, templateFiles(libraries...))
		times, _, stockErr := b.stockTimes(dir, c.compiler, libraries, oneArch, rules.jobs)
		c.stock[row] = sum(times)
		ours = <-done
		err = errors.Join(err, writeErr, stockErr, in.failure)
		return ours
	}
	// The edit adds a line, as most do.
	edit := beside(kernelEdit, "edited", editedLibrary("  p[threadIdx.x] = 2;\n  p[0] += 1;\n"))
	rules.seconds[kernelEdit] = edit.chain
	// nvcc has no precompiled headers, so there the row would repeat the clean build's.
	if c.compiler == "clang" {
		rules.seconds[instancesSum] = beside(instancesSum, "instances", instances()...).total()
	}
	return fmt.Sprintf("- The edit to a kernel compiles the host side %d times. By kind of action: %s.\n", edit.count("CudaHost"), edit.byMnemonic()), err
}
