package known

import (
	"maps"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/cuda/private/toolkit/headers"
)

// Needs is a set of things that a file requires of the toolkit and the toolchain.
type Needs uint64

// The needs that are not simply a target of @cuda.
const (
	// CUDACompiler is needed by code that a C++ compiler cannot build.
	CUDACompiler Needs = 1 << iota
	OpenMP
	// DriverHeader and DriverCall need the driver library only together. Many sources include cuda.h just
	// for CUDA_VERSION, and linking the driver would stop them from starting on a machine without one.
	DriverHeader
	DriverCall
	Runtime
	// FFTCallbacks work only with the static cuFFT. With the shared one a program links, and fails on the GPU.
	FFTCallbacks
	firstLibrary
)

// libraries has the targets of @cuda that have headers of their own. Each has a bit in Needs.
var libraries = slices.Concat(slices.Sorted(maps.Keys(headers.Toolkit)), products)

var (
	products   = slices.Sorted(maps.Keys(headers.Products))
	headerOnly = needsOf("thrust", "cub", "libcudacxx", "profiler_api", "nvtx")
)

// Each of these includes a header that the toolkit lacks.
var interop = map[string]string{
	"cuda_gl_interop.h": "GL/gl.h", "cudaGL.h": "GL/gl.h",
	"cuda_egl_interop.h": "EGL/egl.h", "cudaEGL.h": "EGL/egl.h",
	"cuda_vdpau_interop.h": "vdpau/vdpau.h", "cudaVDPAU.h": "vdpau/vdpau.h",
}

var headerNames, headerPrefixes = indexHeaders()

func indexHeaders() (names, prefixes map[string]Needs) {
	names, prefixes = map[string]Needs{}, map[string]Needs{}
	add := func(patterns []string, needs Needs) {
		for _, header := range patterns {
			if prefix, ok := strings.CutSuffix(header, "*"); ok {
				prefixes[prefix] = needs
			} else {
				names[header] = needs
			}
		}
	}
	for _, target := range libraries {
		add(slices.Concat(headers.Toolkit[target], headers.Products[target]), needsOf(target))
	}
	add(headers.Core["runtime"], Runtime)
	add(headers.Core["device"], Runtime|CUDACompiler)
	add(headers.Core["driver"], DriverHeader)
	return names, prefixes
}

func needsOf(targets ...string) (needs Needs) {
	for _, target := range targets {
		needs |= firstLibrary << slices.Index(libraries, target)
	}
	return needs
}

var (
	withoutRuntime   = needsOf("nvrtc", "nvjitlink", "nvfatbin", "nvptxcompiler", "nvvm", "nvml")
	separateProducts = needsOf(products...)
	linked           = DriverCall | OpenMP | needsOf(libraries...)&^headerOnly
)

// ToolkitHeader returns what including a header needs, or 0 if it is not the toolkit's. also names a header
// from outside the toolkit that it includes.
func ToolkitHeader(name string) (needs Needs, also string) {
	needs = headerNames[name]
	for prefix, prefixNeeds := range headerPrefixes {
		if strings.HasPrefix(name, prefix) {
			needs = prefixNeeds
		}
	}
	// Many projects have a cuda/ directory, but only libcu++ has headers there without a suffix.
	if strings.HasPrefix(name, "cuda/") && !strings.Contains(name, ".") {
		needs = needsOf("libcudacxx")
	}
	if needs&needsOf("thrust", "cub") != 0 && name != "thrust/version.h" {
		needs |= CUDACompiler
	}
	// The libraries' headers include the runtime's, and their callers use it without including it again.
	if needs >= firstLibrary && needs&withoutRuntime == 0 {
		needs |= Runtime
	}
	return needs, interop[name]
}

// IsSeparateProduct is true of libraries that @cuda names although a toolkit does not come with them.
func (n Needs) IsSeparateProduct() bool { return n&separateProducts != 0 }

// CompilesAtRunTime reports whether NVRTC is among the needs.
func (n Needs) CompilesAtRunTime() bool { return n&needsOf("nvrtc") != 0 }

// Linked returns the needs that add a library, other than the runtime, to a program.
func (n Needs) Linked() Needs { return n & linked }

// Targets names the targets of @cuda that meet the needs. The CUDA rules bring the runtime themselves.
func (n Needs) Targets(cudaRule bool) []string {
	var targets []string
	switch {
	case n&DriverCall != 0:
		targets = append(targets, "cuda")
	case n&(DriverHeader|Runtime) == DriverHeader && !cudaRule:
		targets = append(targets, "no_cuda_runtime")
	}
	if n&Runtime != 0 && !cudaRule {
		targets = append(targets, "cuda_runtime")
	}
	for i, library := range libraries {
		switch {
		case n&(firstLibrary<<i) == 0:
		case library == "cufft" && n&FFTCallbacks != 0:
			targets = append(targets, "cufft_static")
		default:
			targets = append(targets, library)
		}
	}
	return targets
}

// MetBy returns the needs that a dep on a target of @cuda meets. Every target brings the toolkit's own headers.
func MetBy(target string) Needs {
	met := DriverHeader
	switch target = strings.TrimSuffix(target, "_static"); target {
	case "cuda":
		met |= DriverCall
	case "cuda_runtime", "no_cuda_runtime":
		met |= Runtime
	case "cuda_headers": // it links nothing
		met |= Runtime | headerOnly
	}
	for i, library := range libraries {
		if strings.HasPrefix(target, library) || slices.Contains(brings[target], library) {
			met |= firstLibrary << i
		}
	}
	if met.Linked()&^withoutRuntime >= firstLibrary {
		met |= Runtime
	}
	return met
}

// brings holds the libraries that come with another.
var brings = map[string][]string{
	"cublas": {"cublaslt"}, "cusparse": {"nvjitlink"}, "cudss": {"cublas", "cublaslt"}, "cutensor": {"cublaslt"},
	"cusolver": {"cublas", "cublaslt", "cusparse", "nvjitlink"}, "cusolvermg": {"cublas", "cublaslt", "cusparse", "nvjitlink"},
}

// IsToolkitTarget reports whether Targets can return the name.
func IsToolkitTarget(name string) bool {
	return name == "cuda_headers" || name == "no_cuda_runtime" || name == "cufft" || slices.Contains((^Needs(0)).Targets(false), name)
}

// IsToolkitLabel is IsToolkitTarget for a dep.
func IsToolkitLabel(dep string) bool {
	name, ok := strings.CutPrefix(dep, "@cuda//:")
	return dep == "@cuda" || ok && IsToolkitTarget(name)
}

// DeviceRuntimeCalls are the runtime's functions that device code may call, and that only relocatable code can link.
// cudaGridDependencySynchronize, cudaTriggerProgrammaticLaunchCompletion and cudaGraphSetConditional are built in.
var DeviceRuntimeCalls = strings.Fields(`cudaDeviceGetAttribute cudaDeviceGetCacheConfig cudaDeviceGetLimit
	cudaDeviceGetSharedMemConfig cudaDeviceSynchronize cudaEventCreateWithFlags cudaEventDestroy cudaEventRecord
	cudaEventRecordWithFlags cudaFree cudaFuncGetAttributes cudaGetCurrentGraphExec cudaGetDevice cudaGetDeviceCount
	cudaGetErrorName cudaGetErrorString cudaGetLastError cudaGetParameterBuffer cudaGetParameterBufferV2
	cudaGraphKernelNodeSetEnabled cudaGraphKernelNodeSetGridDim cudaGraphKernelNodeSetParam cudaGraphKernelNodeUpdatesApply
	cudaGraphLaunch cudaLaunchDevice cudaLaunchDeviceV2 cudaMalloc cudaMemcpy2DAsync cudaMemcpy3DAsync cudaMemcpyAsync
	cudaMemset2DAsync cudaMemset3DAsync cudaMemsetAsync cudaOccupancyMaxActiveBlocksPerMultiprocessor
	cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags cudaPeekAtLastError cudaRuntimeGetVersion
	cudaStreamCreateWithFlags cudaStreamDestroy cudaStreamWaitEvent`)

// FFTCallbackNames are the function that sets a callback, and the types of one.
const FFTCallbackNames = `cufftXtSetCallback cufftCallbackLoadC cufftCallbackLoadZ cufftCallbackLoadR cufftCallbackLoadD
	cufftCallbackStoreC cufftCallbackStoreZ cufftCallbackStoreR cufftCallbackStoreD`
