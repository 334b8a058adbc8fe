"""The libraries that `@cuda` offers."""

def _library(header = None, shared = [], static = [], stub = None, linkopts = []):
    """Describes a target. Each of `shared` and `static` lists the library first, and then those that it needs.

    A `stub` is linked against and never loaded: the driver's installation has the real library.
    """
    return struct(header = header, linkopts = linkopts, shared = shared, static = static, stub = stub)

_SYSTEM = ["-ldl", "-lpthread", "-lrt"]
_NPP = ["nppial", "nppicc", "nppidei", "nppif", "nppig", "nppim", "nppist", "nppisu", "nppitc"]

LIBRARIES = {
    "cub": _library(header = "cub/cub.cuh"),
    "cublas": _library(shared = ["cublas", "cublasLt"]),
    "cublaslt": _library(shared = ["cublasLt"]),
    "cuda": _library(stub = "cuda"),
    "cuda_runtime": _library(shared = ["cudart"]),
    "cuda_runtime_static": _library(static = ["cudart_static"], linkopts = _SYSTEM),
    "cudnn": _library(shared = ["cudnn"]),
    "cufft": _library(shared = ["cufft"]),
    "cufile": _library(shared = ["cufile"]),
    "cupti": _library(shared = ["cupti"]),
    "curand": _library(shared = ["curand"]),
    "cusolver": _library(shared = ["cusolver", "cublas", "cublasLt", "cusparse", "nvJitLink"]),
    "cusparse": _library(shared = ["cusparse", "nvJitLink"]),
    "libcudacxx": _library(header = "cuda/std/version"),
    "nccl": _library(shared = ["nccl"]),
    "npp": _library(shared = _NPP + ["npps", "nppc"]),
    "nppc": _library(shared = ["nppc"]),
    "nppi": _library(shared = _NPP + ["nppc"]),
    "nvjitlink": _library(shared = ["nvJitLink"]),
    "nvjpeg": _library(shared = ["nvjpeg"]),
    "nvml": _library(stub = "nvidia-ml"),
    "nvrtc": _library(shared = ["nvrtc", "nvrtc-builtins"]),
    "nvtx": _library(header = "nvtx3/nvToolsExt.h", linkopts = ["-ldl"]),
    "profiler_api": _library(header = "cuda_profiler_api.h"),
    "thrust": _library(header = "thrust/version.h"),
} | {name: _library(shared = [name, "nppc"]) for name in _NPP + ["npps"]}
