package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

var (
	//go:embed workload/heavy.cu
	heavySource string
	//go:embed workload/sort.cu
	sortSource string
)

var archs = []string{"75", "80", "86", "90", "100", "120"}

const smallSources = 20

// A library has one source, NAME.cu, and a declared header, NAME_unused.h, that nothing includes.
type library struct {
	name, source string
	rdc          bool
	deps         []string
}

var (
	heavyLibrary = library{name: "heavy", source: heavySource}
	sortLibrary  = library{name: "sort", source: sortSource}
)

func smallLibrary(i int) library {
	return library{name: fmt.Sprintf("small%d", i), source: fmt.Sprintf(
		"__global__ void Scale%[1]d(float* p) { p[threadIdx.x] *= %[1]d.5f; }\nvoid Run%[1]d(float* p) { Scale%[1]d<<<1, 32>>>(p); }\n", i)}
}

func workload() []library {
	libraries := []library{heavyLibrary, sortLibrary}
	for i := range smallSources {
		libraries = append(libraries, smallLibrary(i))
	}
	return append(libraries,
		library{"base", "__device__ float Base(float x) { return x * x; }\n", true, nil},
		library{"left", "__device__ float Base(float);\n__device__ float Left(float x) { return Base(x) + 1; }\n", true, []string{"base"}},
		library{"right", "__device__ float Base(float);\n__device__ float Right(float x) { return Base(x) - 1; }\n", true, []string{"base"}},
		library{"top", "__device__ float Left(float);\n__device__ float Right(float);\n" +
			"__global__ void Top(float* p) { *p = Left(*p) * Right(*p); }\nint main() { Top<<<1, 1>>>(nullptr); }\n", true, []string{"left", "right"}},
	)
}

func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func sourceFiles() map[string]string {
	files := map[string]string{}
	for _, l := range workload() {
		files[l.name+".cu"] = l.source
		files[l.name+"_unused.h"] = "int Unused();\n"
	}
	return files
}

// The edits, as the files that each one replaces.
var (
	headerEdit = map[string]string{"heavy_unused.h": "int StillUnused();\n"}
	hostEdit   = map[string]string{"heavy.cu": strings.Replace(heavySource, "steps = 1", "steps = 2", 1)}
	rdcEdit    = map[string]string{"base.cu": "__device__ float Base(float x) { return x * x * x; }\n"}
)

const loadRules = `load("@rules_fatbin//cuda:defs.bzl", "cuda_binary", "cuda_library")` + "\n"

func bazelFile() string {
	text := loadRules
	for _, l := range workload() {
		rule := "cuda_library"
		if l.name == "top" {
			rule = "cuda_binary"
		}
		deps := ""
		for _, dep := range l.deps {
			deps += fmt.Sprintf("%q, ", ":"+dep)
		}
		rdc := map[bool]string{true: "True", false: "False"}[l.rdc]
		text += fmt.Sprintf("%s(name = %q, srcs = [\"%[2]s.cu\"], hdrs = [\"%[2]s_unused.h\"], rdc = %s, deps = [%s])\n", rule, l.name, rdc, deps)
	}
	return text
}

// cmakeFile only compiles the RDC sources under clang: there CMake's device link gives fatbinary an option that CUDA 13 lacks.
func cmakeFile(compiler string) string {
	text := "cmake_minimum_required(VERSION 3.25)\nproject(bench CXX CUDA)\n"
	for _, l := range workload() {
		if l.rdc && compiler == "clang" {
			text += fmt.Sprintf("add_library(%s OBJECT %[1]s.cu)\ntarget_compile_options(%[1]s PRIVATE -fgpu-rdc)\n", l.name)
			continue
		}
		if l.name == "top" {
			text += "add_executable(top top.cu)\n"
		} else {
			text += fmt.Sprintf("add_library(%s STATIC %[1]s.cu %[1]s_unused.h)\n", l.name)
		}
		if l.rdc {
			text += fmt.Sprintf("set_target_properties(%s PROPERTIES CUDA_SEPARABLE_COMPILATION ON)\n", l.name)
		}
		if len(l.deps) > 0 {
			text += fmt.Sprintf("target_link_libraries(%s %s)\n", l.name, strings.Join(l.deps, " "))
		}
	}
	return text
}
