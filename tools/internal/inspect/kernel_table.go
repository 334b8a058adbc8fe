package inspect

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/fatbin"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/text"
)

const (
	unknownFigure  = "-"
	shortNameWidth = 68
)

// A figureRange is one figure of one kernel, over several images.
type figureRange struct {
	known     bool
	low, high uint64
}

func (r *figureRange) add(figure *uint64) {
	switch {
	case figure == nil:
	case r.known:
		r.low, r.high = min(r.low, *figure), max(r.high, *figure)
	default:
		*r = figureRange{true, *figure, *figure}
	}
}

func (r figureRange) String() string {
	switch {
	case !r.known:
		return unknownFigure
	case r.low == r.high:
		return strconv.FormatUint(r.low, 10)
	}
	return fmt.Sprintf("%d-%d", r.low, r.high)
}

type kernelSummary struct {
	symbol, name             string
	registers, shared, stack figureRange
	archs                    map[string]bool // Those with SASS.
}

// loads is false for the inputs of a finished link. They repeat its kernels, with other figures, and add those that it dropped.
func (r *Report) loads(f fatbinReport) bool {
	return !f.Relocatable || f.LinkedByDriver || r.NeedsDeviceLink
}

func (r *Report) loadedImages() []imageReport {
	var images []imageReport
	for _, f := range r.Fatbins {
		if r.loads(f) {
			images = append(images, f.Images...)
		}
	}
	return images
}

// summarizeKernels merges each kernel's images. It also returns the architectures that have any kernel as SASS.
func (r *Report) summarizeKernels() (kernels map[string]*kernelSummary, archs map[string]bool) {
	kernels, archs = map[string]*kernelSummary{}, map[string]bool{}
	for _, image := range r.loadedImages() {
		for _, kernel := range image.Kernels {
			summary := kernels[kernel.Symbol]
			if summary == nil {
				summary = &kernelSummary{symbol: kernel.Symbol, name: shortName(kernel, shortNameWidth), archs: map[string]bool{}}
				kernels[kernel.Symbol] = summary
			}
			summary.add(kernel, image)
		}
	}
	for _, summary := range kernels {
		maps.Copy(archs, summary.archs)
	}
	return kernels, archs
}

func (s *kernelSummary) add(kernel kernelReport, image imageReport) {
	s.registers.add(kernel.Registers)
	s.shared.add(kernel.SharedBytes)
	s.stack.add(kernel.StackBytes)
	if image.Kind == string(fatbin.SASS) {
		s.archs[image.Arch] = true
	}
}

// writeKernelSummary prints a row for each kernel, however many architectures there are.
func (r *Report) writeKernelSummary(out io.Writer) {
	kernels, archs := r.summarizeKernels()
	if len(kernels) == 0 {
		return
	}
	rows := text.Table{Align: "rrr"}
	rows.Add("REGISTERS", "SHARED", "STACK", "KERNEL")
	for _, kernel := range slices.SortedFunc(maps.Values(kernels), func(a, b *kernelSummary) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.symbol, b.symbol))
	}) {
		name := kernel.name
		if len(kernel.archs) > 0 && len(kernel.archs) < len(archs) {
			name += "  [only " + strings.Join(slices.SortedFunc(maps.Keys(kernel.archs), compareArchs), " ") + "]"
		}
		rows.Add(kernel.registers.String(), kernel.shared.String(), kernel.stack.String(), name)
	}
	fmt.Fprintln(out)
	rows.Write(out)
	if len(archs) > 1 {
		fmt.Fprintln(out, "  Sizes are in bytes, and ranges span the architectures. --full lists each, with whole names.")
	}
}

// writeEveryKernel prints each kernel's name, and under it a row for each image that has it.
func writeEveryKernel(out io.Writer, f fatbinReport) {
	type identity struct{ name, symbol string }
	tables := map[identity]*text.Table{}
	images := slices.SortedStableFunc(slices.Values(f.Images), func(a, b imageReport) int { return compareArchs(a.Arch, b.Arch) })
	for _, image := range images {
		for _, kernel := range image.Kernels {
			key := identity{kernel.Name, kernel.Symbol}
			if tables[key] == nil {
				tables[key] = &text.Table{Align: "llrrr"}
				tables[key].Add("", "ARCH", "REGISTERS", "SHARED", "STACK", "")
			}
			tables[key].Add("", image.Arch, figure(kernel.Registers), figure(kernel.SharedBytes), figure(kernel.StackBytes), "")
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(tables), func(a, b identity) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.symbol, b.symbol))
	}) {
		fmt.Fprintf(out, "\n  %s\n", text.Printable(key.name))
		tables[key].Write(out)
	}
}

func figure(value *uint64) string {
	if value == nil {
		return unknownFigure
	}
	return strconv.FormatUint(*value, 10)
}
