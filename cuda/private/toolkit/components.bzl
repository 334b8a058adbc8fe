"""The parts that NVIDIA ships a toolkit in, and which target of `@cuda` comes from which."""

load(":libraries.bzl", "LIBRARIES")

visibility("//cuda/...")

def _component(keys, header = None):
    """`keys` are its names in a manifest, newest first. `header` shows that it is installed."""
    return struct(header = header, keys = keys)

COMPONENTS = {
    "cccl": _component(["cccl", "cuda_cccl"], "nv/target"),
    "crt": _component(["cuda_crt"], "crt/host_config.h"),
    "cublas": _component(["libcublas"], "cublas_v2.h"),
    "cudart": _component(["cuda_cudart"], "cuda_runtime.h"),
    "cudnn": _component([], "cudnn.h"),
    "cufft": _component(["libcufft"], "cufft.h"),
    "cufile": _component(["libcufile"], "cufile.h"),
    "culibos": _component(["cuda_culibos"]),
    "cupti": _component(["cuda_cupti"], "cupti.h"),
    "curand": _component(["libcurand"], "curand.h"),
    "cusolver": _component(["libcusolver"], "cusolverDn.h"),
    "cusparse": _component(["libcusparse"], "cusparse.h"),
    "nccl": _component([], "nccl.h"),
    "npp": _component(["libnpp"], "npp.h"),
    "nvcc": _component(["cuda_nvcc"]),
    "nvfatbin": _component(["libnvfatbin"], "nvFatbin.h"),
    "nvidia_fs": _component(["nvidia_fs"]),
    "nvjitlink": _component(["libnvjitlink"], "nvJitLink.h"),
    "nvjpeg": _component(["libnvjpeg"], "nvjpeg.h"),
    "nvml": _component(["cuda_nvml_dev"], "nvml.h"),
    "nvprof": _component(["cuda_nvprof"]),
    "nvptxcompiler": _component(["libnvptxcompiler"], "nvPTXCompiler.h"),
    "nvrtc": _component(["cuda_nvrtc"], "nvrtc.h"),
    "nvtx": _component(["cuda_nvtx"], "nvtx3/nvToolsExt.h"),
    "nvvm": _component(["libnvvm"]),
    "profiler_api": _component(["cuda_profiler_api"], "cuda_profiler_api.h"),
}

# CUDA 13 split each of these from another component.
FORMER_HOMES = {"crt": "nvcc", "culibos": "cudart", "nvptxcompiler": "nvcc", "nvvm": "nvcc"}

# What runs, or is read, on the execution platform. Those under nvvm/ are of that component, and the rest of nvcc.
PROGRAMS = {
    "bin2c": "bin/bin2c",
    "cicc": "nvvm/bin/cicc",
    "cudafe": "bin/cudafe++",
    "fatbinary": "bin/fatbinary",
    "libdevice": "nvvm/libdevice/libdevice.10.bc",
    "libdevice.10.bc": "nvvm/libdevice/libdevice.10.bc",
    "libnvvm": "nvvm/lib64/libnvvm.so",
    "link.stub": "bin/crt/link.stub",
    "nvcc": "bin/nvcc",
    "nvlink": "bin/nvlink",
    "ptxas": "bin/ptxas",
}

# Each maps a target to its component.
EXEC_TARGETS = {name: "nvvm" if path.startswith("nvvm/") else "nvcc" for name, path in PROGRAMS.items()} | {
    "compiler_root": "nvcc",
    "tools": "nvcc",
}
TARGETS = {name: library.component for name, library in LIBRARIES.items()} | {
    component + suffix: component
    for component in COMPONENTS
    for suffix in ["_all_files", "_headers", "_license"]
}

# The platforms of NVIDIA's manifests that actions can run on and build for.
PLATFORMS = ["linux-x86_64", "linux-sbsa", "linux-aarch64"]
