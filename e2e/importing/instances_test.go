package importing

import (
	"fmt"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// No include directory leads to its header.
const instancesPackage = `
-- BUILD.bazel --
load("@rules_fatbin//cuda:defs.bzl", "cuda_binary", "cuda_instances", "cuda_library")
cuda_instances(name = "rows", template = "k/fill.cu.in", matrix = {"T": ["int", "Pair<1, 2>"%s]})
cuda_binary(name = "fill", srcs = ["main.cu", "k/fill.cuh", ":rows"])
cuda_instances(name = "bad_rows", template = "k/fill.cu.in", rows = [{"T": "int"}, {"T": "Missing<\"a\">"}], group_by = [])
cuda_library(name = "bad", srcs = ["k/fill.cuh", ":bad_rows"])
-- main.cu --
template <int A, int B> struct Pair;
template <class T> void Launch();
int main() { Launch<int>(); Launch<Pair<1, 2>>(); }
-- k/fill.cuh --
#pragma once
template <int A, int B> struct Pair {};
template <class T> __global__ void Fill(T* p) { *p = T(); }
template <class T> void Launch() { Fill<T><<<1, 1>>>(nullptr); }
-- k/fill.cu.in --
#include "fill.cuh"

template void Launch<@T@>();
`

func TestInstances(t *testing.T) {
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			workspace := harness.Shared(t)
			bazel := workspace.Bazel(pair, oneArch)
			workspace.WriteFiles(t, "instances", fmt.Sprintf(instancesPackage, ""))
			bazel.Build(t, "//instances:fill")

			workspace.WriteFiles(t, "instances", fmt.Sprintf(instancesPackage, `, "float"`))
			build, spawns := bazel.BuildLogged(t, "//instances:fill")
			harness.ExpectEqual(t, "sources compiled for one more row", spawns.Count()["CudaCodegen"], 1)
			harness.ExpectEqual(t, "launches", build.Record(t, "//instances:fill").Launched(), []string{"_Z4FillIiEvPT_", "_Z4FillI4PairILi1ELi2EEEvPT_"})

			line := map[string]string{"nvcc": "(3)", "clang": ":3:"}[pair.Compiler]
			harness.ExpectText(t, bazel.BuildFails(t, "//instances:bad"), "[T=Missing<'a'>] instances/k/fill.cu.in"+line)
		})
	}
}
