package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/text"
)

// ErrGrew is wrapped by the error for a figure that --fail-on names.
var ErrGrew = errors.New("it grew")

// A measure is a column of the comparison, and a value of --fail-on.
type measure struct {
	name string
	of   func(kernelReport) *uint64
}

var measures = []measure{
	{"registers", func(k kernelReport) *uint64 { return k.Registers }},
	{"spills", kernelReport.spills},
	{"shared", func(k kernelReport) *uint64 { return k.SharedBytes }},
	{"stack", func(k kernelReport) *uint64 { return k.StackBytes }},
	{"size", func(k kernelReport) *uint64 { return k.CodeBytes }},
}

func (k kernelReport) spills() *uint64 {
	if k.SpillStoreBytes == nil || k.SpillLoadBytes == nil {
		return nil
	}
	sum := *k.SpillStoreBytes + *k.SpillLoadBytes
	return &sum
}

// total is the measure of a whole file: its bytes of device code.
const total = "total"

// Measures returns the names of what can grow.
func Measures() []string { return append(measureNames(), total) }

func measureNames() []string { return convert(measures, func(m measure) string { return m.name }) }

// A kernelID has no symbol, since the compilers spell that of a static kernel differently, and put the source's id into it.
type kernelID struct{ name, arch string }

func compareKernels(a, b kernelID) int {
	return cmp.Or(strings.Compare(a.name, b.name), compareArchs(a.arch, b.arch))
}

// figures has a kernel's range for each measure, since several sources may hold the same template instance.
type figures struct {
	kernel kernelReport
	ranges []figureRange
}

func (r *Report) machineCode() map[kernelID]figures {
	found := map[kernelID]figures{}
	for _, image := range r.loadedImages() {
		for _, kernel := range image.Kernels {
			if image.Kind != string(fatbin.SASS) {
				continue
			}
			id := kernelID{kernel.Name, image.Arch}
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

// Compare prints the kernels that differ. It fails if a measure in failOn grew, or cannot be judged.
func Compare(out io.Writer, older, newer *Report, failOn []string) error {
	before, after := older.machineCode(), newer.machineCode()
	all := maps.Clone(before)
	maps.Copy(all, after)
	rows := text.Table{Align: "l" + strings.Repeat("r", len(measures))}
	rows.Add(slices.Concat([]string{"ARCH"}, convert(measureNames(), strings.ToUpper), []string{"KERNEL"})...)
	differing := 0
	grew, unknown := map[string]int{}, map[string]int{}
	for _, id := range slices.SortedFunc(maps.Keys(all), compareKernels) {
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
			differing++
			rows.Add(slices.Concat([]string{id.arch}, cells, []string{shortName(all[id].kernel, shortNameWidth) + note})...)
		}
	}
	fmt.Fprintf(out, "%s to %s: %d of %s differ, counting each arch\n",
		text.Printable(older.name), text.Printable(newer.name), differing, text.Counted(len(all), "kernel"))
	bytesBefore, _ := older.DeviceCode()
	bytesAfter, _ := newer.DeviceCode()
	if bytesBefore != bytesAfter {
		fmt.Fprintf(out, "Bytes of device code: %d -> %d\n", bytesBefore, bytesAfter)
	}
	if differing > 0 {
		fmt.Fprintln(out)
		rows.Write(out)
	}

	var findings []string
	for _, name := range failOn {
		switch {
		case name == total:
			if bytesAfter > bytesBefore {
				findings = append(findings, fmt.Sprintf("%d bytes in total", bytesAfter-bytesBefore))
			}
		case len(all) == 0:
			return fmt.Errorf("neither file has a kernel as machine code, so there is nothing to judge its %s by; build for an sm_ arch", name)
		case unknown[name] > 0:
			return fmt.Errorf("only one of %s and %s gives the %s of %s. If the other is a report from an older release, save it again with --json",
				older.name, newer.name, name, text.Counted(unknown[name], "kernel"))
		case grew[name] > 0:
			findings = append(findings, fmt.Sprintf("%s in %s", text.Counted(grew[name], "kernel"), name))
		}
	}
	if len(findings) == 0 {
		return nil
	}
	return fmt.Errorf("%w from %s to %s: %s", ErrGrew, older.name, newer.name, strings.Join(findings, ", "))
}
