"""A small C++ toolchain whose programs are scripts in the workspace, named by relative paths."""

load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc:cc_toolchain_config_lib.bzl", "feature", "flag_group", "flag_set", "tool_path")
load("@rules_cc//cc:defs.bzl", "cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")

def _flags(name, actions, flags):
    return feature(name = name, enabled = True, flag_sets = [flag_set(actions = actions, flag_groups = [flag_group(flags = flags)])])

def _config_impl(ctx):
    tools = {tool: "/bin/false" for tool in ["ar", "cpp", "ld", "nm", "objdump", "strip"]} | ctx.attr.tools
    headers, libraries = [], ["-lstdc++"]
    if ctx.attr.libcxx:
        root = ctx.attr.libcxx.label.workspace_root
        headers, libraries = ["-nostdinc++", "-cxx-isystem", root + "/include/c++/v1"], [root + "/lib/libc++.a", root + "/lib/libc++abi.a"]
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        builtin_sysroot = ctx.attr.sysroot.label.workspace_root if ctx.attr.sysroot else None,
        compiler = ctx.attr.compiler,
        cxx_builtin_include_directories = ctx.attr.system_includes,
        features = [
            feature(name = "supports_pic", enabled = True),
            _flags("compile_flags", [ACTION_NAMES.c_compile, ACTION_NAMES.cpp_compile], ["-no-canonical-prefixes", "-DFROM_TOOLCHAIN"]),
            _flags("standard", [ACTION_NAMES.cpp_compile], ["-std=c++20"] + headers),
            _flags("libraries", [ACTION_NAMES.cpp_link_executable], libraries + ["-lm", "-Wl,--allow-shlib-undefined"]),
        ],
        tool_paths = [tool_path(name = name, path = path) for name, path in tools.items()],
        toolchain_identifier = ctx.label.name,
    )

_config = rule(
    implementation = _config_impl,
    attrs = {
        "compiler": attr.string(),
        "libcxx": attr.label(),
        "sysroot": attr.label(),
        "system_includes": attr.string_list(),
        "tools": attr.string_dict(),
    },
)

def script_toolchain(name, cpu, files, **config):
    """Declares the toolchain.

    Args:
      name: The name of the toolchain() target.
      cpu: The CPU that it builds for.
      files: Its files.
      **config: The attributes of its configuration.
    """
    _config(name = name + "_config", **config)
    native.filegroup(name = name + "_files", srcs = files)
    cc_toolchain(
        name = name + "_cc",
        toolchain_config = name + "_config",
        **{kind + "_files": name + "_files" for kind in ["all", "ar", "compiler", "dwp", "linker", "objcopy", "strip"]}
    )
    native.toolchain(
        name = name,
        target_compatible_with = ["@platforms//cpu:" + cpu],
        toolchain = name + "_cc",
        toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
    )
