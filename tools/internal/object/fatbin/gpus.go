package fatbin

import (
	"maps"
	"slices"
)

// Support says how code gets onto a GPU. A greater value is better.
type Support int

// The ways in which code gets onto a GPU.
const (
	NoSupport Support = iota
	ByLTOLink         // Only LTO IR fits, so a device link for that GPU has to generate the code.
	ByJIT
	Native
)

// LaterGPU stands for the generations after every one that exists.
const LaterGPU Capability = 10000

// A Verdict says how a whole file runs on the GPUs of one compute capability.
type Verdict struct {
	Support Support
	// Lacking has the indexes of the fatbins with nothing for that GPU, if other fatbins do have something.
	Lacking []int
	// Kernels counts the file's distinct kernels that this GPU has code for.
	Kernels int
}

var exampleGPUs = map[Capability]string{
	50: "GTX 750", 52: "GTX 900", 60: "P100", 61: "GTX 10", 70: "V100", 75: "T4", 80: "A100", 86: "RTX 30",
	87: "Orin", 89: "RTX 40", 90: "H100", 100: "B200", 103: "B300", 107: "", 110: "Thor", 120: "RTX 50", 121: "GB10",
}

// Example names a product that has this capability, or is empty.
func (c Capability) Example() string { return exampleGPUs[c] }

// isTegra is true of the Jetson chips, which NVIDIA's promises between minor versions leave out.
// 10.1 is what CUDA 12 calls 11.0.
func (c Capability) isTegra() bool {
	return slices.Contains([]Capability{32, 53, 62, 72, 87, 101, 110}, c)
}

// extends says whether c is base, or a later member of its family.
func (c Capability) extends(base Capability) bool {
	return c == base || c.major() == base.major() && c > base && !c.isTegra() && !base.isTegra()
}

// support follows the compatibility rules of the CUDA Programming Guide.
func (i Image) support(gpu Capability) Support {
	var fits bool
	switch base := i.Arch.Capability; {
	case i.Arch.Suffix == "a":
		fits = gpu == base
	case i.Arch.Suffix == "f" || i.Kind == SASS:
		fits = gpu.extends(base)
	default:
		fits = gpu >= base
	}
	switch {
	case fits && i.Kind == SASS:
		return Native
	case fits && i.Kind == PTX:
		return ByJIT
	case fits && i.Kind == LTOIR:
		return ByLTOLink
	}
	return NoSupport
}

func (f Fatbin) support(gpu Capability) Support {
	best := NoSupport
	for _, image := range f.Images {
		best = max(best, image.support(gpu))
	}
	return best
}

// isUsed says whether anything would make the runtime load the fatbin. nvcc links one that holds nothing,
// and has no PTX, into every program; that one does not keep the program off any GPU.
func (f Fatbin) isUsed() bool {
	return slices.ContainsFunc(f.Images, func(image Image) bool {
		return len(image.Kernels) > 0 || image.HasVariables || image.Opaque || f.Relocatable
	})
}

// decides says whether the fatbin is needed on every GPU. After a device link, its inputs are not.
func (f *File) decides(fatbin Fatbin) bool {
	linked := f.DeviceLinked || f.Format == FormatProgram
	return fatbin.isUsed() && (!fatbin.Relocatable || !linked || fatbin.LinkedByDriver)
}

// markLinkedByDriver finds the inputs of a link that was only for PTX.
func (f *File) markLinkedByDriver() {
	if !f.DeviceLinked {
		return
	}
	loadable := map[string]bool{}
	for _, fatbin := range f.Fatbins {
		if !fatbin.Relocatable {
			fatbin.addKernels(loadable)
		}
	}
	// Plain nvcc's link drops the kernels that nothing launches, so there only a link without any result counts.
	hasResult := slices.ContainsFunc(f.Fatbins, func(fatbin Fatbin) bool { return fatbin.Relocatable && fatbin.hasAny(loadable) })
	for i, fatbin := range f.Fatbins {
		hasPTX := slices.ContainsFunc(fatbin.Images, func(image Image) bool { return image.Kind == PTX && len(image.Kernels) > 0 })
		f.Fatbins[i].LinkedByDriver = fatbin.Relocatable && hasPTX && !fatbin.hasAny(loadable) && (fatbin.Target != "" || !hasResult)
	}
}

func (f Fatbin) hasKernels() bool {
	return slices.ContainsFunc(f.Images, func(image Image) bool { return len(image.Kernels) > 0 })
}

func (f Fatbin) hasAny(symbols map[string]bool) bool {
	return slices.ContainsFunc(f.Images, func(image Image) bool {
		return slices.ContainsFunc(image.Kernels, func(kernel Kernel) bool { return symbols[kernel.Symbol] })
	})
}

func (f Fatbin) addKernels(symbols map[string]bool) {
	for _, image := range f.Images {
		for _, kernel := range image.Kernels {
			symbols[kernel.Symbol] = true
		}
	}
}

// NeedsDeviceLink says whether the file has relocatable code that has not been linked.
func (f *File) NeedsDeviceLink() bool {
	return slices.ContainsFunc(f.Fatbins, func(fatbin Fatbin) bool {
		return fatbin.Relocatable && !fatbin.LinkedByDriver && f.decides(fatbin)
	})
}

// GPUs returns, in order, the well-known compute capabilities and any others that the file names.
// It returns none if the file has no device code that would be loaded.
func (f *File) GPUs() []Capability {
	if !slices.ContainsFunc(f.Fatbins, f.decides) {
		return nil
	}
	gpus := maps.Clone(exampleGPUs)
	for _, fatbin := range f.Fatbins {
		for _, image := range fatbin.Images {
			gpus[image.Arch.Capability] = ""
		}
	}
	return slices.Sorted(maps.Keys(gpus))
}

// RunsOn gives the support of the worst fatbin, since a program may launch a kernel from any of them.
func (f *File) RunsOn(gpu Capability) Verdict {
	verdict, best := Verdict{Support: Native}, NoSupport
	relinkable := f.relinkableKernels(gpu)
	running := map[string]bool{}
	for index, fatbin := range f.Fatbins {
		if !f.decides(fatbin) {
			continue
		}
		support := fatbin.support(gpu)
		if fatbin.LinkedByDriver {
			support = NoSupport
		}
		if support < ByJIT && fatbin.hasOnly(relinkable) {
			support = ByJIT
		}
		for _, image := range fatbin.Images {
			for _, kernel := range image.Kernels {
				if support > NoSupport && (image.support(gpu) == support || relinkable[kernel.Symbol]) {
					running[kernel.Symbol] = true
				}
			}
		}
		if support == NoSupport {
			verdict.Lacking = append(verdict.Lacking, index)
		}
		verdict.Support, best = min(verdict.Support, support), max(best, support)
	}
	// A link leaves out the sources whose supported_archs lack its arch.
	for index, fatbin := range f.Fatbins {
		if fatbin.Target != "" && fatbin.Relocatable && !f.decides(fatbin) && fatbin.hasKernels() && !fatbin.hasAny(running) {
			verdict.Support, verdict.Lacking = NoSupport, append(verdict.Lacking, index)
		}
	}
	verdict.Kernels = len(running)
	if best == NoSupport {
		verdict.Lacking = nil
	}
	return verdict
}

// KernelCount returns the number of distinct kernels in the fatbins that decide where the file runs.
func (f *File) KernelCount() int {
	kernels := map[string]bool{}
	for _, fatbin := range f.Fatbins {
		if f.decides(fatbin) {
			fatbin.addKernels(kernels)
		}
	}
	return len(kernels)
}

// relinkableKernels returns the kernels that the driver can get by repeating the device link at load time.
// That takes PTX or fitting SASS for every input of the link.
func (f *File) relinkableKernels(gpu Capability) map[string]bool {
	if !f.DeviceLinked {
		return nil
	}
	kernels := map[string]bool{}
	for _, fatbin := range f.Fatbins {
		if !fatbin.Relocatable || !fatbin.isUsed() {
			continue
		}
		if fatbin.support(gpu) < ByJIT {
			return nil
		}
		fatbin.addKernels(kernels)
	}
	return kernels
}

// hasOnly says whether the fatbin has kernels, all of them in the set.
func (f Fatbin) hasOnly(kernels map[string]bool) bool {
	found := false
	for _, image := range f.Images {
		for _, kernel := range image.Kernels {
			if found = kernels[kernel.Symbol]; !found {
				return false
			}
		}
	}
	return found
}
