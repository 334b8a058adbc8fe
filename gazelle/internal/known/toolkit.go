package known

import (
	"slices"
	"strings"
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

type library struct {
	target string
	// headers holds names, and prefixes that end in *.
	headers    string
	headerOnly bool
}

var libraries = []library{
	{"thrust", "thrust/*", true},
	{"cub", "cub/*", true},
	{"libcudacxx", "cuda/std/* cuda/__* nv/target", true},
	{"profiler_api", "cuda_profiler_api.h cudaProfiler.h", true},
	{"nvtx", "nvtx3/* nvToolsExt*", true},
	{"cublas", "cublas.h cublas_v2.h cublas_api.h cublasXt.h", false},
	{"cublaslt", "cublasLt.h", false},
	{"cufft", "cufft.h cufftXt.h cudalibxt.h", false},
	{"curand", `curand.h curand_kernel.h curand_mtgp32* curand_philox4x32_x.h curand_normal.h curand_uniform.h
		curand_discrete.h curand_lognormal.h curand_poisson.h`, false},
	{"cusolver", "cusolverDn.h cusolverMg.h cusolverRf.h cusolverSp* cusolver_common.h", false},
	{"cusparse", "cusparse.h cusparse_v2.h", false},
	{"npp", "npp.h nppcore.h nppdefs.h nppi.h nppi_* npps.h npps_*", false},
	{"nvjpeg", "nvjpeg.h", false},
	{"nvrtc", "nvrtc.h", false},
	{"nvjitlink", "nvJitLink.h", false},
	{"nvptxcompiler", "nvPTXCompiler.h", false},
	{"nvvm", "nvvm.h", false},
	{"nvml", "nvml.h", false},
	{"cupti", "cupti.h cupti_*", false},
	{"cufile", "cufile.h", false},
	{"cudnn", `cudnn.h cudnn_adv.h cudnn_backend.h cudnn_cnn.h cudnn_graph.h cudnn_ops.h cudnn_version.h`, false},
	{"nccl", "nccl.h", false},
}

const runtimeHeaders = `cuda_runtime.h cuda_runtime_api.h cuda_device_runtime_api.h cuda_fp16.h cuda_fp16.hpp
	cuda_bf16.h cuda_bf16.hpp cuda_fp8.h cuda_fp6.h cuda_fp4.h cuda_occupancy.h cuda_stdint.h cuda_texture_types.h
	cuda_surface_types.h cuComplex.h builtin_types.h channel_descriptor.h common_functions.h device_functions.h
	device_atomic_functions.h device_double_functions.h device_launch_parameters.h device_types.h driver_functions.h
	driver_types.h host_config.h host_defines.h library_types.h math_constants.h math_functions.h sm_20_* sm_30_*
	sm_32_* sm_35_* sm_60_* sm_61_* surface_functions.h surface_indirect_functions.h surface_types.h
	texture_fetch_functions.h texture_indirect_functions.h texture_types.h vector_functions.h vector_types.h crt/*`

const deviceHeaders = `cooperative_groups.h cooperative_groups/* mma.h cuda_pipeline* cuda_awbarrier*`

// Each of these includes a header that the toolkit lacks.
var interop = map[string]string{
	"cuda_gl_interop.h": "GL/gl.h", "cudaGL.h": "GL/gl.h",
	"cuda_egl_interop.h": "EGL/egl.h", "cudaEGL.h": "EGL/egl.h",
	"cuda_vdpau_interop.h": "vdpau/vdpau.h", "cudaVDPAU.h": "vdpau/vdpau.h",
}

var headerNames, headerPrefixes = indexHeaders()

func indexHeaders() (names, prefixes map[string]Needs) {
	names, prefixes = map[string]Needs{}, map[string]Needs{}
	add := func(headers string, needs Needs) {
		for _, header := range strings.Fields(headers) {
			if prefix, ok := strings.CutSuffix(header, "*"); ok {
				prefixes[prefix] = needs
			} else {
				names[header] = needs
			}
		}
	}
	for i, l := range libraries {
		add(l.headers, firstLibrary<<i)
	}
	add(runtimeHeaders, Runtime)
	add(deviceHeaders, Runtime|CUDACompiler)
	add("cuda.h cudaTypedefs.h cudaGL.h cudaEGL.h cudaVDPAU.h", DriverHeader)
	add("cuda_gl_interop.h cuda_egl_interop.h cuda_vdpau_interop.h", Runtime)
	return names, prefixes
}

func needsOf(target string) Needs {
	return firstLibrary << slices.IndexFunc(libraries, func(l library) bool { return l.target == target })
}

var withoutRuntime = needsOf("nvrtc") | needsOf("nvjitlink") | needsOf("nvptxcompiler") | needsOf("nvvm") | needsOf("nvml")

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
	if needs&(needsOf("thrust")|needsOf("cub")) != 0 && name != "thrust/version.h" {
		needs |= CUDACompiler
	}
	// The libraries' headers include the runtime's, and their callers use it without including it again.
	if needs >= firstLibrary && needs&withoutRuntime == 0 {
		needs |= Runtime
	}
	return needs, interop[name]
}

// IsSeparateProduct is true of libraries that @cuda names although a toolkit does not come with them.
func (n Needs) IsSeparateProduct() bool { return n&(needsOf("cudnn")|needsOf("nccl")) != 0 }

// CompilesAtRunTime reports whether NVRTC is among the needs.
func (n Needs) CompilesAtRunTime() bool { return n&needsOf("nvrtc") != 0 }

// Linked returns the needs that add a library, other than the runtime, to a program.
func (n Needs) Linked() Needs {
	linked := DriverCall | OpenMP
	for i, l := range libraries {
		if !l.headerOnly {
			linked |= firstLibrary << i
		}
	}
	return n & linked
}

// Targets names the targets of @cuda that meet the needs. The CUDA rules bring the runtime themselves.
func (n Needs) Targets(cudaRule bool) []string {
	var targets []string
	switch {
	case n&DriverCall != 0:
		targets = append(targets, "cuda")
	case n&(DriverHeader|Runtime) == DriverHeader && !cudaRule:
		targets = append(targets, "cuda_headers")
	}
	if n&Runtime != 0 && !cudaRule {
		targets = append(targets, "cuda_runtime")
	}
	for i, l := range libraries {
		switch {
		case n&(firstLibrary<<i) == 0:
		case l.target == "cufft" && n&FFTCallbacks != 0:
			targets = append(targets, "cufft_static")
		default:
			targets = append(targets, l.target)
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
	case "cuda_runtime", "cuda_headers", "no_cuda_runtime":
		met |= Runtime
	}
	for i, l := range libraries {
		if strings.HasPrefix(target, l.target) || slices.Contains(brings[target], l.target) {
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
	"cublas": {"cublaslt"}, "cusolver": {"cublas", "cublaslt", "cusparse", "nvjitlink"}, "cusparse": {"nvjitlink"},
}

// IsToolkitTarget reports whether Targets can return the name.
func IsToolkitTarget(name string) bool {
	return name == "cuda_headers" || name == "cufft" || slices.Contains((^Needs(0)).Targets(false), name)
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
