"""The attributes that the rules share."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private/backends:backend.bzl", "SHARED_ATTRS")
load("//cuda/private/compile:options.bzl", "FLAG_ATTRS")
load("//cuda/private/link:device_code.bzl", "device_code_aspect")
load("//cuda/private/toolchain:host.bzl", "HOST_ATTRS")
load("//cuda/private/toolchain:types.bzl", "TOOLCHAINS")

visibility("//cuda/...")

def _deps(doc):
    return attr.label_list(doc = doc, providers = [CcInfo], aspects = [device_code_aspect])

BASE_ATTRS = FLAG_ATTRS | HOST_ATTRS | {
    "_enabled": attr.label(default = "//cuda/private:enabled"),
    "_includes_probe": attr.label(default = "//cuda/private:includes_probe"),
    # An action may run the builder, a toolkit program and the C++ compiler, so all three need one execution platform.
    "_use_auto_exec_groups": attr.bool(default = False),
}

_RUNTIME_ATTRS = {
    "_device_code_last": attr.label(default = "//cuda/private/link:device_code_last"),
    "_runtime": attr.label(default = "//cuda:runtime", providers = [CcInfo]),
}

# All that compiling and linking need, and that users never write.
IMPLICIT_ATTRS = BASE_ATTRS | _RUNTIME_ATTRS | SHARED_ATTRS

COMMON_ATTRS = BASE_ATTRS | {
    "archs": attr.string_list(
        doc = "The GPU architectures, each item as in `--@rules_fatbin//cuda:archs`. Replaces that flag for this target, and not for its dependencies.",
    ),
    "data": attr.label_list(doc = "Files that are needed at run time.", allow_files = True),
    "deps": _deps("C++ or CUDA libraries."),
    "include_ptx": attr.string_list(
        doc = "`all`, `no-all`, `sm_N` or `no-sm_N`, applied after `--@rules_fatbin//cuda:include_ptx`. For each arch the last match wins.",
    ),
}

HEADER_ATTRS = {
    "defines": attr.string_list(doc = "Macros for this target and all that depend on it, on host and device."),
    "hdrs": attr.label_list(doc = "The public headers.", allow_files = True),
    "include_prefix": attr.string(doc = "A directory to put in front of the paths by which `hdrs` are included."),
    "includes": attr.string_list(doc = "Include directories, relative to the package, for this target and all that depend on it."),
    "strip_include_prefix": attr.string(doc = "A directory to take off the paths by which `hdrs` are included. With a leading `/` it starts at the repository's root."),
    "textual_hdrs": attr.label_list(doc = "Public files that are included and cannot be compiled alone.", allow_files = True),
}

RESOURCE_ATTRS = {
    "compile_memory_mb": attr.int(
        doc = """The [memory](tuning.md#memory) that each compile tells Bazel's scheduler it needs, if that is more than
`--@rules_fatbin//cuda:compile_memory_mb` says. The other steps declare shares of it.""",
    ),
    "compile_threads": attr.int(
        doc = """The [threads](tuning.md#threads), up to 8, that each run of nvcc's optimiser, ptxas and link-time optimisation may use.
Replaces `--@rules_fatbin//cuda:compile_threads` for this target.""",
    ),
}

COMPILE_ATTRS = HEADER_ATTRS | RESOURCE_ATTRS | SHARED_ATTRS | {
    "additional_compiler_inputs": attr.label_list(doc = "Files that the options name with `$(location)`.", allow_files = True),
    "conlyopts": attr.string_list(doc = "Options for the sources in C."),
    "copts": attr.string_list(doc = "Options for the CUDA compiler, nvcc or clang. Sources in C get the macros, the include directories and the host compiler's options among them."),
    "cxxopts": attr.string_list(doc = "The same as `copts`, but none reaches the sources in C."),
    "host_copts": attr.string_list(doc = "Options for the host compiler. The macros that they set reach device code too."),
    "host_defines": attr.string_list(doc = "The same as `defines`."),
    "host_local_defines": attr.string_list(doc = "The same as `local_defines`."),
    "implementation_deps": _deps("Libraries whose headers only this target's sources see."),
    "local_defines": attr.string_list(doc = "Macros for this target only, on host and device."),
    "local_includes": attr.string_list(doc = "Include directories, relative to the package, for this target only."),
    "precompiled_header": attr.label(
        doc = """A header that is included ahead of each CUDA source, as `-include` does. Under clang the device side of each
source is spared parsing it. The program and its errors are the same either way.""",
        allow_single_file = [".cuh", ".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".inc", ".inl", ".cuhpp"],
    ),
    "ptxasopts": attr.string_list(doc = "Options for ptxas."),
    "srcs": attr.label_list(
        doc = """Sources and private headers. `.cu`, `.cc`, `.cpp` and `.cxx` files compile as CUDA; C and assembly
go to the C++ toolchain; objects and libraries are linked. `.ptx` and `.cubin` files are [for modules and RDC libraries](generated-code.md#ptx-and-cubins-from-other-tools).""",
        allow_files = True,
    ),
    "supported_archs": attr.string_list(
        doc = """The archs that the sources are written for, such as `["sm_89+"]`, `["sm_80", "sm_86"]` or `["sm_90a"]`. They are compiled
for those of the build's archs that are among these, or not at all; see [Architectures](archs.md#kernels-for-only-some-archs).""",
    ),
}

# For the rules that end in a host link.
RUNTIME_CHOICE_ATTRS = {
    "runtime": attr.label(
        doc = """The CUDA runtime of this link, such as `@cuda//:cuda_runtime_static`. It takes the place of `--@rules_fatbin//cuda:runtime`,
and of any runtime that a dependency names. Nothing is compiled again.""",
        # So that a word such as "static", which Bazel takes for a file, gets a message of ours.
        allow_files = True,
    ),
}

LINK_ATTRS = _RUNTIME_ATTRS | {
    "additional_linker_inputs": attr.label_list(doc = "Files that `linkopts` or `device_linkopts` name with `$(location)`.", allow_files = True),
    "device_linkopts": attr.string_list(doc = "Options for nvlink, in every device link that holds this target."),
    "host_linkopts": attr.string_list(doc = "The same as `linkopts`."),
    "linkopts": attr.string_list(doc = "Options for the host link of every program that holds this target."),
}

RULE_ARGUMENTS = dict(
    fragments = ["cpp"],
    # cc_shared_library skips a dependency that does not advertise this.
    provides = [CcInfo],
    toolchains = TOOLCHAINS + use_cc_toolchain(mandatory = True),
)
