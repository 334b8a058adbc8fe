// The benchmark behind `tools/dev bench`. It builds two workloads with the rules and with the alternatives,
// in one run, and prints the tables of docs/performance.md. It wants an idle machine.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// bench holds what every part needs. tools/dev sets the environment.
type bench struct {
	checkout, dir           string
	toolkit, clang, cutlass string
	jobs                    int
	compilers, baselines    []string
	heavyArchs              []string
	chart                   string
	bazel                   *workspace
}

var parts = []struct {
	name string
	run  func(*bench) error
}{
	{"first-build", (*bench).firstBuild},
	{"builder", (*bench).builderOverhead},
	{"builds", (*bench).builds},
	{"heavy", (*bench).heavyWork},
	{"threads", (*bench).threads},
	{"wall", (*bench).wallTimes},
	{"edit", (*bench).editTimes},
	{"analysis", (*bench).analysis},
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	b := &bench{toolkit: os.Getenv("CUDA_PATH"), clang: os.Getenv("CUDA_CLANG_PATH"), cutlass: os.Getenv("CUTLASS_INCLUDE"), jobs: runtime.NumCPU()}
	compilers := flag.String("compilers", "nvcc,clang", "the compilers to measure")
	baselines := flag.String("baselines", "threads,cmake,sccache", "what to measure besides the rules and the stock compiler; nvcc:cmake is for one compiler only")
	flag.StringVar(&b.chart, "chart", "", "write an SVG chart of the builds to this file")
	heavyArchs := flag.String("heavy-archs", strings.Join(archs, ","), "the archs of the heavy workload's clean builds")
	flag.Parse()
	b.heavyArchs = strings.Split(*heavyArchs, ",")
	b.compilers, b.baselines = strings.Split(*compilers, ","), strings.Split(*baselines, ",")

	var names []string
	for _, part := range parts {
		names = append(names, part.name)
	}
	for _, name := range flag.Args() {
		if !slices.Contains(names, name) {
			return fmt.Errorf("no part is called %q; the parts are %s", name, strings.Join(names, ", "))
		}
	}
	if b.checkout, err = os.Getwd(); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "rules_fatbin-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.bazel, err = b.newWorkspace(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.bazel.remove()) }()

	for _, part := range parts {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), part.name) {
			if err := part.run(b); err != nil {
				return fmt.Errorf("%s: %w", part.name, err)
			}
		}
	}
	return nil
}

func progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "bench: "+format+"\n", args...)
}

func command(dir string, words ...string) *exec.Cmd {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = dir
	return cmd
}

// timed runs a command that must succeed, and returns its wall time in seconds.
func timed(cmd *exec.Cmd) (float64, error) {
	start := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return time.Since(start).Seconds(), nil
}

// sources makes a directory with the workload's sources.
func (b *bench) sources(name string) (string, error) {
	dir := filepath.Join(b.dir, name)
	return dir, writeFiles(dir, sourceFiles())
}

func printTable(rows [][]string) {
	for i, row := range rows {
		fmt.Println("| " + strings.Join(row, " | ") + " |")
		if i == 0 {
			fmt.Println(strings.Repeat("|---", len(row)) + "|")
		}
	}
	fmt.Println()
}
