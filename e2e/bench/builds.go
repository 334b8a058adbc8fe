package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The rows of the table.
const (
	cleanSum     = "Clean build, sum of all actions"
	cleanChain   = "Clean build, longest chain"
	smallSum     = "The twenty small sources alone, sum"
	unusedHeader = "Edit a declared header that is not included"
	hostCode     = "Edit host code in the ptxas-bound source"
	sixthArch    = "Add a sixth arch to that source"
)

var rows = []string{cleanSum, cleanChain, smallSum, unusedHeader, hostCode, sixthArch}

// A column is one way to build, with its seconds for each row that was measured.
type column struct {
	name    string
	seconds map[string]float64
}

// A comparison is one compiler's columns, the rules' first, and the stock runs that they are divided by.
type comparison struct {
	compiler string
	stock    map[string]float64
	columns  []column
}

func (b *bench) builds() error {
	var comparisons []comparison
	for _, compiler := range b.compilers {
		c, notes, err := b.compare(compiler)
		if err != nil {
			return err
		}
		comparisons = append(comparisons, c)
		c.print()
		fmt.Println(notes)
	}
	if b.chart == "" {
		return nil
	}
	return os.WriteFile(b.chart, []byte(chart(comparisons)), 0o666)
}

func (b *bench) compare(compiler string) (comparison, string, error) {
	c := comparison{compiler: compiler}
	progress("%s: rules_fatbin", compiler)
	ours, notes, err := b.withRules(compiler)
	if err != nil {
		return c, "", err
	}
	c.columns = []column{ours}
	progress("%s: stock", compiler)
	if c.stock, err = b.withStock(compiler, b.jobs); err != nil {
		return c, "", err
	}
	for _, baseline := range b.baselines {
		var other column
		baseline = strings.TrimPrefix(baseline, compiler+":")
		switch {
		case baseline == "threads" && compiler == "nvcc":
			progress("nvcc --threads")
			other.name = "nvcc --threads"
			other.seconds, err = b.withStock(compiler, 1, "--threads=0")
		case baseline == "cmake" || baseline == "sccache":
			progress("%s: %s", compiler, baseline)
			other, err = b.withCMake(compiler, baseline == "sccache")
		default:
			continue
		}
		if err != nil {
			return c, "", err
		}
		c.columns = append(c.columns, other)
	}
	return c, notes, nil
}

func (c comparison) print() {
	table := [][]string{{"Time over that of stock " + c.compiler, "Stock, s"}}
	for _, column := range c.columns {
		table[0] = append(table[0], column.name)
	}
	for _, row := range rows {
		cells := []string{row, fmt.Sprintf("%.1f", c.stock[row])}
		for _, column := range c.columns {
			cells = append(cells, fmt.Sprintf("%.2f", column.seconds[row]/c.stock[row]))
		}
		table = append(table, cells)
	}
	printTable(table)
}

func archsFlag(versions []string) string {
	return "--@rules_fatbin//cuda:archs=sm_" + strings.Join(versions, ";sm_")
}

func (b *bench) withRules(compiler string) (column, string, error) {
	w := b.bazel
	var failure error
	build := func(edit map[string]string, args ...string) profile {
		var p profile
		if failure == nil {
			failure = writeFiles(filepath.Join(w.dir, compiler), edit)
		}
		if failure == nil {
			p, failure = w.build(slices.Concat([]string{"-c", "opt", "--@rules_fatbin//cuda:compiler=" + compiler, archsFlag(archs)}, args)...)
		}
		return p
	}
	all, heavy := "//"+compiler+"/...", "//"+compiler+":heavy"
	files := sourceFiles()
	files["BUILD.bazel"] = bazelFile()

	if _, err := timed(w.command("build", "-c", "opt", "--remote_download_all", "//warm")); err != nil { // The builder may come from the disk cache.
		return column{}, "", err
	}
	build(nil, "//warm")
	clean := build(files, all)
	small, smallInside := clean.sum(func(a timedAction) bool { return strings.Contains(a.target, ":small") })
	seconds := map[string]float64{cleanSum: clean.total(), cleanChain: clean.chain, smallSum: small}
	seconds[unusedHeader] = build(headerEdit, all).total()
	seconds[hostCode] = build(hostEdit, all).total()
	rdc := build(rdcEdit, all)

	build(nil, archsFlag(archs[:len(archs)-1]), heavy)
	// Bazel would otherwise find the sixth arch's outputs still in place.
	stale, _ := filepath.Glob(filepath.Join(w.dir, "bazel-bin", compiler, "_cuda/heavy/*/*/*/*_"+archs[len(archs)-1]+".*"))
	for _, path := range stale {
		if err := os.Remove(path); err != nil {
			return column{}, "", err
		}
	}
	added := build(nil, heavy)
	seconds[sixthArch] = added.total()
	if failure == nil && added.count("CudaAssemble") != 1 {
		failure = fmt.Errorf("adding an arch ran ptxas %d times", added.count("CudaAssemble"))
	}
	warning := build(nil, "--cxxopt=-Wshadow", heavy)

	var targets []string
	for _, action := range rdc.actions {
		targets = append(targets, action.target[strings.LastIndexByte(action.target, ':')+1:])
	}
	slices.Sort(targets)
	notes := fmt.Sprintf("- Outside the actions' own commands (sandboxes, hashing), a small source takes %.2f s of its %.2f s.\n"+
		"- A new host warning flag runs %d actions that generate device code.\n"+
		"- An edit to one RDC source runs %d actions, of the targets %s.\n",
		(small-smallInside)/smallSources, small/smallSources, warning.count("CudaCodegen", "CudaAssemble"),
		len(rdc.actions), strings.Join(slices.Compact(targets), ", "))
	return column{"rules_fatbin", seconds}, notes, failure
}
