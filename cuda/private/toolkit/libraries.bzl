"""The libraries that `@cuda` offers. Each file belongs to one of them."""

load("//cuda/private/toolkit/headers:headers.bzl", "PRODUCT_HEADERS", "TOOLKIT_HEADERS")

visibility("//cuda/...")

# A target with this suffix is empty where the one without it would fail.
IF_PRESENT = ".if_present"

def first_header(name):
    """Returns the header that shows that a library is installed."""
    return (TOOLKIT_HEADERS | PRODUCT_HEADERS)[name].partition(" ")[0]

def _library(component, header = None, files = [], optional = [], plugins = [], relocatable = None, stub = None, needs = [], loads = [], linkopts = []):
    """Describes a target.

    Args:
      component: The component that has it.
      header: A header that must be there.
      files: Libraries that must be there, in link order. A shared one stands for the file that is named by its soname.
      optional: Libraries that only some versions have. One that ends in `*` is a prefix of shared libraries.
      plugins: Prefixes of the files that it loads from its own directory at run time, and that nothing links.
      relocatable: An archive that must be there, and that has code for a device link.
      stub: A library that is linked against and never loaded: the driver's installation has the real one.
      needs: Other targets of `@cuda`.
      loads: Other targets that some of its functions load at run time. It takes those that the toolkit has.
      linkopts: Options for the host link.
    """
    return struct(
        component = component,
        files = files,
        header = header,
        linkopts = linkopts,
        loads = loads,
        needs = needs,
        optional = optional,
        plugins = plugins,
        relocatable = relocatable,
        stub = stub,
    )

_SYSTEM_LIBRARIES = ["-ldl", "-lpthread", "-lrt"]

def _static(component, name, needs = [], optional = []):
    return _library(component, files = [name + "_static.a"], optional = optional, needs = needs, linkopts = _SYSTEM_LIBRARIES)

def _both(component, name, needs = [], also_static = ["culibos_a"], **shared):
    """A library in its shared and its static form. The static one brings no shared library, not even one that it may load."""
    target = name.lower()
    return {
        target: _library(component, files = [name + ".so"], needs = needs, **shared),
        target + "_static": _static(component, name, needs = [need + "_static" for need in needs] + also_static),
    }

_NPPI = ["nppial", "nppicc", "nppidei", "nppif", "nppig", "nppim", "nppist", "nppisu", "nppitc"]

_PAIRS = [
    _both("cublas", "cublas", needs = ["cublaslt"]),
    _both("cublas", "cublasLt", loads = ["nvrtc"]),
    _both("cufile", "cufile", plugins = ["libcufile_rdma"]),
    _both("cupti", "cupti", also_static = [], loads = ["nvperf_host"]),
    _both("curand", "curand"),
    _both("cusparse", "cusparse", needs = ["nvjitlink"]),
    _both("nccl", "nccl", also_static = []),
    _both("npp", "nppc"),
    _both("nvfatbin", "nvfatbin", also_static = []),
    _both("nvjitlink", "nvJitLink", also_static = ["nvptxcompiler"]),
    _both("nvjpeg", "nvjpeg"),
] + [_both("npp", name, needs = ["nppc"]) for name in _NPPI + ["npps"]]

LIBRARIES = {name: library for pair in _PAIRS for name, library in pair.items()} | {
    "crt": _library("crt"),
    "cub": _library("cccl", header = first_header("cub")),
    "cuda": _library("cudart", stub = "cuda"),
    "cuda_runtime": _library("cudart", files = ["cudart.so"], linkopts = _SYSTEM_LIBRARIES),
    "cuda_runtime_static": _static("cudart", "cudart"),
    "cudadevrt_a": _library("cudart", files = ["cudadevrt.a"]),
    "cudnn": _library("cudnn", files = ["cudnn.so"], optional = ["cudnn_*"], loads = ["nvrtc", "cublaslt"]),
    "cudss": _library("cudss", files = ["cudss.so"], plugins = ["libcudss_commlayer_", "libcudss_mtlayer_"], needs = ["cublas"]),
    "cufft": _library("cufft", files = ["cufft.so"], optional = ["cufftw.so"], loads = ["nvrtc", "nvjitlink"]),
    "cufft_static": _library("cufft", files = ["cufftw_static.a"], relocatable = "cufft_static.a", needs = ["culibos_a"], linkopts = ["-ldl", "-lpthread"]),
    "cufft_static_nocallback": _library("cufft", files = ["cufftw_static.a", "cufft_static_nocallback.a"], needs = ["culibos_a"], linkopts = ["-ldl", "-lpthread"]),
    "culibos_a": _library("culibos", files = ["culibos.a"]),
    "cusolver": _library("cusolver", files = ["cusolver.so"], needs = ["cublas", "cusparse"]),
    "cusolver_static": _static(
        "cusolver",
        "cusolver",
        needs = ["cublas_static", "cusparse_static"],
        optional = ["cusolver_lapack_static.a", "cusolver_metis_static.a"],
    ),
    "cusolvermg": _library("cusolver", files = ["cusolverMg.so"], needs = ["cusolver"]),
    "cusparselt": _library("cusparselt", files = ["cusparseLt.so"], needs = ["cusparse_headers"], loads = ["nvrtc"]),
    "cutensor": _library("cutensor", files = ["cutensor.so"], optional = ["cutensorMg.so"], needs = ["cublaslt"], loads = ["nvrtc"]),
    "libcudacxx": _library("cccl", header = first_header("libcudacxx")),
    "no_cuda_runtime": _library("cudart"),
    "npp": _library("npp", needs = ["nppi", "npps"]),
    "npp_static": _library("npp", needs = ["nppi_static", "npps_static"]),
    "nppi": _library("npp", needs = _NPPI),
    "nppi_static": _library("npp", needs = [name + "_static" for name in _NPPI]),
    "nvml": _library("nvml", stub = "nvidia-ml"),
    "nvperf_host": _library("cupti", files = ["nvperf_host.so"]),
    "nvperf_target": _library("cupti", files = ["nvperf_target.so"]),
    "nvptxcompiler": _static("nvptxcompiler", "nvptxcompiler"),
    "nvrtc": _library("nvrtc", files = ["nvrtc.so", "nvrtc-builtins.so"]),
    "nvrtc_static": _static("nvrtc", "nvrtc", needs = ["nvptxcompiler"], optional = ["nvrtc-builtins_static.a"]),
    "nvshmem": _library("nvshmem", relocatable = "nvshmem_device.a", needs = ["nvshmem_host"]),
    "nvshmem_host": _library("nvshmem", files = ["nvshmem_host.so"], plugins = ["nvshmem_bootstrap_", "nvshmem_transport_"], loads = ["nccl"]),
    "nvtx": _library("nvtx", optional = ["nvToolsExt.so"], linkopts = ["-ldl"]),
    "nvtx3": _library("nvtx", linkopts = ["-ldl"]),
    "nvvm": _library("nvvm", header = first_header("nvvm"), files = ["nvvm.so"]),
    "profiler_api": _library("profiler_api"),
    "tensorrt": _library("tensorrt", files = ["nvinfer.so"], optional = ["nvinfer_plugin.so", "nvonnxparser.so"], plugins = ["libnvinfer_builder_resource"]),
    "thrust": _library("cccl", header = first_header("thrust")),
}
