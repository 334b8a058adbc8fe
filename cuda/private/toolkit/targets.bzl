"""The targets of a toolkit's repository."""

load("@rules_cc//cc:cc_import.bzl", "cc_import")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("//cuda/private:toolchain.bzl", "cuda_tools")
load(":libraries.bzl", "LIBRARIES")
load(":unavailable.bzl", "unavailable")

PROGRAMS = {
    "cicc": "nvvm/bin/cicc",
    "cudafe": "bin/cudafe++",
    "fatbinary": "bin/fatbinary",
    "libdevice": "nvvm/libdevice/libdevice.10.bc",
    "libnvvm": "nvvm/lib64/libnvvm.so",
    "nvcc": "bin/nvcc",
    "nvlink": "bin/nvlink",
    "ptxas": "bin/ptxas",
}

TARGET_NAMES = ["cuda_headers", "cudadevrt_a", "tools"] + list(LIBRARIES)

_PUBLIC = ["//visibility:public"]

def _find(*patterns):
    return sorted(native.glob(patterns, allow_empty = True), key = len)[:1]

def _shared_library(name):
    # The shortest versioned name is the soname, which is what programs look for at run time.
    return _find("lib/lib{}.so.*".format(name)) or _find("lib/lib{}.so".format(name))

def _library_target(name, library):
    found = {"lib{}.so".format(each): _shared_library(each) for each in library.shared}
    found |= {"lib{}.a".format(each): _find("lib/lib{}.a".format(each)) for each in library.static}
    if library.header:
        found[library.header] = _find("include/" + library.header, "include/cccl/" + library.header)
    if library.stub:
        found["stubs/lib{}.so".format(library.stub)] = _find("lib/stubs/lib{}.so".format(library.stub))
    missing = [file for file, matches in found.items() if not matches]
    if missing:
        unavailable(name, "@cuda//:{} is not installed: the toolkit lacks {}. Install it into the toolkit's directory.".format(name, ", ".join(missing)))
    elif library.stub:
        cc_import(name = name, interface_library = found.values()[0][0], system_provided = True, deps = [":cuda_headers"], visibility = _PUBLIC)
    else:
        # In one target the libraries share a directory at run time, where they look for each other.
        files = [matches[0] for matches in found.values() if matches[0].startswith("lib/")]
        cc_library(name = name, srcs = files, linkopts = library.linkopts, deps = [":cuda_headers"], visibility = _PUBLIC)

def toolkit_targets(name, facts):
    """Declares every target of a toolkit.

    Args:
      name: The name of the target that has the programs.
      facts: What `probe` returned.
    """
    cuda_tools(name = name, visibility = _PUBLIC, **(facts | PROGRAMS))
    native.filegroup(name = "cudadevrt_a", srcs = ["lib/libcudadevrt.a"], visibility = _PUBLIC)
    cc_library(
        name = "cuda_headers",
        # Textual, so that no C++ toolchain tries to parse them alone.
        textual_hdrs = native.glob(["include/**"]),
        includes = ["include"] + (["include/cccl"] if _find("include/cccl/thrust/version.h") else []),
        visibility = _PUBLIC,
    )
    for library_name, library in LIBRARIES.items():
        _library_target(library_name, library)
