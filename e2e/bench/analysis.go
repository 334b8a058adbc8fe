package main

import (
	"fmt"
	"strconv"
	"strings"
)

// graph returns a package of libraries: independent ones, or an RDC chain under one program.
func graph(dir string, size int, chain bool) map[string]string {
	text := loadRules
	for i := range size {
		more := ""
		if chain {
			more = ", rdc = True"
			if i > 0 {
				more += fmt.Sprintf(`, deps = [":l%d"]`, i-1)
			}
		}
		text += fmt.Sprintf("cuda_library(name = \"l%d\", srcs = [\"a.cu\"]%s)\n", i, more)
	}
	if chain {
		text += fmt.Sprintf("cuda_binary(name = \"program\", deps = [\":l%d\"])\n", size-1)
	}
	return map[string]string{dir + "/BUILD.bazel": text, dir + "/a.cu": ""}
}

func (w *workspace) heapMB() (float64, error) {
	output, err := w.command("info", "used-heap-size-after-gc", "-c", "opt").Output()
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(strings.TrimSuffix(strings.TrimSpace(string(output)), "MB"), 64)
}

// analyse returns the seconds and megabytes that a new package adds to a warm server.
func (w *workspace) analyse(compiler, name string, size int, chain bool) (seconds, heap float64, err error) {
	if err := writeFiles(w.dir, graph(name, size, chain)); err != nil {
		return 0, 0, err
	}
	analyse := func(pattern string) (float64, error) {
		return timed(w.command("build", "--nobuild", "-c", "opt", compilerFlag(compiler), archsFlag(archs), pattern))
	}
	if _, err := analyse("//warm"); err != nil {
		return 0, 0, err
	}
	idle, err := analyse("//warm")
	if err != nil {
		return 0, 0, err
	}
	before, err := w.heapMB()
	if err != nil {
		return 0, 0, err
	}
	if seconds, err = analyse("//" + name + ":all"); err != nil {
		return 0, 0, err
	}
	after, err := w.heapMB()
	return seconds - idle, after - before, err
}

func (b *bench) analysis() error {
	table := [][]string{{"Analysis, six archs", "Libraries", "Seconds", "Heap, MB", "ms each", "KB each"}}
	for _, compiler := range b.compilers {
		progress("%s: analysis", compiler)
		// Not reported: it lets the JVM compile the interpreter's hot paths.
		if _, _, err := b.bazel.analyse(compiler, compiler+"_jit", 300, true); err != nil {
			return err
		}
		for i, c := range []struct {
			name  string
			size  int
			chain bool
		}{{"independent", 200, false}, {"independent", 2000, false}, {"RDC chain", 50, true}, {"RDC chain", 500, true}} {
			seconds, heap, err := b.bazel.analyse(compiler, fmt.Sprint(compiler, "_graph", i), c.size, c.chain)
			if err != nil {
				return err
			}
			each := 1000 / float64(c.size)
			table = append(table, []string{
				compiler + ", " + c.name, strconv.Itoa(c.size),
				fmt.Sprintf("%.1f", seconds), fmt.Sprintf("%.0f", heap), fmt.Sprintf("%.1f", seconds*each), fmt.Sprintf("%.0f", heap*each),
			})
		}
	}
	printTable(table)
	return nil
}
