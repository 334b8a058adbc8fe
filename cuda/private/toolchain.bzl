"""The two toolchains of the rules: the CUDA compiler with its toolkit, and the builder."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":labels.bzl", "refuse")

CUDA_TOOLCHAIN_TYPE = Label("//cuda:toolchain_type")
BUILDER_TOOLCHAIN_TYPE = Label("//cuda:builder_toolchain_type")

TOOL_NAMES = ["cicc", "cudafe", "fatbinary", "libdevice", "libnvvm", "nvcc", "nvlink", "ptxas"]

ToolsInfo = provider(
    doc = "The files of a toolkit that run, or are read, on the execution platform.",
    fields = {name: "File" for name in TOOL_NAMES} | {
        "archs": "list of str: the real archs that it supports, oldest first",
        "default_arch": "str: the oldest that it does not deprecate",
        "version": "str: such as 13.0.88",
    },
)

def _cuda_tools_impl(ctx):
    wanted = ctx.attr._version[BuildSettingInfo].value
    if ctx.attr.installed and wanted and wanted.split(".")[:2] != ctx.attr.version.split(".")[:2]:
        fail(("--@rules_fatbin//cuda:version is \"{}\", and the installed toolkit is {}. Drop the flag, point CUDA_PATH at " +
              "that version, or download it with cuda.redist_json.").format(wanted, ctx.attr.version))
    files = {name: getattr(ctx.file, name) for name in TOOL_NAMES}
    return [ToolsInfo(archs = ctx.attr.archs, default_arch = ctx.attr.default_arch, version = ctx.attr.version, **files)]

cuda_tools = rule(
    doc = "The programs of one toolkit. Each is a single file, so that an action takes only those that it runs.",
    implementation = _cuda_tools_impl,
    attrs = {name: attr.label(allow_single_file = True, mandatory = True) for name in TOOL_NAMES} | {
        "archs": attr.string_list(mandatory = True),
        "default_arch": attr.string(mandatory = True),
        "installed": attr.bool(doc = "Whether the version flag had no part in choosing it."),
        "version": attr.string(mandatory = True),
        "_version": attr.label(default = "//cuda:version"),
    },
)

_DefaultClangInfo = provider("The attributes of `default_clang`.", fields = ["clang", "prefer_cc_toolchain", "problem"])

def _default_clang_impl(ctx):
    return [_DefaultClangInfo(clang = ctx.attr.clang, prefer_cc_toolchain = ctx.attr.prefer_cc_toolchain, problem = ctx.attr.problem)]

default_clang = rule(
    doc = "What the environment says about clang. Only `cuda_toolchain` can finish the choice, since it sees the target's C++ toolchain.",
    implementation = _default_clang_impl,
    attrs = {
        "clang": attr.label(allow_files = True),
        "prefer_cc_toolchain": attr.bool(doc = "Whether the C++ toolchain's compiler comes first, if it is clang."),
        "problem": attr.string(doc = "The message for when there is none."),
    },
)

def _clang_of_target(target):
    info = target[DefaultInfo]
    named = [file for file in info.files.to_list() if file.basename in ("clang", "clang++")]
    program = info.files_to_run.executable or (named[0] if named else None)
    if not program:
        fail("--@rules_fatbin//cuda:clang is {}, which is not a program and has no file called clang or clang++. Name one that is or has.".format(target.label))
    return program, depset([program], transitive = [info.files, info.default_runfiles.files])

def _clang_of_cc_toolchain(ctx, toolchain):
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    path = cc_common.get_tool_for_action(feature_configuration = features, action_name = ACTION_NAMES.cpp_compile)
    declared = [file for file in toolchain.all_files.to_list() if file.path == path]
    return declared[0] if declared else path, toolchain.all_files

def _find_clang(ctx):
    """Returns clang, as a File or as the path of one that the C++ toolchain takes from the system, and its files."""
    if not ctx.attr.clang:
        return None, depset()
    if _DefaultClangInfo not in ctx.attr.clang:
        return _clang_of_target(ctx.attr.clang)
    default, cc_toolchain = ctx.attr.clang[_DefaultClangInfo], find_cc_toolchain(ctx)
    if default.prefer_cc_toolchain and cc_toolchain.compiler == "clang":
        return _clang_of_cc_toolchain(ctx, cc_toolchain)
    if not default.clang:
        fail(default.problem)
    return _clang_of_target(default.clang)

# Nine in ten of the toolkit's headers are Thrust, CUB and libcu++, and each one costs a sandbox some time.
_CCCL_DIRECTORIES = ["/include/{}/".format(name) for name in ["cccl", "cub", "cuda", "thrust"]]

def _without_cccl(context):
    return cc_common.create_compilation_context(
        headers = depset([file for file in context.headers.to_list() if not any([name in file.path for name in _CCCL_DIRECTORIES])]),
        includes = context.includes,
        system_includes = depset(transitive = [context.system_includes, context.external_includes]),
    )

def _cuda_toolchain_impl(ctx):
    clang, clang_files = _find_clang(ctx)
    return [platform_common.ToolchainInfo(
        clang = clang,
        clang_files = clang_files,
        new_offload_driver = bool(clang) and ctx.attr._offload_driver[BuildSettingInfo].value == "new",
        device_runtime = ctx.file.device_runtime,
        headers = ctx.attr.headers[CcInfo].compilation_context,
        native_archs = ctx.attr.native_archs,
        stub_headers = _without_cccl(ctx.attr.headers[CcInfo].compilation_context),
        tools = ctx.attr.tools[ToolsInfo],
    )]

cuda_toolchain = rule(
    doc = "A toolkit and a compiler: clang if one is given, and otherwise the toolkit's nvcc.",
    implementation = _cuda_toolchain_impl,
    attrs = {
        "clang": attr.label(allow_files = True, cfg = "exec"),
        "device_runtime": attr.label(allow_single_file = True, mandatory = True),
        "headers": attr.label(providers = [CcInfo], mandatory = True),
        "native_archs": attr.string_list(),
        "tools": attr.label(providers = [ToolsInfo], cfg = "exec", mandatory = True),
        "_offload_driver": attr.label(default = "//cuda:clang_offload_driver"),
    },
    fragments = ["cpp"],
    toolchains = use_cc_toolchain(mandatory = True),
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
