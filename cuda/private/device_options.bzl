"""Gathers a target's archs and options from its attributes, its features and the flags."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load(":archs.bzl", "apply_include_ptx", "parse_archs", "with_lto")
load(":clang_options.bzl", "for_clang")
load(":labels.bzl", "refuse")
load(":options.bzl", "check_options", "expand_options", "preprocessor_options", "take_forced_includes", "take_include_ptx")

FLAG_ATTRS = {"_" + name: attr.label(default = "//cuda:" + name) for name in ["archs", "copts", "host_copts", "include_ptx", "lto"]}

# The features of rules_cuda that add options: whether each is on by default, and the options for nvcc and for clang.
_FEATURES = {
    "cuda_device_debug": (False, ["-G"], ["-g", "--cuda-noopt-device-debug"]),
    "nvcc_allow_unsupported_compiler": (False, ["--allow-unsupported-compiler"], []),
    "nvcc_extended_lambda": (True, ["--extended-lambda"], []),
    "nvcc_relaxed_constexpr": (True, ["--expt-relaxed-constexpr"], []),
}

_ARCH_FEATURES = {"arch_all": "all", "arch_all_major": "all-major", "arch_native": "native"}

def _flag(ctx, name):
    return getattr(ctx.attr, "_" + name)[BuildSettingInfo].value

def _feature_options(ctx, toolchain):
    return [
        option
        for name, (default, nvcc, clang) in _FEATURES.items()
        if (default or name in ctx.features) and name not in ctx.disabled_features
        for option in (clang if toolchain.clang else nvcc)
    ]

def _front_ends(ctx, toolchain, ptx_patterns):
    where, text = "the archs attribute", ";".join(ctx.attr.archs)
    if not text:
        where, text = "--@rules_fatbin//cuda:archs", _flag(ctx, "archs")
        text = text or ";".join([keyword for feature, keyword in _ARCH_FEATURES.items() if feature in ctx.features])
    tools = toolchain.tools
    toolkit = struct(archs = tools.archs, default_arch = tools.default_arch, native_archs = toolchain.native_archs, version = tools.version)
    front_ends, error = parse_archs(text, toolkit)
    if error:
        refuse(ctx.label, "{} Change {}, which is \"{}\".".format(error, where, text))
    front_ends, error = apply_include_ptx(front_ends, _flag(ctx, "include_ptx") + ctx.attr.include_ptx + ptx_patterns)
    if error:
        refuse(ctx.label, "in include_ptx, " + error)
    return front_ends

def device_options(ctx, toolchain, rdc):
    """Returns how a target compiles and links device code.

    Args:
      ctx: The context of a rule that has `FLAG_ATTRS`, `archs` and `include_ptx`.
      toolchain: The CUDA toolchain.
      rdc: Whether the target asks for relocatable code. An `lto_` arch implies it.

    Returns:
      A struct of `front_ends`, `rdc`, `copts`, `host_copts`, `ptxasopts`, and `c_flags` for sources in C.
    """
    shared = check_options(ctx.label, "copts", expand_options(ctx, "copts"))
    copts, ptx_patterns = take_include_ptx(
        check_options(ctx.label, "--@rules_fatbin//cuda:copts", _flag(ctx, "copts")) +
        shared +
        check_options(ctx.label, "cxxopts", expand_options(ctx, "cxxopts")),
    )
    host_copts = _flag(ctx, "host_copts") + expand_options(ctx, "host_copts")

    # Under nvcc the host compiler runs twice, and its second run reads text that has these files already.
    host_only, forced_includes = take_forced_includes(host_copts)
    forwarded = []
    if toolchain.clang:
        copts, forwarded, error = for_clang(copts)
        if error:
            refuse(ctx.label, error)
    front_ends = _front_ends(ctx, toolchain, ptx_patterns)
    return struct(
        c_flags = host_copts + preprocessor_options(shared) + expand_options(ctx, "conlyopts"),
        copts = _feature_options(ctx, toolchain) + forced_includes + copts,
        front_ends = with_lto(front_ends) if rdc and _flag(ctx, "lto") else front_ends,
        host_copts = host_only + forwarded,
        ptxasopts = check_options(ctx.label, "ptxasopts", expand_options(ctx, "ptxasopts")),
        rdc = rdc or any([front.lto for front in front_ends]),
    )
