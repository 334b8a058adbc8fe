"""The two toolchains of the rules: the CUDA compiler with its toolkit, and the builder."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":labels.bzl", "refuse")

CUDA_TOOLCHAIN_TYPE = Label("//cuda:toolchain_type")
BUILDER_TOOLCHAIN_TYPE = Label("//cuda:builder_toolchain_type")

_PROGRAMS = ["cicc", "cudafe", "fatbinary", "libdevice", "libnvvm", "nvcc", "nvlink", "ptxas"]

ToolsInfo = provider(
    doc = "The files of a toolkit that run, or are read, on the execution platform.",
    fields = {name: "File" for name in _PROGRAMS} | {
        "archs": "list of str: the real archs that it supports, oldest first",
        "default_arch": "str: the oldest that it does not deprecate",
        "version": "str: such as 13.0.88",
    },
)

def _cuda_tools_impl(ctx):
    files = {name: getattr(ctx.file, name) for name in _PROGRAMS}
    return [ToolsInfo(archs = ctx.attr.archs, default_arch = ctx.attr.default_arch, version = ctx.attr.version, **files)]

cuda_tools = rule(
    doc = "The programs of one toolkit. Each is a single file, so that an action takes only those that it runs.",
    implementation = _cuda_tools_impl,
    attrs = {name: attr.label(allow_single_file = True, mandatory = True) for name in _PROGRAMS} | {
        "archs": attr.string_list(mandatory = True),
        "default_arch": attr.string(mandatory = True),
        "version": attr.string(mandatory = True),
    },
)

def _cuda_toolchain_impl(ctx):
    clang = ctx.attr.clang[DefaultInfo] if ctx.attr.clang else None
    return [platform_common.ToolchainInfo(
        clang = ctx.executable.clang if clang else None,
        clang_files = depset(transitive = [clang.files, clang.default_runfiles.files]) if clang else depset(),
        new_offload_driver = bool(clang) and ctx.attr._offload_driver[BuildSettingInfo].value == "new",
        device_runtime = ctx.file.device_runtime,
        headers = ctx.attr.headers[CcInfo].compilation_context,
        native_archs = ctx.attr.native_archs,
        tools = ctx.attr.tools[ToolsInfo],
    )]

cuda_toolchain = rule(
    doc = "A toolkit and a compiler: clang if one is given, and otherwise the toolkit's nvcc.",
    implementation = _cuda_toolchain_impl,
    attrs = {
        "clang": attr.label(allow_files = True, cfg = "exec", executable = True),
        "device_runtime": attr.label(allow_single_file = True, mandatory = True),
        "headers": attr.label(providers = [CcInfo], mandatory = True),
        "native_archs": attr.string_list(),
        "tools": attr.label(providers = [ToolsInfo], cfg = "exec", mandatory = True),
        "_offload_driver": attr.label(default = "//cuda:clang_offload_driver"),
    },
)

def _builder_toolchain_impl(ctx):
    return [platform_common.ToolchainInfo(builder = ctx.executable.builder)]

builder_toolchain = rule(
    doc = "The program that runs every action, built from source or prebuilt.",
    implementation = _builder_toolchain_impl,
    attrs = {"builder": attr.label(allow_single_file = True, cfg = "exec", executable = True, mandatory = True)},
)

# Optional, so that a build that has none gets a message of ours and not Bazel's.
TOOLCHAINS = [config_common.toolchain_type(kind, mandatory = False) for kind in [CUDA_TOOLCHAIN_TYPE, BUILDER_TOOLCHAIN_TYPE]]

def find_cuda_toolchain(ctx):
    """Returns the CUDA toolchain of a rule that lists `TOOLCHAINS`."""
    if not ctx.toolchains[CUDA_TOOLCHAIN_TYPE] or not ctx.toolchains[BUILDER_TOOLCHAIN_TYPE]:
        refuse(ctx.label, "rules_fatbin builds only on Linux and for Linux, not Windows or macOS. " +
                          "Choose Linux platforms, or skip CUDA targets with --@rules_fatbin//cuda:enable=False.")
    return ctx.toolchains[CUDA_TOOLCHAIN_TYPE]
