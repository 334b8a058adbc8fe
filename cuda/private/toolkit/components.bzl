"""The parts that NVIDIA ships a toolkit in, and which target of `@cuda` comes from which."""

load("//cuda/private/toolkit/headers:headers.bzl", "PRODUCT_HEADERS")
load(":libraries.bzl", "IF_PRESENT", "LIBRARIES", "first_header")

visibility("//cuda/...")

def _component(keys, header = None):
    """`keys` are its names in CUDA's manifest, newest first. `header` shows that it is installed."""
    return struct(header = header, keys = keys)

_LIBRARY_KEYS = {name: "lib" + name for name in "cublas cufft cufile curand cusolver cusparse npp nvfatbin nvjitlink nvjpeg nvptxcompiler".split(" ")} | {
    "cupti": "cuda_cupti",
    "nvml": "cuda_nvml_dev",
    "nvrtc": "cuda_nvrtc",
    "nvtx": "cuda_nvtx",
    "profiler_api": "cuda_profiler_api",
}

# The components that `cuda_headers` and `cuda_all_files` add to the compiler and the runtime.
TOOLKIT_LIBRARIES = list(_LIBRARY_KEYS)

COMPONENTS = {name: _component([key], first_header(name)) for name, key in _LIBRARY_KEYS.items()} | {
    name: _component([], first_header(name))
    for name in PRODUCT_HEADERS
} | {
    "cccl": _component(["cccl", "cuda_cccl"], "nv/target"),
    # Where NVIDIA packs no forward-compatibility driver by itself, the same libraries are in the whole driver's archive.
    "compat": _component(["cuda_compat", "cuda_compat_orin", "nvidia_driver"]),
    "crt": _component(["cuda_crt"], "crt/host_config.h"),
    "cudart": _component(["cuda_cudart"], "cuda_runtime.h"),
    "culibos": _component(["cuda_culibos"]),
    "cuobjdump": _component(["cuda_cuobjdump"]),
    "cuxxfilt": _component(["cuda_cuxxfilt"]),
    "nvcc": _component(["cuda_nvcc"]),
    "nvdisasm": _component(["cuda_nvdisasm"]),
    "nvidia_fs": _component(["nvidia_fs"]),
    "nvprof": _component(["cuda_nvprof"]),
    "nvprune": _component(["cuda_nvprune"]),
    "nvvm": _component(["libnvvm"]),
    "sanitizer": _component(["cuda_sanitizer_api"]),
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

# The programs that users run, each with its component and its path.
RUNNABLE = {
    "compute-sanitizer": struct(component = "sanitizer", path = "compute-sanitizer/compute-sanitizer"),
    "cu++filt": struct(component = "cuxxfilt", path = "bin/cu++filt"),
    "cuobjdump": struct(component = "cuobjdump", path = "bin/cuobjdump"),
    "nvdisasm": struct(component = "nvdisasm", path = "bin/nvdisasm"),
    "nvprune": struct(component = "nvprune", path = "bin/nvprune"),
}

# Each maps a target to its component.
EXEC_TARGETS = {name: "nvvm" if path.startswith("nvvm/") else "nvcc" for name, path in PROGRAMS.items()} | {
    "compiler_root": "nvcc",
    "tools": "nvcc",
    "tools.nvdisasm" + IF_PRESENT: "nvdisasm",
}
TARGETS = {name: each.component for name, each in (LIBRARIES | RUNNABLE).items()} | {
    name + IF_PRESENT: LIBRARIES[name].component
    for library in LIBRARIES.values()
    for name in library.loads
} | {
    "compute_sanitizer_bin": "sanitizer",
    "compute_sanitizer_files": "sanitizer",
    "cuda.h": "cudart",
    "cuda_compat": "compat",
    "nvdisasm" + IF_PRESENT: "nvdisasm",
} | {
    component + suffix: component
    for component in COMPONENTS
    for suffix in ["_all_files", "_headers", "_license"]
} | {
    component + suffix + IF_PRESENT: component
    for component in TOOLKIT_LIBRARIES
    for suffix in ["_all_files", "_headers"]
}

# The platforms of NVIDIA's manifests that actions can run on and build for.
PLATFORMS = ["linux-x86_64", "linux-sbsa", "linux-aarch64"]
