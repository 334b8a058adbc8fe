package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
)

// errGrew is wrapped by the error for a figure that --fail-on names.
var errGrew = errors.New("kernels grew")

// A measure is a column of the comparison, and a value of --fail-on.
type measure struct {
	name string
	of   func(kernelReport) *uint64
}

var measures = []measure{
	{"registers", func(k kernelReport) *uint64 { return k.Registers }},
	{"spills", func(k kernelReport) *uint64 {
		if k.SpillStoreBytes == nil || k.SpillLoadBytes == nil {
			return nil
		}
		sum := *k.SpillStoreBytes + *k.SpillLoadBytes
		return &sum
	}},
	{"shared", func(k kernelReport) *uint64 { return k.SharedBytes }},
	{"stack", func(k kernelReport) *uint64 { return k.StackBytes }},
	{"size", func(k kernelReport) *uint64 { return k.CodeBytes }},
}

func measureNames() []string { return convert(measures, func(m measure) string { return m.name }) }

type kernelID struct{ name, symbol, arch string }

// figures has a kernel's range for each measure, since several sources may hold the same template instance.
type figures struct {
	kernel kernelReport
	ranges []figureRange
}

func (r *report) machineCode() map[kernelID]figures {
	found := map[kernelID]figures{}
	for _, image := range r.loadedImages() {
		for _, kernel := range image.Kernels {
			if image.Kind != string(fatbin.SASS) {
				continue
			}
			id := kernelID{kernel.Name, kernel.Symbol, image.Arch}
			if _, seen := found[id]; !seen {
				found[id] = figures{kernel, make([]figureRange, len(measures))}
			}
			for i, m := range measures {
				found[id].ranges[i].add(m.of(kernel))
			}
		}
	}
	return found
}

// compare prints the kernels that differ. It fails if a measure in failOn grew, or cannot be judged.
func compare(out io.Writer, older, newer *report, failOn []string) error {
	before, after := older.machineCode(), newer.machineCode()
	all := maps.Clone(before)
	maps.Copy(all, after)
	rows := table{align: "l" + strings.Repeat("r", len(measures))}
	rows.add(slices.Concat([]string{"ARCH"}, convert(measureNames(), strings.ToUpper), []string{"KERNEL"})...)
	grew, unknown := map[string]int{}, map[string]int{}
	for _, id := range slices.SortedFunc(maps.Keys(all), func(a, b kernelID) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.symbol, b.symbol), compareArchs(a.arch, b.arch))
	}) {
		was, is := before[id].ranges, after[id].ranges
		cells, note := convert(all[id].ranges, figureRange.String), ""
		differs := was == nil || is == nil
		if differs {
			note = map[bool]string{true: "  [new]", false: "  [gone]"}[was == nil]
		}
		for i := range min(len(was), len(is)) {
			switch name := measures[i].name; {
			case was[i].known != is[i].known:
				unknown[name]++
			case was[i] != is[i]:
				cells[i], differs = was[i].String()+" -> "+is[i].String(), true
				if is[i].high > was[i].high {
					grew[name]++
				}
			}
		}
		if differs {
			rows.add(slices.Concat([]string{id.arch}, cells, []string{shortName(all[id].kernel, shortNameWidth) + note})...)
		}
	}
	fmt.Fprintf(out, "%s to %s: %d of %s differ, counting each arch\n", printable(older.File.Path), printable(newer.File.Path), len(rows.rows)-1, counted(len(all), "kernel"))
	if len(rows.rows) > 1 {
		fmt.Fprintln(out)
		rows.write(out)
	}
	if len(all) == 0 && len(failOn) > 0 {
		return errors.New("neither file has a kernel as machine code, so --fail-on has nothing to judge; build for an sm_ arch")
	}
	return verdict(failOn, grew, unknown)
}

func verdict(failOn []string, grew, unknown map[string]int) error {
	var findings []string
	for _, name := range failOn {
		if unknown[name] > 0 {
			return fmt.Errorf("only one of the files gives the %s of %s. If the other is a report from an older release, save it again with --json",
				name, counted(unknown[name], "kernel"))
		} else if grew[name] > 0 {
			findings = append(findings, fmt.Sprintf("%d in %s", grew[name], name))
		}
	}
	if len(findings) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s", errGrew, strings.Join(findings, ", "))
}
