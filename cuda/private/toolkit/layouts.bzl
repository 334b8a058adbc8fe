"""Where an installed toolkit keeps its files, in NVIDIA's, conda's and Debian's layouts."""

load(":components.bzl", "PROGRAMS", "RUNNABLE")
load(":libraries.bzl", "LIBRARIES")

visibility("//cuda/...")

# The directories under targets/, best first. A Jetson has only the second, and needs no flag to find it.
_TARGETS = {
    "linux-aarch64": ["aarch64-linux"],
    "linux-sbsa": ["sbsa-linux", "aarch64-linux"],
    "linux-x86_64": ["x86_64-linux"],
}

# In a directory that other software shares, these tell the toolkit's headers from the rest.
_HEADER_NAMES = """builtin_types.h cccl channel_descriptor.h common_functions.h crt cub cuComplex.h fatbinary_section.h
host_config.h host_defines.h library_types.h math_constants.h math_functions.h mma.h nv nv_decode.h nvblas.h nvFatbin.h nvfunctional
nvJitLink.h nvjpeg.h nvml.h nvPTXCompiler.h nvrtc.h nvtx3 nvvm.h thrust""".replace("\n", " ").split(" ")
_HEADER_PREFIXES = tuple("""cooperative_groups cublas cuda cudnn cufft cufile cupti curand cusolver cusparse device_ driver_ generated_cuda
generated_nvtx nccl npp nvperf_ nvToolsExt sm_ surface_ texture_ vector_""".replace("\n", " ").split(" "))

# NVIDIA ships these apart from the toolkit, so they may be in the prefix around it.
_SEPARATE_PRODUCTS = ("NvInfer", "NvOnnx", "cudnn", "cudss", "cusparseLt", "cutensor", "nccl", "nvinfer", "nvonnxparser", "nvshmem")

# NVSHMEM's headers include these, whose names say nothing of whose they are.
_NVSHMEM_DIRECTORIES = ["bootstrap_device_host", "device", "device_host", "device_host_transport", "host", "non_abi"]

_LIBRARY_PREFIXES = tuple([
    "lib" + file.removesuffix("*")
    for library in LIBRARIES.values()
    for file in library.files + [library.relocatable] + library.optional
    if file
] + [prefix for library in LIBRARIES.values() for prefix in library.plugins])

def _entries(directory, wanted):
    if not directory.is_dir:
        return {}
    return {entry.basename: entry for entry in directory.readdir(watch = "no") if wanted(entry.basename) and entry.exists}

def _anything(_name):
    return True

def _is_header(name):
    return name in _HEADER_NAMES or name.startswith(_HEADER_PREFIXES + _SEPARATE_PRODUCTS)

def _is_library(name):
    return name.startswith(_LIBRARY_PREFIXES) or _is_separate(name)

def _is_separate(name):
    return name.removeprefix("lib").startswith(_SEPARATE_PRODUCTS)

def _layout(directories, files = {}):
    return struct(directories = directories, files = files)

def _multiarch(platform):
    return "x86_64-linux-gnu" if platform == "linux-x86_64" else "aarch64-linux-gnu"

def _shared_prefix(prefix, platform, native, is_header, is_library):
    libraries = [prefix.get_child("lib", _multiarch(platform))] + ([prefix.get_child("lib64"), prefix.get_child("lib")] if native else [])
    headers = [prefix.get_child("include", _multiarch(platform)), prefix.get_child("include")]
    return [("include", directory, is_header) for directory in headers] + [("lib", directory, is_library) for directory in libraries]

def _debian(usr, platform, native):
    own, lib = usr.get_child("lib/nvidia-cuda-toolkit"), usr.get_child("lib", _multiarch(platform))
    directories = _shared_prefix(usr, platform, native, _is_header, _is_library) + [("lib/stubs", lib.get_child("stubs"), _anything)]

    # /usr/bin/nvcc is a script that names the real one by its absolute path.
    moved = {
        "bin/crt/link.stub": own.get_child("bin/crt/link.stub"),
        "bin/nvcc": own.get_child("bin/nvcc"),
        "nvvm/bin/cicc": own.get_child("bin/cicc"),
        "nvvm/lib64/libnvvm.so": lib.get_child("libnvvm.so"),
        "nvvm/libdevice/libdevice.10.bc": own.get_child("libdevice/libdevice.10.bc"),
    }
    runnable = {program.path: usr.get_child("bin", name) for name, program in RUNNABLE.items()}
    return _layout(directories, {path: moved.get(path) or usr.get_child(path) for path in PROGRAMS.values()} | runnable if native else {})

def _nvidia_or_conda(rctx, root, platform, native):
    targets = []
    for name in _TARGETS[platform]:
        marker = root.get_child("targets", name, "include/cuda_runtime.h")
        rctx.watch(marker)
        if marker.exists:
            targets.append(marker.dirname.dirname)
    if not targets and not native:
        return _layout([])

    # Only targets/ is sure to hold nothing else. conda's own include/ and lib/ have the rest of its environment.
    target = targets[0] if targets else root
    directories = [("include", target.get_child("include"), _anything if targets else _is_header)]
    for lib in ["lib64", "lib"]:
        directories += [("lib", target.get_child(lib), _is_library), ("lib/stubs", target.get_child(lib, "stubs"), _anything)]
    if not native:
        return _layout(directories)
    directories += [
        ("include", root.get_child("extras/CUPTI/include"), _anything),
        ("lib", root.get_child("extras/CUPTI/lib64"), _is_library),
        ("compat", root.get_child("compat"), _anything),
        ("compat", root.get_child("cuda-compat"), _anything),
        ("compute-sanitizer", root.get_child("compute-sanitizer"), _anything),
        ("nvvm/include", root.get_child("nvvm/include"), _anything),
        ("nvvm/lib64", root.get_child("nvvm/lib64"), _is_library),
    ]

    # Distributions' packages put cuDNN and the like in /usr, beside a toolkit in /usr/local.
    for prefix in [root] + ([root.dirname.dirname] if root.dirname.basename == "local" else []):
        directories += _shared_prefix(prefix, platform, native, _is_separate, _is_separate)
    programs = PROGRAMS.values() + [program.path for program in RUNNABLE.values()]
    return _layout(directories, {path: root.get_child(path) for path in programs} | {"LICENSE": root.get_child("EULA.txt")})

def _debian_prefix(root):
    # CUDA_PATH may be /usr, /usr/lib/cuda or /usr/lib/nvidia-cuda-toolkit.
    inner = root.basename in ("cuda", "nvidia-cuda-toolkit") and root.dirname.basename == "lib" and not root.get_child(PROGRAMS["ptxas"]).exists
    usr = root.dirname.dirname if inner else root
    return usr if usr.get_child("lib/nvidia-cuda-toolkit/bin/nvcc").exists else None

def toolkit_layout(rctx, root, platform, native):
    """Finds a toolkit's directories and programs.

    Args:
      rctx: The repository rule's context.
      root: The directory that the user named.
      platform: The platform whose headers and libraries are wanted.
      native: Whether that is this machine's, so that the programs are wanted too.

    Returns:
      None if there is no nvcc. Otherwise a struct of `directories`, with triples of a directory of the repository, one of
      the machine, and a function that chooses among its entries; and `files`, a dict from a path in the repository to a file.
    """
    usr = _debian_prefix(root)
    if usr:
        return _debian(usr, platform, native)
    nvcc = root.get_child(PROGRAMS["nvcc"])
    if not nvcc.exists:
        return None

    # conda's targets/<cpu>/ looks like a root, with a link to the real nvcc.
    return _nvidia_or_conda(rctx, root if root.get_child(PROGRAMS["ptxas"]).exists else nvcc.realpath.dirname.dirname, platform, native)

def toolkit_files(layout):
    """Lists a toolkit.

    Args:
      layout: What `toolkit_layout` returned.

    Returns:
      A dict from each path in the repository to what it should link to, which may not exist. The first directory wins.
    """
    files = {}
    for destination, directory, wanted in layout.directories:
        entries = _entries(directory, wanted)
        if "nvshmem.h" in entries:
            entries |= _entries(directory, lambda name: name in _NVSHMEM_DIRECTORIES)
        for name, entry in entries.items():
            files.setdefault(destination + "/" + name, entry)
    return files | layout.files
