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

// DeviceCode returns the bytes of all fatbins, and their number. It leaves out the placeholders that host objects keep.
func (r *Report) DeviceCode() (bytes uint64, fatbins int) {
	for _, f := range r.Fatbins {
		if len(f.Images) > 0 {
			bytes, fatbins = bytes+f.SizeBytes, fatbins+1
		}
	}
	return bytes, fatbins
}

// A SourceSize is the room that one source, device link or archive member takes in the file.
type SourceSize struct {
	// Origin is empty for what the rules did not build.
	fatbin.Origin
	Name  string
	Bytes uint64
}

const foreign = "(not built by these rules)"

func (f fatbinReport) name() string {
	switch {
	case f.Source != "":
		return f.Source + " of " + f.Target
	case f.Target != "":
		return "the device link of " + f.Target
	}
	return cmp.Or(f.Member, foreign)
}

// Sources ranks what the fatbins were made from, the largest first.
func (r *Report) Sources() []SourceSize {
	sizes := map[string]SourceSize{}
	for _, f := range r.Fatbins {
		if name := f.name(); len(f.Images) > 0 {
			sizes[name] = SourceSize{fatbin.Origin{Target: f.Target, Source: f.Source}, name, sizes[name].Bytes + f.SizeBytes}
		}
	}
	return slices.SortedFunc(maps.Values(sizes), func(a, b SourceSize) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), strings.Compare(a.Name, b.Name))
	})
}

// A KernelSize is one kernel's machine code, before compression, over all archs and copies.
type KernelSize struct {
	Name, ShortName string
	Bytes           uint64
	// Repeated is the part of Bytes that an earlier fatbin holds already, with the same instructions.
	Repeated uint64
	// Copies is how often the file holds the same instructions for one arch, and Holders names where.
	Copies  int
	Holders []string
}

// Kernels ranks the kernels, the largest first.
func (r *Report) Kernels() []KernelSize {
	type code struct {
		name, arch string
		bytes      uint64
		checksum   uint32
	}
	sizes, holders := map[string]KernelSize{}, map[code][]string{}
	for _, f := range r.Fatbins {
		for _, image := range f.Images {
			for _, kernel := range image.Kernels {
				if kernel.CodeBytes == nil || !r.loads(f) {
					continue
				}
				size, key := sizes[kernel.Name], code{kernel.Name, image.Arch, *kernel.CodeBytes, kernel.CodeChecksum}
				if size.Name == "" {
					size.Name, size.ShortName = kernel.Name, shortName(kernel, shortNameWidth)
				}
				size.Bytes += key.bytes
				if holders[key] = append(holders[key], f.name()); len(holders[key]) > 1 {
					size.Repeated += key.bytes
				}
				if len(holders[key]) > size.Copies {
					size.Copies, size.Holders = len(holders[key]), holders[key]
				}
				sizes[kernel.Name] = size
			}
		}
	}
	return slices.SortedFunc(maps.Values(sizes), func(a, b KernelSize) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), strings.Compare(a.Name, b.Name))
	})
}

// Duplicates ranks the kernels that are stored more than once, by the bytes that this wastes.
func Duplicates(kernels []KernelSize) []KernelSize {
	repeated := slices.DeleteFunc(slices.Clone(kernels), func(k KernelSize) bool { return k.Repeated == 0 })
	slices.SortStableFunc(repeated, func(a, b KernelSize) int { return cmp.Compare(b.Repeated, a.Repeated) })
	return repeated
}

func (r *Report) writeSizes(out io.Writer, full bool) {
	name := func(k KernelSize) string { return map[bool]string{false: k.ShortName, true: k.Name}[full] }
	if sources := r.Sources(); slices.ContainsFunc(sources, func(s SourceSize) bool { return s.Name != foreign }) {
		all, _ := r.DeviceCode()
		writeRanking(out, "Sources by size", sources, full, []string{"STORED", "SHARE", "SOURCE"}, func(rows *text.Table, s SourceSize) {
			rows.Add(text.ByteSize(s.Bytes), fmt.Sprintf("%d%%", 100*s.Bytes/max(all, 1)), s.Name)
		})
	}
	kernels := r.Kernels()
	if len(kernels) > 1 {
		writeRanking(out, "Kernels by size, over all archs", kernels, full, []string{"CODE", "KERNEL"}, func(rows *text.Table, k KernelSize) {
			rows.Add(text.ByteSize(k.Bytes), name(k))
		})
	}
	if repeated := Duplicates(kernels); len(repeated) > 0 {
		var wasted uint64
		for _, kernel := range repeated {
			wasted += kernel.Repeated
		}
		title := fmt.Sprintf("Kernels that are stored more than once, which wastes %s", text.ByteSize(wasted))
		writeRanking(out, title, repeated, full, []string{"WASTED", "COPIES", "KERNEL"}, func(rows *text.Table, k KernelSize) {
			rows.Add(text.ByteSize(k.Repeated), strconv.Itoa(k.Copies), name(k))
			holders := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(k.Holders))), func(name string) bool { return name == foreign })
			if most := 3; !full && len(holders) > most {
				holders = append(holders[:most], fmt.Sprintf("%d more", len(holders)-most))
			}
			for _, holder := range holders {
				rows.Add("", "", "  in "+holder)
			}
		})
	}
}

func writeRanking[T any](out io.Writer, title string, ranked []T, full bool, heading []string, add func(*text.Table, T)) {
	listed := len(ranked)
	if !full {
		listed = min(listed, 10)
	}
	rows := text.Table{Align: strings.Repeat("r", len(heading)-1)}
	rows.Add(heading...)
	for _, item := range ranked[:listed] {
		add(&rows, item)
	}
	fmt.Fprintf(out, "\n%s\n", title)
	rows.Write(out)
	if listed < len(ranked) {
		fmt.Fprintf(out, "  --full lists %d more.\n", len(ranked)-listed)
	}
}
