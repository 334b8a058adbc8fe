package main

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

func (b *bench) toolkitTarget() string {
	targets, _ := filepath.Glob(filepath.Join(b.toolkit, "targets/*"))
	return append(targets, b.toolkit)[0]
}

// clangFlags are what clang needs to find a toolkit in conda's layout, and to build what the rules build.
func (b *bench) clangFlags() []string {
	return append([]string{
		"--cuda-path=" + b.toolkitTarget(), "-isystem", filepath.Join(b.toolkitTarget(), "include/cccl"),
		"-B" + filepath.Join(b.toolkit, "bin"), "-w", "--no-offload-new-driver",
	}, hostFlags...)
}

// hostFlags are those by which Bazel's own C++ toolchain changes, under -c opt, what a compiler reads or writes.
var hostFlags = []string{"-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=1", "-fstack-protector", "-fno-omit-frame-pointer", "-ffunction-sections", "-fdata-sections"}

// nvccFlags add those that the rules give nvcc by default.
var nvccFlags = []string{"--extended-lambda", "-Xcompiler=" + strings.Join(hostFlags, ",")}

func gencodes(archs []string) []string {
	var flags []string
	for _, arch := range archs {
		flags = append(flags, "-gencode=arch=compute_"+arch+",code=sm_"+arch)
	}
	return flags
}

func (b *bench) stockCommand(compiler string, l library, archs []string) []string {
	common := []string{"-std=c++17", "-DNDEBUG", "-c", l.name + ".cu", "-o", l.name + ".o"}
	if compiler == "nvcc" {
		rdc := map[bool]string{true: "-rdc=true", false: "-rdc=false"}[l.rdc]
		return slices.Concat([]string{filepath.Join(b.toolkit, "bin/nvcc"), "-O2", rdc}, nvccFlags, gencodes(archs), common)
	}
	rdc := map[bool]string{true: "-fgpu-rdc", false: "-fno-gpu-rdc"}[l.rdc]
	return slices.Concat([]string{b.clang, "-O3", rdc, "--offload-arch=sm_" + strings.Join(archs, ",sm_")}, b.clangFlags(), common)
}

// stockTimes returns the wall time of each run, and the CPU time of them all.
func (b *bench) stockTimes(dir, compiler string, libraries []library, archs []string, jobs int, flags ...string) ([]float64, float64, error) {
	times, cpu := make([]float64, len(libraries)), make([]float64, len(libraries))
	var running errgroup.Group
	running.SetLimit(jobs)
	for i, l := range libraries {
		running.Go(func() (err error) {
			cmd := command(dir, append(b.stockCommand(compiler, l, archs), flags...)...)
			if times[i], err = timed(cmd); err == nil {
				cpu[i] = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
			}
			return err
		})
	}
	err := running.Wait()
	return times, sum(cpu), err
}

func sum(numbers []float64) (total float64) {
	for _, number := range numbers {
		total += number
	}
	return total
}

// withStock runs the compiler once for each source, outside Bazel and any sandbox. It links nothing, which
// favours it. Whatever the edit, such a rule compiles the whole source again.
func (b *bench) withStock(compiler string, libraries []library, jobs int, flags ...string) (map[string]float64, error) {
	dir, err := b.sources("stock")
	if err != nil {
		return nil, err
	}
	times, _, err := b.stockTimes(dir, compiler, libraries, archs, jobs, flags...)

	seconds := map[string]float64{cleanChain: slices.Max(times)}
	for i, l := range libraries {
		seconds[cleanSum] += times[i]
		if strings.HasPrefix(l.name, "small") {
			seconds[smallSum] += times[i]
		} else if l.name == heavyLibrary.name {
			for _, row := range editRows {
				seconds[row] = times[i]
			}
		}
	}
	return seconds, err
}
