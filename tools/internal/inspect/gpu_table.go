package inspect

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/text"
)

var runsTitles = map[string]string{
	runsNative: "natively", runsJIT: "by JIT", runsLTOLink: "by LTO link", runsNever: "not at all",
}

// inPart is the row of the GPUs that have code for some kernels, although a fatbin has nothing for them.
const inPart = "in part"

func (r *Report) writeGPUs(out io.Writer) {
	if len(r.GPUs) == 0 {
		fmt.Fprintln(out, "\nIt has no kernels or device variables, so it needs no particular GPU.")
		return
	}
	gpus := map[string][]string{}
	add := func(name, runs string, kernels int) {
		if runs == runsNever && kernels > 0 && r.KernelCount > 0 {
			share := max(100*kernels/r.KernelCount, 1)
			name, runs = fmt.Sprintf("%s %d%%", name, share), inPart
		}
		gpus[runs] = append(gpus[runs], name)
	}
	for _, gpu := range r.GPUs {
		name := gpu.ComputeCapability
		if gpu.Example != "" {
			name += " (" + gpu.Example + ")"
		}
		add(name, gpu.Runs, gpu.KernelsThatRun)
	}
	if r.LaterGPUs != "" {
		add("later generations", r.LaterGPUs, r.KernelsThatRunLater)
	}

	rows, hasShares := text.Table{Align: "l"}, len(gpus[inPart]) > 0
	// A stored report may have values that a later release added.
	for _, runs := range slices.Concat([]string{runsNative, runsJIT, runsLTOLink, inPart, runsNever}, slices.Sorted(maps.Keys(gpus))) {
		title := cmp.Or(runsTitles[runs], runs)
		for _, line := range text.Wrap(gpus[runs], ",", text.LineWidth-len("  by LTO link  ")) {
			rows.Add(title, line)
			title = ""
		}
		delete(gpus, runs)
	}
	if r.NeedsDeviceLink {
		fmt.Fprintln(out, "\nAfter a device link, it runs on")
	} else {
		fmt.Fprintln(out, "\nIt runs on")
	}
	rows.Write(out)
	if hasShares {
		fmt.Fprintf(out, "  Each share is of the file's %s.\n", text.Counted(r.KernelCount, "kernel"))
	}
	r.writeLackingFatbins(out)
}

// writeLackingFatbins explains the GPUs that the list of images seems to cover, but one source does not.
func (r *Report) writeLackingFatbins(out io.Writer) {
	const mostListed = 5
	lacking := map[int][]string{}
	for _, gpu := range r.GPUs {
		for _, index := range gpu.LackingFatbins {
			lacking[index] = append(lacking[index], gpu.ComputeCapability)
		}
	}
	for listed, index := range slices.Sorted(maps.Keys(lacking)) {
		if listed == mostListed {
			fmt.Fprintf(out, "  The same goes for %s; --json has them all.\n", text.Counted(len(lacking)-listed, "more fatbin"))
			break
		}
		sentence := fmt.Sprintf("%s, has nothing for %s.", r.fatbinTitle(index), strings.Join(lacking[index], ", "))
		if kernel, found := r.firstKernel(index); found {
			sentence += " It holds " + shortName(kernel, shortNameWidth) + "."
		}
		fmt.Fprintln(out, " ", text.Printable(sentence))
	}
}

func (r *Report) firstKernel(index int) (kernelReport, bool) {
	if index >= 0 && index < len(r.Fatbins) {
		for _, image := range r.Fatbins[index].Images {
			if len(image.Kernels) > 0 {
				return image.Kernels[0], true
			}
		}
	}
	return kernelReport{}, false
}
