package main

import (
	"errors"
	"fmt"
	"os"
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

var (
	editRows = []string{unusedHeader, hostCode, sixthArch}
	rows     = slices.Concat([]string{cleanSum, cleanChain, smallSum, instancesSum}, editRows, []string{kernelEdit})
)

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
		c.print("stock "+compiler, rows)
		fmt.Println(notes)
	}
	if b.chart == "" {
		return nil
	}
	return os.WriteFile(b.chart, []byte(chart(comparisons)), 0o666)
}

func (b *bench) compare(compiler string) (comparison, string, error) {
	c := comparison{compiler: compiler}
	notes, err := b.rulesBesideStock(&c)
	if err != nil {
		return c, "", err
	}
	for _, baseline := range b.baselines {
		var other column
		baseline = strings.TrimPrefix(baseline, compiler+":")
		switch {
		case baseline == "threads" && compiler == "nvcc":
			progress("nvcc --threads")
			other.name = "nvcc --threads"
			other.seconds, err = b.withStock(compiler, workload(), 1, "--threads=0")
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

// rulesBesideStock runs the two at once, on half the cores each: a shared machine's speed drifts by more than they differ.
func (b *bench) rulesBesideStock(c *comparison) (notes string, err error) {
	progress("%s: rules_fatbin beside stock", c.compiler)
	rules := &rulesBuild{workspace: b.bazel, compiler: c.compiler, directory: c.compiler, jobs: max(b.jobs/2, 1), seconds: map[string]float64{}}
	if err := rules.warmUp(); err != nil {
		return "", err
	}
	beside := func(libraries []library, ours func() string) (map[string]float64, error) {
		done := make(chan string)
		go func() { done <- ours() }()
		stock, err := b.withStock(c.compiler, libraries, rules.jobs)
		notes += <-done
		return stock, errors.Join(err, rules.failure)
	}
	if c.stock, err = beside(workload(), rules.clean); err != nil {
		return "", err
	}
	edited, err := beside([]library{heavyLibrary}, rules.edits)
	for _, row := range editRows {
		c.stock[row] = edited[row]
	}
	if err != nil {
		return "", err
	}
	c.columns = []column{{"rules_fatbin", rules.seconds}}
	more, err := b.templateRows(rules, c)
	return notes + more, err
}

func (c comparison) print(divisor string, rows []string) {
	table := [][]string{{"Time over that of " + divisor, "Its seconds"}}
	for _, column := range c.columns {
		table[0] = append(table[0], column.name)
	}
	for _, row := range rows {
		if c.stock[row] == 0 {
			continue
		}
		cells := []string{row, fmt.Sprintf("%.1f", c.stock[row])}
		for _, column := range c.columns {
			cell := ""
			if seconds, measured := column.seconds[row]; measured {
				cell = fmt.Sprintf("%.2f", seconds/c.stock[row])
			}
			cells = append(cells, cell)
		}
		table = append(table, cells)
	}
	printTable(table)
}
