package main

import (
	"fmt"
	"os"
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
	progress("%s: rules_fatbin beside stock", compiler)
	rules := &rulesBuild{workspace: b.bazel, compiler: compiler}
	if err := rules.warmUp(); err != nil {
		return c, "", err
	}
	// A shared machine's speed drifts by more than these two differ, so they run at once, on half the cores each.
	half := max(b.jobs/2, 1)
	stockDone := make(chan error)
	go func() {
		var err error
		c.stock, err = b.withStock(compiler, half)
		stockDone <- err
	}()
	clean := rules.clean(half)
	if err := <-stockDone; err != nil {
		return c, "", err
	}
	ours, notes, err := rules.edits(clean)
	if err != nil {
		return c, "", err
	}
	c.columns = []column{ours}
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
