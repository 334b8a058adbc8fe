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

// WriteTables prints the report for people. The caller's writer keeps any error.
func (r *Report) WriteTables(out io.Writer, full bool) {
	deviceBytes, filled := r.DeviceCode()
	contents := "no device code"
	if filled > 0 {
		contents = fmt.Sprintf("%s of device code in %s", text.ByteSize(deviceBytes), text.Counted(filled, "fatbin"))
	}
	kind := strings.ReplaceAll(r.File.Kind, "_", " ")
	fmt.Fprintln(out, text.Printable(fmt.Sprintf("%s: %s, %s, with %s", r.File.Path, kind, text.ByteSize(r.File.SizeBytes), contents)))
	for _, sentence := range r.Unread {
		fmt.Fprintln(out, "Not read:", text.Printable(sentence))
	}
	if len(r.Fatbins) == 0 {
		return
	}
	if full {
		for index, f := range r.Fatbins {
			if len(f.Images) == 0 {
				continue
			}
			fmt.Fprintf(out, "\n%s\n", text.Printable(r.fatbinTitle(index)))
			writeImages(out, []fatbinReport{f})
			writeEveryKernel(out, f)
		}
	} else {
		fmt.Fprintln(out)
		writeImages(out, r.Fatbins)
		r.writeKernelSummary(out)
	}
	r.writeSizes(out, full)
	r.writeGPUs(out)
}

func (r *Report) fatbinTitle(index int) string {
	title := fmt.Sprintf("Fatbin %d", index)
	if index < 0 || index >= len(r.Fatbins) {
		return title
	}
	f := r.Fatbins[index]
	switch {
	case f.Source != "":
		return fmt.Sprintf("%s, from %s of %s", title, f.Source, f.Target)
	case f.Target != "":
		return fmt.Sprintf("%s, the device link of %s", title, f.Target)
	case f.Member != "":
		title += " of " + f.Member
	}
	return fmt.Sprintf("%s, at byte %d", title, f.Offset)
}

var kindTitles = map[string]string{string(fatbin.SASS): "SASS", string(fatbin.PTX): "PTX", string(fatbin.LTOIR): "LTO IR"}

type imageGroup struct {
	arch, code  string
	relocatable bool
}

type imageTotals struct {
	images       int
	opaque       bool
	stored, size uint64
	kernels      map[string]bool
	compressions map[string]bool
}

// writeImages prints a row for each architecture and form of code.
func writeImages(out io.Writer, fatbins []fatbinReport) {
	groups := map[imageGroup]*imageTotals{}
	for _, f := range fatbins {
		for _, image := range f.Images {
			code := strings.TrimSpace(cmp.Or(kindTitles[image.Kind], image.Kind) + " " + image.PTXVersion)
			group := imageGroup{image.Arch, code, f.Relocatable}
			if groups[group] == nil {
				groups[group] = &imageTotals{kernels: map[string]bool{}, compressions: map[string]bool{}}
			}
			groups[group].add(image)
		}
	}
	if len(groups) == 0 {
		fmt.Fprintln(out, "  No images.")
		return
	}
	rows := text.Table{Align: "llrrrr"}
	rows.Add("ARCH", "CODE", "IMAGES", "KERNELS", "SIZE", "STORED", "COMPRESSION")
	for _, group := range slices.SortedFunc(maps.Keys(groups), compareGroups) {
		totals, code := groups[group], group.code
		if group.relocatable {
			code += ", relocatable"
		}
		kernels := strconv.Itoa(len(totals.kernels))
		if totals.opaque {
			kernels = unknownFigure
		}
		rows.Add(group.arch, code, strconv.Itoa(totals.images), kernels, text.ByteSize(totals.size), text.ByteSize(totals.stored),
			strings.Join(slices.Sorted(maps.Keys(totals.compressions)), ", "))
	}
	rows.Write(out)
}

func (t *imageTotals) add(image imageReport) {
	t.images++
	t.opaque = t.opaque || image.Opaque
	t.stored += image.StoredBytes
	t.size += image.SizeBytes
	t.compressions[image.Compression] = true
	for _, kernel := range image.Kernels {
		t.kernels[kernel.Symbol] = true
	}
}

func compareGroups(a, b imageGroup) int {
	if a.relocatable != b.relocatable {
		if a.relocatable {
			return 1
		}
		return -1
	}
	return cmp.Or(compareArchs(a.arch, b.arch), strings.Compare(a.code, b.code))
}

// compareArchs puts sm_90 before compute_90, and both before sm_100.
func compareArchs(a, b string) int {
	first, _ := fatbin.ParseArch(a)
	second, _ := fatbin.ParseArch(b)
	return cmp.Or(cmp.Compare(first.Capability, second.Capability), strings.Compare(first.Suffix, second.Suffix), strings.Compare(b, a))
}
