package main

import (
	"errors"
	"fmt"
	"time"
)

// These rows are what a person waits for, so each way to build has the whole machine in turn.
const (
	cleanWall = "Heavy workload, clean build, wall"
	editWall  = "Edit the many-kernel source's kernels, one arch, wall"
)

func (b *bench) wallTimes() error { return b.compareWalls("wall", cleanWall, (*heavyTrial).cleanWalls) }

func (b *bench) editTimes() error { return b.compareWalls("edit", editWall, (*heavyTrial).editWalls) }

// walls are seconds, by the way to build.
type walls struct {
	cmake, rules, rulesWithThreads, nvccThreads float64
}

func (b *bench) compareWalls(part, row string, measure func(*heavyTrial, *cmakeBuild, []string) (walls, error)) error {
	for _, compiler := range b.compilers {
		t, err := b.newHeavyTrial(part, compiler, b.jobs)
		if err != nil {
			return err
		}
		cmake, flags := b.newCMakeBuild(t.otherDir, compiler, heavyCMakeLists)
		w, err := measure(t, cmake, flags)
		if err := errors.Join(err, t.failure, cmake.failure); err != nil {
			return err
		}
		c := comparison{stock: map[string]float64{row: w.cmake}}
		add := func(name string, seconds float64) {
			if seconds > 0 {
				c.columns = append(c.columns, column{name, map[string]float64{row: seconds}})
			}
		}
		add("rules_fatbin", w.rules)
		add(fmt.Sprint("with compile_threads = ", b.jobs), w.rulesWithThreads)
		add("nvcc --threads", w.nvccThreads)
		c.print("CMake with Ninja and "+compiler, []string{row})
	}
	return nil
}

func (t *heavyTrial) ninjaWall(cmake *cmakeBuild, edit map[string]string, target string) float64 {
	start := time.Now()
	cmake.ninja(edit, fmt.Sprint("-j", t.jobs), target)
	return time.Since(start).Seconds()
}

// nvccThreads compiles one source at a time, with a thread for each arch.
func (t *heavyTrial) nvccThreads(sources []library, archs []string) (float64, error) {
	if t.compiler != "nvcc" {
		return 0, nil
	}
	times, _, err := t.stock(sources, archs, 1, "--threads=0")
	return sum(times), err
}

func (t *heavyTrial) cleanWalls(cmake *cmakeBuild, flags []string) (w walls, err error) {
	archs := t.bench.heavyArchs
	cmake.setArchs(archs, flags...)
	w.cmake = t.ninjaWall(cmake, nil, "all")
	w.rules = t.measure(nil, "all", archs).wall
	w.nvccThreads, err = t.nvccThreads(heavySources(), archs)
	return w, err
}

func (t *heavyTrial) editWalls(cmake *cmakeBuild, flags []string) (w walls, err error) {
	// Ninja compiles the whole source whatever the edit, so it needs no earlier build.
	cmake.setArchs(oneArch, flags...)
	w.cmake = t.ninjaWall(cmake, editedKernels(1), manyKernels.name)
	threads := threadsFlag(t.jobs)
	t.measure(nil, manyKernels.name, oneArch, threads)
	w.rulesWithThreads = t.measure(editedKernels(1), manyKernels.name, oneArch, threads).wall
	w.rules = t.measure(editedKernels(2), manyKernels.name, oneArch).wall
	w.nvccThreads, err = t.nvccThreads([]library{manyKernels}, oneArch)
	return w, err
}
