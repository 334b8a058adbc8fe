"""The toolchain that holds a CUDA compiler and its toolkit."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@cuda//:spellings.bzl", "VERSION_SPELLINGS")
load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//cuda/private/backends:clang.bzl", "clang_backend")
load("//cuda/private/backends:nvcc.bzl", "nvcc_backend")
load("//cuda/private/toolkit:chosen_tools.bzl", "select_tools")
load(":tools.bzl", "ToolsInfo")

visibility("//cuda/...")

def _cuda_toolchain_impl(ctx):
    tools, headers = ctx.attr.tools[ToolsInfo], ctx.attr.headers[CcInfo].compilation_context
    wanted = ctx.attr._version[BuildSettingInfo].value
    if tools.installed and wanted and wanted.split(".")[:2] != tools.version.split(".")[:2]:
        fail(("--@rules_fatbin//cuda:version is \"{}\", and the installed toolkit is {}. Drop the flag, point CUDA_PATH at " +
              "that version, or download it with cuda.redist_json.").format(wanted, tools.version))
    return [platform_common.ToolchainInfo(
        backend = clang_backend(ctx, tools, headers) if ctx.attr.clang else nvcc_backend(tools, headers),
        device_runtime = ctx.file.device_runtime,
        headers = headers,
        native_archs = ctx.attr.native_archs,
        tools = tools,
    )]

_cuda_toolchain = rule(
    implementation = _cuda_toolchain_impl,
    attrs = {
        "clang": attr.label(doc = "A clang program, or a target that has a file called `clang` or `clang++` and all that it needs.", allow_files = True, cfg = "exec"),
        "device_runtime": attr.label(doc = "The toolkit's `libcudadevrt.a`.", allow_single_file = True, default = "@cuda//:cudadevrt_a"),
        "headers": attr.label(doc = "A C++ library with the headers that every CUDA source sees.", providers = [CcInfo], default = "@cuda//:core_headers"),
        "native_archs": attr.string_list(doc = "What the arch `native` means, such as `[\"sm_90\"]`."),
        "tools": attr.label(doc = "A `cuda_tools` target. By default that of `@cuda`.", providers = [ToolsInfo], cfg = "exec"),
        "_clang_flag": attr.label(default = "//cuda/private/toolchain:clang_if_flags_are_reset", allow_files = True),
        "_offload_driver": attr.label(default = "//cuda:clang_offload_driver"),
        "_version": attr.label(default = "//cuda:version"),
    },
    fragments = ["cpp"],
    toolchains = use_cc_toolchain(mandatory = True),
)

def cuda_toolchain(name, **kwargs):
    """A toolkit and a compiler, for a `toolchain` of the type `@rules_fatbin//cuda:toolchain_type`.

    The compiler is clang if `clang` is set, and otherwise the toolkit's nvcc. The toolkit is that of `@cuda` unless you name another.

    Args:
      name: The target's name.
      **kwargs: The attributes below.
    """
    _cuda_toolchain(name = name, **({"tools": select_tools(VERSION_SPELLINGS)} | kwargs))
